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
/// A tie of `min` or `max` goes to the first operand, unless it `favours_last`.
[[nodiscard]] std::optional<Choice> choice_of(Builder& builder, const Op& op, bool favours_last);

struct Chained {
    Value product;
    Value
        slope; ///< Nothing if it is a finite constant, or the seed is one. No guard is needed then.
};
/// `seed` times the partial derivative of an op by one of its operands, for an op that is no choice
/// and whose operands have its type. Throws a `Refusal` if there is no rule.
[[nodiscard]] Chained chain(Builder& builder, const Op& op, std::size_t operand, Value seed);

/// The product where `holds`, and elsewhere zero, even if it is NaN.
[[nodiscard]] Value guarded(Builder& builder, Value holds, Value product);
[[nodiscard]] Value is_nonzero(Builder& builder, Value number);

/// The other operand of a product, or the dividend. Where it is zero, so is the result.
[[nodiscard]] Value factor_of(const Op& op, std::size_t operand);

/// Whether the slope by this operand has a *pole*: it is infinite where the operand is not, as a
/// root's is at zero. Zero times that has a limit, which may be any number. The origin counts as
/// one for both polar coordinates.
[[nodiscard]] bool has_pole(const Op& op, std::size_t operand);
[[nodiscard]] Value is_at_pole(Builder& builder, const Op& op, std::size_t operand);
/// Of an op with a pole: whether its slope may fail to be finite elsewhere too.
[[nodiscard]] bool may_overflow(const Symbols& symbols, const Op& op);

/// Whether the result overflows for operands of everyday size.
[[nodiscard]] bool is_exponential(const Op& op);

/// A sum that `contract` may fuse with a product that `chain` has made.
[[nodiscard]] Value fusing_sum(Builder& builder, Value a, Value b);

} // namespace bacon::passes::derive
