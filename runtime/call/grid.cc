#include "array/extents.hh"
#include "device/errors.hh"
#include "launch/merging.hh"
#include "steps/boxes.hh"

#include <Bacon/detail/Grid.hh>

#include <algorithm>
#include <bit>
#include <climits>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr double gpu_blocks = 1 << 16;
/// Below this much work, handing a block to another core costs more than it saves.
constexpr double least_block_work = 40000;
constexpr double blocks_per_core = 256;
/// Cores that take blocks from each other finish together with fewer.
constexpr double blocks_to_steal = 32;
/// The least for work that may be far more than it looks. A CPU shares them only if it is.
constexpr double blocks_for_a_guess = 32;
/// Of strided workers: enough to keep a GPU's memory busy.
constexpr std::int64_t groups_per_unit = 16;
/// One would be faster, but simt runs on a CPU mainly to be tested.
constexpr int workers_on_a_cpu = 2;
/// PoCL compiles a kernel again for a launch with more groups than this in one dimension.
constexpr std::int64_t most_blocks_per_axis = 65000;
/// A longer row loses little at its end, and may have to be shared among cores.
constexpr int longest_joined_row = 2048;
constexpr int thin_panel = 32;
constexpr double copies_budget_bytes = 16 << 20;
/// A device clears and merges so many in no longer than it takes to start.
constexpr double cheap_slots = 4096;
constexpr std::int64_t items_to_merge_a_list = 1 << 16;
/// A CPU does so in a few microseconds.
constexpr double few_slots = 8192;

bool holds_a_tile(const Grid::Cuts& cuts, const Tiling& tiling) {
    for (int axis = 0; axis < 3; ++axis) {
        if (cuts[axis].high - cuts[axis].low < tiling.tile[axis]) return false;
    }
    return true;
}

void empty_fast_box(Grid::Cuts& cuts) {
    for (Grid::Cut& cut : cuts) cut.low = cut.high = 0;
}

void fit_box_to_tiles(Grid::Cuts& cuts, const Tiling& tiling) {
    if (!holds_a_tile(cuts, tiling)) {
        if (!tiling.masks_small_box) empty_fast_box(cuts);
        return;
    }
    for (int axis = 0; axis < 3; ++axis) {
        Grid::Cut& cut = cuts[axis];
        cut.anchor = cut.low % tiling.tile[axis];
        const bool masks_rest = tiling.masks_small_box && axis == tiling.lane_axis && !tiling.packs;
        if (!tiling.shifts_last_tile && !masks_rest)
            cut.high -= (cut.high - cut.low) % tiling.tile[axis];
    }
}

} // namespace

void check_group(const KernelInfo& info, int rank, const std::array<int, 3>& range,
                 const std::array<int, 3>& group) {
    const auto as_written = [&](const std::array<int, 3>& box) {
        return bracketed(std::vector<std::int64_t>(box.rend() - rank, box.rend()));
    };
    for (int axis = 0; axis < 3; ++axis) {
        if (group[axis] <= 0) {
            throw kernel_error(info, "@group " + as_written(group) +
                                         " has an entry that is not positive");
        }
        if (*std::ranges::min_element(range) > 0 && range[axis] % group[axis] != 0) {
            throw kernel_error(info, "@group " + as_written(group) + " does not divide @range " +
                                         as_written(range));
        }
    }
}

Grid::Grid(Call& call) : call(call) {}

Grid::~Grid() = default;

Grid::Grid(const Grid&) = default;

Grid::Grid(Grid&&) noexcept = default;

bool Grid::has_targets() const { return !targets.empty(); }

void Grid::use(const KernelInfo& launch, const Tiling* its_variants) {
    call.use(launch);
    info = &launch;
    variants = its_variants;
    group_size = {1, 1, 1};
    targets.clear();
    stride_bits = longest_packed_loop = 0;
    uses_atomics = joins_rows = false;
}

