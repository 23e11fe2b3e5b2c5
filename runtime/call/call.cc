#include <Bacon/detail/Call.hh>

#include "cluster/cluster_launcher.hh"
#include "device/errors.hh"
#include "launch/launcher.hh"
#include "support/float_mode.hh"

#include <Bacon/Kernel.hh>
#include <Bacon/Timer.hh>

#include <algorithm>
#include <iostream>
#include <list>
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

struct Call::State {
    explicit State(const KernelInfo& info) : context(info), launcher(context) {}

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
        ArrayBuffer& array = arrays.emplace_back(context, name, arguments...);
        if (cluster) {
            const std::array<int, 3> shape = array.shape();
            cluster->agreement.note("the extents of " + std::string(name),
                                    {reinterpret_cast<const char*>(&shape), sizeof shape});
        }
        return array;
    }

    DefaultFloatMode float_mode; ///< For SETUP as much as for the launches.
    std::list<ArrayBuffer> arrays;
    std::list<ListBuffer> lists;
    CallContext context; ///< After the buffers, so that it waits before they are freed.
    Launcher launcher;
    std::optional<ClusterLauncher> cluster;
    std::optional<Timer> timer;
};

Call::Call(const Kernel& owner, const KernelInfo& info) : state(std::make_unique<State>(info)) {
    if (Kernel::show_timing) state->timer.emplace();
    Ranks* ranks = owner.bacon_cluster.ranks.get();
    if (ranks && ranks->size > 1) state->cluster.emplace(*ranks, info, state->launcher);
}

Call::~Call() = default;

void Call::expect_same(const char* name, const void* bytes, std::size_t count) {
    if (state->cluster)
        state->cluster->agreement.note(name, {static_cast<const char*>(bytes), count});
}

Buffer& Call::bind(const char* name, const ArrayBase& array, int rank, Access access) {
    return state->step([&]() -> Buffer& {
        ArrayBuffer& bound = state->add_array(name, array, rank, access);
        for (ArrayBuffer& other : state->arrays)
            if (&other != &bound) bound.separate_from(other);
        return bound;
    });
}

Buffer& Call::allocate(const char* name, Site site, std::size_t element_bytes,
                       std::initializer_list<std::int64_t> extents, Contents contents) {
    // Ranks learn what the others wrote by its difference from contents that they all had.
    if (state->cluster) contents = Contents::zero;
    return state->step([&]() -> Buffer& {
        return state->add_array(name, site, Extents(extents, element_bytes), contents);
    });
}

void Call::will_overwrite(const Argument& array, std::initializer_list<std::int64_t> box) {
    // A GPU clears all of an array sooner than it could be sent the border.
    if (!state->cluster && array_in(array)->is_known_zero() && device().is_cpu)
        array_in(array)->zero_around(box);
}

Buffer& Call::list(const char* name, Site site, std::size_t element_bytes) {
    return state->lists.emplace_back(state->context, name, site, element_bytes);
}

void Call::use(const KernelInfo& version) { state->launcher.use(version); }

DeviceTraits Call::device() {
    return state->step(
        [&] { return state->cluster ? state->cluster->traits() : state->launcher.traits(); });
}

void Call::specialise(std::int64_t value) { state->launcher.specialise(value); }

void Call::reserve(std::int64_t private_bytes, std::int64_t local_bytes) {
    state->step([&] { state->launcher.reserve(private_bytes, local_bytes); });
}

void Call::launch(const Shape& shape, std::initializer_list<Argument> arguments) {
    if (std::ranges::count(shape.global, 0) != 0) return;
    state->step([&] {
        if (state->cluster)
            state->cluster->launch(shape, arguments);
        else
            state->launcher.launch(shape, arguments);
    });
}

void Call::finish() {
    const CallContext& context = state->context;
    state->step([&] {
        state->launcher.finish();
        if (const FaultRecord* fault = context.fault())
            throw fault_error(context.info, *fault, true);
        for (ListBuffer& list : state->lists) list.elements();
        if (state->cluster) state->cluster->agreement.conclude();
    });
    if (state->timer) {
        const double building = state->launcher.build_seconds();
        print_timing(context.info.name, building, state->timer->time() - building);
    }
}

void Call::fail(int site, std::initializer_list<std::int64_t> values,
                const std::int32_t* position) {
    FaultRecord record{};
    record.site = site + 1;
    std::ranges::copy(values, record.values);
    if (position) std::copy_n(position, state->context.info.rank, record.position);
    const Error error = fault_error(state->context.info, record, position != nullptr);
    if (state->cluster) state->cluster->agreement.fail(error);
    throw error;
}

} // namespace detail
} // namespace Bacon::inline BACON_ABI
