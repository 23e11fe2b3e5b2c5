#include "analysis/loops.hh"
#include "passes/schedule/operands.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int local_bytes_promised = 32768;
constexpr int members_along_axis = 16;

/// Whether every work-item of a group is sure to run all the trips of a loop.
bool is_run_by_all(const Symbols& symbols, const Region& fast, Label label) {
    const auto loop = std::ranges::find(fast.ops, label, &Op::label);
    if (loop == fast.ops.end()) return false;
    const auto is_straight = [](const Op& op) { return is_pure(op) || op.code == Opcode::load; };
    const analysis::CountedLoop counted = *analysis::counted(symbols, *loop);
    const std::vector<Op>& body = loop->regions.front().ops;
    return std::all_of(fast.ops.begin(), loop, is_straight) &&
           std::ranges::count_if(body, is_straight) == std::ssize(body) - 2 &&
           body[counted.guard].operands.front() == counted.comparison->result();
}

} // namespace

std::optional<Staging> find_staging(const Symbols& symbols, const Launch& launch,
                                    const Schedule& schedule) {
    if (schedule.operands.empty()) return std::nullopt;
    const Region& fast = launch.fast->body;
    const Label loop = schedule.operands.front().loop;
    if (!is_run_by_all(symbols, fast, loop)) return std::nullopt;
    if (contains(fast, Opcode::push) || contains(fast, Opcode::atomic)) return std::nullopt;
    // A repeated instance only has its stores masked, and could fault on what another has stored.
    if (schedule.edge == Schedule::Edge::shift_masked && contains(fast, Opcode::fault))
        return std::nullopt;

    // The CPU's tile says how many registers an instance needs.
    const Tile& on_cpu = schedule.tiles[simd8];
    const int row_axis = *schedule.row_axis;
    Staging staging;
    staging.tile[row_axis] = on_cpu[row_axis] * on_cpu[schedule.lane_axis] >= 48 ? 8 : 4;
    staging.tile[schedule.lane_axis] = 4;
    staging.group[row_axis] = staging.group[schedule.lane_axis] = members_along_axis;
    int bytes = 0;
    for (const Operand& operand : schedule.operands) {
        if (operand.loop != loop) return std::nullopt;
        const int width = members_along_axis * staging.tile[operand.axis];
        bytes +=
            staged_trips * (width + stage_padding) * symbols.type(operand.value).scalar_bytes();
    }
    return bytes <= local_bytes_promised ? std::optional(staging) : std::nullopt;
}

} // namespace bacon::passes
