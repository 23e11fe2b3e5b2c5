#include "passes/tile/boxes.hh"

#include <bit>

namespace bacon::passes {

using namespace ir;

namespace {

class Sweep {
  public:
    Sweep(Builder& builder, const Plan& plan, const Function& body, const Layout& layout, Box box,
          Fit fit, Place start)
        : b(builder), plan(plan), layout(layout), box(box), fit(fit),
          instance(builder.symbols, plan, body, layout), place(std::move(start)) {
        place.position.fill(b.integer(0));
        const int rows = plan.schedule.rows_in_a_vector(layout.lanes);
        if (rows == 1) return;
        // A box of fewer rows would leave lanes idle.
        const Value is_flat = b.less(b.subtract(box.end[1], box.begin[1]), b.integer(rows));
        const auto bits_of = [&](unsigned width) { return b.integer(std::countr_zero(width)); };
        square = {b.select(is_flat, bits_of(layout.lanes), bits_of(layout.lanes / rows)),
                  b.select(is_flat, bits_of(1), bits_of(rows))};
    }

    void run(int innermost) {
        inner_axis = innermost;
        const auto whole_box = [&] { loop_over(plan.launch.rank - 1, b.boolean(true)); };
        const int strip = plan.schedule.strip;
        if (strip == 0 || layout.lanes == 1) return whole_box();
        const int axis = inner_axis;
        const Value begin = box.begin[axis];
        const Value end = box.end[axis];
        b.count(b.integer(0), divided_up(b.subtract(end, begin), strip), b.integer(1),
                [&](Value index) {
                    const Value first = b.add(begin, b.multiply(index, b.integer(strip)));
                    box.begin[axis] = first;
                    box.end[axis] =
                        b.add(first, b.minimum(b.subtract(end, first), b.integer(strip)));
                    whole_box();
                });
    }

  private:
    void loop_over(int axis, Value active) {
        if (axis == inner_axis) return loop_over(axis - 1, active);
        if (axis < 0) return inner_loop(active);
        if (axis == (inner_axis == 0 ? 1 : 0) && instance.accumulates_along(axis))
            return accumulate(axis, active);
        b.count(b.integer(0), tile_count(axis), b.integer(1),
                [&](Value index) { loop_over(axis - 1, enter(axis, index, active)); });
    }

    void inner_loop(Value active) {
        const int axis = inner_axis;
        if (fit == Fit::whole && plan.schedule.swept_loop && layout.lanes > 1)
            return take_turns(axis, active);
        if (fit == Fit::whole && layout.tile[axis] > 1 && !plan.schedule.row_axis &&
            plan.schedule.operands.empty() && plan.schedule.edge == Schedule::Edge::shift)
            return whole_tiles_then_last(axis, active);
        if (!instance.accumulates()) return run_tiles(b.integer(0), tile_count(axis), active);
        for_each_run([&](Value first, Value limit) { run_tiles(first, limit, active); });
    }

    void run_tiles(Value first, Value limit, Value active) {
        const auto run_tile = [&](Value index) {
            b.when(enter(inner_axis, index, active), [&] { instance.build(b, place); });
        };
        // With no loop, every row is seen to have the same mask.
        if (fit == Fit::last && inner_axis == layout.lane_axis) return run_tile(b.integer(0));
        b.count(first, limit, b.integer(1), run_tile);
    }

    /// Cuts the inner axis into runs of tiles, each with accumulators of its own.
    void for_each_run(const std::function<void(Value, Value)>& fill) {
        const Value tiles = tile_count(inner_axis);
        b.count(b.integer(0), divided_up(tiles, longest_run), b.integer(1), [&](Value stretch) {
            const Value first = b.multiply(stretch, b.integer(longest_run));
            instance.open_accumulators(b);
            fill(first, b.add(first, b.minimum(b.subtract(tiles, first), b.integer(longest_run))));
            instance.flush_accumulators(b, place);
        });
    }

    /// One run takes in as many short rows as it can.
    void accumulate(int axis, Value active) {
        const Value one = b.integer(1);
        const Value rows = tile_count(axis);
        const Value at_once = b.maximum(
            b.divide(b.integer(longest_run), b.maximum(tile_count(inner_axis), one)), one);
        b.count(b.integer(0), b.add(b.divide(b.subtract(rows, one), at_once), one), one,
                [&](Value batch) {
                    const Value top = b.multiply(batch, at_once);
                    for_each_run([&](Value first, Value limit) {
                        b.count(
                            top, b.add(top, b.minimum(b.subtract(rows, top), at_once)), one,
                            [&](Value row) { run_tiles(first, limit, enter(axis, row, active)); });
                    });
                });
    }

    void take_turns(int axis, Value active) {
        const Label loop = plan.schedule.swept_loop;
        const Value turn = b.symbols.new_value(Scalar::i64);
        const Value slot = b.symbols.new_value(Scalar::i32);
        const Function body = in_turns(b, *plan.launch.fast, loop, turn, slot);
        const Value turns = count_turns(b, *plan.launch.fast, loop);
        const Value tiles = tile_count(axis);
        const Value run = b.integer(tiles_in_a_run);
        b.count(b.integer(0), tiles, run, [&](Value first) {
            b.count(b.zero(Scalar::i64), turns, b.integer(1, Scalar::i64), [&](Value own_turn) {
                b.count(b.integer(0), b.minimum(b.subtract(tiles, first), run), b.integer(1),
                        [&](Value own_slot) {
                            Function own = body;
                            substitute(own.body, {{turn, own_turn}, {slot, own_slot}});
                            b.when(enter(axis, b.add(first, own_slot), active),
                                   [&] { Instance(b.symbols, plan, own, layout).build(b, place); });
                        });
            });
        });
    }

