#include "passes/tile/instance.hh"

#include "analysis/loops.hh"
#include "analysis/ranges.hh"
#include "analysis/slice.hh"
#include "ir/access.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::only;

namespace {

/// Every way out of the body would have to hand on any more than these.
constexpr std::size_t most_in_registers = 16;

bool defines(const Op& loop, Value value) {
    const Region& trip = loop.regions.front();
    return std::ranges::count(trip.parameters, value) > 0 || Definitions(trip).has(value);
}

} // namespace

Instance::Instance(Symbols& symbols, const Plan& plan, Function original, const Layout& layout)
    : Rewriter(symbols), plan(plan), body(clone(symbols, std::move(original.body))),
      definitions(body), layout(layout), label(symbols.new_label()) {
    where = plan.launch.where;
    retarget(body, original.label, label);
    find_accumulators(body, nullptr);
    if (!contains(body, Opcode::reduce)) return;
    if (layout.axes() == only(layout.lane_axis)) {
        const analysis::Strides strides(symbols, body);
        walk(body, [&](const Op& op) {
            if (op.code == Opcode::reduce && has_a_slot_for_each(strides, op, layout.lane_axis))
                apart.insert(op.label);
        });
        if (layout.lanes > 1 && plan.schedule.tallies_every_lane)
            find_tallies(body, strides.dependence, label, false);
    }
    if (plan.schedule.joins_updates && plan.sums_in_doubles) find_neighbours();
}

void Instance::find_neighbours() {
    std::set<Label> made_alone;
    walk(body, [&](const Op& op) {
        if (op.code == Opcode::reduce && !accumulators.contains(op.label) &&
            !tallies.contains(op.label) && !apart.contains(op.label) &&
            (layout.axes() == 0 || (layout.axes() & ~reduction_of(plan.reductions, op).owned) != 0))
            made_alone.insert(op.label);
    });
    neighbours = find_neighbouring_updates(symbols, body, plan.reductions, made_alone,
                                           plan.launch.is_lost_in_a_fault);
}

bool Instance::add_with_neighbours(const Op& reduce) {
    const auto run = std::ranges::find_if(neighbours, [&](const NeighbouringUpdates& some) {
        return std::ranges::count(some.by_slot, reduce.label) > 0;
    });
    if (run == neighbours.end()) return false;
    waiting[reduce.label] = reduce;
    if (reduce.label != run->last) return true;

    const Reduction& reduction = reduction_of(plan.reductions, reduce);
    Values terms;
    for (const Label statement : run->by_slot)
        std::ranges::copy(reduction.in_doubles.of(*this, data_of(waiting.at(statement))),
                          std::back_inserter(terms));
    const Address first =
        record_for(reduction, convert(address_of(waiting.at(run->by_slot.front())).indices.front(),
                                      layout.axes() == 0 ? Scalar::i32 : Scalar::u32));
    if (layout.axes() == 0)
        add_side_by_side(*this, first, terms);
    else
        one_lane_at_a_time([&] { add_side_by_side(*this, first, terms); });
    return true;
}

/// A loop over just the lanes that want it ends at a time that the processor cannot foresee.
void Instance::find_tallies(const Region& code, const analysis::Dependence& dependence, Label owner,
                            bool may_skip) {
    for (const Op& op : code.ops) {
        if (op.code == Opcode::loop) find_tallies(op.regions.front(), dependence, {}, false);
        if (op.code == Opcode::block || op.code == Opcode::branch) {
            const bool parts = dependence.of(op.operands) != 0;
            const Label inner_owner = owner || analysis::is_escaped(op) ? owner : op.label;
            for (const Region& inner : op.regions)
                find_tallies(inner, dependence, inner_owner,
                             owner == inner_owner ? may_skip || parts : parts);
            may_skip |= parts && analysis::is_escaped(op);
        }
        if (op.code != Opcode::reduce || !owner || !may_skip || accumulators.contains(op.label) ||
            apart.contains(op.label))
            continue;
        const Reduction& reduction = reduction_of(plan.reductions, op);
        // No other block may share the slots that idle lanes add to.
        if (reduction.owned == 0 && reduction.plain.single_operator() == Opcode::add &&
            dependence.of(address_of(op).indices) != 0)
            tallies.emplace(op.label, Tally{&reduction, owner, symbols.add({.element_bytes = 4}),
                                            symbols.add({.element_bytes = 8}),
                                            symbols.add({.element_bytes = 1})});
    }
}

