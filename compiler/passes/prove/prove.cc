#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

bool is_within_an_element(const Symbols& symbols, const Op& access) {
    const Memory& memory = symbols.memory(access.memory);
    const std::int64_t offset = symbols.integer(access.operands.front()).value_or(-1);
    return memory.space == Space::global && memory.choices.empty() && offset >= 0 &&
           offset < memory.element_bytes;
}

/// For a quotient or a remainder of `int`s: that the divisor is positive, and the dividend not
/// negative.
std::optional<analysis::Conditions> for_natural_division(const Symbols& symbols, FastBox& box,
                                                         const Op& op) {
    if ((op.code != Opcode::divide && op.code != Opcode::remainder) ||
        symbols.type(op.result()) != Scalar::i32 || op.number != 0)
        return std::nullopt;
    analysis::Interval dividend = box.bounds.interval(op.operands[0]);
    const analysis::Interval divisor = box.bounds.interval(op.operands[1]);
    if (!dividend.is_closed() || !divisor.is_closed()) return std::nullopt;
    dividend.rely_on(divisor);
    dividend.given.facts.insert({*dividend.low, box.bounds.formulas.plus(*divisor.low, -1)});
    const auto conditions = box.bounds.for_holding(dividend);

    // Only a plain sum of axes is worth asking the host about.
    const analysis::Linear& form = box.bounds.strides.form(op.operands[0]);
    const auto is_step = [](std::int64_t factor) { return factor == 0 || factor == 1; };
    if (form.terms.empty() && form.constant >= 0 && std::ranges::all_of(form.axes, is_step) &&
        symbols.constant(op.operands[1]))
        box.require(conditions);
    return conditions;
}

/// Says whether the access is safe to make even where it is not reached.
bool prove_access(const Symbols& symbols, FastBox& box, const Op& access, const Extents& own) {
    const Address address = address_of(access);
    if (!is_within_an_element(symbols, access)) return false;

    const analysis::Footprint touched = box.bounds.footprint(access);
    bool is_safe = true;
    for (int i = 0; i < access.rank; ++i) {
        is_safe = box.require(box.bounds.for_index(address.indices[i], address.extents[i])) &&
                  !touched[i].is_per_instance && is_safe;
    }
    return is_safe && has_own_extents(symbols, access, own);
}

} // namespace

std::map<MemoryId, Extents> extents_of_arrays(const Function& host, const Substitution& known) {
    std::map<MemoryId, Extents> extents;
    walk(host.body, [&](const Op& op) {
        if (op.code == Opcode::extent)
            extents[op.memory].emplace(op.number, substituted(known, op.result()));
        for (int i = 0; op.code == Opcode::declare && i < std::ssize(op.operands); ++i)
            extents[op.memory].emplace(i, substituted(known, op.operands[i]));
    });
    return extents;
}

bool has_own_extents(const Symbols& symbols, const Op& access, const Extents& own) {
    const Values extents = address_of(access).extents;
    for (int i = 0; i < access.rank; ++i) {
        if (!own.contains(i) || own.at(i) != extents[i]) return false;
    }
    return is_within_an_element(symbols, access);
}

void prove(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    std::map<MemoryId, Value> lengths;
    if (context.allows(Optimisation::pointers)) lengths = index_pointers(symbols, launch, host);
    FastBox box(symbols, launch, host);
    analysis::Bounds& bounds = box.bounds;
    bounds.knows_seams = context.allows(Optimisation::seams);
    Substitution passed;
    std::set<const Op*> safe;
    std::map<const Op*, analysis::Conditions> natural;
    std::map<MemoryId, Extents> extents = extents_of_arrays(host.function, launch.known);
    bounds.for_each_op([&](const Op& op) {
        const auto check = bounds.for_passing(op);
        if (check && box.require(check->given))
            passed[check->condition] = Builder(symbols).boolean(check->truth);
        if (op.code == Opcode::in_range)
            context.notes.add(op.where, check ? Note::checked_on_host : Note::checked_each_time);
        if (const auto conditions = for_natural_division(symbols, box, op))
            natural[&op] = *conditions;
        const bool is_plain = op.code == Opcode::load || op.code == Opcode::store;
        if (!is_plain || bounds.is_beside_a_seam()) return;
        const bool is_flat = op.rank == 1 && lengths.contains(op.memory) &&
                             address_of(op).extents.front() == lengths.at(op.memory);
        if (!is_flat && op.rank != symbols.memory(op.memory).rank) return;
        if (prove_access(symbols, box, op,
                         is_flat ? Extents{{0, lengths.at(op.memory)}} : extents[op.memory]))
            safe.insert(&op);
    });
    Function& fast = *launch.fast;
    walk(fast.body, [&](Op& op) {
        op.in_bounds = safe.contains(&op);
        op.never_wraps = natural.contains(&op) ? box.holds(natural.at(&op))
                                               : is_pure(op) && box.is_exact(op.result());
    });
    substitute(fast.body, passed);
    fold(symbols, fast);
    hoist(symbols, fast);
}

} // namespace bacon::passes
