// In `a[$y * stride + j, $x * stride + i]`, lanes would gather. But such a parameter is mostly one
// of a few small numbers, and each of those gets a version.
#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "passes/launch/alternatives.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_body_with_steps = 150;

struct Step {
    Value factor; ///< The host's.
    const Op* access = nullptr;
};

/// The host's value by which a term of an index multiplies $col.
Value factor_in(const Symbols& symbols, const analysis::Strides& strides, Value term) {
    const Op* op = strides.definitions.of(term);
    if (op == nullptr) return {};
    for (int side = 0; side < 2 && op->code == Opcode::multiply; ++side) {
        const Value factor = op->operands[side];
        if (!strides.definitions.has(factor) && symbols.type(factor) == Scalar::i32 &&
            strides.stride(op->operands[1 - side], 0) == 1)
            return factor;
    }
    if (op->code != Opcode::minimum && op->code != Opcode::maximum) return {};
    for (const Value clamped : op->operands) {
        for (const auto& [inner, times] : strides.form(clamped).terms) {
            if (const Value factor = factor_in(symbols, strides, inner)) return factor;
        }
    }
    return {};
}

std::optional<Step> find_step(const Symbols& symbols, const Region& body) {
    const analysis::Strides strides(symbols, body);
    std::optional<Step> step;
    walk(body, [&](const Op& op) {
        if (step || (op.code != Opcode::load && op.code != Opcode::store) || op.rank == 0 ||
            symbols.memory(op.memory).space != Space::global)
            return;
        const analysis::Linear& index = strides.form(op.operands[op.rank]);
        for (const auto& [term, times] : index.terms) {
            const Value factor = factor_in(symbols, strides, term);
            // With another axis beside it, it is the length of a row.
            if (factor && times == 1 && !index.has_axes()) step = {factor, &op};
        }
    });
    return step;
}

std::vector<int> likely_values(const Symbols& symbols, const Region& body, const Step& step) {
    const bool is_flat = step.access->rank == 1;
    if (is_flat && step.access->number == 1) return {3, 4}; // The channels of pixels.
    const auto counts_up_to_it = [&](const Op& op) {
        const auto loop = analysis::counted(symbols, op);
        return loop && loop->limit == step.factor;
    };
    if (count_ops(body, counts_up_to_it) == 0) return {1, 2};
    if (!is_flat) return {2, 4}; // The side of a square that is shrunk to a point.
    // Of larger elements than those of sound, it is rather a row of a matrix.
    return step.access->number == 2 ? std::vector{2} : std::vector<int>{};
}

} // namespace

std::vector<Alternative> for_known_steps(Symbols& symbols, const Launch& launch, Notes& notes) {
    const Region& body = launch.general.body;
    const auto step = launch.group.empty() && size_of(body) <= largest_body_with_steps
                          ? find_step(symbols, body)
                          : std::nullopt;
    std::vector<Alternative> all;
    for (const int number : step ? likely_values(symbols, body, *step) : std::vector<int>{}) {
        Alternative& other = all.emplace_back(copy_of(symbols, launch));
        Builder b(symbols);
        other.is_better = b.boolean(true);
        require_value(symbols, other, step->factor, b.integer(number));
        other.launch.shape = Launch::Shape::known_values;
        notes.add(step->access->where, Note::known_step, std::to_string(number),
                  symbols.memory(step->access->memory).name);
    }
    return all;
}

} // namespace bacon::passes