void Instance::with_tallies(Label construct, const std::function<void()>& fill) {
    const std::size_t outer = open_tallies.size();
    for (const auto& [statement, tally] : tallies) {
        if (tally.after != construct) continue;
        for (const MemoryId variable : {tally.slot, tally.term, tally.is_wanted}) declare(variable);
        // Each has its own, so that none waits for another.
        const Value lane = emit({.code = Opcode::lane, .number = layout.lane_axis}, Scalar::i32);
        const Value slots = convert(tally.reduction->slots, Scalar::i32);
        store(start_of(tally.slot), minimum(lane, add(slots, integer(-1))));
        open_tallies.push_back(&tally);
    }
    fill();
    for (const Tally* tally : std::span(open_tallies).subspan(outer)) {
        const Value has_slots = less(zero(Scalar::i64), tally->reduction->slots);
        when(both(has_slots, any(load(start_of(tally->is_wanted), Scalar::boolean))),
             [&] { add_tally(*tally); });
    }
    open_tallies.resize(outer);
}

void Instance::add_tally(const Tally& tally) {
    const Reduction& reduction = *tally.reduction;
    const Value term = load(start_of(tally.term), reduction.plain.types().front());
    merge_into_copy(reduction, load(start_of(tally.slot), Scalar::i32),
                    accurate(reduction).of(*this, {term}), true);
}

void Instance::find_accumulators(const Region& region, const Op* outermost_loop) {
    const bool is_in_loop = outermost_loop != nullptr;
    for (const Op& op : region.ops) {
        if (op.code != Opcode::reduce) {
            for (const Region& inner : op.regions)
                find_accumulators(inner,
                                  is_in_loop || op.code != Opcode::loop ? outermost_loop : &op);
            continue;
        }
        // An accumulator is flushed outside any instance, where a fault would have none to end.
        if (contains(op.regions.front(), Opcode::fault)) continue;
        const Value slot = address_of(op).indices.front();
        const auto sources = analysis::sources_of(symbols, definitions, {slot});
        const bool is_found = !sources.opaque.empty();
        const bool is_own = is_found || (sources.axes & only(plan.schedule.inner_axis)) != 0;
        if (is_own && !is_in_loop) continue;
        if (is_found && (!plan.schedule.totals_found_slots || defines(*outermost_loop, slot)))
            continue;
        const Reduction& reduction = reduction_of(plan.reductions, op);
        const Partial partial = is_in_loop ? accurate(reduction) : for_one_run(reduction, op);
        const MemoryId variable =
            symbols.add({.name = symbols.memory(reduction.target).name,
                         .element_bytes = partial.bytes(),
                         .stays_in_memory = accumulators.size() >= most_in_registers});
        accumulators.emplace(op.label,
                             Accumulator{&reduction, partial, slot, sources.axes, variable, is_own,
                                         is_found ? symbols.add({.element_bytes = 4}) : MemoryId{},
                                         is_found ? outermost_loop->label : Label{}});
    }
}

/// A run of small terms fits an `int`, which takes half the registers of a `long`.
Partial Instance::for_one_run(const Reduction& reduction, const Op& reduce) const {
    constexpr int largest_term = INT_MAX / longest_run;
    const bool is_small = analysis::range_within(symbols, definitions, data_of(reduce).front(),
                                                 {-largest_term, largest_term})
                              .has_value();
    return is_small ? reduction.plain.in_ints().value_or(reduction.plain) : reduction.plain;
}

const Partial& Instance::accurate(const Reduction& reduction) const {
    return plan.sums_in_doubles ? reduction.in_doubles : reduction.partial;
}

