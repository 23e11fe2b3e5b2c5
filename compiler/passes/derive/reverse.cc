// The sweep over a region, and the way back through each kind of op.
#include "ir/access.hh"
#include "passes/derive/partials.hh"
#include "passes/derive/reverser.hh"

namespace bacon::passes::derive {

void pull_adjoints(Symbols& symbols, Region& scope, Region& rest, Reversal& reversal) {
    Reverser reverser(symbols, scope.ops, reversal);
    scope = reverser.region([&] { reverser.reverse(rest); });
}

Reverser::Reverser(Symbols& symbols, Scope scope, Reversal& reversal)
    : Builder(symbols), scope(scope), reversal(reversal), activity(symbols, scope),
      declared(declarations_in(scope)) {
    for (const Op& root : scope) {
        walk(root, [&](const Op& op) {
            if (op.code == Opcode::loop) find_plain_products(op);
            if (!is_access(op) || symbols.memory(op.memory).space != Space::variable) return;
            for (const Value moved : op.results.empty() ? data_of(op) : op.results)
                scalars[op.memory].insert(type(moved).scalar);
        });
    }
    find_values_behind_poles();
}

void Reverser::find_values_behind_poles() {
    std::multimap<Value, Value> users;
    Values poles;
    Values exponentials;
    for (const Op& root : scope) {
        for_each_merge(root, [&](Value from, Value to) { users.emplace(from, to); });
        walk(root, [&](const Op& op) {
            if (is_exponential(op)) exponentials.push_back(op.result());
            for (std::size_t i = 0; is_pure(op) && i < op.operands.size(); ++i) {
                users.emplace(op.operands[i], op.result());
                if (has_pole(op, i) && activity.of(op.operands[i])) poles.push_back(op.result());
            }
        });
    }
    behind_poles = reached_from(poles, users, [&](Value value) {
        return activity.of(value) && type(value).is_float() && !type(value).is_vector();
    });
    behind_exponentials =
        reached_from(exponentials, users, [&](Value value) { return type(value).is_float(); });
}

/// The products of loaded numbers that every trip adds to what it carries. No choice stands between
/// them and that sum, so their adjoints need no test for zero, which would slow a matrix product.
void Reverser::find_plain_products(const Op& loop) {
    const Definitions definitions(loop.regions.front());
    const auto is_given = [&](Value factor) {
        return !definitions.has(factor) || definitions.of(factor, Opcode::load) != nullptr ||
               definitions.of(factor, Opcode::extract) != nullptr;
    };
    for (Values pending = loop.regions.front().ops.back().operands; !pending.empty();) {
        const Op* op = definitions.of(pending.back());
        pending.pop_back();
        if (op == nullptr) continue;
        const bool multiplies = op->code == Opcode::multiply || op->code == Opcode::multiply_add;
        if (multiplies && is_given(op->operands[0]) && is_given(op->operands[1]))
            plain_products.insert(op);
        if (op->code == Opcode::multiply_add || op->code == Opcode::add)
            pending.push_back(op->operands.back());
        if (op->code == Opcode::add && op->operands[0] != op->operands[1])
            pending.push_back(op->operands[0]);
    }
}

void Reverser::reverse(Region& rest) {
    const Op& vary = scope.front();
    const Op& slope = scope.back();
    where = vary.where;
    for (std::size_t i = 0; i < vary.results.size(); ++i)
        values[vary.results[i]] = vary.operands[i];
    add_cells(vary.results);
    Owned owned;
    std::vector<Step> steps;
    for (const Op& op : scope.subspan(1, scope.size() - 2)) {
        steps.push_back(prepare(op, owned));
        is_first_run = true;
        advance(steps.back());
        is_first_run = false;
    }
    walk(rest, [&](Op& op) { op.memory = now(op.memory); });

    where = slope.where;
    plant_weights(slope);
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) take_back(*step);
    for (std::size_t i = 0; i < slope.results.size(); ++i)
        values[slope.results[i]] = adjoint(vary.results[i]);
    substitute(rest, values);
}

