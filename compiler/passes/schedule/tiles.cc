// Chooses how many instances one pass through the fast body computes.
#include "analysis/cost.hh"
#include "analysis/slice.hh"
#include "passes/schedule/chooser.hh"
#include "passes/schedule/timing.hh"
#include <numeric>

#include <ranges>

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::only;

namespace {

constexpr int largest_jammed_body = 300;
constexpr int largest_turned_body = 80;

/// Vector registers that a tile may fill with running values, leaving some for its operands.
int spare_registers(int lanes) { return lanes == 16 ? 24 : 12; }

} // namespace

void Chooser::choose_tiles() {
    schedule.row_axis = axis_of_register_tile();
    if (schedule.row_axis) {
        schedule.inner_axis = *schedule.row_axis;
        context.notes.add(hottest_loop(body)->where, Note::register_tile,
                          axis_names[*schedule.row_axis], axis_names[schedule.lane_axis]);
    }
    choose_swept_loop();
    choose_joining();
    schedule.suffers_from_short_rows = may_have_short_rows();
    for (std::size_t variant = 1; variant < variant_lanes.size(); ++variant) {
        schedule.tiles[variant] = tile_for(variant_lanes[variant]);
    }
    limit_blocks();
    choose_edge();
    choose_masked_tiles();
    schedule.tallies_every_lane = context.allows(Optimisation::tallies);
    choose_slivers();
    choose_loop_modes(launch.general.body);
    if (launch.fast) choose_loop_modes(launch.fast->body);
    if (launch.fast) choose_copies();
    if (launch.fast) choose_split_loops();
    choose_long_vectors();
    choose_abandoning();
    if (launch.fast && context.allows(Optimisation::prefetch)) choose_descending_loops(body);
}

bool Chooser::can_jam() const {
    Estimate model = estimate();
    static_cast<void>(model.of(body));
    // What lanes do one at a time gains nothing, so there has to be a loop without it.
    const auto is_serial = [](const Op& op) {
        return op.code == Opcode::atomic || op.code == Opcode::push;
    };
    const Op* loop = count_ops(body, is_serial) > 0 ? hottest_loop(body) : nullptr;
    const int serial_ops =
        loop != nullptr ? count_ops(*loop, is_serial) : count_ops(body, is_serial);
    return launch.fast && context.allows(Optimisation::jam) && model.per_lane_loops.empty() &&
           size_of(body) <= largest_jammed_body && serial_ops == 0 &&
           !contains(body, Opcode::print);
}

/// The innermost loop that takes the most time.
const Op* Chooser::hottest_loop(const Region& region) const {
    const Op* hottest = nullptr;
    double most = 0;
    walk(region, [&](const Op& op) {
        const double cost = op.code == Opcode::loop ? estimate().of_loop(op).vector() : 0;
        if (cost > most) std::tie(most, hottest) = std::pair(cost, &op);
    });
    const Op* inner = hottest != nullptr ? hottest_loop(hottest->regions.front()) : nullptr;
    return inner != nullptr ? inner : hottest;
}

/// Rows share what a loop loads along the lanes, if it does not depend on their axis.
std::optional<int> Chooser::axis_of_register_tile() const {
    const Op* loop = can_jam() ? hottest_loop(body) : nullptr;
    if (loop == nullptr || !context.allows(Optimisation::tile) || contains(body, Opcode::declare))
        return std::nullopt;
    const auto diverges = [&](const Op& op) {
        return is_construct(op) && strides.dependence.divergence(op.label) != 0;
    };
    const auto counting = analysis::counted(symbols, *loop);
    const bool staggers = is_staggered(*loop) && !estimate().diverges(*loop);
    for (int axis = 0; axis < launch.rank && (staggers || count_ops(*loop, diverges) == 0);
         ++axis) {
        const auto is_shared = [&](const Op& op) {
            if (op.code != Opcode::load) return false;
            // The trips that rows share have one counter.
            const Axes moving =
                staggers ? analysis::sources_of(symbols, strides.definitions, op.operands).axes
                         : strides.dependence.of(op);
            return (op.in_bounds || staggers) &&
                   (moving & (only(axis) | only(schedule.lane_axis))) == only(schedule.lane_axis);
        };
        // Rows have few trips in common unless their ends move by one at a time.
        const auto leaps = [&](Value end) {
            return (strides.dependence.of(end) & only(axis)) != 0 &&
                   !strides.mostly_follows(end, axis);
        };
        if (staggers && (leaps(counting->first) || leaps(counting->limit))) continue;
        if (axis != schedule.lane_axis && !is_narrow(axis) && count_ops(*loop, is_shared) > 0)
            return axis;
    }
    return std::nullopt;
}

