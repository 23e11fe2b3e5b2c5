#pragma once

#include "analysis/linear.hh"
#include "passes/derive/common.hh"

namespace bacon::passes::derive {

/// How a launch or a loop touches the memories that are declared outside it.
class Accesses {
  public:
    using List = std::vector<const Op*>;

    Accesses(const Symbols& symbols, const Op& root);

    std::map<MemoryId, List> by_memory; ///< Each in the order of the text.
    Definitions definitions;
    analysis::Strides strides;

    /// A range of four sizes has its first two in axis 2, as a quotient and a remainder.
    struct Folding {
        Value deep;
        Value batch, dep; ///< Either may be missing, if nothing uses it.
    };
    std::optional<Folding> folding;

    [[nodiscard]] List all(MemoryId memory, Opcode code) const;
    /// The construct in one of whose regions the op stands.
    [[nodiscard]] const Op* parent(const Op& op) const { return places.at(&op).parent; }
    /// The loops around an op, inside the root and outermost first.
    [[nodiscard]] List loops_around(const Op& op) const;
    [[nodiscard]] int position(const Op& op) const { return places.at(&op).position; }

    /// Whether the value is the same throughout, and can be computed before the root.
    [[nodiscard]] bool is_invariant(Value value) const;
    /// Whether one op may run after another, in one instance or one trip.
    [[nodiscard]] bool may_follow(const Op& later, const Op& earlier) const;
    /// Whether a load may find what its own instance, or its own trip, has stored.
    [[nodiscard]] bool may_see(const Op& load, const Op& store) const;
    [[nodiscard]] bool may_see_any_store(const Op& load) const;
    /// Whether no byte is reached, by any of these, from two instances or from two trips.
    [[nodiscard]] bool are_apart(const List& accesses) const;

  private:
    struct Place {
        const Op* parent;
        int position;
    };
    /// An index as `key` plus a number from `low` to `high`.
    struct Window {
        analysis::Linear key;
        std::int64_t low, high;
    };

    void survey(const Op& op, const Op* parent);
    void note_folding(const Op& op);
    [[nodiscard]] Window window_of(const Op& access, int dimension) const;
    [[nodiscard]] analysis::Axes told_by(analysis::Linear key, std::int64_t width) const;
    [[nodiscard]] std::optional<int> axis_of(Value value) const;
    [[nodiscard]] Value limit_of(const analysis::Linear& variable) const;

    const Symbols& symbols;
    const Op& root;
    Value counter; ///< Of the root, if that is a loop. It counts as axis 0.
    std::unordered_map<const Op*, Place> places;
    std::map<Value, analysis::CountedLoop> inner_loops; ///< By their counters.
};

} // namespace bacon::passes::derive
