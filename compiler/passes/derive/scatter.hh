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
    friend bool operator==(const Affine&, const Affine&) = default;
};

/// An index, as an affine sum that may then be clamped or wrapped around.
struct Index {
    Affine sum;
    bool has_floor = false; ///< Of zero.
    Value ceiling, period;
    int pivot = -1; ///< The variable that the others and the index determine, if it has any.

    [[nodiscard]] bool has_edges() const { return has_floor || ceiling || period; }
    friend bool operator==(const Index&, const Index&) = default;
};

/// Some `reduce` ops in the same loops, whose addresses differ only in their offsets.
struct Scatter {
    std::vector<const Op*> sums;
    std::vector<Variable> variables;               ///< Outermost first.
    int rank = 0;                                  ///< How many of those are the launch's.
    std::vector<std::pair<Affine, Affine>> bounds; ///< Of each counter: the first and the last.
    std::vector<Index> indices;

    [[nodiscard]] bool is_pivot(int variable) const {
        return std::ranges::count(indices, variable, &Index::pivot) > 0;
    }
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

    /// Emits it for the variables' values. `fetch` gives a saved value, and `take` takes a sum's
    /// terms.
    void emit(Builder& builder, const Values& point, const std::function<Value(Value)>& fetch,
              const std::function<void(const Op& sum, const Values& terms)>& take) const;

  private:
    class Emitter;

    void need(Value value);
    void keep(const Op& op);
    [[nodiscard]] bool can_repeat(const Op& load) const;
    [[nodiscard]] int cost_of(Value value, int allowance) const;

    const Symbols& symbols;
    const Op& launch;
    const Accesses& accesses;
    const Scatter& scatter;
    Time time;
    std::set<Value> needed;
    std::set<const Op*> kept;
};

} // namespace bacon::passes::derive
