#pragma once

#include "analysis/lockstep.hh"
#include "ir/cells.hh"

namespace bacon::passes {

/// Carries what a member has computed from one stretch of a body that is being cut to the later
/// ones. Each such value gets a variable, unless it is cheap to compute again.
class Carrier {
  public:
    /// Makes the constructs that will be cut pass no varying value, other than through variables.
    Carrier(ir::Builder& builder, ir::Region& body, const analysis::Lockstep& lockstep);

    /// Appends ops that no barrier parts, with what they take from earlier ones and leave to later.
    void append_stretch(std::vector<ir::Op> ops, bool is_in_loop);
    /// Appends what it takes to have the value here.
    [[nodiscard]] ir::Value fetch(ir::Value value);
    /// A variable that each member has, and that lasts across the cuts.
    [[nodiscard]] ir::Cells lasting(const ir::Values& models);

    std::vector<ir::Op> declarations; ///< Of all that lasts.

  private:
    void bypass_constructs(ir::Region& region);
    void bypass(ir::Op op, const ir::Values& loop_parameters);
    void save_varying(const ir::Values& targets, ir::Values& sources);
    void save(ir::Value target, ir::Value source);
    [[nodiscard]] const ir::Cells& cells_of(ir::Value value);
    [[nodiscard]] int recomputing_cost(ir::Value value);
    [[nodiscard]] ir::Value fetch(ir::Value value, ir::Substitution& fetched);
    void clear(const ir::Op& declaration);

    /// How often each value and each memory is used.
    struct Uses {
        explicit Uses(const ir::Region& region);
        std::unordered_map<ir::Value, int> values;
        std::unordered_map<ir::MemoryId, int> memories;
    };

    ir::Builder& b;
    const analysis::Lockstep& lockstep;
    const ir::Region original;
    const ir::Definitions definitions;
    std::optional<Uses> uses;
    std::map<ir::Label, ir::Values> results;
    std::map<ir::Value, ir::Cells> cells;
    std::unordered_map<ir::Value, int> costs;
};

} // namespace bacon::passes