bool Instance::accumulates() const {
    return std::ranges::any_of(accumulators,
                               [](const auto& entry) { return !entry.second.is_own; });
}

bool Instance::accumulates_along(int axis) const {
    return accumulates() && std::ranges::all_of(accumulators, [&](const auto& entry) {
               return entry.second.is_own || (entry.second.slot_axes & only(axis)) == 0;
           });
}

void Instance::open(Builder& outer, bool own) {
    for (const auto& [statement, accumulator] : accumulators) {
        if (accumulator.is_own != own) continue;
        outer.declare(accumulator.variable);
        if (accumulator.found_slot) outer.declare(accumulator.found_slot);
        accumulator.partial.store(outer, outer.start_of(accumulator.variable),
                                  accumulator.partial.empty(outer));
    }
}

void Instance::build(Builder& outer, const Place& at) {
    place = at;
    Region instance = region([&] {
        with_tallies(label, [&] {
            append({.code = Opcode::block, .regions = {rewritten(body)}, .label = label});
        });
    });
    Substitution positions;
    walk(instance, [&](const Op& op) {
        if (op.code == Opcode::axis) positions[op.result()] = place.position[op.number];
    });
    substitute(instance, positions);
    open(outer, true);
    for (Op& op : instance.ops) outer.append(std::move(op));
    flush(outer, at, true);
}

void Instance::flush(Builder& outer, const Place& at, bool own) {
    place = at;
    Region merging = region([&] {
        for (const auto& [statement, accumulator] : accumulators) {
            if (accumulator.is_own != own) continue;
            const Reduction& reduction = *accumulator.reduction;
            const Partial& partial = accumulator.partial;
            Values held = partial.load(*this, start_of(accumulator.variable));
            if (reduction.plain.in_ints()) held = reduction.plain.of(*this, held);
            const bool is_one_slot =
                !own && layout.lanes > 1 && (accumulator.slot_axes & layout.axes()) == 0;
            const auto all = is_one_slot ? partial.across_lanes(*this, held) : std::nullopt;
            Values state = all.value_or(held);
            if (partial.sums_floats() && partial.types() == reduction.plain.types())
                state = accurate(reduction).of(*this, state);
            Substitution known;
            const Value slot =
                accumulator.found_slot
                    ? load(start_of(accumulator.found_slot), Scalar::i32)
                    : analysis::recompute(*this, definitions, accumulator.slot, known,
                                          [&](int axis) { return place.position[axis]; });
            const analysis::Axes rivals = all ? 0 : layout.axes() & ~reduction.owned;
            const auto merge = [&] { merge_into_copy(reduction, slot, state, rivals != 0); };
            // An instance outside the range has no slot, and has left its state empty.
            when(accurate(reduction).is_present(*this, state), merge);
        }
    });
    for (Op& op : merging.ops) outer.append(std::move(op));
}

void Instance::visit(Op op) {
    switch (op.code) {
    case Opcode::tile: return replace(op.result(), place.tile[op.number]);
    case Opcode::fault: return report_fault(op);
    case Opcode::reduce: return reduce(op);
    case Opcode::push: return one_lane_at_a_time([&] { push(op); });
    case Opcode::print: return one_lane_at_a_time([&] { append(std::move(op)); });
    case Opcode::atomic: {
        if (symbols.memory(op.memory).space == Space::variable) {
            return replace(op.result(), unshared_atomic(*this, op));
        }
        Op serial{.code = Opcode::per_lane, .results = op.results, .label = symbols.new_label()};
        op.results.clear();
        serial.regions = {region_of(serial.label, [&](Label) {
            return Values{emit(std::move(op), type(serial.result()))};
        })};
        return append(std::move(serial));
    }
    case Opcode::loop:
        for (const auto& [statement, accumulator] : accumulators) {
            if (accumulator.found_slot && accumulator.loop == op.label)
                store(start_of(accumulator.found_slot), current(accumulator.slot));
        }
        return keep(std::move(op));
    case Opcode::block:
    case Opcode::branch: return with_tallies(op.label, [&] { keep(std::move(op)); });
    default: return keep(std::move(op));
    }
}

