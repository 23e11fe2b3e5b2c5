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

/// Whether it divides by a constant what only grows from zero or more, as the axes do.
bool divides_natural(const Symbols& symbols, FastBox& box, const Op& op) {
    if ((op.code != Opcode::divide && op.code != Opcode::remainder) ||
        symbols.type(op.result()) != Scalar::i32 ||
        symbols.integer(op.operands[1]).value_or(0) <= 0)
        return false;
    const analysis::Interval dividend = box.bounds.interval(op.operands[0]);
    const auto is_natural = [&](Value part) {
        return box.bounds.formulas.integer(part).value_or(-1) >= 0;
    };
    return dividend.is_closed() && std::ranges::all_of(*dividend.low, is_natural) &&
           box.require(box.bounds.for_holding(dividend));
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
    std::set<const Op*> natural;
    std::map<MemoryId, Extents> extents = extents_of_arrays(host.function, launch.known);
    bounds.for_each_op([&](const Op& op) {
        const auto check = bounds.for_passing(op);
        if (check && box.require(check->given))
            passed[check->condition] = Builder(symbols).boolean(check->truth);
        if (op.code == Opcode::in_range)
            context.notes.add(op.where, check ? Note::checked_on_host : Note::checked_each_time);
        if (divides_natural(symbols, box, op)) natural.insert(&op);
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
        op.never_wraps = natural.contains(&op) || (is_pure(op) && box.is_exact(op.result()));
    });
    substitute(fast.body, passed);
    fold(symbols, fast);
    hoist(symbols, fast);
}

} // namespace bacon::passes
