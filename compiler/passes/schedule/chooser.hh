// Makes a `Schedule`, one choice after another.
#pragma once

#include "analysis/loops.hh"
#include "passes/schedule/estimate.hh"
#include "passes/schedule/schedule.hh"
#include "passes/schedule/spreading.hh"
#include "passes/schedule/timing.hh"

namespace bacon::passes {

class Chooser {
  public:
    Chooser(const ir::Symbols& symbols, const Launch& launch, const Reductions& reductions,
            Context& context)
        : symbols(symbols), launch(launch), reductions(reductions), context(context),
          body(launch.fast_or_general().body), strides(symbols, body),
          in_step(with_triangles_in_step()), strides_in_step(symbols, in_step) {}

    Schedule run() &&;

  private:
    // choose.cc
    [[nodiscard]] Estimate estimate(int lane_axis, int inner_axis) const;
    [[nodiscard]] Estimate estimate() const {
        return estimate(schedule.lane_axis, schedule.inner_axis);
    }
    [[nodiscard]] bool is_narrow(int axis) const;
    [[nodiscard]] int first_long_axis() const;
    void choose_axes();
    [[nodiscard]] double choose_lane_axis();
    void choose_spread_loops(const Spreading& spreading, bool beats_scalars);
    [[nodiscard]] double cost_with(const Spreading& spreading) const;
    void suggest_any_order(double best_cost);
    void choose_lane_count();
    void choose_long_vectors();
    [[nodiscard]] bool can_fault_twice() const;
    [[nodiscard]] bool faults_before_storing() const;
    void choose_abandoning();
    void choose_joining();
    [[nodiscard]] bool may_have_short_rows() const;
    [[nodiscard]] bool walks_across_rows() const;
    void limit_blocks();
    [[nodiscard]] bool can_be_repeated() const;
    void choose_edge();
    void choose_slivers();
    void choose_copies();

    // tiles.cc
    void choose_tiles();
    [[nodiscard]] bool can_jam() const;
    [[nodiscard]] const ir::Op* hottest_loop(const ir::Region& region) const;
    [[nodiscard]] std::optional<int> axis_of_register_tile() const;
    [[nodiscard]] int registers(const std::set<ir::Value>& values) const;
    [[nodiscard]] int rows_that_share_loads() const;
    [[nodiscard]] std::optional<int> axis_that_shares_operands() const;
    [[nodiscard]] int channels_in_a_tile() const;
    [[nodiscard]] bool suits_turning() const;
    [[nodiscard]] std::optional<ir::Tile> tile_that_turns(int lanes);
    [[nodiscard]] bool has_likeness_across_rows() const;
    [[nodiscard]] bool has_rare_work(const ir::Op& loop) const;
    [[nodiscard]] Timing timing_for(int lanes) const;
    [[nodiscard]] int leanest_vector_count(int lanes, int whole) const;
    [[nodiscard]] int fastest_vector_count(int lanes) const;
    [[nodiscard]] ir::Tile tile_for(int lanes);

    void choose_masked_tiles();

    // abreast.cc
    [[nodiscard]] bool can_run_abreast() const;
    void choose_abreast();

    // loop_modes.cc
    [[nodiscard]] bool is_staggered(const ir::Op& loop) const;
    [[nodiscard]] ir::Region with_triangles_in_step() const;
    void choose_swept_loop();
    void choose_split_loops();
    void choose_descending_loops(const ir::Region& region);
    void choose_packet(const ir::Op& loop, const analysis::Strides& own);
    void choose_loop_modes(const ir::Region& region);
    void choose_refill(const ir::Op& outer, const ir::Region& region, Estimate& model);

    const ir::Symbols& symbols;
    const Launch& launch;
    const Reductions& reductions;
    Context& context;
    const ir::Region& body;
    analysis::Strides strides;
    /// The body as the cost model sees it.
    const ir::Region in_step;
    analysis::Strides strides_in_step;
    const bool can_turn = suits_turning();
    Schedule schedule;
    std::vector<Location> ordered_sums; ///< Those that lanes could run along, given a `@reduce`.
};

} // namespace bacon::passes