void Grid::open(int cols, int rows, int deps) {
    cuts = {Cut{.size = cols, .high = cols}, Cut{.size = rows, .high = rows},
            Cut{.size = deps, .high = deps}};
    if (is_empty()) return empty_fast_box(cuts);
    device = call.device();
    tiling =
        &variants[device.lanes == 1 ? 0
                                    : std::countr_zero(static_cast<unsigned>(device.lanes)) - 1];
    if (tiling->keeps_its_cut) device.compute_units /= device.ranks;
}

void Grid::group(int cols, int rows, int deps) {
    group_size = {cols, rows, deps};
    try {
        check_group(*info, info->rank, {cuts[0].size, cuts[1].size, cuts[2].size}, group_size);
    } catch (const Error&) {
        call.check_steps();
        throw;
    }
}

void Grid::shrink(const std::array<std::int64_t, 3>& factors, Wide least) {
    if (!has_fast_box()) return;
    // Give up the smallest share of the box that will do, along one axis.
    int best = -1;
    double least_share = 1;
    std::array<int, 3> losses{};
    for (int axis = 0; axis < 3; ++axis) {
        if (factors[axis] == 0) continue;
        const Wide slope = factors[axis] < 0 ? -Wide{factors[axis]} : factors[axis];
        const Wide loss = slope == 1 ? -least : (slope - 1 - least) / slope;
        losses[axis] = static_cast<int>(std::min<Wide>(loss, INT_MAX));
        const double share = static_cast<double>(losses[axis]) / (cuts[axis].high - cuts[axis].low);
        if (share < least_share) std::tie(least_share, best) = std::pair(share, axis);
    }
    if (best < 0) return empty_fast_box(cuts);
    if (factors[best] > 0) {
        cuts[best].low += losses[best];
    } else {
        cuts[best].high -= losses[best];
    }
}

void Grid::share(unsigned owned_axes, std::int64_t slots, std::int64_t slot_bytes) {
    targets.push_back({owned_axes, slots, slot_bytes});
}

bool Grid::prefers_atomics(std::int64_t target_bytes) {
    // Clearing and merging the copies of a word takes about a tenth as long as an atomic.
    const bool is_large = is_empty() || target_bytes > (device.is_cpu ? 4 << 20 : 256) ||
                          (target_bytes > 4096 && !tiling->cost_is_guess &&
                           static_cast<double>(target_bytes) > 4 * work());
    uses_atomics = uses_atomics || is_large;
    return is_large;
}

void Grid::reserve(std::int64_t instance_bytes, std::int64_t group_bytes) {
    if (is_empty() || (instance_bytes == 0 && group_bytes == 0)) return;
    // A group's arrays count once for each member. It uses lanes only while they are small.
    const bool has_lanes =
        tiling->work != Tiling::whole_group && *std::ranges::max_element(tiling->tile) > 1;
    const int copies = has_lanes ? device.lanes : 1;
    call.reserve(std::min(instance_bytes, INT64_MAX / copies) * copies, group_bytes);
}

void Grid::limit_panels(unsigned axes, int trips, std::int64_t elements) {
    if (!has_fast_box() || !tiling->packs || !holds_a_tile(cuts, *tiling)) return;
    longest_packed_loop = std::max(longest_packed_loop, trips);
    Wide copied = trips;
    for (int axis = 0; axis < 3; ++axis) {
        if ((axes >> axis & 1U) != 0) copied *= cuts[axis].high - cuts[axis].low;
    }
    if (copied > elements) empty_fast_box(cuts);
}

bool Grid::join_rows(bool adjoin) {
    const Cut& cols = cuts[0];
    return joins_rows = adjoin && has_fast_box() && tiling->masks_small_box && cols.low == 0 &&
                        cols.high == cols.size && cols.size < longest_joined_row &&
                        std::int64_t{cols.size} * cuts[1].size < INT_MAX / 2;
}