/// How many vector registers the values take, for each vector of instances.
int Chooser::registers(const std::set<Value>& values) const {
    int count = 0;
    for (const Value value : values) {
        if (strides.stride(value, schedule.lane_axis)) continue; // One scalar stands for it.
        count += symbols.type(value).scalar_bytes() == 8 ? 2 : 1;
    }
    return std::max(count, 1);
}

/// In a stencil, most of what one row loads the next loads too, and it waits in a register.
int Chooser::rows_that_share_loads() const {
    if (launch.rank < 2 || schedule.lane_axis != 0 || schedule.inner_axis != 0 || is_narrow(1) ||
        !context.allows(Optimisation::rows))
        return 1;
    // Rows that go their own ways would all need masks.
    const auto parts_rows = [&](const Op& op) {
        return op.code == Opcode::branch && strides.dependence.of(op.operands) == only(1);
    };
    if (count_ops(body, parts_rows) > 0) return 1;
    const std::set<MemoryId> written = written_memories(symbols, body);
    std::set<std::tuple<MemoryId, Value, std::vector<analysis::Linear>>> places;
    walk(body, [&](const Op& op) {
        if (op.code != Opcode::load || !op.in_bounds || written.contains(op.memory) ||
            strides.stride(address_of(op), 0) != op.number)
            return;
        std::vector<analysis::Linear> forms;
        for (const Value index : address_of(op).indices) forms.push_back(strides.form(index));
        places.emplace(op.memory, op.operands.front(), forms);
    });
    int shared = 0;
    std::map<std::int64_t, int> by_row;
    for (const auto& place : places) {
        auto below = place;
        for (int distance = 1; distance <= 2; ++distance) {
            std::int64_t row = 0;
            for (analysis::Linear& form : std::get<2>(below)) {
                if (form.axes[1] != 0) row = form.constant += form.axes[1];
            }
            if (below == place || !places.contains(below)) continue;
            ++shared;
            by_row[row] +=
                distance * (symbols.memory(std::get<0>(place)).element_bytes == 8 ? 2 : 1);
            break;
        }
    }
    // Each row of the tile opens more streams through memory, and several arrays or planes many.
    const auto is_elsewhere = [&](const auto& place) {
        return std::get<0>(place) != std::get<0>(*places.begin()) || std::get<2>(place).size() > 2;
    };
    const int most_for_each = std::ranges::any_of(places, is_elsewhere) ? 3 : 4;
    const auto more_outputs = std::max<std::int64_t>(std::ssize(written) - 1, 0);
    if (shared == 0 || most_for_each * shared < std::ssize(places) + 2 * more_outputs) return 1;
    const int waiting = std::ranges::max(by_row | std::views::values);
    return 1 + std::clamp((spare_registers(8) - 2) / waiting, 1, 3);
}

/// A product may also be a sum along the inner axis of the range.
std::optional<int> Chooser::axis_that_shares_operands() const {
    if (launch.rank < 3 || schedule.inner_axis == schedule.lane_axis || reductions.size() != 1 ||
        reductions.front().offsets.size() > 1 || !context.allows(Optimisation::tile))
        return std::nullopt;
    const int axis = 3 - schedule.inner_axis - schedule.lane_axis;
    const auto is_shared = [&](const Op& op) {
        return op.code == Opcode::load &&
               strides.dependence.of(op) == (analysis::all_axes & ~only(axis));
    };
    const bool suits =
        reductions.front().owned == (only(axis) | only(schedule.lane_axis)) && !is_narrow(axis);
    return suits && count_ops(body, is_shared) > 0 ? std::optional(axis) : std::nullopt;
}

