#include "passes/derive/accesses.hh"

#include "analysis/slice.hh"

namespace bacon::passes::derive {

using analysis::Axes;
using analysis::Linear;

namespace {

/// Among `Axes`, the two parts of a folded axis.
constexpr Axes batch_bit = analysis::only(3);
constexpr Axes dep_bit = analysis::only(4);

} // namespace

Accesses::Accesses(const Symbols& symbols, const Op& root)
    : definitions(Region{}), strides(symbols, root.regions.front()), symbols(symbols), root(root) {
    definitions.add(root);
    if (const auto counting = analysis::counted(symbols, root)) counter = counting->counter;
    survey(root, nullptr);
    if (root.code == Opcode::launch && root.rank == 3)
        for (const Op& op : root.regions.front().ops) note_folding(op);
    for (const MemoryId own : declared_memories(root)) by_memory.erase(own);
}

void Accesses::survey(const Op& op, const Op* parent) {
    places[&op] = {parent, static_cast<int>(places.size())};
    if (is_access(op)) by_memory[op.memory].push_back(&op);
    if (const auto counting = plain_count(symbols, op); counting && &op != &root)
        inner_loops[counting->counter] = *counting;
    for (const Region& region : op.regions)
        for (const Op& inner : region.ops) survey(inner, &op);
}

void Accesses::note_folding(const Op& op) {
    if ((op.code != Opcode::divide && op.code != Opcode::remainder) ||
        axis_of(op.operands[0]) != 2 || definitions.has(op.operands[1]))
        return;
    if (!folding) folding = {op.operands[1]};
    if (folding->deep == op.operands[1])
        (op.code == Opcode::divide ? folding->batch : folding->dep) = op.result();
}

Accesses::List Accesses::all(MemoryId memory, Opcode code) const {
    List found;
    if (by_memory.contains(memory)) found = by_memory.at(memory);
    std::erase_if(found, [&](const Op* access) { return access->code != code; });
    return found;
}

Accesses::List Accesses::loops_around(const Op& op) const {
    List loops;
    for (const Op* outer = parent(op); outer != &root; outer = parent(*outer))
        if (outer->code == Opcode::loop) loops.insert(loops.begin(), outer);
    return loops;
}

bool Accesses::is_invariant(Value value) const {
    return analysis::sources_of(symbols, definitions, {value}).is_invariant();
}

bool Accesses::may_follow(const Op& later, const Op& earlier) const {
    const List loops = loops_around(later);
    return position(earlier) < position(later) ||
           (!loops.empty() && std::ranges::count(loops_around(earlier), loops.front()) > 0);
}

bool Accesses::may_see(const Op& load, const Op& store) const {
    if (!may_follow(load, store)) return false;
    for (int dimension = 0; dimension <= load.rank && load.rank == store.rank; ++dimension) {
        const Window here = window_of(load, dimension);
        const Window there = window_of(store, dimension);
        const auto is_fixed = [&](const auto& term) {
            const auto sources = analysis::sources_of(symbols, definitions, {term.first});
            return std::ranges::all_of(sources.opaque, [&](Value v) { return v == counter; });
        };
        if (here.key == there.key && (here.high < there.low || there.high < here.low) &&
            std::ranges::all_of(here.key.terms, is_fixed))
            return false;
    }
    return true;
}

bool Accesses::may_see_any_store(const Op& load) const {
    return std::ranges::any_of(all(load.memory, Opcode::store),
                               [&](const Op* store) { return may_see(load, *store); });
}

/// Dimension 0 is the offset, in bytes.
Accesses::Window Accesses::window_of(const Op& access, int dimension) const {
    Window window{strides.form(access.operands[dimension])};
    window.low = window.high = std::exchange(window.key.constant, 0);
    if (dimension == 0) {
        const Type last = accessed_type(symbols, access);
        const bool has_several = access.code == Opcode::reduce || access.code == Opcode::push;
        window.high +=
            (has_several ? access.offsets.back() : 0) + last.scalar_bytes() * last.width - 1;
    }
    std::erase_if(window.key.terms, [&](const auto& term) {
        const auto loop = inner_loops.find(term.first);
        const auto trips =
            loop == inner_loops.end() ? std::nullopt : analysis::trip_count(symbols, loop->second);
        if (!trips) return false;
        const std::int64_t first = *symbols.integer(loop->second.first) * term.second;
        const std::int64_t last = first + std::max<std::int64_t>(*trips - 1, 0) * term.second;
        window.low += std::min(first, last);
        window.high += std::max(first, last);
        return true;
    });
    return window;
}

std::optional<int> Accesses::axis_of(Value value) const {
    if (root.code == Opcode::loop) return value == counter ? std::optional(0) : std::nullopt;
    const Op* axis = definitions.of(value, Opcode::axis);
    return axis != nullptr ? std::optional<int>(axis->number) : std::nullopt;
}

/// If the form is one variable that counts from zero: what it stays below.
Value Accesses::limit_of(const Linear& variable) const {
    for (int axis = 0; axis < root.rank; ++axis)
        if (variable.follows(axis)) return root.operands[axis];
    if (variable.has_axes() || variable.terms.size() != 1) return {};
    const auto [term, factor] = *variable.terms.begin();
    const auto loop = inner_loops.find(term);
    const bool counts = factor == 1 && loop != inner_loops.end() &&
                        symbols.integer(loop->second.first) == 0 &&
                        loop->second.test == analysis::CountedLoop::Test::before;
    return counts ? loop->second.limit : Value{};
}

/// The axes that can be told from `key` plus a number below `width`.
Axes Accesses::told_by(Linear key, std::int64_t width) const {
    std::erase_if(key.terms, [&](const auto& term) { return is_invariant(term.first); });
    // As in `$row * cols + $col`.
    for (const auto& [term, factor] : key.terms) {
        const Op* product = definitions.of(term, Opcode::multiply);
        for (int side = 0; side < 2 && product != nullptr && factor == 1 && width == 1; ++side) {
            const auto axis = axis_of(product->operands[side]);
            const Linear rest = key.plus({.terms = {{term, 1}}}, -1);
            const Value pitch = product->operands[1 - side];
            if (axis && limit_of(rest) == pitch && is_invariant(pitch))
                return analysis::only(*axis) | told_by(rest, 1);
        }
    }
    if (root.code == Opcode::loop) {
        const bool is_counter = !key.has_axes() && key.terms.size() == 1 &&
                                key.terms.contains(counter) &&
                                std::abs(key.terms.at(counter)) >= width;
        return is_counter ? analysis::only(0) : 0;
    }
    if (folding && !key.has_axes() && key.terms.size() == 1 &&
        std::abs(key.terms.begin()->second) >= width)
        return key.terms.contains(folding->batch) ? batch_bit
               : key.terms.contains(folding->dep) ? dep_bit
                                                  : 0;
    if (!key.terms.empty() || std::ranges::count(key.axes, 0) != std::ssize(key.axes) - 1) return 0;
    const auto* factor = std::ranges::find_if(key.axes, [](std::int64_t f) { return f != 0; });
    return std::abs(*factor) >= width ? analysis::only(factor - key.axes.begin()) : 0;
}

bool Accesses::are_apart(const List& accesses) const {
    const Op& first = *accesses.front();
    Axes told = 0;
    const auto has_same_shape = [&](const Op* other) {
        return other->rank == first.rank && address_of(*other).extents == address_of(first).extents;
    };
    const int dimensions = std::ranges::all_of(accesses, has_same_shape) ? first.rank : -1;
    for (int dimension = first.rank == 0 ? 0 : 1; dimension <= dimensions; ++dimension) {
        Window all = window_of(first, dimension);
        const bool agree = std::ranges::all_of(accesses, [&](const Op* access) {
            const Window own = window_of(*access, dimension);
            all.low = std::min(all.low, own.low);
            all.high = std::max(all.high, own.high);
            return own.key == all.key;
        });
        if (agree) told |= told_by(all.key, all.high - all.low + 1);
    }
    if (root.code == Opcode::loop) return told != 0;
    if ((told & batch_bit) != 0 && (told & dep_bit) != 0) told |= analysis::only(2);
    for (int axis = 0; axis < root.rank; ++axis) {
        if ((told & analysis::only(axis)) == 0 && symbols.integer(root.operands[axis]) != 1)
            return false;
    }
    return true;
}

} // namespace bacon::passes::derive