void Grid::cut(bool has_fast_body) {
    if (is_empty()) return;
    if (!has_fast_body) empty_fast_box(cuts);
    fit_box_to_tiles(cuts, *tiling);
    if (tiling->work == Tiling::strided) return choose_strides();
    if (tiling->work == Tiling::block) return recall_or_choose_blocks();
    for (int axis = 0; axis < 3; ++axis) cuts[axis].block = tiling->tile[axis];
}

Box Grid::block_at(const std::array<int, 3>& index) const {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        const Cut& cut = cuts[axis];
        const std::int64_t start = cut.anchor + index[axis] * cut.block;
        box.end[axis] = index[axis] + 1 == cut.blocks() ? cut.size : start + cut.block;
        const std::int64_t last_tile =
            tiling->shifts_last_tile
                ? std::min<std::int64_t>(box.end[axis], cut.high) - tiling->tile[axis]
                : start;
        box.begin[axis] = index[axis] == 0 ? 0 : std::clamp<std::int64_t>(last_tile, 0, start);
        if (tiling->shifts_last_tile && start >= cut.high) box.begin[axis] = start;
    }
    return box;
}

Grid::Cuts Grid::part(const Box& box) const {
    Cuts own = cuts;
    bool has_fast_part = true;
    for (int axis = 0; axis < 3; ++axis) {
        own[axis].low = static_cast<int>(std::max<std::int64_t>(own[axis].low, box.begin[axis]));
        own[axis].high = static_cast<int>(std::min<std::int64_t>(own[axis].high, box.end[axis]));
        has_fast_part &= own[axis].low < own[axis].high;
    }
    if (has_fast_part)
        fit_box_to_tiles(own, *tiling);
    else
        empty_fast_box(own);
    for (int axis = 0; axis < 3; ++axis) {
        own[axis].block = box.length(axis);
        own[axis].anchor = static_cast<int>(box.begin[axis] - box.length(axis));
    }
    return own;
}

double Grid::work() const {
    return static_cast<double>(tiling->instance_cost) * cuts[0].size * cuts[1].size * cuts[2].size;
}

/// The host zeroes and combines every copy.
bool Grid::can_afford_copies() const {
    return std::ranges::all_of(targets, [&](const Target& target) {
        const auto count = static_cast<double>(copies(target.owned_axes));
        const double slots = count * static_cast<double>(target.slots);
        if (count == 1 || (device.is_cpu && count <= device.compute_units && slots <= work()))
            return true;
        // Loops may be far longer than they look, and longer in some blocks than in others.
        if (device.is_cpu && tiling->cost_is_guess && slots <= few_slots) return true;
        return slots * static_cast<double>(target.slot_bytes) <= copies_budget_bytes &&
               slots * (device.is_cpu ? 1024 : 256) <= work();
    });
}

bool Grid::resize_blocks(int axis, std::int64_t length) {
    // A few instances with long loops run in masked tiles, which the cores can share by vectors.
    const bool is_masked = axis == tiling->lane_axis && tiling->masks_small_box &&
                           tiling->cost_is_guess && cuts[axis].size < tiling->tile[axis] &&
                           copies(0) < device.compute_units;
    const int tile = is_masked ? device.lanes : tiling->tile[axis];
    Cut& cut = cuts[axis];
    const std::int64_t fewest = device.is_cpu ? cut.size / most_blocks_per_axis + 1 : 1;
    const std::int64_t before = std::exchange(cut.block, round_up(std::max(length, fewest), tile));
    if (cut.block < before && can_afford_copies() && !(joins_rows && axis == 0)) return true;
    cut.block = before;
    return false;
}

/// The device zeroes and merges every copy.
bool Grid::can_afford_workers() const {
    for (std::size_t i = 0; i < targets.size(); ++i) {
        const bool is_total = i < 32 && (tiling->totals >> i & 1U) != 0;
        const auto count = static_cast<double>(is_total ? totals() : copies(targets[i].owned_axes));
        const double slots = count * static_cast<double>(targets[i].slots);
        const double bytes = slots * static_cast<double>(targets[i].slot_bytes);
        if (count > 1 && slots > cheap_slots &&
            (bytes > 2 * copies_budget_bytes || slots * 16 > work()))
            return false;
    }
    return true;
}

