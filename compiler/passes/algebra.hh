#pragma once

#include "ir/rewriter.hh"

namespace bacon::passes {

/// A builder that simplifies each op as it is emitted, and reuses an equal one that is in scope.
/// It never changes a bit of a floating-point result.
class Algebra : public ir::Rewriter {
  public:
    using Rewriter::Rewriter;

    ir::Value emit(ir::Op op, ir::Type result) override;

  protected:
    /// Forgets what `fill` computes and assumes once it returns.
    void in_scope(const std::function<void()>& fill);
    /// Takes a bool to have this value for the rest of the scope.
    void assume(ir::Value condition, bool truth);
    /// The value, or the constant that it is assumed to be.
    [[nodiscard]] ir::Value known(ir::Value value) const;
    [[nodiscard]] const ir::Op* definition(ir::Value value, ir::Opcode code) const;

  private:
    /// `condition ? yes : no`, for two constants.
    struct Choice {
        ir::Value condition, yes, no;
    };

    [[nodiscard]] ir::Value simplified(ir::Op& op, ir::Type result);
    [[nodiscard]] ir::Value integer_arithmetic(const ir::Op& op, ir::Type result);
    [[nodiscard]] ir::Value comparison(const ir::Op& op, ir::Type result);
    [[nodiscard]] ir::Value selection(const ir::Op& op, ir::Type result);
    [[nodiscard]] ir::Value conversion(ir::Value from, ir::Type to);
    [[nodiscard]] ir::Value composition(const ir::Values& components, ir::Type result);
    [[nodiscard]] ir::Value table_entry(const ir::Op& load, ir::Type result);
    [[nodiscard]] ir::Value through_choice(const ir::Op& op, ir::Type result);
    [[nodiscard]] std::optional<Choice> as_choice(ir::Value value);
    [[nodiscard]] bool is_same(const ir::Op& a, const ir::Op& b, ir::Type b_result) const;

    std::unordered_map<ir::Value, ir::Op> definitions;
    std::unordered_multimap<std::size_t, ir::Value> available;
    std::vector<std::pair<std::size_t, ir::Value>> available_log;
    ir::Substitution assumed;
    ir::Values assumed_log;
};

} // namespace bacon::passes
