// Decides which of the launches in one region of host code become one.
#pragma once

#include "context.hh"
#include "passes/steps/checks.hh"
#include "passes/steps/inlining.hh"

#include <variant>

namespace bacon::passes {

class Fuser {
  public:
    Fuser(ir::Symbols& symbols, const ir::Function& host, const ir::Region& region)
        : symbols(symbols), host(host), ops(region.ops), flow(symbols, region) {}

    struct Inlining {
        Pointwise producer;
        std::optional<ir::Op> checks;
        std::set<std::size_t> consumers;
    };
    /// For the launch at `place`, or else why not. It may add this much work to each element.
    [[nodiscard]] std::variant<Inlining, std::string> inlining(std::size_t place,
                                                               double extra_work) const;

    /// The work of the launch at `first`, if it had better run in the same loop as that at
    /// `second`.
    [[nodiscard]] std::optional<Unchecked> as_sibling(std::size_t first, std::size_t second,
                                                      bool may_feed) const;

    ir::Symbols& symbols;
    const ir::Function& host;
    const std::vector<ir::Op>& ops;
    const Dataflow flow;

  private:
    [[nodiscard]] bool passes_own_element(ir::MemoryId array, std::size_t first,
                                          std::size_t second) const;
    [[nodiscard]] const ir::Region& body_at(std::size_t place) const {
        return ops[place].regions.front();
    }
    [[nodiscard]] std::string cost_against(const Inlining& plan, double extra_work) const;
    [[nodiscard]] bool inputs_last(std::size_t place, std::size_t until) const;
    [[nodiscard]] std::set<std::size_t> ends_reached_from(std::size_t place) const;
};

/// About what it costs to store an element in a line buffer and to load it again, in additions.
inline constexpr double cost_of_storing = 6;

} // namespace bacon::passes
