#include "passes/derive/poles.hh"

#include "passes/derive/partials.hh"

namespace bacon::passes::derive {

Poles::Poles(const Symbols& symbols, Scope scope, const Activity& activity)
    : symbols(symbols), scope(scope), activity(activity) {
    const auto for_each_operand = [&](const std::function<void(const Op&, std::size_t)>& visit) {
        for (const Op& root : scope) {
            walk(root, [&](const Op& op) {
                if (!is_pure(op) || !symbols.type(op.result()).is_float()) return;
                signs.try_emplace(op.result(), sign_of(op));
                for (std::size_t i = 0; activity.of(op.result()) && i < op.operands.size(); ++i)
                    if (activity.of(op.operands[i]) && passes_derivative(op, i)) visit(op, i);
            });
        }
    };
    Values operands;
    Values results;
    for_each_operand([&](const Op& op, std::size_t i) {
        if (!may_meet(op, i)) return;
        operands.push_back(op.operands[i]);
        results.push_back(op.result());
    });
    leading = activity.up_to(operands);
    following = activity.from(results);

    Values bent;
    for_each_operand([&](const Op& op, std::size_t i) {
        if (following.has(op.operands[i]) && bends(op, i)) bent.push_back(op.operands[i]);
    });
    leading_to_bends = activity.up_to(bent);
}

bool Poles::may_meet(const Op& op, std::size_t operand) const {
    using enum Builtin;
    if (!has_pole(op, operand) || !activity.of(op.operands[operand])) return false;
    const auto is_positive = [&](Value value) { return sign_of(value) == Sign::positive; };
    if (op.has(atan2) || op.has(hypot)) return std::ranges::none_of(op.operands, is_positive);
    if (op.has(log1p)) return sign_of(op.operands[0]) == Sign::unknown;
    const auto power = symbols.constant(op.operands.back());
    if (op.has(pow) && power && power->real() >= 1) return false;
    if (op.has(pown) && symbols.integer(op.operands[1]) >= 0) return false;
    static const std::set away_from_zero{acos, acosh, asin, atanh, tanpi};
    return !is_positive(op.operands[operand]) ||
           (op.code == Opcode::builtin && away_from_zero.contains(op.get<Builtin>()));
}

bool Poles::watch_a_hot_array() const {
    const auto reads_one = [&](const Op& op) {
        return op.code == Opcode::load && watch(op.memory) &&
               symbols.memory(op.memory).space == Space::global;
    };
    const auto has_inside = [&](const Op& outer, Opcode code) {
        return count_ops(outer, [&](const Op& op) {
                   return op.code == code && count_ops(op, reads_one) > 0;
               }) > 0;
    };
    const auto is_hot = [&](const Op& op) {
        return (op.code == Opcode::launch && has_inside(op, Opcode::loop)) ||
               (op.code == Opcode::loop && has_inside(op, Opcode::launch));
    };
    return std::ranges::any_of(scope, [&](const Op& root) { return count_ops(root, is_hot) > 0; });
}

bool Poles::bends(const Op& op, std::size_t operand) const {
    using enum Builtin;
    if (op.code == Opcode::divide) return operand == 1;
    if (const Value factor = factor_of(op, operand)) return following.has(factor);
    static const std::set straight{copysign, fabs, fma, fmax, fmin};
    return op.code == Opcode::builtin && !straight.contains(op.get<Builtin>());
}

Poles::Sign Poles::sign_of(Value value) const {
    if (const auto constant = symbols.constant(value); constant && symbols.type(value).is_float()) {
        if (constant->real() > 0) return Sign::positive;
        return constant->real() == 0 ? Sign::not_negative : Sign::unknown;
    }
    const auto found = signs.find(value);
    return found == signs.end() ? Sign::unknown : found->second;
}

/// Where the result is not NaN. Whatever may underflow is not positive.
Poles::Sign Poles::sign_of(const Op& op) const {
    using enum Builtin;
    const auto of = [&](std::size_t i) { return sign_of(op.operands[i]); };
    const auto product = [&] {
        return op.operands[0] == op.operands[1] ? Sign::not_negative
                                                : std::min({of(0), of(1), Sign::not_negative});
    };
    const auto sum = [](Sign a, Sign b) {
        return std::min(a, b) == Sign::unknown ? Sign::unknown : std::max(a, b);
    };
    if (op.code == Opcode::add) return sum(of(0), of(1));
    if (op.code == Opcode::multiply || op.code == Opcode::divide) return product();
    if (op.code == Opcode::multiply_add || op.has(fma)) return sum(product(), of(2));
    if (op.code == Opcode::maximum || op.has(fmax)) return std::max(of(0), of(1));
    if (op.code == Opcode::minimum || op.has(fmin)) return std::min(of(0), of(1));
    if (op.code == Opcode::select) return std::min(of(1), of(2));
    if (op.code == Opcode::follow) return of(0);
    if (op.has(fabs) || op.has(sqrt)) return std::max(of(0), Sign::not_negative);
    return op.has(exp) || op.has(exp2) || op.has(hypot) ? Sign::not_negative : Sign::unknown;
}

} // namespace bacon::passes::derive