void Instance::one_lane_at_a_time(const std::function<void()>& fill) {
    Op serial{.code = Opcode::per_lane, .label = symbols.new_label()};
    serial.regions = {region_of(serial.label, [&](Label) {
        fill();
        return Values{};
    })};
    append(std::move(serial));
}

void Instance::report_fault(const Op& fault) {
    if (place.is_abandoned) {
        store(start_of(place.is_abandoned), boolean(true));
        return append({.code = Opcode::fault});
    }
    for (const Tally* tally : open_tallies) {
        if (tally->after != label)
            when(load(start_of(tally->is_wanted), Scalar::boolean), [&] { add_tally(*tally); });
    }
    auto [col, row, dep] = place.position;
    if (place.runs_past_row) {
        row = add(row, divide(col, plan.launch.sizes[0]));
        col = apply(Opcode::remainder, {col, plan.launch.sizes[0]});
    }
    if (plan.launch.row_length) {
        col = add(multiply(row, plan.launch.sizes[0]), col);
        row = std::exchange(dep, integer(0));
    }
    record_fault(*this, fault, {col, row, dep});
    exit(label);
}

void Instance::reduce(const Op& op) {
    const Reduction& reduction = reduction_of(plan.reductions, op);
    if (const auto tally = tallies.find(op.label); tally != tallies.end()) {
        store(start_of(tally->second.slot), address_of(op).indices.front());
        store(start_of(tally->second.term), data_of(op).front());
        return store(start_of(tally->second.is_wanted), boolean(true));
    }
    if (add_with_neighbours(op)) return;
    const auto found = accumulators.find(op.label);
    if (found == accumulators.end() && plan.schedule.runs_abreast && layout.axes() != 0) {
        const Values terms = *reduction.plain.across_lanes(*this, data_of(op));
        return merge_into_copy(reduction, address_of(op).indices.front(),
                               accurate(reduction).of(*this, terms), false);
    }
    if (found == accumulators.end()) {
        const bool may_collide =
            (layout.axes() & ~reduction.owned) != 0 && !apart.contains(op.label);
        return merge_into_copy(reduction, address_of(op).indices.front(),
                               accurate(reduction).of(*this, data_of(op)), may_collide);
    }
    const Partial& partial = found->second.partial;
    partial.merge_into(*this, start_of(found->second.variable), partial.of(*this, data_of(op)));
}

Address Instance::record_for(const Reduction& reduction, Value slot) {
    Value copy = integer(0);
    for (int axis = plan.launch.rank - 1; axis >= 0; --axis) {
        if ((reduction.owned & only(axis)) != 0) continue;
        copy = add(multiply(copy, plan.grid.cuts[axis].blocks), place.block[axis]);
    }
    const MemoryId total = place.totals ? place.totals->variable_for(reduction, slot) : MemoryId{};
    return total ? start_of(total) : reduction.record(*this, copy, slot);
}

void Instance::merge_into_copy(const Reduction& reduction, Value slot, const Values& state,
                               bool lanes_may_collide) {
    // An unsigned number needs no instruction to widen it.
    const Address record =
        record_for(reduction, lanes_may_collide ? convert(slot, Scalar::u32) : slot);
    // A user's function may fault, and that has to be spelt out too.
    const auto merge = [&] {
        splice(region([&] { accurate(reduction).merge_into(*this, record, state); }).ops);
    };
    if (lanes_may_collide) return one_lane_at_a_time(merge);
    merge();
}

void Instance::push(const Op& op) {
    Value order = zero(Scalar::i64);
    for (int axis = plan.launch.rank - 1; axis >= 0; --axis) {
        order = add(multiply(order, convert(plan.launch.sizes[axis], Scalar::i64)),
                    convert(place.position[axis], Scalar::i64));
    }
    const auto batch = place.batches.find(op.memory);
    if (batch == place.batches.end()) return push_directly(*this, order, op);
    batch->second.push(*this, order, op);
}

} // namespace bacon::passes
