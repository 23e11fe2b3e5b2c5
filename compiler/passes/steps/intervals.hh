// Writes the host code that describes a body's numbers to <Bacon/detail/Reach.hh>, which can then
// bound them over any box of the range.
#pragma once

#include "ir/builder.hh"
#include "ir/walk.hh"

namespace bacon::passes {

class Intervals {
  public:
    Intervals(ir::Builder& host, const ir::Definitions& definitions)
        : host(host), definitions(definitions) {}

    /// The host's name for an interval, and what is known of it beforehand.
    struct Node {
        ir::Value name;
        bool has_low = false;
        bool has_high = false;
        bool is_local = false; ///< It moves with the instance, and is narrow for a narrow box.

        [[nodiscard]] bool is_closed() const { return has_low && has_high; }
    };

    [[nodiscard]] Node of(ir::Value value);
    [[nodiscard]] Node number(double value) { return between(value, value); }
    [[nodiscard]] Node either(const Node& a, const Node& b);

    /// Forgets what `fill` assumes once it returns.
    void in_scope(const std::function<void()>& fill);
    void assume(ir::Value condition, bool truth);
    /// `small + gap <= big`, as a limit on one of the two.
    void assume_order(ir::Value limited, ir::Value small, ir::Value big, int gap);
    /// A construct's result may be this value, as it is here.
    void note_result(ir::Value result, ir::Value value);

  private:
    struct Limit {
        ir::Value value;
        ir::Value other;
        bool is_upper;
        int gap;
    };

    [[nodiscard]] Node node(ir::Call call, const ir::Values& operands, Node known);
    [[nodiscard]] Node between(double low, double high);
    [[nodiscard]] Node whole_range(ir::Type type);
    [[nodiscard]] Node combined(ir::Call call, const Node& a, const Node& b);
    [[nodiscard]] Node applied(ir::Call call, const Node& a);
    [[nodiscard]] Node extreme(bool is_minimum, const Node& a, const Node& b);
    [[nodiscard]] Node unlimited(ir::Value value);
    [[nodiscard]] Node choice(const ir::Op& select);
    [[nodiscard]] Node integer(const ir::Op& op);
    [[nodiscard]] Node real(const ir::Op& op);

    ir::Builder& host;
    const ir::Definitions& definitions;
    ir::Substitution invariants; ///< As the host computes them.
    ir::Substitution doubles;    ///< The same, converted.
    std::map<std::pair<ir::Call, ir::Values>, ir::Value> made;
    std::map<ir::Value, Node> results;
    std::map<ir::Value, Node> memo;
    std::vector<Limit> limits;
    int effort = 0;
};

} // namespace bacon::passes
