// The sweep over a region, and the way back through each kind of op.
#include "ir/access.hh"
#include "passes/derive/partials.hh"
#include "passes/derive/reverser.hh"

namespace bacon::passes::derive {
namespace {

constexpr const char* counts_prefix = "uses_of_";

/// Of the cell that says whether a value is used. A vector counts its uses, as a memory does.
Type type_of_use(Type type) {
    return type.is_float() && !type.is_vector() ? Scalar::boolean : type;
}

} // namespace

void pull_adjoints(Symbols& symbols, Region& scope, Region& rest, Reversal& reversal) {
    Reverser reverser(symbols, scope.ops, reversal);
    scope = reverser.region([&] { reverser.reverse(rest); });
}

Reverser::Reverser(Symbols& symbols, Scope scope, Reversal& reversal)
    : Builder(symbols), scope(scope), reversal(reversal), activity(symbols, scope),
      poles(symbols, scope, activity), declared(declarations_in(scope)) {
    for (const Op& root : scope) {
        walk(root, [&](const Op& op) {
            if (op.code == Opcode::loop) find_plain_products(op);
            if (!is_access(op) || symbols.memory(op.memory).space != Space::variable) return;
            for (const Value moved : op.results.empty() ? data_of(op) : op.results)
                scalars[op.memory].insert(type(moved).scalar);
        });
    }
    find_values_near_poles();
}

void Reverser::find_values_near_poles() {
    std::multimap<Value, Value> users;
    Values steep;
    Values exponentials;
    for (const Op& root : scope) {
        for_each_merge(root, [&](Value from, Value to) { users.emplace(from, to); });
        walk(root, [&](const Op& op) {
            if (is_exponential(op)) exponentials.push_back(op.result());
            for (std::size_t i = 0; is_pure(op) && i < op.operands.size(); ++i) {
                users.emplace(op.operands[i], op.result());
                if (has_pole(op, i) && activity.of(op.operands[i])) steep.push_back(op.result());
            }
        });
    }
    near_poles = reached_from(steep, users, [&](Value value) {
        return activity.of(value) && type(value).is_float() && !type(value).is_vector();
    });
    near_exponentials =
        reached_from(exponentials, users, [&](Value value) { return type(value).is_float(); });
}

/// Near a pole it pays even where none is needed, since the guards then share their condition.
bool Reverser::tracks_use(Value value) const {
    return near_poles.contains(value) || watches(value);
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
    if (poles.watch_a_hot_array()) has_met_pole = new_cell(*this, Scalar::i32);
    Owned owned;
    std::vector<Step> steps;
    for (const Op& op : scope.subspan(1, scope.size() - 2)) {
        steps.push_back(prepare(op, owned));
        is_first_run = true;
        advance(steps.back());
        is_first_run = false;
    }
    walk(rest, [&](Op& op) { op.memory = now(op.memory); });

    const auto way_back = [&](bool with_counts) {
        return [&, with_counts](Label) { return take_back_all(steps, with_counts); };
    };
    where = slope.where;
    const Values slopes = has_met_pole
                              ? branch(is_nonzero(*this, load(start_of(has_met_pole), Scalar::i32)),
                                       way_back(true), way_back(false))
                              : take_back_all(steps, true);
    for (std::size_t i = 0; i < slope.results.size(); ++i) values[slope.results[i]] = slopes[i];
    substitute(rest, values);
}

/// Gives the inputs' adjoints, and leaves all as it was after the first run.
Values Reverser::take_back_all(const std::vector<Step>& steps, bool with_counts) {
    const auto after_first_run = std::tuple(values, versions, shadows, counts);
    const Op& vary = scope.front();
    const Op& slope = scope.back();
    counts_uses = with_counts;
    where = slope.where;
    add_cells(vary.results);
    for (const Step& step : steps) add_cells(step.op->results);
    plant_weights(slope);
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) take_back(*step);
    Values slopes;
    for (std::size_t i = 0; i < slope.results.size(); ++i)
        slopes.push_back(adjoint(vary.results[i]));
    std::tie(values, versions, shadows, counts) = after_first_run;
    return slopes;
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
        add_array(share->memory, shadow(share->memory), weight);
        counts.erase(share->memory);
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
    if (op.code == Opcode::declare) {
        shadows.erase(op.memory);
        counts.erase(op.memory);
    }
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
    if (const auto choice = choice_of(*this, again, poles.favour_last(op))) {
        const auto only_if = [&](Value is_taken) {
            const auto keep = [&](Value some) { return select(is_taken, some, zero(type(some))); };
            if (!full.is_used) return Adjoint{keep(seed)};
            return Adjoint{keep(seed), type(is_taken) == type(full.is_used)
                                           ? both(full.is_used, is_taken)
                                           : keep(full.is_used)};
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
            const int which = static_cast<int>(i);
            contribute(operand, {extract(seed, which),
                                 full.is_used ? extract(full.is_used, which) : Value{}});
        } else if (op.code == Opcode::extract && op.operands.size() == 1) {
            const std::int64_t offset = op.number * type(seed).scalar_bytes();
            add_into(*this, start_of(cells.at(operand).value, offset), seed);
            if (tracks_use(operand))
                add_into(*this, start_of(cells.at(operand).is_used, offset), count_of(full));
        } else {
            contribute(operand,
                       chained(op, i, {squares && i == 1 ? add(seed, seed) : seed, full.is_used}));
        }
    }
}