void Reverser::plant_weights(const Op& slope) {
    for (int i = 0; i < slope.number; ++i) {
        const Value output = slope.operands[i];
        const Value weight = slope.number < std::ssize(slope.operands)
                                 ? now(slope.operands[slope.number + i])
                                 : real(1, type(output));
        if (type(output).is_float()) {
            contribute(output, weight);
            continue;
        }
        const auto share = std::ranges::find(scope, Values{output}, &Op::results);
        const Memory* array =
            share != scope.end() && share->memory ? &symbols.memory(share->memory) : nullptr;
        const auto fills_element = [&](const Reals& run) {
            return bytes_for({run.scalar, run.count}) == array->element_bytes;
        };
        if (array == nullptr || std::ranges::any_of(array->reals, fills_element) ||
            !activity.of(share->memory)) {
            contribute(output, cloned(*this, weight));
            continue;
        }
        // The weights' integers must stay out of the derivatives.
        add_array(share->memory, weight);
        const MemoryId floats = shadows.extract(share->memory).mapped();
        contribute(output, share_of(*this, floats));
    }
}

Reverser::Ops Reverser::ops_of(const Region& region) {
    Ops ops;
    for (const Op& op : region.ops) ops.push_back(&op);
    return ops;
}

void Reverser::sweep(std::span<const Op* const> ops, Owned owned) {
    std::vector<Step> steps;
    for (std::size_t i = 0; i < ops.size(); ++i) {
        const Op& op = *ops[i];
        if (kind_of(op.code) == OpKind::terminator) {
            plant(op);
            break;
        }
        const Step& step = steps.emplace_back(prepare(op, owned));
        if (!analysis::is_escaped(op)) {
            advance(step);
            continue;
        }
        // Whether the rest is run, and so is taken back, depends on how this op is left.
        for (const Step& earlier : steps)
            if (earlier.op->code == Opcode::declare && activity.of(earlier.op->memory))
                shadow(earlier.op->memory);
        block([&](Label label) {
            escape = label;
            advance(step);
            sweep(ops.subspan(i + 1), owned);
            return Values{};
        });
        break;
    }
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) take_back(*step);
}

/// Emits what both ways through an op need before it.
Reverser::Step Reverser::prepare(const Op& op, Owned& owned) {
    where = op.where;
    Step step{&op, activity.of(op)};
    add_cells(op.results);
    if (op.code == Opcode::declare) shadows.erase(op.memory);
    if (step.is_active && is_construct(op)) {
        check_repeatable(op);
        step.before = versions;
        walk(op, [&](const Op& inner) {
            const bool only_adds =
                inner.code == Opcode::reduce && reducer_of(inner) == Reducer::sum;
            if (inner.code != Opcode::store && inner.code != Opcode::push && !only_adds)
                owned.erase(inner.memory);
        });
        if (uses_journals(op)) step.marks = mark();
    }
    if (step.is_active && op.code == Opcode::loop) {
        if (instance == nullptr) step.filled = arrays_filled_once(symbols, op);
        step.totals = running_totals(symbols, op, activity);
        if (!step.totals) step.checkpoints = open_checkpoints(op, step.filled);
    }
    make_writable(op, owned);
    for (const MemoryId array : step.filled) {
        step.before[array] = now(array);
        owned.erase(array);
    }
    return step;
}

void Reverser::advance(const Step& step) {
    if (step.checkpoints) return run_and_save(*step.op, *step.checkpoints);
    run(*step.op);
}

void Reverser::plant(const Op& terminator) {
    where = terminator.where;
    if (terminator.code == Opcode::fault) return run(terminator);
    const auto& seeds = terminator.code == Opcode::exit ? at_exit : at_repeat;
    const auto found = seeds.find(terminator.label);
    for (std::size_t i = 0; found != seeds.end() && i < found->second.size(); ++i)
        if (found->second[i].value) contribute(terminator.operands[i], found->second[i]);
}

