#pragma once

#include "analysis/linear.hh"
#include "passes/launch/launch.hh"

namespace bacon::passes {

/// Guesses which comparisons only tell the border of the range from its interior. A wrong guess
/// costs speed alone: it leaves the fast box small.
class Edges {
    using Linear = analysis::Linear;

  public:
    Edges(const ir::Symbols& symbols, const Launch& launch, const Host& host);

    /// Which of two values is the greater in the interior.
    [[nodiscard]] std::optional<int> greater_side(ir::Value a, ir::Value b) const;
    /// Whether it clamps a loop by one of two lengths that make up the range, as in a product of
    /// polynomials. Either may be the short one.
    [[nodiscard]] bool is_ambiguous(const ir::Op& clamp) const;
    /// For `(position + k * size) % size`, the `k`.
    [[nodiscard]] std::optional<int> turns(ir::Value dividend, ir::Value size) const;
    [[nodiscard]] bool is_wrapped_by(ir::Value value, ir::Value mask) const;

  private:
    [[nodiscard]] bool is_diagonal(const Linear& difference) const;
    [[nodiscard]] bool is_seam(const Linear& difference) const;
    [[nodiscard]] Linear halved(const Linear& form) const;
    [[nodiscard]] bool is_counted(ir::Value value) const;
    void add_radii(ir::Value end, int depth = 0);
    void add_size(int axis, ir::Value size);
    void add_if_rounded_size(ir::Value limit);
    void add_indices(const ir::Address& address);
    void add_index(ir::Value index, int depth);
    [[nodiscard]] Linear moving_part(Linear form) const;
    [[nodiscard]] bool is_position(const Linear& form) const;
    [[nodiscard]] bool is_near_start(const Linear& position) const;
    [[nodiscard]] bool is_half_of_radius(ir::Value value) const;
    [[nodiscard]] bool is_near_end(const Linear& position) const;
    [[nodiscard]] bool is_size(const Linear& position, ir::Value value) const;
    [[nodiscard]] bool any_size(const Linear& position,
                                const std::function<bool(const Linear&)>& test) const;

    const ir::Symbols& symbols;
    analysis::Strides strides;
    std::array<std::vector<Linear>, 3> sizes;
    std::vector<Linear> indices;
    std::set<ir::Value> counters;
    std::map<ir::Value, Linear> limits; ///< Of the counters.
    std::set<ir::Value> short_counters;
    std::set<ir::Value> loop_ends;
    std::set<ir::Value> radii;
    std::set<ir::Value> wrapped; ///< The sizes that some shifted position wraps around.
};

} // namespace bacon::passes
