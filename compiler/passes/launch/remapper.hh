#pragma once

#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/launch/alternatives.hh"

namespace bacon::passes {

/// Builds the instances of a launch into the body of an alternative, which has another range.
class Remapper : public ir::Rewriter {
  protected:
    Remapper(ir::Symbols& symbols, const Launch& launch) : Rewriter(symbols), launch(launch) {
        where = launch.where;
    }

    [[nodiscard]] ir::Function body_of(const std::function<void()>& fill) {
        const ir::Label label = symbols.new_label();
        return {region_of(label,
                          [&](ir::Label) {
                              fill();
                              return ir::Values{};
                          }),
                label};
    }

    /// Gives the new range's axes, in order, to the old ones that it `keeps`.
    void enter(const std::vector<int>& keeps) {
        position.fill(integer(0));
        for (int i = 0; i < std::ssize(keeps); ++i) position[keeps[i]] = axis(i);
    }

    /// Appends a body, as that of the instance at `position`.
    void run_instance(ir::Function body) {
        end = body.label;
        append({.code = ir::Opcode::block,
                .regions = {rewritten(std::move(body.body))},
                .label = end});
    }

    void visit(ir::Op op) override {
        if (op.code == ir::Opcode::axis) return replace(op.result(), position[op.number]);
        if (op.code != ir::Opcode::fault) return keep(std::move(op));
        // It ends only that instance, and names the place that the user would.
        record_fault(*this, op, position);
        exit(end);
    }

    const Launch& launch;
    std::array<ir::Value, 3> position; ///< In the user's range.

  private:
    ir::Label end;
};

/// The axes of the range, but for one.
[[nodiscard]] std::vector<int> axes_without(const Launch& launch, int axis);

/// Leaves the range only those of its axes, in that order.
void keep_axes(ir::Symbols& symbols, Launch& launch, const std::vector<int>& kept);

/// The launch with no checks, for calls in which the host finds that none can fail.
[[nodiscard]] std::optional<Alternative> without_checks(ir::Symbols& symbols, const Launch& launch);

} // namespace bacon::passes
