#include "passes/tile/instance.hh"

#include "analysis/slice.hh"
#include "ir/access.hh"

namespace bacon::passes {

using namespace ir;
using analysis::only;

Instance::Instance(Symbols& symbols, const Plan& plan, Function original, const Layout& layout)
    : Rewriter(symbols), plan(plan), body(clone(symbols, std::move(original.body))),
      definitions(body), layout(layout), label(symbols.new_label()) {
    where = plan.launch.where;
    retarget(body, original.label, label);
    find_accumulators(body, false);
}

void Instance::find_accumulators(const Region& region, bool is_in_loop) {
    for (const Op& op : region.ops) {
        if (op.code != Opcode::reduce) {
            for (const Region& inner : op.regions)
                find_accumulators(inner, is_in_loop || op.code == Opcode::loop);
            continue;
        }
        // An accumulator is flushed outside any instance, where a fault would have none to end.
        if (contains(op.regions.front(), Opcode::fault)) continue;
        const Value slot = address_of(op).indices.front();
        const auto sources = analysis::sources_of(symbols, definitions, {slot});
        if (!sources.opaque.empty() || (sources.axes & only(plan.schedule.inner_axis)) != 0)
            continue;
        const Reduction& reduction = reduction_of(plan.reductions, op);
        const MemoryId variable = symbols.add({.name = symbols.memory(reduction.target).name,
                                               .element_bytes = reduction.partial.bytes()});
        accumulators[op.label] = {&reduction, slot, variable, is_in_loop};
    }
}

void Instance::open_accumulators(Builder& outer) {
    for (const auto& [statement, accumulator] : accumulators) outer.declare(accumulator.variable);
}

void Instance::build(Builder& outer, const Place& at) {
    place = at;
    Region instance = rewritten(body);
    Substitution positions;
    walk(instance, [&](const Op& op) {
        if (op.code == Opcode::axis) positions[op.result()] = place.position[op.number];
    });
    substitute(instance, positions);
    outer.append({.code = Opcode::block, .regions = {std::move(instance)}, .label = label});
}

void Instance::flush_accumulators(Builder& outer, const Place& at) {
    place = at;
    Region flush = region([&] {
        for (const auto& [statement, accumulator] : accumulators) {
            const Reduction& reduction = *accumulator.reduction;
            const Values state = reduction.partial.load(*this, start_of(accumulator.variable));
            Substitution known;
            const Value slot = analysis::recompute(*this, definitions, accumulator.slot, known,
                                                   [&](int axis) { return place.position[axis]; });
            when(reduction.partial.is_present(*this, state),
                 [&] { merge_into_copy(reduction, slot, state); });
        }
    });
    for (Op& op : flush.ops) outer.append(std::move(op));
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
    Values arguments{integer(fault.number)};
    arguments.insert(arguments.end(), place.position.begin(), place.position.end());
    arguments.insert(arguments.end(), fault.operands.begin(), fault.operands.end());
    arguments.resize(10, integer(0));
    call(Call::device_fault, arguments);
    exit(label);
}

void Instance::reduce(const Op& op) {
    const Reduction& reduction = reduction_of(plan.reductions, op);
    const Values state = reduction.partial.of(*this, data_of(op));
    const auto found = accumulators.find(op.label);
    if (found == accumulators.end())
        return merge_into_copy(reduction, address_of(op).indices.front(), state);
    const Accumulator& accumulator = found->second;
    reduction.partial.merge_into(*this, start_of(accumulator.variable), state,
                                 accumulator.is_in_loop);
}

void Instance::merge_into_copy(const Reduction& reduction, Value slot, const Values& state) {
    Value copy = integer(0);
    for (int axis = plan.launch.rank - 1; axis >= 0; --axis) {
        if ((reduction.owned & only(axis)) != 0) continue;
        copy = add(multiply(copy, plan.grid.cuts[axis].blocks), place.block[axis]);
    }
    const Address record{.memory = reduction.copies,
                         .offset = integer(0),
                         .indices = {copy, slot},
                         .extents = {integer(0), convert(reduction.slots, Scalar::i32)},
                         .element_bytes = reduction.partial.bytes()};
    // A user's function may fault, and that has to be spelt out too.
    const auto merge = [&] {
        splice(region([&] { reduction.partial.merge_into(*this, record, state); }).ops);
    };
    const bool lanes_may_collide = (layout.axes() & ~reduction.owned) != 0;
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
