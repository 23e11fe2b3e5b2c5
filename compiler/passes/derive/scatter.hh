// What is known of the sums that a reversed launch scatters, so that they can be gathered instead.
#pragma once

#include "passes/derive/accesses.hh"

namespace bacon::passes::derive {

/// An axis of the launch, a part of a folded one, or the counter of a loop.
struct Variable {
    int axis = 0; ///< 3 is the batch.
    Value value;  ///< Unless it is a whole axis.
    const Op* loop = nullptr;
    friend bool operator==(const Variable&, const Variable&) = default;
};

/// A sum of multiples of variables, and of what the host can compute.
struct Affine {
    std::vector<std::int64_t> factors;
    analysis::Linear rest;

    [[nodiscard]] bool is_fixed() const {
        return std::ranges::count(factors, 0) == std::ssize(factors);
    }
    friend bool operator==(const Affine&, const Affine&) = default;
};

/// An index, as an affine sum that may then be clamped or wrapped around.
struct Index {
    Affine sum;
    bool has_floor = false; ///< Of zero.
    Value ceiling, period;
    int pivot = -1; ///< The variable that the others and the index determine.

    [[nodiscard]] bool has_edges() const { return has_floor || ceiling || period; }
    [[nodiscard]] bool is_pivot_alone() const {
        return std::ranges::count(sum.factors, 0) + 1 == std::ssize(sum.factors);
    }
    friend bool operator==(const Index&, const Index&) = default;
};

/// A `reduce` that adds.
struct Sum {
    const Op* op;
    /// For each dimension of its array: the index, if that is the same throughout the launch.
    std::vector<std::optional<analysis::Linear>> fixed;

    /// Whether no element of an array is the two sums' at different values of their other indices.
    [[nodiscard]] bool lines_up_with(const Sum& other) const;
};

/// Some sums in the same loops, whose indices move alike.
struct Scatter {
    std::vector<Sum> sums;
    std::vector<Variable> variables;               ///< Outermost first.
    int rank = 0;                                  ///< How many of those are the launch's.
    std::vector<std::pair<Affine, Affine>> bounds; ///< Of each counter: the first and the last.
    std::vector<Index> indices;                    ///< Those that are not fixed.

    [[nodiscard]] bool is_pivot(int variable) const {
        return std::ranges::count(indices, variable, &Index::pivot) > 0;
    }
    /// Whether a gather has to loop, since many points add to one element.
    [[nodiscard]] bool has_free_variables() const { return variables.size() > indices.size(); }
    /// Whether the ends of a counter are the same throughout the launch.
    [[nodiscard]] bool has_fixed_bounds(std::size_t variable) const {
        return bounds[variable].first.is_fixed() && bounds[variable].second.is_fixed();
    }
    [[nodiscard]] std::optional<Affine> affine(const Accesses& accesses,
                                               analysis::Linear form) const;
};

/// Nothing unless the points that add to an element can be found from its indices.
[[nodiscard]] std::optional<Scatter> scatter_of(const Symbols& symbols, const Op& launch,
                                                const Accesses& accesses, const Op& sum);

/// The part of a launch's body that gives a scatter's terms at one point of its variables.
class Slice {
  public:
    /// Whether the slice will run before the launch or after it. Only then can it be handed values.
    enum class Time { before, after };

    Slice(const Symbols& symbols, const Op& launch, const Accesses& accesses,
          const Scatter& scatter, Time time);

    bool is_possible = true;
    std::set<Value> saved; ///< What the launch has to store for it, once for each instance.

    /// What `emit` leaves to its caller.
    struct Hooks {
        std::function<Value(Value)> fetch; ///< Gives a saved value.
        std::function<void(const Op& sum, const Values& terms)> take;
        /// If there is one, it may give the result of an op, from its operands.
        std::function<Value(const Op&, const Values& operands)> settle;
    };
    /// Emits it for the variables' values.
    void emit(Builder& builder, const Values& point, const Hooks& hooks) const;

    /// In the order of the text.
    [[nodiscard]] std::vector<const Op*> ops() const;

  private:
    class Emitter;

    void find_ops();
    void need(Value value);
    void keep(const Op& op);
    [[nodiscard]] bool can_repeat(const Op& load) const;
    [[nodiscard]] int cost_of(Value value, int allowance) const;

    const Symbols& symbols;
    const Op& launch;
    const Accesses& accesses;
    const Scatter& scatter;
    Time time;
    bool may_save = true;
    std::set<Value> needed;
    std::set<const Op*> kept;
};

} // namespace bacon::passes::derive
