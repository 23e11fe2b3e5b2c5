#include <Bacon/detail/Call.hh>

#include "cluster/cluster_launcher.hh"
#include "device/errors.hh"
#include "launch/buffers.hh"
#include "launch/cells.hh"
#include "launch/merging.hh"
#include "steps/backlog.hh"
#include "support/float_mode.hh"

#include <Bacon/Kernel.hh>
#include <Bacon/Timer.hh>

#include <algorithm>
#include <cstring>
#include <iostream>

#include <sstream>

namespace Bacon::inline BACON_ABI {

bool Kernel::show_timing = false;

namespace detail {
namespace {

void print_timing(const char* name, double build_seconds, double run_seconds) {
    std::ostringstream lines; // Written at once, so that threads' lines do not mix.
    lines << "Kernel " << name << " spec: " << build_seconds << '\n'
          << "Kernel " << name << " time: " << run_seconds << '\n';
    std::cout << lines.str() << std::flush;
}

} // namespace

void Buffer::share_part_with(ArrayBase& array, std::int64_t first, Indices extents) {
    share_with(array);
    Handles::narrow(array, first, extents);
}

char* Buffer::with_part(std::int64_t /*offset*/, std::int64_t /*bytes*/, Access access) {
    if (access != Access::read) readable = writable = write();
    if (!readable) readable = read();
    return const_cast<char*>(readable);
}

void Buffer::poke(std::int64_t offset, const void* value, std::size_t bytes) {
    char* start = with_part(offset, static_cast<std::int64_t>(bytes), Access::write);
    std::memcpy(start + offset, value, bytes);
}

struct Call::State {
    explicit State(const KernelInfo& info)
        : context(info), cells(context), buffers(context), launcher(context), backlog(context) {
        context.run_backlog = [this] { backlog.run(); };
    }

    /// Runs a step of the call. On a cluster, its failure becomes every rank's.
    template <class Action>
    decltype(auto) step(Action action) {
        try {
            return context.attributed(action);
        } catch (const Error& error) {
            if (cluster) cluster->agreement.fail(error);
            throw;
        }
    }

    template <class... Arguments>
    ArrayBuffer& add_array(const char* name, Arguments&&... arguments) {
        if (!is_in_step) buffers.end_unreachable();
        ArrayBuffer& array = buffers.add_array(name, arguments...);
        if (cluster) {
            const std::array<int, 4> shape = array.shape();
            cluster->agreement.note_value("the extents of " + std::string(name), shape);
        }
        return array;
    }

    [[nodiscard]] ArrayBuffer& to_copy(std::int64_t share) const {
        if (share == 0)
            throw kernel_error(context.info, "SETUP cannot copy a local or private array");
        return static_cast<ArrayBuffer&>(buffer_of(share));
    }

    /// Every rank has to give the same answer.
    [[nodiscard]] bool is_known_zero(const ArrayBuffer& array) const {
        return array.is_known_zero() && (!cluster || array.is_untouched());
    }

    void run_ahead() {
        context.async()->end_step();
        context.has_unchecked_steps = true;
        // SETUP must ask again before it writes where the caller would see.
        for (std::optional<ArrayBuffer>& array : buffers.arrays)
            if (array->is_seen_by_caller()) array->writable = nullptr;
    }

    void throw_any_fault() const {
        if (const FaultRecord* fault = context.fault())
            throw fault_error(context.info, *fault,
                              launcher.current().is_step ? 3 : launcher.current().rank);
    }

