#include "analysis/cost.hh"
#include "passes/derive/scatter.hh"

namespace bacon::passes::derive {
namespace {

/// What an instance may compute again, in additions, for a term outside its loops and inside them.
constexpr int allowance_for_neighbours = 12;
constexpr int allowance_for_trips = 1;

} // namespace

Slice::Slice(const Symbols& symbols, const Op& launch, const Accesses& accesses,
             const Scatter& scatter, Time time)
    : symbols(symbols), launch(launch), accesses(accesses), scatter(scatter), time(time) {
    // Where a whole axis adds to one element, as for pairs of bodies, saved values would take an
    // axis more than the target has, and each would be read only once.
    may_save = scatter.variables.back().loop != nullptr || !scatter.has_free_variables();
    find_ops();
    if (is_possible || may_save) return;
    may_save = is_possible = true;
    needed.clear();
    kept.clear();
    find_ops();
}

void Slice::find_ops() {
    for (const Sum& sum : scatter.sums) {
        keep(*sum.op);
        for (const Value term : data_of(*sum.op)) need(term);
    }
}

std::vector<const Op*> Slice::ops() const {
    std::vector<const Op*> all(kept.begin(), kept.end());
    std::ranges::sort(all, {}, [&](const Op* op) { return accesses.position(*op); });
    return all;
}

/// Keeps an op, and whatever decides whether it is reached.
void Slice::keep(const Op& op) {
    if (!kept.insert(&op).second) return;
    if (&op != &launch) keep(*accesses.parent(op));
    if (op.code == Opcode::loop) {
        is_possible &= std::ranges::count(scatter.variables, &op, &Variable::loop) > 0;
        return;
    }
    if (op.code == Opcode::branch) need(op.operands[0]);
    if (!is_construct(op)) return;
    walk(op, [&](const Op& inner) {
        const auto follows = [&](const Sum& sum) {
            return accesses.position(inner) < accesses.position(*sum.op);
        };
        if (exits_to(inner, op.label) && std::ranges::any_of(scatter.sums, follows)) keep(inner);
    });
}

void Slice::need(Value value) {
    if (!is_possible || !accesses.definitions.has(value) || !needed.insert(value).second) return;
    const Op* op = accesses.definitions.of(value);
    if (std::ranges::count(scatter.variables, value, &Variable::value) > 0) return;
    if (op == nullptr) {
        is_possible = false;
        return;
    }
    const bool is_in_loop = scatter.variables.back().loop != nullptr;
    const int allowance = is_in_loop ? allowance_for_trips : allowance_for_neighbours;
    const bool is_repeatable = is_pure(*op) || (op->code == Opcode::load && can_repeat(*op));
    const bool is_dear =
        !is_repeatable || (symbols.type(value).is_float() && cost_of(value, allowance) > allowance);
    if (may_save && is_dear && accesses.loops_around(*op).empty()) {
        is_possible &= time == Time::after;
        saved.insert(value);
        return keep(*accesses.parent(*op));
    }
    keep(*op);
    if (is_repeatable) {
        for (const Value operand : op->operands) need(operand);
        return;
    }
    is_possible &= op->code == Opcode::branch || op->code == Opcode::block;
    const auto position = std::ranges::find(op->results, value) - op->results.begin();
    walk(*op, [&](const Op& inner) {
        if (exits_to(inner, op->label)) need(inner.operands[position]);
    });
}

bool Slice::can_repeat(const Op& load) const {
    const auto all = accesses.by_memory.find(load.memory);
    if (all == accesses.by_memory.end()) return false;
    if (time == Time::before) return !accesses.may_see_any_store(load);
    return std::ranges::none_of(all->second, [](const Op* access) { return is_write(*access); });
}

/// Or anything above `allowance`.
int Slice::cost_of(Value value, int allowance) const {
    std::set<Value> seen;
    int cost = 0;
    for (Values pending{value}; !pending.empty() && cost <= allowance;) {
        const Value next = pending.back();
        pending.pop_back();
        const Op* op = accesses.definitions.of(next);
        if (op == nullptr || !seen.insert(next).second || symbols.type(next).is_integer()) continue;
        if (!is_pure(*op) && (op->code != Opcode::load || !can_repeat(*op))) return allowance + 1;
        cost += is_pure(*op) ? analysis::cost_of(symbols, *op) : 1;
        pending.insert(pending.end(), op->operands.begin(), op->operands.end());
    }
    return cost;
}

class Slice::Emitter {
  public:
    const Slice& slice;
    Builder& builder;
    const Values& point;
    const Hooks& hooks;
    Label end;
    Substitution values;
    std::map<Label, std::pair<const Op*, Label>> constructs;

    void emit(std::span<const Op> ops) {
        for (const Op& op : ops) {
            if (builder.terminated()) return;
            builder.where = op.where;
            if (slice.kept.contains(&op))
                emit_kept(op);
            else if (kind_of(op.code) == OpKind::terminator)
                builder.exit(end);
            for (const Value result : op.results)
                if (slice.saved.contains(result)) values[result] = hooks.fetch(result);
        }
    }

  private:
    [[nodiscard]] Values now(Values some) const {
        for (Value& value : some) value = substituted(values, value);
        return some;
    }

    void emit_kept(const Op& op) {
        if (op.code == Opcode::reduce) return hooks.take(op, now(data_of(op)));
        if (op.code == Opcode::exit) return emit_exit(op);
        if (op.code == Opcode::axis) {
            const int rank = slice.scatter.rank;
            Value& index = values[op.result()] =
                op.number < rank ? point[rank - 1 - op.number] : builder.integer(0);
            if (op.number == 2 && slice.accesses.folding)
                index = builder.add(builder.multiply(point.front(), slice.accesses.folding->deep),
                                    index);
            return;
        }
        if (op.code == Opcode::loop) return emit(op.regions.front().ops);
        if (const Value settled = hooks.settle ? hooks.settle(op, now(op.operands)) : Value{}) {
            values[op.result()] = settled;
            return;
        }
        Op copy = shell_of(op);
        copy.operands = now(op.operands);
        if (!op.regions.empty())
            constructs[op.label] = {&op, copy.label = builder.symbols.new_label()};
        for (const Region& inner : op.regions)
            copy.regions.push_back(builder.region([&] { emit(inner.ops); }));
        for (Value& result : copy.results) {
            const Value fresh = builder.symbols.new_value(builder.type(result));
            result = values[result] = fresh;
        }
        builder.append(std::move(copy));
    }

    void emit_exit(const Op& exit) {
        if (!constructs.contains(exit.label)) return builder.exit(end);
        const auto [target, label] = constructs.at(exit.label);
        Values operands = now(exit.operands);
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const Value result = target->results[i];
            if (!slice.needed.contains(result) || slice.saved.contains(result))
                operands[i] = builder.zero(builder.type(result));
        }
        builder.append({.code = Opcode::exit, .operands = operands, .label = label});
    }
};

void Slice::emit(Builder& builder, const Values& point, const Hooks& hooks) const {
    builder.block([&](Label end) {
        Emitter emitter{*this, builder, point, hooks, end};
        for (std::size_t i = 0; i < point.size(); ++i)
            emitter.values[scatter.variables[i].value] = point[i];
        emitter.emit(launch.regions.front().ops);
        return Values{};
    });
}

} // namespace bacon::passes::derive