Reverser::Adjoint Reverser::chained(const Op& op, std::size_t operand, Adjoint seed) {
    const Op again = now(op);
    const auto [product, slope] = chain(*this, again, operand, seed.value);
    const Value factor = factor_of(op, operand);
    if (!seed.is_used && tracks_use(op.operands[operand]))
        seed.is_used = is_nonzero(*this, seed.value);
    Adjoint term{product, seed.is_used};
    // A factor of zero switches the other one off, unless a pole has had a hand in it.
    if (seed.is_used && factor && !near_poles.contains(factor) && !poles.lie_before(factor))
        term.is_used = both(seed.is_used, is_nonzero(*this, now(factor)));
    if (!slope || plain_products.contains(&op)) return term;

    Value holds = is_nonzero(*this, seed.value);
    if (seed.is_used && near_poles.contains(factor) && !near_exponentials.contains(factor)) {
        holds = seed.is_used;
    } else if (seed.is_used && has_pole(op, operand)) {
        holds = may_overflow(symbols, again)
                    ? either(holds, both(seed.is_used, is_at_pole(*this, again, operand)))
                    : seed.is_used;
    }
    term.value = guarded(*this, holds, product);
    return term;
}

void Reverser::take_back_access(const Op& op) {
    if (op.code == Opcode::reduce) return take_back_reduce(op);
    const Address place = in_shadow(op);
    const bool is_watched = watches(op.memory);
    if (op.code == Opcode::store) {
        const Value stored = op.operands.back();
        if (activity.of(stored)) contribute(stored, adjoint_at(op.memory, place, type(stored)));
        if (is_watched) store(in_counts(op.memory, place), zero(type(stored)));
        return store(place, zero(type(stored)));
    }
    const auto add_at = [&](const Address& target, Value term) {
        if (!is_outside(op.memory) || op.is_sole_writer) return add_into(*this, target, term);
        Values terms;
        for (int i = 0; i < type(term).width; ++i) terms.push_back(extract(term, i));
        append_sum(*this, target, terms);
    };
    const Adjoint seed = full_adjoint(op.result());
    add_at(place, seed.value);
    if (is_watched) add_at(in_counts(op.memory, place), count_of(seed));
}

/// The adjoint of a share is a share too, which has one user.
void Reverser::take_back_handover(const Op& op) {
    if (op.has(Call::call_clone)) return contribute(op.operands[0], full_adjoint(op.result()));
    if (op.has(Call::array_adopt)) {
        Adjoint shares{share_of(*this, shadow(op.memory))};
        if (watches(op.memory) && watches(op.operands[0]))
            shares.is_used = share_of(*this, counts.at(op.memory));
        return contribute(op.operands[0], shares);
    }
    const auto [share, share_of_counts] = full_adjoint(op.result());
    if (watches(op.memory))
        take_back_share_of_counts(op.memory, share_of_counts ? share_of_counts : zero(type(share)));
    if (activity.of(op.memory) && shadows.contains(op.memory))
        return add_array(op.memory, shadows.at(op.memory), share);
    const Values extents = declared.contains(op.memory) && op.has(Call::array_share)
                               ? extents_of(op.memory)
                               : Values(symbols.memory(op.memory).rank, integer(0));
    const MemoryId view = view_of(*this, op.memory, extents, share, "d_");
    symbols.memory(view).space = Space::global;
    if (!activity.of(op.memory)) return;
    shadows[op.memory] = view;
    reversal.adjoints.insert(view);
}