/// Neighbours along $col come first, since they read one line of memory together.
void Grid::choose_strides() {
    for (Cut& cut : cuts) cut.block = cut.size;
    const int most_workers = device.is_cpu ? workers_on_a_cpu : combining_group;
    for (int axis = 0; axis < 3; ++axis) {
        while (stride(axis) < cuts[axis].size && copies(0) < most_workers) {
            const int before = std::exchange(stride_bits, stride_bits + (1 << 8 * axis));
            if (can_afford_workers()) continue;
            stride_bits = before;
            break;
        }
    }
    const std::int64_t wanted =
        std::min(groups_per_unit * device.compute_units, most_blocks_per_axis);
    for (const int axis : {2, 1, 0}) {
        Cut& cut = cuts[axis];
        while (cut.block > stride(axis) && 2 * totals() <= wanted) {
            const std::int64_t before =
                std::exchange(cut.block, round_up((cut.block + 1) / 2, stride(axis)));
            if (can_afford_workers()) continue;
            cut.block = before;
            break;
        }
    }
}

std::int64_t Grid::totals() const {
    return is_empty() ? 1 : cuts[0].blocks() * cuts[1].blocks() * cuts[2].blocks();
}

std::int64_t Grid::copies_for_list(std::int64_t slots) const {
    if (is_empty() || !device.merges || device.is_cpu) return 1;
    return std::clamp<std::int64_t>(items_to_merge_a_list / std::max<std::int64_t>(slots, 1), 1,
                                    combining_group);
}

/// A loop of steps plans each once. A call's first launch is not remembered, as it is mostly the
/// last.
void Grid::recall_or_choose_blocks() {
    if (!std::exchange(has_cut, true)) return choose_blocks();
    std::vector<std::int64_t>& circumstances = current_circumstances;
    circumstances.assign({joins_rows ? 1 : 0, longest_packed_loop});
    for (const Cut& cut : cuts) circumstances.insert(circumstances.end(), {cut.size, cut.anchor});
    for (const Target& target : targets) circumstances.push_back(target.slots);
    auto plan = std::ranges::find(plans, tiling, &Plan::tiling);
    if (plan == plans.end()) plan = plans.insert(plan, {tiling});
    if (plan->circumstances != circumstances) {
        choose_blocks();
        plan->circumstances = circumstances;
        for (int axis = 0; axis < 3; ++axis) plan->blocks[axis] = cuts[axis].block;
    }
    for (int axis = 0; axis < 3; ++axis) cuts[axis].block = plan->blocks[axis];
}

void Grid::choose_blocks() {
    const double for_each_core = !device.steals_work     ? blocks_per_core
                                 : tiling->cost_is_guess ? 2 * blocks_to_steal
                                                         : blocks_to_steal;
    double wanted = device.is_cpu
                        ? std::min(work() / least_block_work, for_each_core * device.compute_units)
                        : gpu_blocks;
    if (tiling->cost_is_guess)
        wanted = std::max(wanted, std::min(4.0 * device.compute_units, blocks_for_a_guess));
    for (int axis = 0; axis < 3; ++axis) {
        const int tile = tiling->tile[axis];
        cuts[axis].block =
            std::min<std::int64_t>(round_up(cuts[axis].size, tile), INT_MAX / tile * tile);
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (tiling->largest_block[axis] == 0 || !device.is_cpu) continue;
        std::int64_t largest = tiling->largest_block[axis];
        // Thin panels stay in the cache anyway, and the result is then best written row by row.
        if (longest_packed_loop > 0 && longest_packed_loop <= thin_panel)
            largest = axis == tiling->lane_axis ? 8 * largest : 2 * tiling->tile[axis];
        // Equal blocks, so that the last is no sliver.
        const std::int64_t parts = round_up(cuts[axis].size, largest) / largest;
        resize_blocks(axis, round_up(cuts[axis].size, parts) / parts);
        wanted = std::min(wanted, 8.0 * device.compute_units);
    }
    const int inner = tiling->inner_axis;
    for (const int axis : {inner == 2 ? 1 : 2, inner == 0 ? 1 : 0, inner}) {
        const auto may_halve = [&] {
            return axis != inner || cuts[axis].block >= 2L * tiling->least_block ||
                   !device.is_cpu || copies(0) < device.compute_units;
        };
        while (static_cast<double>(copies(0)) * 2 <= wanted && may_halve() &&
               resize_blocks(axis, (cuts[axis].block + 1) / 2)) {
        }
        // Where an outer axis stays long, each cut of an inner one shortens a run through memory.
        if (device.is_cpu && cuts[axis].block > tiling->tile[axis] && !tiling->cost_is_guess)
            wanted = std::min(wanted, 4.0 * device.compute_units);
    }
}

