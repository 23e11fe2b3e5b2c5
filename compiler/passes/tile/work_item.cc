#include "passes/launch/private_arrays.hh"
#include "passes/tile/instance.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Registers hand their sums on after this many tiles, before rounding errors can pile up.
constexpr int longest_run = 1024;

struct Box {
    std::array<Value, 3> begin, end;
    Tile step{1, 1, 1}; ///< In tiles, where the members of a group take turns.
};

enum class Fit {
    any,    ///< Lanes beyond the box are masked off.
    whole,  ///< It is part of a fast box that holds a tile.
    masked, ///< It is part of a smaller one. Rows beyond it repeat the last.
};

/// The fast body for lanes that may lie outside the box, of which its proofs say nothing.
Function for_masked_lanes(const Symbols& symbols, Function fast, int lane_axis) {
    const analysis::Dependence dependence(symbols, fast.body);
    walk(fast.body, [&](Op& op) {
        op.is_sole_writer = false;
        if ((dependence.of(op.operands) & analysis::only(lane_axis)) != 0)
            op.in_bounds = op.never_wraps = false;
    });
    return fast;
}

/// Loops over the tiles of a box.
class Sweep {
  public:
    Sweep(Builder& builder, const Plan& plan, const Function& body, const Layout& layout, Box box,
          Fit fit, Place start)
        : b(builder), plan(plan), layout(layout), box(box), fit(fit),
          instance(builder.symbols, plan, body, layout), place(std::move(start)) {
        place.position.fill(b.integer(0));
    }

    void run(int innermost) {
        inner_axis = innermost;
        const auto sweep = [&] { loop_over(plan.launch.rank - 1, b.boolean(true)); };
        const int strip = plan.schedule.strip;
        if (strip == 0 || layout.lanes == 1) return sweep();
        const int axis = inner_axis;
        const Value begin = box.begin[axis];
        const Value end = box.end[axis];
        b.count(b.integer(0), divided_up(b.subtract(end, begin), strip), b.integer(1),
                [&](Value index) {
                    const Value first = b.add(begin, b.multiply(index, b.integer(strip)));
                    box.begin[axis] = first;
                    box.end[axis] =
                        b.add(first, b.minimum(b.subtract(end, first), b.integer(strip)));
                    sweep();
                });
    }

  private:
    void loop_over(int axis, Value active) {
        if (axis == inner_axis) return loop_over(axis - 1, active);
        if (axis < 0) return inner_loop(active);
        b.count(b.integer(0), tile_count(axis), b.integer(1),
                [&](Value index) { loop_over(axis - 1, enter(axis, index, active)); });
    }