    /// One loop, run twice. Asking at each tile whether it is the last would keep the addresses
    /// from advancing by a constant, and that doubles the length of a short body.
    void whole_tiles_then_last(int axis, Value active) {
        const Value width = b.integer(layout.tile[axis]);
        const Value whole = b.divide(b.subtract(box.end[axis], box.begin[axis]), width);
        const Value left_over = b.subtract(tile_count(axis), whole);
        b.count(b.integer(0), b.integer(2), b.integer(1), [&](Value round) {
            const Value is_first = b.equal(round, b.integer(0));
            const Value origin =
                b.select(is_first, box.begin[axis], b.subtract(box.end[axis], width));
            b.count(
                b.integer(0), b.select(is_first, whole, left_over), b.integer(1), [&](Value index) {
                    const Value start = b.without_wrapping(
                        Opcode::add, origin, b.without_wrapping(Opcode::multiply, index, width));
                    place.position[axis] = b.without_wrapping(Opcode::add, start, lane(axis));
                    b.when(active, [&] { instance.build(b, place); });
                });
        });
    }

    [[nodiscard]] Value lane(int axis) {
        return b.emit({.code = Opcode::lane, .number = axis}, Scalar::i32);
    }

    [[nodiscard]] Value divided_up(Value count, int by) { return divided_up(count, b.integer(by)); }

    [[nodiscard]] Value divided_up(Value count, Value by) {
        const Value divisor = b.convert(by, Scalar::u32);
        const Value rounded =
            b.add(b.convert(count, Scalar::u32), b.subtract(divisor, b.integer(1, Scalar::u32)));
        return b.convert(b.divide(rounded, divisor), Scalar::i32);
    }

    [[nodiscard]] Value step(int axis) {
        return box.step[axis] ? box.step[axis] : b.integer(layout.tile[axis]);
    }

    [[nodiscard]] Value tile_count(int axis) {
        if (fit == Fit::last && axis == layout.lane_axis) return b.integer(1);
        if (square[axis]) {
            const Value last = b.subtract(b.subtract(box.end[axis], box.begin[axis]), b.integer(1));
            return b.add(b.apply(Opcode::shift_right, {last, square[axis]}), b.integer(1));
        }
        return divided_up(b.subtract(box.end[axis], box.begin[axis]), step(axis));
    }

    [[nodiscard]] Value enter_square(int axis, Value index, Value active) {
        const Value start =
            b.add(box.begin[axis], b.apply(Opcode::shift_left, {index, square[axis]}));
        const Value row = b.apply(Opcode::shift_right, {lane(0), square[0]});
        const Value own =
            axis == 1 ? row : b.subtract(lane(0), b.apply(Opcode::shift_left, {row, square[0]}));
        place.position[axis] = b.add(start, own);
        return b.both(active, b.less(own, b.subtract(box.end[axis], start)));
    }

    /// Moves `place` to a tile along one axis, and says which instances are still active.
    [[nodiscard]] Value enter(int axis, Value index, Value active) {
        if (square[axis]) return enter_square(axis, index, active);
        const Value width = b.integer(layout.tile[axis]);
        const Value start = b.without_wrapping(
            Opcode::add, box.begin[axis], b.without_wrapping(Opcode::multiply, index, step(axis)));
        place.position[axis] = start;
        if (layout.tile[axis] == 1) return active;
        const Value lane = this->lane(axis);
        if ((fit == Fit::masked || fit == Fit::flat) && axis != layout.lane_axis) {
            const Value last = b.subtract(b.subtract(box.end[axis], start), b.integer(1));
            place.position[axis] = b.add(start, b.minimum(lane, last));
            return plan.schedule.edge == Schedule::Edge::shift
                       ? active
                       : b.both(active, b.invert(b.less(last, lane)));
        }
        if (fit != Fit::whole) {
            place.position[axis] = b.add(start, lane);
            if (fit == Fit::flat) return active;
            return b.both(active, b.less(lane, b.subtract(box.end[axis], start)));
        }
        if (b.symbols.integer(plan.launch.sizes[axis]) == layout.tile[axis] &&
            !plan.schedule.joins_rows) {
            place.position[axis] = lane;
            place.tile[axis] = b.integer(0);
            return active;
        }
        const Cut& cut = plan.grid.cuts[axis];
        const Schedule::Edge edge = plan.schedule.edge;
        const Value shifted = edge == Schedule::Edge::general
                                  ? start
                                  : b.minimum(start, b.subtract(box.limit[axis], width));
        place.position[axis] = b.without_wrapping(Opcode::add, shifted, lane);
        place.tile[axis] = b.divide(b.subtract(start, cut.low), width);
        if (edge != Schedule::Edge::shift_masked) return active;
        return b.both(active, b.invert(b.less(lane, b.subtract(start, shifted))));
    }

    Builder& b;
    const Plan& plan;
    Layout layout;
    Box box;
    Fit fit;
    int inner_axis = 0;
    /// Where a vector covers several rows, the logarithms of its width and its height.
    std::array<Value, 3> square;
    Instance instance;
    Place place;
};

} // namespace

void sweep(Builder& builder, const Plan& plan, const Function& body, const Layout& layout,
           const Box& box, Fit fit, const Place& start, int inner_axis) {
    Sweep(builder, plan, body, layout, box, fit, start).run(inner_axis);
}

} // namespace bacon::passes