/// All at once, so that their loads and stores can be shared.
int Chooser::channels_in_a_tile() const {
    const bool has_all = can_jam() && !schedule.row_axis && schedule.lane_axis == 1 &&
                         is_narrow(0) && context.allows(Optimisation::interleave);
    return has_all ? static_cast<int>(std::max<std::int64_t>(*symbols.integer(launch.sizes[0]), 1))
                   : 1;
}

bool Chooser::suits_turning() const {
    const auto needs_masks = [](const Op& op) {
        return is_construct(op) || (is_write(op) && op.code != Opcode::store);
    };
    // Rows that are joined are one, and so a tile cannot have several.
    return launch.fast && launch.row_extents.empty() && context.allows(Optimisation::transpose) &&
           context.allows(Optimisation::jam) && size_of(body) <= largest_turned_body &&
           count_ops(body, needs_masks) == 0;
}

/// It has so many rows that each lane loads whole quads.
std::optional<Tile> Chooser::tile_that_turns(int lanes) {
    const Estimate model = estimate();
    for (const Op& op : body.ops) {
        const auto axis = model.turning_axis(op);
        if (!axis) continue;
        const auto step = static_cast<int>(*strides.stride(address_of(op), *axis));
        const int rows = analysis::bytes_of_a_quad / std::gcd(analysis::bytes_of_a_quad, step);
        Tile tile{channels_in_a_tile(), 1, 1};
        tile[schedule.lane_axis] = lanes;
        tile[*axis] = std::max(rows * size_of(body) <= 2 * largest_jammed_body ? rows : 0, 4);
        schedule.turns = true;
        context.notes.add(op.where, Note::turned, symbols.memory(op.memory).name);
        return tile;
    }
    return std::nullopt;
}

/// Where pixels go their own ways, those of a patch agree more than those of a row.
bool Chooser::has_likeness_across_rows() const {
    if (launch.rank < 2 || schedule.lane_axis != 0 || schedule.inner_axis != 0 || is_narrow(1) ||
        !reductions.empty() || schedule.joins_rows || schedule.swept_loop ||
        !launch.group.empty() || !context.allows(Optimisation::squares))
        return false;
    const auto is_by_row_alone = [](Axes axes) { return (axes & (only(0) | only(1))) == only(1); };
    // What a row decides or loads once for all its vectors would then differ between them.
    const auto needs_one_row = [&](const Op& op) {
        return is_construct(op)
                   ? is_by_row_alone(strides.dependence.divergence(op.label)) || is_staggered(op)
                   : op.code == Opcode::load && is_by_row_alone(strides.dependence.of(op));
    };
    const Estimate model = estimate();
    const auto parts_ways = [&](const Op& op) {
        return op.code == Opcode::loop && (model.loses_lanes(op) || has_rare_work(op));
    };
    return count_ops(body, needs_one_row) == 0 && count_ops(body, parts_ways) > 0;
}

bool Chooser::has_rare_work(const Op& loop) const {
    const Estimate model = estimate();
    return count_ops(loop, [&](const Op& op) { return model.is_rare_work(op); }) > 0;
}

Timing Chooser::timing_for(int lanes) const {
    Timing timing(symbols, strides_in_step, estimate(), {lanes, schedule.has_narrow_lanes},
                  schedule.lane_axis, schedule.inner_axis);
    walk(body, [&](const Op& op) {
        if (is_staggered(op)) timing.staggered.insert(op.label);
    });
    timing.swept_loop = schedule.swept_loop;
    return timing;
}

/// The fewest that are nearly as fast as half of a whole tile. They waste less at a row's end.
int Chooser::leanest_vector_count(int lanes, int whole) const {
    constexpr double greatest_loss = 1.2;
    Timing timing = timing_for(lanes);
    int vectors = (whole + 1) / 2;
    const double each = timing.cycles(body, vectors) / vectors;
    while (vectors > 1 && timing.cycles(body, vectors / 2) <= greatest_loss * each * vectors / 2)
        vectors /= 2;
    return vectors;
}

