#pragma once

#include "ir/rewriter.hh"
#include "passes/reduce/batch.hh"
#include "passes/reduce/neighbours.hh"
#include "passes/reduce/on_device.hh"
#include "passes/tile/parts.hh"

namespace bacon::passes {

/// Registers hand their sums on after this many tiles, before rounding errors can pile up.
inline constexpr int longest_run = 1024;

/// Where a copy of the body runs.
struct Place {
    std::array<ir::Value, 3> position;
    std::array<ir::Value, 3> tile;  ///< What `tile` ops give.
    std::array<ir::Value, 3> block; ///< The work-item's index along each axis.
    Batches batches;                ///< For the lists that have them.
    const Totals* totals = nullptr; ///< Of a strided work-item.
    /// If set, a fault is not reported: it sets this `bool`, and ends all the tiles of the nest.
    ir::MemoryId is_abandoned;
    bool runs_past_row = false; ///< Whether axis 0 may have run on into later rows.
};

/// Builds a body into a work-item: at a place in the range, and with its faults, reductions and
/// pushes spelt out.
class Instance : public ir::Rewriter {
  public:
    Instance(ir::Symbols& symbols, const Plan& plan, ir::Function original, const Layout& layout);

    /// Whether some `reduce` can keep its partial result in registers along the inner axis.
    [[nodiscard]] bool accumulates() const;
    /// Whether all of those can keep it along this axis as well.
    [[nodiscard]] bool accumulates_along(int axis) const;
    /// These three append to `outer`. The first and last go around the loop over the inner axis.
    void open_accumulators(ir::Builder& outer) { open(outer, false); }
    void build(ir::Builder& outer, const Place& where);
    void flush_accumulators(ir::Builder& outer, const Place& at) { flush(outer, at, false); }

  private:
    struct Accumulator {
        const Reduction* reduction;
        Partial partial;
        ir::Value slot;
        analysis::Axes slot_axes;
        ir::MemoryId variable;
        bool is_own;             ///< To one instance, whose loop it serves.
        ir::MemoryId found_slot; ///< Holds a slot that comes from data.
        ir::Label loop;          ///< Before which that is known.
    };

    /// A scattered sum under a condition. It is made once the lanes are together again, by all.
    struct Tally {
        const Reduction* reduction;
        ir::Label after; ///< The construct that they come out of.
        ir::MemoryId slot, term, is_wanted;
    };

    void find_tallies(const ir::Region& code, const analysis::Dependence& dependence,
                      ir::Label owner, bool may_skip);
    void with_tallies(ir::Label construct, const std::function<void()>& fill);
    void add_tally(const Tally& tally);
    void find_neighbours();
    /// Says whether the statement is one of some neighbours.
    [[nodiscard]] bool add_with_neighbours(const ir::Op& reduce);
    [[nodiscard]] ir::Address record_for(const Reduction& reduction, ir::Value slot);
    void find_accumulators(const ir::Region& region, const ir::Op* outermost_loop);
    [[nodiscard]] Partial for_one_run(const Reduction& reduction, const ir::Op& reduce) const;
    void open(ir::Builder& outer, bool own);
    void flush(ir::Builder& outer, const Place& at, bool own);
    void visit(ir::Op op) override;
    void report_fault(const ir::Op& fault);
    void reduce(const ir::Op& op);
    void push(const ir::Op& op);
    [[nodiscard]] const Partial& accurate(const Reduction& reduction) const;
    void merge_into_copy(const Reduction& reduction, ir::Value slot, const ir::Values& state,
                         bool lanes_may_collide);
    void one_lane_at_a_time(const std::function<void()>& fill);

    const Plan& plan;
    ir::Region body;
    ir::Definitions definitions;
    Layout layout;
    Place place;
    ir::Label label;
    std::map<ir::Label, Accumulator> accumulators; ///< By the label of the `reduce`.
    std::map<ir::Label, Tally> tallies;
    std::vector<const Tally*> open_tallies;
    std::vector<NeighbouringUpdates> neighbours;
    std::map<ir::Label, ir::Op> waiting; ///< For the last of their neighbours.
    std::set<ir::Label> apart;           ///< Each `reduce` whose lanes never share a slot.
};

} // namespace bacon::passes
