// A launch that has been taken out of its kernel's host code.
#pragma once

#include "ir/builder.hh"
#include "ir/walk.hh"

namespace bacon::passes {

struct Launch {
    int number = 0; ///< That of the `launch` op which marks its place.
    Location where;
    int rank = 0;
    ir::Values sizes;  ///< Three, of which those beyond the rank are 1.
    ir::Values group;  ///< Empty unless instances share local memory or barriers.
    ir::Value members; ///< Of a group.

    ir::Function general;             ///< Right for every instance.
    std::optional<ir::Function> fast; ///< Right inside the box that the host's facts leave.
    bool has_edges = false; ///< Whether the fast body lacks tests that only the border needs.

    bool needs_one_rank = false; ///< On a cluster: its instances talk to each other.

    [[nodiscard]] const ir::Function& fast_or_general() const { return fast ? *fast : general; }
    [[nodiscard]] bool is_at(const ir::Op& op) const {
        return op.code == ir::Opcode::launch && op.number == number;
    }
};

/// The host's side of one launch.
struct Host {
    ir::Function& function;     ///< The kernel's own code.
    std::vector<ir::Op> before; ///< What is to go just before the launch.
    std::vector<ir::Op> after;
};

} // namespace bacon::passes
