// A launch that has been taken out of its kernel's host code.
#pragma once

#include "ir/builder.hh"
#include "ir/walk.hh"

namespace bacon::passes {

inline constexpr std::array<const char*, 3> axis_names{"$col", "$row", "$dep"};

struct Launch {
    int number = 0; ///< That of the `launch` op which marks its place. Negative until `enclose`.
    ir::Attribute origin;
    Location where;
    int rank = 0;
    int written_rank = 0;        ///< As the user wrote it.
    bool is_one_of_many = false; ///< Whether its kernel has steps.
    /// SETUP's arrays that nothing has read or launched on before, and whether it is sure to come
    /// straight here from their declarations.
    std::map<ir::MemoryId, bool> new_arrays;
    /// What the host has found of the range, before it runs an alternative.
    enum class Shape : std::uint8_t {
        any,
        known_values,
        few_instances,
        few_updates,
        short_rows,
        few_columns,
        narrow_table,
        small_batches,
        long_window,
        long_periods,
        short_periods
    };
    Shape shape = Shape::any;
    ir::Substitution known; ///< What it has found some of its values to equal.
    ir::Values sizes;       ///< Three, of which those beyond the rank are 1.
    ir::Value row_length;   ///< If the range was flat, what its position is divided by.
    ir::Values group;       ///< Empty unless instances share local memory or barriers.
    ir::Value members;      ///< Of a group.

    ir::Function general;             ///< Right for every instance.
    std::optional<ir::Function> fast; ///< Right inside the box that the host's facts leave.
    /// Where the host's `when` is true, the first such version stands in for the fast body. The
    /// last is right in any case.
    struct Version {
        ir::Value when;
        ir::Function body;
    };
    std::vector<Version> versions;
    bool has_guessed_axes = false; ///< Whether they are for short last extents.
    /// If not empty, the fast body is right with axis 0 run on past a row's end, where its arrays'
    /// rows, which have these lengths, are as long as the range's.
    std::set<ir::Value> row_extents;
    int fast_copies = 1;    ///< How many times a tile holds the fast body's private arrays.
    bool has_edges = false; ///< Whether the fast body lacks tests that only the border needs.

    bool has_tables = false;  ///< Whether lanes pick from small ones in registers.
    bool has_windows = false; ///< The same, for the parts of rows that they lie in.
    /// Whether the kernel writes no parameter, so that nobody sees what a call that faults did.
    bool is_lost_in_a_fault = false;
    bool needs_one_rank = false; ///< On a cluster: its instances talk to each other.
    bool keeps_its_cut = false;  ///< On a cluster: its floats are combined as in one process.

    [[nodiscard]] const ir::Function& fast_or_general() const { return fast ? *fast : general; }
    [[nodiscard]] const ir::Function& fast_in_any_case() const {
        return versions.empty() ? *fast : versions.back().body;
    }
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

/// Whether each of the launch's `row_extents` is the length of the range's rows.
[[nodiscard]] ir::Value rows_adjoin(ir::Builder& builder, const Launch& launch);

/// The size of the whole range, as a `double`.
[[nodiscard]] ir::Value count_instances(ir::Builder& builder, const Launch& launch);
/// The host's values for a memory's extents.
[[nodiscard]] ir::Values extents_on_host(ir::Builder& builder, const ir::Function& host,
                                         ir::MemoryId id);

} // namespace bacon::passes
