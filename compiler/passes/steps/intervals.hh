// Writes the host code that describes a body's numbers to <Bacon/detail/Reach.hh>, which can then
// bound them over any box of the range.
#pragma once

#include "ir/builder.hh"
#include "ir/walk.hh"

namespace bacon::passes {

class Intervals {
  public:
    /// Whether a choice leaves out the side that no instance of a box takes. That finds where an
    /// index wraps around, and takes more code.
    enum class Conditions : std::uint8_t { only_limit, are_decided };

    Intervals(ir::Builder& host, const ir::Definitions& definitions, Conditions conditions)
        : host(host), definitions(definitions), conditions(conditions) {}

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

    /// Goes through a body, and visits each op while what is known there is assumed.
    void follow(const ir::Region& region, const std::function<void(const ir::Op&)>& visit);
    /// Meanwhile: 1 if an instance gets here, and 0 if not. It has no name if any may.
    [[nodiscard]] const Node& is_reached() const { return reached; }

  private:
    /// Forgets what `fill` assumes once it returns.
    void in_scope(const std::function<void()>& fill);
    void assume(ir::Value condition, bool truth);
    /// `small + gap <= big`, as a limit on one of the two.
    void assume_order(ir::Value limited, ir::Value small, ir::Value big, int gap);
    /// A construct's result may be this value, as it is here.
    void note_result(ir::Value result, ir::Value value);
    void start_counter(const ir::Op& loop);
    void follow_branch(const ir::Op& branch, const std::function<void(const ir::Op&)>& visit);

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
    [[nodiscard]] Node truth(const ir::Op& op);
    [[nodiscard]] Node is_below(const Node& a, const Node& b, int gap);
    [[nodiscard]] Node opposite(const Node& truth) { return is_below(truth, number(1), 1); }
    [[nodiscard]] Node holds(ir::Value condition, bool truth);
    [[nodiscard]] Node provided(const Node& a, const Node& truth);
    [[nodiscard]] Node real(const ir::Op& op);

    ir::Builder& host;
    const ir::Definitions& definitions;
    Conditions conditions;
    Node reached;
    std::map<ir::Label, ir::Values> constructs; ///< The results of each.
    ir::Substitution invariants;                ///< As the host computes them.
    ir::Substitution doubles;                   ///< The same, converted.
    std::map<std::pair<ir::Call, ir::Values>, ir::Value> made;
    std::map<ir::Value, Node> results;
    std::map<ir::Value, Node> memo;
    std::vector<Limit> limits;
    int effort = 0;
};

/// Bounding one value may have described others that nothing then needed.
void drop_unused(std::vector<ir::Op>& code);

} // namespace bacon::passes
