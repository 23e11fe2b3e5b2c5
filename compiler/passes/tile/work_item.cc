#include "ir/cells.hh"
#include "passes/launch/private_arrays.hh"
#include "passes/tile/boxes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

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
        if (plan.work_of(variant) == Work::strided) return run_strided();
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
        if (is_one_instance) {
            when(invert(inside), [&] { exit(end); });
            return run_one_instance();
        }
        if (plan.schedule.shuffles_blocks) shuffle_blocks();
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
        const Value product = multiply(convert(index[axis], Scalar::i64), plan.grid.shuffle);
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

    /// A group has a block, through which its workers stride. If the device has split the groups,
    /// the first few take all the blocks, and each of their work-items is several workers.
    void run_strided() {
        Value inside = boolean(true);
        Value block_number = integer(0);
        Value workers = integer(1);
        std::array<Value, 3> strides;
        for (int axis = plan.launch.rank - 1; axis >= 0; --axis) {
            const Value blocks = plan.grid.cuts[axis].blocks;
            index[axis] = work_item(WorkItemIndex::group_id, axis);
            inside = both(inside, less(index[axis], blocks));
            block_number = add(multiply(block_number, blocks), index[axis]);
            const Value bits = apply(Opcode::shift_right, {plan.grid.strides, integer(8 * axis)});
            strides[axis] = apply(Opcode::shift_left, {integer(1), both(bits, integer(15))});
            workers = multiply(workers, strides[axis]);
        }
        when(invert(inside), [&] { exit(end); });
        const Totals totals(*this, plan.reductions);
        const auto run = [&](const Function& body, const Box& box) {
            // A proved load may leave the loop, but holds only if the box is not empty.
            when(is_occupied(box), [&] {
                count(work_item(WorkItemIndex::local_id, 0), workers,
                      work_item(WorkItemIndex::local_size, 0),
                      [&](Value worker) { run_worker(body, box, worker, strides, totals); });
            });
        };
        const std::pair<Box, Box> boxes = own_boxes();
        if (plan.launch.fast) {
            when(can_hold_two_bodies(*this, plan.launch, Scalar::i64),
                 [&] { run(plan.launch.fast_in_any_case(), boxes.second); });
        }
        count(integer(0), integer(2 * plan.launch.rank), integer(1), [&](Value side) {
            run(plan.launch.general, border_of(boxes.first, boxes.second, side));
        });
        totals.flush(plan.launch.general, block_number);
    }

    void run_worker(const Function& body, Box box, Value worker,
                    const std::array<Value, 3>& strides, const Totals& totals) {
        const auto modulo = [&](Value number, int axis) {
            return both(number, subtract(strides[axis], integer(1)));
        };
        // For the copies of targets, each worker counts as a block.
        Place place{.block = index, .totals = &totals};
        Grid finer = plan.grid;
        std::array<Value, 3> own;
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            own[axis] = modulo(worker, axis);
            worker = divide(worker, strides[axis]);
            place.block[axis] = add(multiply(index[axis], strides[axis]), own[axis]);
            finer.cuts[axis].blocks = multiply(finer.cuts[axis].blocks, strides[axis]);
        }
        const Plan by_workers{plan.launch, plan.reductions, plan.schedule, finer};
        box.step = strides;
        for (int axis = 0; axis < plan.launch.rank; ++axis) {
            Value& begin = box.begin[axis];
            begin = add(begin, minimum(modulo(subtract(own[axis], begin), axis),
                                       subtract(box.end[axis], begin)));
        }
        when(is_occupied(box), [&] {
            nest({}, [&] {
                sweep(*this, by_workers, body, {}, box, Fit::any, place, plan.schedule.inner_axis);
            });
        });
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
        std::pair<Box, Box> boxes = own_boxes();
        Place place{.block = index};
        walk(plan.launch.general.body, [&](const Op& op) {
            if (op.code == Opcode::push && suits_batches(symbols.memory(op.memory))) {
                place.batches.try_emplace(op.memory, *this, op.memory);
            }
        });
        if (plan.launch.fast) {
            const Cells is_abandoned(*this, {boolean(false)});
            Place in_fast_box = place;
            if (plan.schedule.abandons_on_fault && layout.axes() != 0)
                in_fast_box.is_abandoned = is_abandoned.memory();
            // A proved load may leave the loops, but holds only if the box is not empty.
            when(both(can_hold_two_bodies(*this, plan.launch, Scalar::i64),
                      is_occupied(boxes.second)),
                 [&] {
                     run_fast_box(*this, plan, vectorise,
                                  {fast_body, layout, plan.schedule.masked_tiles[variant],
                                   plan.schedule.flat_tiles[variant],
                                   plan.schedule.thin_tiles[variant], plan.long_lanes},
                                  boxes.second, in_fast_box);
                 });
            boxes.second.end[0] =
                select(is_abandoned.only(), boxes.second.begin[0], boxes.second.end[0]);
        }
        count(integer(0), integer(2 * plan.launch.rank), integer(1), [&](Value side) {
            const Box border = border_of(boxes.first, boxes.second, side);
            when(is_occupied(border), [&] { run_border(border, place); });
        });
        for (const auto& [list, batch] : place.batches) batch.flush(*this);
    }

    void run_border(const Box& border, const Place& place) {
        const int axis = layout.lane_axis;
        const auto run_in = [&](int lanes) {
            Layout shape{.lane_axis = axis, .lanes = lanes};
            shape.tile[axis] = lanes;
            nest(shape, [&] {
                // A sliver is long across the lanes' axis.
                const bool is_sliver = lanes < layout.lanes;
                sweep(*this, plan, plan.launch.general, shape, border, Fit::any, place,
                      !is_sliver  ? plan.schedule.inner_axis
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
            for (int axis = 0; axis < plan.launch.rank; ++axis) {
                border.step[axis] = integer(schedule.group[axis]);
                Value& begin = border.begin[axis];
                begin = add(begin, minimum(members[axis], subtract(border.end[axis], begin)));
            }
            nest({}, [&] {
                sweep(*this, plan, plan.launch.general, {}, border, Fit::any, {},
                      plan.schedule.inner_axis);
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
