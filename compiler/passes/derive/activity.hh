#pragma once

#include "passes/derive/common.hh"

namespace bacon::passes::derive {

/// Finds what is *active* in a scope: it varies with an input, and an output varies with it.
class Activity {
  public:
    /// Throws a `Refusal` if a derivative would have to pass through something that has none.
    Activity(const Symbols& symbols, Scope scope);

    /// Of a floating value, or of a share, whose array then has a derivative.
    [[nodiscard]] bool of(Value value) const;
    [[nodiscard]] bool of(MemoryId memory) const;
    /// Whether the op, or any inside it, gives or writes anything active.
    [[nodiscard]] bool of(const Op& root) const;
    /// Whether it is an access to floats of an active memory.
    [[nodiscard]] bool moves_derivative(const Op& access) const;

    [[nodiscard]] bool is_share(Value value) const { return shares.contains(value); }

    /// Some of what is active.
    class Reach {
      public:
        [[nodiscard]] bool has(auto place) const {
            return activity->of(place) && reached[activity->node(place)];
        }

      private:
        friend Activity;
        const Activity* activity = nullptr;
        std::vector<bool> reached;
    };
    /// These values, and all that varies with them.
    [[nodiscard]] Reach from(const Values& some) const { return reach(some, successors); }
    /// These values, and all that they vary with.
    [[nodiscard]] Reach up_to(const Values& some) const { return reach(some, predecessors); }

  private:
    /// Bits that were taken from a float are followed too, in case they become one again.
    enum Layer { numbers, bits };
    using Node = int;

    [[nodiscard]] Node node(Value value, Layer layer = numbers) const;
    [[nodiscard]] Node node(MemoryId memory, Layer layer = numbers) const;
    [[nodiscard]] Reach reach(const Values& some,
                              const std::vector<std::vector<Node>>& links) const;
    void link(Node from, Node to);
    template <class From, class To>
    void link_layers(From from, To to);
    void link(const Op& op);
    void link_pure(const Op& op);
    void link_access(const Op& op);
    void find_shares(Scope scope);
    void check(const Op& op) const;
    [[nodiscard]] bool is_raw_copy(const Op& access) const;

    const Symbols& symbols;
    int value_count;
    int memory_count;
    std::vector<std::vector<Node>> successors, predecessors;
    std::vector<bool> varies, matters;
    std::set<Value> shares, active_shares;
};

} // namespace bacon::passes::derive
