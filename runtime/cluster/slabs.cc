#include "cluster/slabs.hh"

#include "cpu/copying.hh"
#include "cpu/device.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// What SETUP gets when it lacks an element. The more often it has, the more it gets.
ByteSet surroundings(const ArrayBuffer& array, ByteRun element, int times) {
    constexpr int times_for_each_size = 8;
    const std::size_t unit = std::size_t{64} << std::min(times / times_for_each_size, 48);
    return {element.begin / unit * unit,
            std::min((element.end + unit - 1) / unit * unit, array.bytes())};
}

Demand all_of(const ArrayBuffer& array) { return {{ByteSet(0, array.bytes())}}; }

} // namespace

Ledger& Slabs::ledger_of(ArrayBuffer& array) {
    if (array.ledger) return *array.ledger;
    const bool is_dirty = array.make_sparse();
    array.ledger = std::make_shared<Ledger>();
    if (is_dirty) array.ledger->uncleared = {0, array.bytes()};
    return *array.ledger;
}

/// Within `overwritten`, the launch writes the array's own box of that name.
void Slabs::clear(ArrayBuffer& array, const ByteSet& bytes, const ByteSet& overwritten) {
    ByteSet& uncleared = array.ledger->uncleared;
    const ByteSet due = uncleared & bytes;
    if (due.is_empty()) return;
    context.wait();
    for (const ByteRun& run : due - overwritten) array.clear(run.begin, run.end, false);
    for (const ByteRun& run : due& overwritten) array.clear(run.begin, run.end, true);
    uncleared = uncleared - due;
}

void Slabs::exchange(const Order& order, const std::function<void(Delivery&)>& work) {
    is_exchanging = true;
    Delivery delivery(agreement.ranks, context, room);
    for (std::size_t i = 0; i < order.arrays.size(); ++i) {
        ArrayBuffer& array = *order.arrays[i];
        const Demand& demand = order.demands[i];
        const ByteSet& needed = demand.needed_by(agreement.ranks.rank);
        const bool is_written = order.will_write && !demand.writes.all.is_empty();
        const bool is_new = array.is_untouched();
        array.require_fit(cpu_device(), needed.size());
        Ledger& ledger = ledger_of(array);
        clear(array, needed, is_written && is_new ? demand.writes.mine : ByteSet());
        delivery.add(array, demand);
        if (!is_written) continue;
        ledger.note(demand.writes);
        ledger.fetches = ledger.clearings = 0;
        ledger.is_read_by_setup = false;
        if (array.is_seen_by_caller() && std::ranges::count(seen_by_caller, &array) == 0)
            ++seen_by_caller.emplace_back(&array)->handles;
    }
    delivery.prepare(order.wants_overlap);
    agreement.note_value("where SETUP stores", places_stored);
    agreement.meet("exchange");
    delivery.start();
    work(delivery);
    is_exchanging = false;
}

void Slabs::gather(std::span<ArrayBuffer* const> arrays, std::span<const Demand> parts) {
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const ByteRun run = *parts[i].needed.front().begin();
        agreement.note_value("which part of " + std::string(arrays[i]->name) + " is used", run);
    }
    exchange({arrays, parts});
    for (std::size_t i = 0; i < arrays.size(); ++i)
        arrays[i]->ledger->forget_owners(parts[i].needed.front());
}

void Slabs::gather(std::span<ArrayBuffer* const> arrays) {
    std::vector<ArrayBuffer*> split;
    std::vector<Demand> parts;
    for (ArrayBuffer* array : arrays) {
        array->require_fit(cpu_device(), array->bytes());
        static_cast<void>(array->made());
        if (!is_split(array)) {
            if (array->ledger) clear(*array, {0, array->bytes()});
        } else if (std::ranges::count(split, array) == 0) {
            split.push_back(array);
            parts.push_back(all_of(*array));
        }
    }
    if (!split.empty()) gather(split, parts);
}

bool Slabs::bring(ArrayBuffer& array, std::size_t first, std::size_t count) {
    if (is_exchanging) return false;
    const std::array arrays{&array};
    Ledger& ledger = ledger_of(array);
    ledger.is_read_by_setup = true;
    if (count == array.bytes()) {
        gather(arrays);
        return true;
    }
    const ByteRun element{first, first + count};
    if (ledger.owners().all.meets(element))
        gather(arrays, std::array{Demand{{surroundings(array, element, ledger.fetches++)}}});
    if (ledger.uncleared.meets(element))
        clear(array, surroundings(array, element, ledger.clearings++));
    return !ledger.is_split() && ledger.uncleared.is_empty();
}