    void inner_loop(Value active) {
        const int axis = inner_axis;
        if (fit == Fit::whole && plan.schedule.swept_loop && layout.lanes > 1)
            return take_turns(axis, active);
        const auto run = [&](Value first, Value limit) {
            b.count(first, limit, b.integer(1), [&](Value index) {
                b.when(enter(axis, index, active), [&] { instance.build(b, place); });
            });
        };
        if (fit == Fit::whole && layout.tile[axis] > 1 && !plan.schedule.row_axis &&
            plan.schedule.operands.empty() && plan.schedule.edge == Schedule::Edge::shift)
            return whole_tiles_then_last(axis, active);
        const Value tiles = tile_count(axis);
        if (!instance.accumulates()) return run(b.integer(0), tiles);
        b.count(b.integer(0), divided_up(tiles, longest_run), b.integer(1), [&](Value stretch) {
            const Value first = b.multiply(stretch, b.integer(longest_run));
            instance.open_accumulators(b);
            run(first, b.add(first, b.minimum(b.subtract(tiles, first), b.integer(longest_run))));
            instance.flush_accumulators(b, place);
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

    [[nodiscard]] Value divided_up(Value count, int by) {
        const Value rounded = b.add(b.convert(count, Scalar::u32), b.integer(by - 1, Scalar::u32));
        return b.convert(b.divide(rounded, b.integer(by, Scalar::u32)), Scalar::i32);
    }

    [[nodiscard]] Value tile_count(int axis) {
        return divided_up(b.subtract(box.end[axis], box.begin[axis]),
                          layout.tile[axis] * box.step[axis]);
    }

    /// Moves `place` to a tile along one axis, and says which instances are still active.
    [[nodiscard]] Value enter(int axis, Value index, Value active) {
        const Value width = b.integer(layout.tile[axis]);
        const Value start =
            b.without_wrapping(Opcode::add, box.begin[axis],
                               b.without_wrapping(Opcode::multiply, index,
                                                  b.integer(layout.tile[axis] * box.step[axis])));
        place.position[axis] = start;
        if (layout.tile[axis] == 1) return active;
        const Value lane = this->lane(axis);
        if (fit == Fit::masked && axis != layout.lane_axis) {
            const Value last = b.subtract(b.subtract(box.end[axis], start), b.integer(1));
            place.position[axis] = b.add(start, b.minimum(lane, last));
            return plan.schedule.edge == Schedule::Edge::shift
                       ? active
                       : b.both(active, b.invert(b.less(last, lane)));
        }
        if (fit != Fit::whole) {
            place.position[axis] = b.add(start, lane);
            return b.both(active, b.less(lane, b.subtract(box.end[axis], start)));
        }
        if (b.symbols.integer(plan.launch.sizes[axis]) == layout.tile[axis]) {
            place.position[axis] = lane;
            place.tile[axis] = b.integer(0);
            return active;
        }
        const Cut& cut = plan.grid.cuts[axis];
        const Schedule::Edge edge = plan.schedule.edge;
        const Value shifted =
            edge == Schedule::Edge::general ? start : b.minimum(start, b.subtract(cut.high, width));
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
    Instance instance;
    Place place;
};

class WorkItem : public Builder {
  public:
    WorkItem(Symbols& symbols, const Plan& plan, int variant, const Vectorise& vectorise)
        : Builder(symbols), plan(plan),
          vectorise(vectorise), layout{plan.schedule.tiles[variant], plan.schedule.lane_axis,
                                       plan.schedule.lanes_of(variant)},
          variant(variant) {
        where = plan.launch.where;
        index.fill(integer(0));
    }

    [[nodiscard]] Function function() {
        return {region_of(end,
                          [&](Label) {
                              build();
                              return Values{};
                          }),
                end};
    }

  private:
    void build() {
        if (!plan.launch.group.empty()) return run_pieces(*this, plan, variant, layout, vectorise);
        const bool packs = plan.schedule.packs(variant);
        if (packs) when(plan.grid.is_packing, [&] { fill_panels(); });
        if (plan.work_of(variant) == Work::tile_in_group) return run_group();
        const bool is_one_instance = plan.work_of(variant) != Work::block;
        Value inside = boolean(true);
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            const int dimension =
                is_one_instance ? axis : plan.schedule.dimension_of(axis, variant);
            index[axis] = work_item(WorkItemIndex::global_id, dimension);
            const Value count =
                is_one_instance ? plan.launch.sizes[axis] : plan.grid.cuts[axis].blocks;
            inside = both(inside, apply(Opcode::in_range, {index[axis], count}));
        }
        if (variant == simt) when(invert(inside), [&] { exit(end); });
        if (is_one_instance) return run_one_instance();
        if (variant != simt && plan.schedule.shuffles_blocks) shuffle_blocks();
        run_block(packs ? with_packed_operands(symbols, plan, layout)
                        : plan.launch.fast_or_general());
    }

    void nest(const Layout& shape, const std::function<void()>& fill) {
        passes::nest(*this, vectorise, shape, fill);
    }

    /// A CPU driver deals out long runs of work-items. Multiplying by a prime spreads each run over
    /// the range, so that cores finish together even if the cost lies in one part of it.
    void shuffle_blocks() {
        const int axis = plan.launch.rank - 1;
        const Value product =
            multiply(convert(index[axis], Scalar::i64), integer(2654435761, Scalar::i64));
        index[axis] = convert(
            apply(Opcode::remainder, {product, convert(plan.grid.cuts[axis].blocks, Scalar::i64)}),
            Scalar::i32);
    }

    void fill_panels() {
        for (const int axis : std::set{plan.schedule.lane_axis,
                                       plan.schedule.row_axis.value_or(plan.schedule.lane_axis)}) {
            Layout strip{.lane_axis = layout.lane_axis,
                         .lanes = axis == layout.lane_axis ? layout.lanes : 1};
            strip.tile[axis] = layout.tile[axis];
            nest(strip, [&] { pack(*this, plan, strip, axis); });
        }
        exit(end);
    }

    void run_one_instance() {
        const auto run = [&](const Function& body) {
            nest({}, [&] { Instance(symbols, plan, body, {}).build(*this, {.position = index}); });
            return Values{};
        };
        Value is_fast = can_hold_two_bodies(*this, plan.launch, Scalar::i64);
        for (int axis = 0; axis < plan.launch.rank && plan.launch.fast; ++axis) {
            const Cut& cut = plan.grid.cuts[axis];
            is_fast = both(is_fast, apply(Opcode::in_range, {subtract(index[axis], cut.low),
                                                             subtract(cut.high, cut.low)}));
        }
        branch(
            is_fast,
            [&](Label) {
                return plan.launch.fast ? run(plan.launch.fast_in_any_case()) : Values{};
            },
            [&](Label) { return run(plan.launch.general); });
    }

    /// The block at `index`, and the part of it that lies in the fast box.
    [[nodiscard]] std::pair<Box, Box> own_boxes() {
        Box block;
        Box fast;
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            const Cut& cut = plan.grid.cuts[axis];
            const Value start = add(cut.anchor, multiply(index[axis], cut.block));
            const Value is_last = equal(add(index[axis], integer(1)), cut.blocks);
            block.begin[axis] = select(equal(index[axis], integer(0)), integer(0), start);
            block.end[axis] = select(is_last, plan.launch.sizes[axis], add(start, cut.block));
            fast.begin[axis] = minimum(maximum(cut.low, block.begin[axis]), block.end[axis]);
            fast.end[axis] = minimum(maximum(cut.high, fast.begin[axis]), block.end[axis]);
        }
        return {block, fast};
    }

    [[nodiscard]] Value is_occupied(const Box& box) {
        Value occupied = boolean(true);
        for (int axis = 0; axis < plan.launch.rank; ++axis)
            occupied = both(occupied, less(box.begin[axis], box.end[axis]));
        return occupied;
    }

    void run_block(const Function& fast_body) {
        const std::pair<Box, Box> boxes = own_boxes();
        Place place{.block = index};
        walk(plan.launch.general.body, [&](const Op& op) {
            if (op.code == Opcode::push && suits_batches(symbols.memory(op.memory))) {
                place.batches.try_emplace(op.memory, *this, op.memory);
            }
        });
        if (plan.launch.fast) {
            // A proved load may leave the loops, but holds only if the box is not empty.
            when(both(can_hold_two_bodies(*this, plan.launch, Scalar::i64),
                      is_occupied(boxes.second)),
                 [&] { run_fast_box(fast_body, boxes.second, place); });
        }
        count(integer(0), integer(2 * plan.launch.rank), integer(1), [&](Value side) {
            const Box border = border_of(boxes.first, boxes.second, side);
            when(is_occupied(border), [&] { run_border(border, place); });
        });
        for (const auto& [list, batch] : place.batches) batch.flush(*this);
    }

    void run_fast_box(const Function& fast_body, const Box& box, const Place& place) {
        const auto run = [&](const Function& body, const Layout& shape, Fit fit) {
            nest(shape, [&] {
                Sweep(*this, plan, body, shape, box, fit, place).run(plan.schedule.inner_axis);
            });
            return Values{};
        };
        const std::optional<Tile>& masked = plan.schedule.masked_tiles[variant];
        Value holds_a_tile = boolean(true);
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            const Cut& cut = plan.grid.cuts[axis];
            holds_a_tile = both(holds_a_tile,
                                less(integer(layout.tile[axis] - 1), subtract(cut.high, cut.low)));
        }
        block([&](Label done) {
            if (masked) {
                when(invert(holds_a_tile), [&] {
                    run(for_masked_lanes(symbols, plan.launch.fast_in_any_case(), layout.lane_axis),
                        {*masked, layout.lane_axis, layout.lanes}, Fit::masked);
                    exit(done);
                });
            }
            for (const Launch::Version& version : plan.launch.versions) {
                when(version.when, [&] {
                    run(version.body, layout, Fit::whole);
                    exit(done);
                });
            }
            return run(fast_body, layout, Fit::whole);
        });
    }

    void run_border(const Box& border, const Place& place) {
        const int axis = layout.lane_axis;
        const auto run_in = [&](int lanes) {
            Layout shape{.lane_axis = axis, .lanes = lanes};
            shape.tile[axis] = lanes;
            nest(shape, [&] {
                // A sliver is long across the lanes' axis.
                const bool is_sliver = lanes < layout.lanes;
                Sweep(*this, plan, plan.launch.general, shape, border, Fit::any, place)
                    .run(!is_sliver  ? plan.schedule.inner_axis
                         : axis == 0 ? 1
                                     : 0);
            });
            return Values{};
        };
        if (!plan.schedule.has_scalar_slivers || layout.lanes == 1) {
            run_in(layout.lanes);
            return;
        }
        branch(
            less(integer(layout.lanes / 4), subtract(border.end[axis], border.begin[axis])),
            [&](Label) { return run_in(layout.lanes); }, [&](Label) { return run_in(1); });
    }

    /// The group's block holds at most one tile of the fast box. A device whose groups are too
    /// small gets a block's work-items in several, which cannot share and so run the general body.
    void run_group() {
        const Schedule& schedule = plan.schedule;
        std::array<Value, 3> members;
        Value is_whole = boolean(true);
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            const int dimension = schedule.dimension_of(axis, variant);
            const Value wanted = integer(schedule.group[axis]);
            const Value size = work_item(WorkItemIndex::local_size, dimension);
            const Value first = multiply(work_item(WorkItemIndex::group_id, dimension), size);
            index[axis] = divide(first, wanted);
            members[axis] = add(apply(Opcode::remainder, {first, wanted}),
                                work_item(WorkItemIndex::local_id, dimension));
            is_whole = both(is_whole, equal(size, wanted));
        }
        std::pair<Box, Box> boxes = own_boxes();
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            Value& end = boxes.second.end[axis];
            end = select(is_whole, end, boxes.second.begin[axis]);
        }
        when(is_occupied(boxes.second),
             [&] { nest(layout, [&] { run_group_tile(boxes.second); }); });
        count(integer(0), integer(2 * plan.launch.rank), integer(1), [&](Value side) {
            Box border = border_of(boxes.first, boxes.second, side);
            border.step = schedule.group;
            for (int axis = 0; axis < plan.launch.rank; ++axis) {
                Value& begin = border.begin[axis];
                begin = add(begin, minimum(members[axis], subtract(border.end[axis], begin)));
            }
            nest({}, [&] {
                Sweep(*this, plan, plan.launch.general, {}, border, Fit::any, {})
                    .run(plan.schedule.inner_axis);
            });
        });
    }

    void run_group_tile(const Box& fast) {
        std::array<Value, 3> corner = index;
        Place place{.position = index};
        Value is_new = boolean(true);
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            const int width = layout.tile[axis] * plan.schedule.group[axis];
            corner[axis] =
                minimum(fast.begin[axis], subtract(plan.grid.cuts[axis].high, integer(width)));
            place.position[axis] =
                width == 1 ? corner[axis]
                           : add(corner[axis], place_in_group(*this, plan.schedule, axis));
            is_new = both(is_new, invert(less(place.position[axis], fast.begin[axis])));
        }
        const bool must_mask = plan.schedule.edge == Schedule::Edge::shift_masked;
        const Function body =
            with_staged_operands(symbols, plan, corner, must_mask ? is_new : Value{});
        Instance(symbols, plan, body, layout).build(*this, place);
    }

    /// Side 2n is what lies before the fast box along axis n, and side 2n + 1 what lies after it.
    [[nodiscard]] Box border_of(const Box& block, const Box& fast, Value side) {
        Box border;
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            const auto pick = [&](Value inner, Value before, Value after, Value outer) {
                return select(less(side, integer(2 * axis)), inner,
                              select(equal(side, integer(2 * axis)), before,
                                     select(equal(side, integer(2 * axis + 1)), after, outer)));
            };
            border.begin[axis] =
                pick(fast.begin[axis], block.begin[axis], fast.end[axis], block.begin[axis]);
            border.end[axis] =
                pick(fast.end[axis], fast.begin[axis], block.end[axis], block.end[axis]);
        }
        return border;
    }

    const Plan& plan;
    const Vectorise& vectorise;
    Layout layout;
    int variant;
    std::array<Value, 3> index;
    Label end = symbols.new_label();
};

} // namespace

void nest(Builder& builder, const Vectorise& vectorise, const Layout& layout,
          const std::function<void()>& fill) {
    const Label label = builder.symbols.new_label();
    Function code{builder.region_of(label,
                                    [&](Label) {
                                        fill();
                                        return Values{};
                                    }),
                  label};
    vectorise(code, layout);
    builder.append({.code = Opcode::block, .regions = {std::move(code.body)}, .label = label});
}

Function build_work_item(Symbols& symbols, const Plan& plan, int variant,
                         const Vectorise& vectorise) {
    return WorkItem(symbols, plan, variant, vectorise).function();
}

} // namespace bacon::passes
