// The derivative of each arithmetic op. Both modes use these rules.
#pragma once

#include "passes/derive/common.hh"

namespace bacon::passes::derive {

/// Whether a change of this floating operand of a pure op may change its floating result.
[[nodiscard]] bool passes_derivative(const Op& op, std::size_t operand);

/// An op whose result is one of two operands.
struct Choice {
    Value takes_first;
    std::size_t first, second; ///< Which operands.
};
[[nodiscard]] std::optional<Choice> choice_of(Builder& builder, const Op& op);

/// Which factor's zero makes a product zero, even if the other is infinite or NaN.
enum class Zero { of_neither, of_seed, of_either };

/// `seed` times the partial derivative of an op by one of its operands, for an op that is no choice
/// and whose operands have its type. Throws a `Refusal` if there is no rule.
[[nodiscard]] Value chain(Builder& builder, const Op& op, std::size_t operand, Value seed,
                          Zero dominant);

/// A sum that `contract` may fuse with a product that `chain` has made.
[[nodiscard]] Value fusing_sum(Builder& builder, Value a, Value b);

} // namespace bacon::passes::derive