void Reverser::take_back(const Step& step) {
    const Op& op = *step.op;
    if (!step.is_active || terminated()) return;
    where = op.where;
    if (is_construct(op)) return take_back_construct(step);
    if (is_access(op)) return take_back_access(op);
    if (op.code == Opcode::runtime) return take_back_handover(op);
    take_back_arithmetic(op);
}

void Reverser::take_back_construct(const Step& step) {
    const Op& op = *step.op;
    const std::set<MemoryId> own = declared_memories(op);
    for (const MemoryId memory : used_memories(symbols, op))
        if (activity.of(memory) && !own.contains(memory)) shadow(memory);
    versions = step.before;
    Adjoints& seeds = at_exit[op.label] = {};
    for (const Value result : op.results)
        seeds.push_back(activity.of(result) ? full_adjoint(result) : Adjoint{});
    if (op.code == Opcode::loop) return take_back_loop(step);
    rewind(step.marks);
    if (op.code == Opcode::launch) return take_back_launch(op);
    const auto side = [&](std::size_t which) {
        return [&, which](Label) {
            versions = step.before;
            sweep(op.regions[which]);
            return Values{};
        };
    };
    if (op.code == Opcode::branch)
        branch(now(op.operands[0]), side(0), side(1));
    else
        block(side(0));
}

void Reverser::take_back_arithmetic(const Op& op) {
    const Op again = now(op);
    const Adjoint full = full_adjoint(op.result());
    const Value seed = full.value;
    if (const auto choice = choice_of(*this, again)) {
        const auto only_if = [&](Value is_taken) {
            return Adjoint{select(is_taken, seed, zero(type(seed))),
                           full.is_used ? both(full.is_used, is_taken) : Value{}};
        };
        contribute(op.operands[choice->first], only_if(choice->takes_first));
        contribute(op.operands[choice->second], only_if(invert(choice->takes_first)));
        return;
    }
    const bool squares = (op.code == Opcode::multiply || op.code == Opcode::multiply_add) &&
                         op.operands[0] == op.operands[1];
    for (std::size_t i = squares ? 1 : 0; i < op.operands.size(); ++i) {
        const Value operand = op.operands[i];
        if (!activity.of(operand) || !passes_derivative(op, i)) continue;
        if (op.code == Opcode::convert) {
            contribute(operand, {convert(seed, type(operand).scalar), full.is_used});
        } else if (op.code == Opcode::compose) {
            contribute(operand, extract(seed, static_cast<int>(i)));
        } else if (op.code == Opcode::extract && op.operands.size() == 1) {
            add_into(*this, start_of(cells.at(operand), op.number * type(seed).scalar_bytes()),
                     seed);
        } else {
            contribute(operand,
                       chained(op, i, {squares && i == 1 ? add(seed, seed) : seed, full.is_used}));
        }
    }
}

Reverser::Adjoint Reverser::chained(const Op& op, std::size_t operand, Adjoint seed) {
    const Op again = now(op);
    const auto [product, slope] = chain(*this, again, operand, seed.value);
    const bool multiplies = op.code == Opcode::multiply || op.code == Opcode::multiply_add;
    const Value factor = (multiplies && operand < 2) || (op.code == Opcode::divide && operand == 1)
                             ? op.operands[1 - operand]
                             : Value{};
    Adjoint term{product, seed.is_used};
    // A factor of zero switches the other one off, unless a pole has had a hand in it.
    if (seed.is_used && factor && !behind_poles.contains(factor))
        term.is_used = both(seed.is_used, is_nonzero(*this, now(factor)));
    if (!slope || plain_products.contains(&op)) return term;

    Value holds = is_nonzero(*this, seed.value);
    if (seed.is_used && behind_poles.contains(factor) && !behind_exponentials.contains(factor)) {
        holds = seed.is_used;
    } else if (seed.is_used && has_pole(op, operand)) {
        const Value at_pole = is_at_pole(*this, again, operand);
        holds = at_pole ? either(holds, both(seed.is_used, at_pole)) : seed.is_used;
    }
    term.value = guarded(*this, holds, product);
    return term;
}