int Chooser::fastest_vector_count(int lanes) const {
    // A wider tile is more code, and fits a range less well.
    constexpr double least_gain = 1.08;
    Timing timing = timing_for(lanes);
    int best = 1;
    double least = timing.cycles(body, 1);
    const auto skips_work = [&](const Op& op) {
        return op.code == Opcode::loop && !contains(op.regions.front(), Opcode::loop) &&
               has_rare_work(op);
    };
    const auto is_seam = [&](const Op& op) {
        return analysis::seam_of(strides, op) == schedule.lane_axis;
    };
    // Among more vectors, some lane nearly always wants that work, and more tiles lie across a
    // seam.
    const int most = count_ops(body, skips_work) > 0 || count_ops(body, is_seam) > 0 ? 2 : 8;
    for (int vectors = 2; vectors <= most; vectors *= 2) {
        const double each = timing.cycles(body, vectors) / vectors;
        if (each * least_gain < least) std::tie(least, best) = std::pair(each, vectors);
    }
    return best;
}

Tile Chooser::tile_for(int lanes) {
    if (const auto turned = tile_that_turns(lanes)) return *turned;
    Tile tile{1, 1, 1};
    int vectors = 1;
    const Op* loop = can_jam() ? hottest_loop(body) : nullptr;
    const int rows = can_jam() && loop == nullptr && reductions.empty() && !schedule.joins_rows
                         ? rows_that_share_loads()
                         : 1;
    if (schedule.row_axis) {
        const Values& carried = loop->regions.front().parameters;
        std::set<Value> live = free_values(symbols, loop->regions.front());
        live.insert(carried.begin(), carried.end());
        const int fit =
            (schedule.has_narrow_lanes ? spare_registers(8) / 2 : spare_registers(lanes)) /
            registers(live);
        vectors = std::max(fit / 6, 1);
        tile[*schedule.row_axis] = std::max(fit / vectors, 2);
    } else if (const auto axis =
                   can_jam() && loop == nullptr ? axis_that_shares_operands() : std::nullopt) {
        tile[*axis] = 4;
        vectors = 2;
        context.notes.add(launch.where, Note::register_tile, axis_names[*axis],
                          axis_names[schedule.lane_axis]);
    } else if (rows > 1) {
        tile[1] = rows;
        context.notes.add(launch.where, Note::shared_rows);
    } else if (can_jam()) {
        vectors = fastest_vector_count(lanes);
    }
    if (const int channels = channels_in_a_tile(); channels > 1) {
        tile[0] = channels;
        vectors = std::max(vectors / channels, 1);
    }
    if (vectors > 1) context.notes.add(launch.where, Note::several_vectors);
    if (vectors > 1 && tile == Tile{1, 1, 1} && has_likeness_across_rows()) {
        tile[1] = std::min(vectors, 4);
        vectors /= tile[1];
    }
    tile[schedule.lane_axis] = vectors * lanes;
    return tile;
}

/// A tile of one vector loses little in the general body, unless each row ends in one. That cannot
/// finish joined rows either.
void Chooser::choose_masked_tiles() {
    if (!schedule.joins_rows &&
        (!context.allows(Optimisation::small) || !can_jam() || contains(body, Opcode::declare)))
        return;
    const bool has_many_tails = launch.rank > 1 && schedule.edge == Schedule::Edge::general &&
                                !contains(body, Opcode::loop);
    for (std::size_t variant = 1; variant < variant_lanes.size(); ++variant) {
        Tile tile = schedule.tiles[variant];
        const int lanes = variant_lanes[variant];
        const int vectors = tile[schedule.lane_axis] / lanes;
        if (tile[0] * tile[1] * tile[2] == lanes && !schedule.joins_rows && !has_many_tails)
            continue;
        if (!schedule.row_axis) {
            if (vectors > 1 && !contains(body, Opcode::loop)) {
                tile[schedule.lane_axis] = lanes;
                schedule.thin_tiles[variant] = tile;
            }
            const int all = vectors * (has_likeness_across_rows() ? tile[1] : 1);
            tile = {1, 1, 1};
            tile[schedule.lane_axis] =
                lanes * (hottest_loop(body) != nullptr ? leanest_vector_count(lanes, all) : 1);
        } else if (vectors > 1) {
            // One vector wastes the fewest lanes, and eight sums hide each other's latency.
            schedule.flat_tiles[variant] = tile;
            tile[schedule.lane_axis] = lanes;
            tile[*schedule.row_axis] = std::min(tile[*schedule.row_axis] * vectors, 8);
        }
        schedule.masked_tiles[variant] = tile;
        context.notes.add(launch.where, Note::masked_tiles);
    }
}

} // namespace bacon::passes