std::int64_t Grid::packed_width(int axis) const {
    return launches() == 2 ? round_up(cuts[axis].high - cuts[axis].low, tiling->tile[axis]) : 0;
}

/// Blocks that stay in order find their data fetched ahead, and in the cache of the core that made
/// it.
std::int64_t Grid::shuffle() const {
    constexpr std::int64_t large_prime = 2654435761;
    return device.steals_work ? 1 : large_prime;
}

std::int64_t Grid::copies(unsigned owned_axes) const {
    std::int64_t count = 1;
    for (int axis = 0; axis < 3 && !is_empty(); ++axis) {
        if ((owned_axes >> axis & 1U) == 0) count *= cuts[axis].blocks() * stride(axis);
    }
    return count;
}

int Grid::launches() const {
    return is_empty() ? 0 : tiling->packs && holds_a_tile(cuts, *tiling) ? 2 : 1;
}

Shape Grid::shape(bool is_packing) const {
    Shape shape;
    if (is_packing) {
        shape.global[0] = 8 * static_cast<std::size_t>(device.compute_units);
        shape.spread = Spread::on_every_rank;
        return shape;
    }
    shape.work = {work(), tiling->cost_is_guess};
    shape.spread =
        tiling->needs_one_rank || uses_atomics ? Spread::on_one_rank : Spread::across_ranks;
    shape.fixed_group = tiling->work == Tiling::instance_in_group;
    if (tiling->work == Tiling::whole_group) {
        shape.fixed_group = true;
        for (int axis = 0; axis < 3; ++axis) {
            shape.members[axis] = group_size[axis];
            shape.global[axis] = cuts[axis].size / group_size[axis];
        }
        return shape;
    }
    if (tiling->work == Tiling::tile_in_group) {
        for (int axis = 0; axis < 3; ++axis) {
            shape.local[tiling->dimension[axis]] = tiling->group[axis];
            shape.global[tiling->dimension[axis]] = cuts[axis].blocks() * tiling->group[axis];
        }
        return shape;
    }
    if (tiling->work == Tiling::strided) {
        // A CPU's driver is given no barriers, so there one work-item is all of a block's workers.
        if (!device.is_cpu) shape.local[0] = copies(0) / totals();
        for (int axis = 0; axis < 3; ++axis)
            shape.global[axis] = cuts[axis].blocks() * shape.local[axis];
        return shape;
    }
    const bool is_block = tiling->work == Tiling::block;
    if (tiling->work == Tiling::instance) {
        shape.local = cuts[1].size == 1 ? std::array<std::size_t, 3>{256, 1, 1}
                                        : std::array<std::size_t, 3>{32, 8, 1};
    }
    for (int axis = 0; axis < 3; ++axis) {
        const int dimension = is_block ? tiling->dimension[axis] : axis;
        if (shape.fixed_group) shape.local[dimension] = group_size[axis];
        shape.global[dimension] = round_up(is_block ? cuts[axis].blocks() : cuts[axis].size,
                                           static_cast<std::int64_t>(shape.local[dimension]));
    }
    return shape;
}

} // namespace Bacon::inline BACON_ABI::detail