void Reverser::take_back_access(const Op& op) {
    if (op.code == Opcode::reduce) return take_back_reduce(op);
    const Address place = in_shadow(op);
    if (op.code == Opcode::store) {
        const Value stored = op.operands.back();
        if (activity.of(stored)) contribute(stored, load(place, type(stored)));
        return store(place, zero(type(stored)));
    }
    const Value seed = adjoint(op.result());
    if (!is_outside(op.memory) || op.is_sole_writer) return add_into(*this, place, seed);
    Values terms;
    for (int i = 0; i < type(seed).width; ++i) terms.push_back(extract(seed, i));
    append_sum(*this, place, terms);
}

/// The adjoint of a share is a share too, which has one user.
void Reverser::take_back_handover(const Op& op) {
    if (op.has(Call::call_clone)) return contribute(op.operands[0], adjoint(op.result()));
    if (op.has(Call::array_adopt))
        return contribute(op.operands[0], share_of(*this, shadow(op.memory)));
    const Value share = adjoint(op.result());
    if (activity.of(op.memory) && shadows.contains(op.memory)) return add_array(op.memory, share);
    const Values extents = declared.contains(op.memory) && op.has(Call::array_share)
                               ? extents_of(op.memory)
                               : Values(symbols.memory(op.memory).rank, integer(0));
    const MemoryId view = view_of(*this, op.memory, extents, share, "d_");
    symbols.memory(view).space = Space::global;
    if (!activity.of(op.memory)) return;
    shadows[op.memory] = view;
    reversal.adjoints.insert(view);
}

void Reverser::add_array(MemoryId memory, Value share) {
    const Values extents = extents_of(memory);
    const MemoryId sums = shadow(memory);
    const MemoryId terms = view_of(*this, memory, extents, share, "d_");
    const Memory array = symbols.memory(memory);
    for_each_point(*this, extents, [&](const Values& indices) {
        for (const Reals& run : array.reals) {
            const int bytes = Type(run.scalar).scalar_bytes();
            const auto add_one = [&](Value offset) {
                Address place{terms, {}, offset, indices, extents, array.element_bytes};
                const Value term = load(place, run.scalar);
                place.memory = sums;
                add_into(*this, place, term);
            };
            if (run.count > radix) {
                count(integer(run.offset), integer(run.offset + run.count * bytes), integer(bytes),
                      add_one);
            } else {
                for (int i = 0; i < run.count; ++i) add_one(integer(run.offset + i * bytes));
            }
        }
    });
}

void Reverser::add_cells(const Values& some) {
    for (const Value value : some) {
        if (activity.of(value)) cells[value] = new_cell(*this, type(value));
        if (behind_poles.contains(value)) uses[value] = new_cell(*this, Scalar::boolean);
    }
}

Value Reverser::adjoint(Value value) {
    return activity.of(value) ? load(start_of(cells.at(value)), type(value)) : zero(type(value));
}

Reverser::Adjoint Reverser::full_adjoint(Value value) {
    return {adjoint(value), behind_poles.contains(value)
                                ? load(start_of(uses.at(value)), Scalar::boolean)
                                : Value{}};
}

void Reverser::contribute(Value value, Adjoint term) {
    if (!activity.of(value)) return;
    if (activity.is_share(value)) return store(start_of(cells.at(value)), term.value);
    add_into(*this, start_of(cells.at(value)), term.value);
    if (!behind_poles.contains(value)) return;
    const Address is_used = start_of(uses.at(value));
    store(is_used, either(load(is_used, Scalar::boolean),
                          term.is_used ? term.is_used : is_nonzero(*this, term.value)));
}

/// Declares it if need be. That only happens in the region that declares the memory itself.
MemoryId Reverser::shadow(MemoryId memory) {
    const auto [entry, is_new] = shadows.try_emplace(memory);
    if (is_new) {
        declare(entry->second = memory_like(symbols, memory, "d_"), extents_of(memory));
        reversal.adjoints.insert(entry->second);
    }
    return entry->second;
}

Address Reverser::in_shadow(const Op& access) {
    Address place = address_of(now(access));
    place.memory = shadow(access.memory);
    return place;
}

} // namespace bacon::passes::derive
