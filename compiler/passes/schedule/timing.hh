#pragma once

#include "passes/schedule/estimate.hh"

namespace bacon::passes {

/// Guesses the cycles that a tile of several vectors takes. They share scalar work and hide each
/// other's latency, but they also compete for registers, and wait for each other's slowest lane.
class Timing {
  public:
    struct Processor {
        int lanes;
        bool is_narrow; ///< Whether it has twice as many lanes as a register has floats.
    };

    Timing(const ir::Symbols& symbols, const analysis::Strides& strides, Estimate model,
           Processor processor, int lane_axis, int inner_axis);

    [[nodiscard]] double cycles(const ir::Region& body, int vectors);

    ir::Label swept_loop;
    std::set<ir::Label> staggered; ///< The loops whose lanes make most of their trips in step.

  private:
    /// One pass through a loop's body, or through the whole body.
    struct Trip {
        double instructions = 0;
        double inner_cycles = 0; ///< Of the loops in it.
        double longest_path = 0;
        double recurrence = 0; ///< The longest path that the next trip waits for.
    };
    /// When a value is ready: since the trip began, and since the last one handed over, if it did.
    struct Ready {
        double path = 0;
        std::optional<double> carried;
    };

    [[nodiscard]] double cycles_of_trip(const ir::Region& region);
    void follow(const ir::Region& region, double chance, Trip& trip);
    void weigh_rows(const ir::Op& access, Trip& trip) const;
    void follow_construct(const ir::Op& op, double chance, Trip& trip);
    void hand_over(const ir::Op& exit, Trip& trip);
    [[nodiscard]] Ready latest(const ir::Values& values) const;
    [[nodiscard]] double latency(const ir::Op& op) const;
    [[nodiscard]] double registers(ir::Value value) const;
    [[nodiscard]] double most_live(const ir::Region& region) const;
    [[nodiscard]] bool varies(const ir::Op& op) const;

    const ir::Symbols& symbols;
    const analysis::Strides& strides;
    Estimate model;
    Processor processor;
    int lane_axis;
    int inner_axis;
    int vectors = 1;
    std::set<const ir::Op*> left_out;
    std::unordered_map<ir::Value, Ready> ready;
    std::map<ir::Label, const ir::Op*> constructs;
    std::map<ir::MemoryId, ir::Values> loaded; ///< The indices of the first load from each array.
};

} // namespace bacon::passes
