#pragma once

#include "ir/rewriter.hh"

namespace bacon::ir {

/// A builder that simplifies each op as it is emitted, and reuses an equal one that is in scope.
/// It never changes a bit of a floating-point result.
class Algebra : public Rewriter {
  public:
    using Rewriter::Rewriter;

    Value emit(Op op, Type result) override;

  protected:
    /// Forgets what `fill` computes and assumes once it returns.
    void in_scope(const std::function<void()>& fill);
    /// Takes a bool to have this value for the rest of the scope.
    void assume(Value condition, bool truth);
    /// The value, or the constant that it is assumed to be.
    [[nodiscard]] Value known(Value value) const;
    /// The op that this builder emitted for the value, if it did.
    [[nodiscard]] const Op* definition(Value value) const;
    [[nodiscard]] const Op* definition(Value value, Opcode code) const;

  private:
    /// `condition ? yes : no`, for two constants.
    struct Choice {
        Value condition, yes, no;
    };

    [[nodiscard]] Value simplified(Op& op, Type result);
    [[nodiscard]] Value integer_arithmetic(const Op& op, Type result);
    [[nodiscard]] bool is_index_below(Value index, std::int64_t limit, int depth) const;
    [[nodiscard]] std::pair<Value, std::int64_t> as_sum(Value value) const;
    [[nodiscard]] bool is_known_in_range(Value index, Value extent) const;
    [[nodiscard]] Value comparison(const Op& op, Type result);
    [[nodiscard]] Value before_widening(Value value);
    [[nodiscard]] Value before_promotion(Value value, Type narrow) const;
    [[nodiscard]] Value selection(const Op& op, Type result);
    [[nodiscard]] Value conversion(Value from, Type to);
    [[nodiscard]] Value composition(const Values& components, Type result);
    [[nodiscard]] Value table_entry(const Op& load, Type result);
    [[nodiscard]] Value through_choice(const Op& op, Type result);
    [[nodiscard]] std::optional<Choice> as_choice(Value value);
    [[nodiscard]] bool is_same(const Op& a, const Op& b, Type b_result) const;

    std::unordered_map<Value, Op> definitions;
    std::unordered_multimap<std::size_t, Value> available;
    std::vector<std::pair<std::size_t, Value>> available_log;
    Substitution assumed;
    Values assumed_log;
};

} // namespace bacon::ir