    DefaultFloatMode float_mode; ///< For SETUP as much as for the launches.
    CallContext context;
    Cells cells;
    Buffers buffers;
    Launcher launcher;
    Reach reach;
    std::optional<Footprints> footprints;
    Backlog backlog;
    std::vector<ArrayBuffer*> filled_by_rows;
    int row_limit = 0;
    bool is_in_step = false;
    std::optional<ClusterLauncher> cluster;
    std::optional<Timer> timer;
};

Call::Call(const Kernel& owner, const KernelInfo& info) : state(std::make_unique<State>(info)) {
    if (Kernel::show_timing) state->timer.emplace();
    Ranks* ranks = owner.bacon_cluster.ranks.get();
    if (!ranks || ranks->size == 1) return;
    state->backlog.runner = &state->cluster.emplace(*ranks, state->context, state->launcher);
    state->reach.has_ranks = true;
    state->context.keep_in_step();
}

Call::~Call() = default;

void Call::expect_same(const char* name, const void* bytes, std::size_t count) {
    if (state->cluster)
        state->cluster->agreement.note(name, {static_cast<const char*>(bytes), count});
}

Buffer& Call::bind(const char* name, const ArrayBase& array, int rank, Access access) {
    return state->step([&]() -> Buffer& {
        ArrayBuffer& bound = state->add_array(name, array, rank, access);
        for (std::optional<ArrayBuffer>& other : state->buffers.arrays)
            if (&*other != &bound) bound.separate_from(*other);
        return bound;
    });
}

Buffer& Call::allocate(const char* name, Site site, std::size_t element_bytes,
                       std::initializer_list<std::int64_t> extents, Contents contents) {
    return state->step([&]() -> Buffer& {
        return state->add_array(name, site, Extents(extents, element_bytes), contents);
    });
}

void Call::will_overwrite(Buffer& array, std::initializer_list<std::int64_t> box) {
    auto& own = static_cast<ArrayBuffer&>(array);
    if (state->is_known_zero(own) && (!state->cluster || device().is_cpu))
        return own.will_overwrite(box);
    if (!own.can_start_afresh(box) ||
        !state->step([&] { return state->backlog.runner->is_on_processor(); }))
        return;
    // The launches that are held back keep what it has held, under another name.
    ArrayBuffer& old = state->buffers.add_array(own.name, own.site, own.extents, Contents::any);
    old.handles = 0;
    old.trade_contents(own);
    state->backlog.rename(own, old);
    if (old.waiting_users == 0) old.discard();
}

void Call::check_extents(const char* name, Site site, std::initializer_list<std::int64_t> extents) {
    const Extents asked(extents, 1);
    if (const char* flaw = asked.flaw())
        state->step([&] {
            throw kernel_error(state->context.info, name + asked.text() + " " + flaw, site);
        });
}

std::int64_t Call::clone(std::int64_t share) {
    return state->step([&] {
        ArrayBuffer& original = state->to_copy(share);
        const bool is_zero = state->is_known_zero(original);
        ArrayBuffer& copy = state->add_array(original.name, original.site, original.extents,
                                             is_zero ? Contents::zero : Contents::any);
        if (!is_zero && state->cluster)
            state->cluster->slabs.copy(original, copy);
        else if (!is_zero)
            copy.copy_from(original);
        --original.handles;
        return share_of(copy);
    });
}

std::int64_t Call::clone_part(std::int64_t share, std::int64_t from, std::int64_t to,
                              std::int64_t count, int rank, int batch, int deep, int rows,
                              int cols) {
    return state->step([&]() -> std::int64_t {
        ArrayBuffer& original = state->to_copy(share);
        const std::array<std::int64_t, 4> shape{batch, deep, rows, cols};
        const Extents extents{std::span(shape).last(rank), original.element_bytes()};
        if (count * original.element_bytes() == original.bytes() && from == 0 &&
            std::ranges::equal(extents.list(), original.extents.list()))
            return clone(share);
        if (count > 0 && (from < 0 || (from + count) * original.element_bytes() > original.bytes()))
            throw kernel_error(state->context.info,
                               "a slice lies outside " + std::string(original.name));
        ArrayBuffer& copy = state->add_array(original.name, original.site, extents, Contents::any);
        if (count > 0) copy.copy_from(original, from, to, count);
        --original.handles;
        return share_of(copy);
    });
}

Buffer& Call::list(const char* name, Site site, std::size_t element_bytes) {
    return state->buffers.add_list(name, site, element_bytes);
}

void Call::use(const KernelInfo& launch) {
    state->is_in_step = true;
    state->launcher.use(launch);
    state->footprints.reset();
    state->reach.clear(!state->backlog.is_empty() ||
                       (launch.roles && state->buffers.has_untouched_array()));
}

Reach& Call::reach() { return state->reach; }

void Call::keep_footprints(bool is_uneven) {
    state->footprints = {state->reach, is_uneven};
    state->reach.clear(state->reach.open());
}

void Call::end_step() {
    state->step([&] {
        state->context.async() ? state->run_ahead() : state->context.wait();
        state->throw_any_fault();
        if (state->cluster) state->cluster->agreement.meet("step");
    });
    for (ListBuffer& list : state->buffers.lists) list.end_step();
    state->buffers.end_unreachable();
    state->is_in_step = false;
}

void Call::end_part() {
    if (!state->context.async()) state->step([&] { state->context.wait(); });
    state->buffers.end_unreachable();
    state->is_in_step = false;
}

void Call::check_steps() { state->context.check_steps(); }

DeviceTraits Call::device() {
    return state->step(
        [&] { return state->cluster ? state->cluster->traits() : state->launcher.traits(); });
}

bool Call::is_worth_a_launch(std::int64_t instances) {
    constexpr std::int64_t instances_for_each_unit = 2048;
    // Ranks hold whole batches.
    if (instances < instances_for_each_unit || state->cluster) return false;
    return instances >= instances_for_each_unit *
                            state->step([&] { return state->context.device().compute_units; });
}

bool Call::is_wide() {
    const bool is_oracle = state->context.info.sources[0] == nullptr;
    if (is_oracle || state->cluster) return false;
    state->step([&] { static_cast<void>(state->context.device()); });
    return state->context.finishes_on_device();
}

void Call::specialise(std::int64_t value) { state->launcher.specialise(value); }

void Call::reserve(std::int64_t private_bytes, std::int64_t local_bytes) {
    state->step([&] { state->launcher.reserve(private_bytes, local_bytes); });
}

void Call::launch(const Shape& shape, std::initializer_list<Argument> arguments, const Grid* grid) {
    if (std::ranges::count(shape.global, 0) != 0) return;
    state->step([&] {
        Launcher& launcher = state->launcher;
        if (state->backlog.take(launcher, shape, arguments, grid, state->reach, state->footprints))
            return;
        if (state->cluster)
            state->cluster->launch(shape, arguments, grid, state->footprints);
        else
            launcher.launch(shape, arguments);
    });
}

void Call::writes_rows(Buffer& array, std::initializer_list<int> /*nothing*/) {
    if (state->cluster) state->filled_by_rows.push_back(static_cast<ArrayBuffer*>(&array));
}

int Call::first_row(int first, int limit) {
    if (state->cluster) {
        std::tie(first, limit) = state->step(
            [&] { return state->cluster->slabs.share_rows(state->filled_by_rows, first, limit); });
    }
    state->row_limit = limit;
    return first;
}

int Call::row_limit() const { return state->row_limit; }

void Call::end_rows() {
    if (state->filled_by_rows.empty()) return;
    for (ArrayBuffer* array : std::exchange(state->filled_by_rows, {}))
        array->readable = array->writable = nullptr;
    state->step([&] { state->cluster->agreement.meet("rows"); });
}

void Call::merge(const KernelInfo& info, const Copies& copies,
                 std::initializer_list<Argument> arguments) {
    state->step([&] {
        merge_copies(state->launcher, info, copies, arguments);
        state->cells.want_all();
    });
}

Buffer& Call::cell(int number, std::size_t bytes) {
    return state->step([&]() -> Buffer& { return state->cells.at(number, bytes); });
}

bool Call::can_defer(Buffer& array) {
    return state->context.finishes_on_device() &&
           static_cast<ArrayBuffer&>(array).is_only_on_device();
}

void Call::copy(Buffer& from, std::int64_t offset, Buffer& to, std::int64_t place,
                std::size_t bytes) {
    const auto part = [](Buffer& array, std::int64_t first) {
        return AsyncQueue::Part{static_cast<ArrayBuffer&>(array).for_device(),
                                static_cast<std::size_t>(first)};
    };
    state->step(
        [&] { state->context.async()->copy_part(part(from, offset), part(to, place), bytes); });
}

void Call::finish() {
    const CallContext& context = state->context;
    state->step([&] {
        for (ListBuffer& list : state->buffers.lists)
            if (list.handles > 0 && !context.fault()) list.elements();
        state->launcher.finish();
        state->throw_any_fault();
        if (state->cluster) state->cluster->finish();
    });
    if (state->timer) {
        const double building = state->launcher.build_seconds();
        print_timing(context.info.name, building, state->timer->time() - building);
    }
}

void Call::fail(int site, std::initializer_list<std::int64_t> values, const std::int32_t* position,
                int rank) {
    check_steps();
    FaultRecord record{};
    record.site = site + 1;
    std::ranges::copy(values, record.values);
    std::copy_n(position, rank, record.position);
    const Error error = fault_error(state->context.info, record, rank);
    if (state->cluster) state->cluster->agreement.fail(error);
    throw error;
}

} // namespace detail
} // namespace Bacon::inline BACON_ABI