void Reverser::take_back_share_of_counts(MemoryId memory, Value share) {
    const Value exists = is_nonzero(*this, share);
    if (counts.contains(memory))
        return when(exists, [&] { add_array(memory, counts.at(memory), share); });
    const auto zeros = [&](Label) {
        const MemoryId none = memory_like(symbols, memory, counts_prefix);
        declare(none, extents_of(memory));
        reversal.adjoints.insert(none);
        return Values{share_of(*this, none)};
    };
    const Value chosen = branch(
                             exists, [&](Label) { return Values{share}; }, zeros)
                             .front();
    counts[memory] = view_of(*this, memory, extents_of(memory), chosen, counts_prefix);
    reversal.adjoints.insert(counts.at(memory));
}

/// `sums` is one of the memory's shadows.
void Reverser::add_array(MemoryId memory, MemoryId sums, Value share) {
    const Values extents = extents_of(memory);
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
    for (const Value value : some)
        if (activity.of(value)) cells[value] = new_cells(type(value), tracks_use(value));
}

Reverser::Cells Reverser::new_cells(Type type, bool with_use) {
    return {type, new_cell(*this, type),
            with_use ? new_cell(*this, type_of_use(type)) : MemoryId{}};
}

Reverser::Adjoint Reverser::read(const Cells& held) {
    const Value value = load(start_of(held.value), held.type);
    if (!held.is_used) return {value};
    const Value use = load(start_of(held.is_used), type_of_use(held.type));
    return {value, held.type.is_vector() ? is_nonzero(*this, use) : use};
}

void Reverser::copy(const Cells& to, const Cells& from) {
    store(start_of(to.value), load(start_of(from.value), to.type));
    if (to.is_used) store(start_of(to.is_used), load(start_of(from.is_used), type_of_use(to.type)));
}

Reverser::Adjoint Reverser::full_adjoint(Value value) {
    return activity.of(value) ? read(cells.at(value)) : Adjoint{zero(type(value))};
}

void Reverser::contribute(Value value, Adjoint term) {
    if (!activity.of(value)) return;
    if (activity.is_share(value)) {
        store(start_of(cells.at(value).value), term.value);
        if (term.is_used && !tracks_use(value)) let_go_of(*this, term.is_used, "uses");
        if (term.is_used && tracks_use(value))
            store(start_of(cells.at(value).is_used), term.is_used);
        return;
    }
    add_into(*this, start_of(cells.at(value).value), term.value);
    if (!tracks_use(value)) return;
    const Address is_used = start_of(cells.at(value).is_used);
    if (type(value).is_vector()) return add_into(*this, is_used, count_of(term));
    store(is_used, either(load(is_used, Scalar::boolean),
                          term.is_used ? term.is_used : is_nonzero(*this, term.value)));
}

Value Reverser::count_of(Adjoint term) {
    return select(term.is_used ? term.is_used : is_nonzero(*this, term.value),
                  real(1, type(term.value)), zero(type(term.value)));
}

/// `place` is in the memory's first shadow, whose first numbers may be weights that have no count.
Reverser::Adjoint Reverser::adjoint_at(MemoryId memory, Address place, Type type) {
    const Value value = load(place, type);
    if (!watches(memory)) return {value};
    const Value count = load(in_counts(memory, std::move(place)), type);
    return {value, either(is_nonzero(*this, value), is_nonzero(*this, count))};
}

Address Reverser::in_counts(MemoryId memory, Address place) const {
    place.memory = counts.at(memory);
    return place;
}

/// Declares it if need be. That only happens in the region that declares the memory itself.
MemoryId Reverser::shadow(MemoryId memory) {
    if (shadows.contains(memory)) return shadows.at(memory);
    const auto new_shadow = [&](const std::string& prefix) {
        const MemoryId made = memory_like(symbols, memory, prefix);
        declare(made, extents_of(memory));
        reversal.adjoints.insert(made);
        return made;
    };
    if (watches(memory)) counts[memory] = new_shadow(counts_prefix);
    return shadows[memory] = new_shadow("d_");
}

Address Reverser::in_shadow(const Op& access) {
    Address place = address_of(now(access));
    place.memory = shadow(access.memory);
    return place;
}

} // namespace bacon::passes::derive