/// A store to each row, as for a border, would otherwise give every rank all of the array's pages.
/// An array that SETUP also reads would go back and forth.
bool Slabs::store(ArrayBuffer& array, std::size_t first, std::span<const char> value) {
    if (!array.is_large() || array.is_seen_by_caller()) return false;
    array.catch_up(Access::write);
    Ledger& ledger = ledger_of(array);
    if (ledger.is_read_by_setup) return false;
    const ByteRun run{first, first + value.size()};
    if (!ledger.owners().all.meets(run)) {
        const Writes shares = usual_shares(array);
        clear(array, shares.mine);
        ledger.note_usual(shares);
    }
    array.readable = nullptr;
    places_stored = places_stored * 31 + first;
    if (!ledger.note_store(run)) return true;
    context.wait();
    array.made()->write_part(first, value);
    return true;
}

/// As a launch over all of the array would leave it.
Writes Slabs::usual_shares(const ArrayBuffer& array) const {
    const Ranks& ranks = agreement.ranks;
    const auto [planes, rows, cols] = array.padded_shape();
    const Box whole{{}, {cols, rows, planes}};
    const int cut = axis_to_split(whole, ranks.size);
    std::size_t pitch = array.element_bytes();
    for (int axis = 0; axis < cut; ++axis) pitch *= whole.length(axis);
    const std::size_t length = whole.length(cut);
    std::vector<ByteSet> shares;
    for (int rank = 0; rank < ranks.size; ++rank) {
        std::vector<ByteRun> runs;
        for (std::size_t start = 0; start < array.bytes(); start += length * pitch) {
            runs.push_back({start + length * rank / ranks.size * pitch,
                            start + length * (rank + 1) / ranks.size * pitch});
        }
        shares.emplace_back(std::move(runs));
    }
    return *Writes::of(shares, ranks.rank);
}

void Slabs::copy(ArrayBuffer& original, ArrayBuffer& copy) {
    original.catch_up(Access::read);
    if (!original.is_large()) {
        gather(std::array{&original});
        return copy.copy_from(original);
    }
    const Writes& owners = ledger_of(original).owners();
    Ledger& ledger = ledger_of(copy);
    ledger.note(owners);
    ledger.note_usual(usual_shares(copy));
    clear(original, ledger.owners().mine);
    context.wait();
    Storage& source = *original.made();
    if (source.is_only_on_device()) return copy.copy_from(original);
    for (const auto [first, end] : ledger.owners().mine) {
        copy_bytes(copy.made()->to_host(Access::write) + first,
                   source.to_host(Access::read) + first, end - first);
    }
}

std::pair<int, int> Slabs::share_rows(std::span<ArrayBuffer* const> arrays, int first, int limit) {
    const Ranks& ranks = agreement.ranks;
    const std::int64_t rows = arrays.front()->extent(0);
    const auto is_suited = [&](const ArrayBuffer* array) {
        return array->is_large() && !array->is_seen_by_caller() && array->extent(0) == rows;
    };
    if (first < 0 || limit > rows || first >= limit || rows < ranks.size ||
        !std::ranges::all_of(arrays, is_suited))
        return {first, limit};
    const auto border = [&](int rank) {
        return std::clamp(static_cast<int>(rows * rank / ranks.size), first, limit);
    };
    std::vector<Demand> demands;
    for (ArrayBuffer* array : arrays) {
        array->catch_up(Access::write);
        // What a launch has promised to overwrite, this loop may not.
        static_cast<void>(ledger_of(*array));
        const std::size_t pitch = array->bytes() / rows;
        Demand& demand = demands.emplace_back();
        for (int rank = 0; rank < ranks.size; ++rank)
            demand.needed.emplace_back(border(rank) * pitch, border(rank + 1) * pitch);
        demand.writes = *Writes::of(demand.needed, ranks.rank);
    }
    const std::array numbers{first, limit};
    agreement.note_value("the rows of " + std::string(arrays.front()->name) + " that SETUP writes",
                         numbers);
    exchange({arrays, demands, true});
    for (ArrayBuffer* array : arrays)
        array->readable = array->writable = context.wait_for(array->made(), Access::write);
    return {border(ranks.rank), border(ranks.rank + 1)};
}

void Slabs::salvage() noexcept {
    bool is_ready = !is_exchanging;
    Delivery delivery(agreement.ranks, context, room);
    try {
        for (ArrayBuffer* array : seen_by_caller)
            if (is_ready) delivery.add(*array, all_of(*array));
        delivery.prepare(false);
    } catch (const Error&) {
        is_ready = false;
    }
    if (agreement.least<1>({is_ready}).front() == 0) return;
    delivery.start();
    try {
        delivery.finish();
    } catch (const Error&) {
        // The call is about to throw in any case.
    }
}

} // namespace Bacon::inline BACON_ABI::detail
