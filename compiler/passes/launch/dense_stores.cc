// Places are computed modulo 2^32, which loses nothing where they pass their checks in an array
// that is smaller than that.
#include "passes/launch/dense_stores.hh"

#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "ir/access.hh"
#include "passes/simplify/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;
using Test = CountedLoop::Test;

namespace {

struct SureLoop : CountedLoop {
    Value way; ///< From the first to the limit, where those differ between instances.
};

/// Stores that every instance makes on every trip of some loops, and that lie side by side.
struct DenseStores {
    std::vector<SureLoop> loops;
    const Op* lowest = nullptr;
    std::int64_t bytes = 0;
};

class DenseFiller {
  public:
    DenseFiller(Builder& host, const Launch& launch, const Region& body, const Op& declaration)
        : b(host), launch(launch), strides(host.symbols, body), declaration(declaration) {}

    [[nodiscard]] std::optional<DenseStores> find(const Region& region,
                                                  std::vector<SureLoop> loops) const {
        std::vector<const Op*> stores;
        for (const Op& op : region.ops) {
            if (!loops.empty() && &op == &region.ops[loops.back().guard]) continue;
            if (op.code == Opcode::store && op.memory == declaration.memory) stores.push_back(&op);
            if (!is_construct(op)) continue;
            if (analysis::is_escaped(op)) break;
            const auto counting = as_sure_loop(op, loops);
            if (!counting) continue;
            loops.push_back(*counting);
            if (auto found = find(op.regions.front(), loops)) return found;
            loops.pop_back();
        }
        return side_by_side(stores, std::move(loops));
    }

    [[nodiscard]] Value test(const DenseStores& stores) {
        Values counts;
        counts.reserve(launch.rank + stores.loops.size());
        for (int axis = 0; axis < launch.rank; ++axis) counts.push_back(real(launch.sizes[axis]));
        for (const SureLoop& loop : stores.loops) counts.push_back(trips_of(loop));
        const Value origin = place_of(stores, -1);
        const Value zero = b.real(0, Scalar::f64);
        const Value one = b.real(1, Scalar::f64);

        Values steps;
        Value lowest = real(origin);
        Value all = b.real(static_cast<double>(stores.bytes), Scalar::f64);
        for (int i = 0; i < std::ssize(counts); ++i) {
            const Value step = real(b.subtract(place_of(stores, i), origin));
            lowest = b.add(lowest, b.multiply(b.minimum(step, zero), b.subtract(counts[i], one)));
            steps.push_back(b.maximum(step, b.apply(Opcode::negate, {step})));
            all = b.multiply(all, counts[i]);
            require(b.less(zero, counts[i]));
        }
        // Each moves by as much as those with shorter steps fill between them.
        for (std::size_t i = 0; i < counts.size(); ++i) {
            Value filled = b.real(static_cast<double>(stores.bytes), Scalar::f64);
            for (std::size_t j = 0; j < counts.size(); ++j) {
                const Value is_within =
                    b.apply(j < i ? Opcode::less_equal : Opcode::less, {steps[j], steps[i]});
                filled = b.multiply(filled, b.select(is_within, counts[j], one));
            }
            require(b.either(b.equal(counts[i], one), b.equal(steps[i], filled)));
        }
        require(b.equal(lowest, zero));
        require(b.equal(all, b.bytes_of(declaration.memory, declaration.operands, Scalar::f64)));
        require(b.less(all, b.real(INT_MAX, Scalar::f64)));
        return holds;
    }

  private:
    void require(Value condition) { holds = b.both(holds, condition); }

    [[nodiscard]] Value real(Value number) { return b.convert(number, Scalar::f64); }

    [[nodiscard]] bool is_invariant(Value value) const {
        return analysis::sources_of(b.symbols, strides.definitions, {value}).is_invariant();
    }

    /// Whether it is a sum of fixed multiples of the axes and of those loops' counters.
    [[nodiscard]] bool is_affine(Value value, const std::vector<SureLoop>& loops,
                                 int depth = 16) const {
        if (is_invariant(value) || std::ranges::count(loops, value, &CountedLoop::counter) > 0)
            return true;
        const Op* op = strides.definitions.of(value);
        const Type type = b.type(value);
        if (op == nullptr || depth == 0 || !type.is_integer() || type.scalar_bytes() < 4)
            return false;
        const auto is_fixed = [&](Value part) { return is_invariant(part); };
        const bool is_linear =
            op->code == Opcode::axis || op->code == Opcode::add || op->code == Opcode::subtract ||
            op->code == Opcode::negate || op->code == Opcode::convert ||
            (op->code == Opcode::multiply && std::ranges::any_of(op->operands, is_fixed)) ||
            (op->code == Opcode::shift_left && is_fixed(op->operands[1]));
        return is_linear && std::ranges::all_of(op->operands, [&](Value part) {
                   return is_affine(part, loops, depth - 1);
               });
    }

    /// Nothing unless the host can count its trips, and it makes them all.
    [[nodiscard]] std::optional<SureLoop> as_sure_loop(const Op& op,
                                                       const std::vector<SureLoop>& outer) const {
        const auto loop = analysis::counted(b.symbols, op);
        if (!loop || analysis::only_way_out(op, *loop) == nullptr) return std::nullopt;
        const bool may_pass_zero =
            !b.type(loop->counter).is_signed() &&
            (loop->step < -1 || (loop->step < 0 && loop->test == Test::up_to));
        if (may_pass_zero) return std::nullopt;
        if (is_invariant(loop->first) && is_invariant(loop->limit)) return SureLoop{*loop};
        const Value way = analysis::pointers_way(b.symbols, strides.definitions, op, *loop);
        return way && is_invariant(way) && is_affine(loop->first, outer)
                   ? std::optional(SureLoop{*loop, way})
                   : std::nullopt;
    }

    /// How many bytes after the other one store lies, if that is a constant.
    [[nodiscard]] std::optional<std::int64_t> gap_between(const Op& store, const Op& other) const {
        if (store.rank != other.rank || store.number != other.number ||
            address_of(store).extents != address_of(other).extents)
            return std::nullopt;
        std::int64_t bytes = 0;
        for (int part = 0; part <= store.rank; ++part) {
            const analysis::Linear gap =
                strides.difference(store.operands[part], other.operands[part]);
            if (!gap.is_constant() || (gap.constant != 0 && part != 0 && part != store.rank))
                return std::nullopt;
            bytes += gap.constant * (part == 0 ? 1 : store.number);
        }
        return bytes;
    }

    [[nodiscard]] std::optional<DenseStores> side_by_side(const std::vector<const Op*>& stores,
                                                          std::vector<SureLoop> loops) const {
        std::map<std::int64_t, const Op*> by_place;
        for (const Op* store : stores) {
            if (const auto gap = gap_between(*store, *stores.front()))
                by_place.emplace(*gap, store);
        }
        if (by_place.empty()) return std::nullopt;
        DenseStores found{std::move(loops), by_place.begin()->second};
        for (const auto& [place, store] : by_place) {
            const Type type = accessed_type(b.symbols, *store);
            if (place == by_place.begin()->first + found.bytes)
                found.bytes += type.scalar_bytes() * type.width;
        }
        const Address address = address_of(*found.lowest);
        const auto moves_evenly = [&](Value part) { return is_affine(part, found.loops); };
        const bool suits = moves_evenly(address.offset) &&
                           std::ranges::all_of(address.indices, moves_evenly) &&
                           std::ranges::all_of(address.extents,
                                               [&](Value extent) { return is_invariant(extent); });
        return suits ? std::optional(found) : std::nullopt;
    }

    [[nodiscard]] Value trips_of(const SureLoop& loop) {
        const auto on_host = [&](Value value) {
            Substitution known;
            const Value number = real(analysis::recompute(b, strides.definitions, value, known));
            // Then no counter wraps round on its way past the limit.
            require(b.less(b.builtin(Builtin::fabs, {number}, Scalar::f64),
                           b.real(INT_MAX / 2.0, Scalar::f64)));
            return number;
        };
        const Value length =
            loop.way ? on_host(loop.way) : b.subtract(on_host(loop.limit), on_host(loop.first));
        const Value steps = b.divide(length, b.real(static_cast<double>(loop.step), Scalar::f64));
        const Value whole = b.builtin(Builtin::floor, {steps}, Scalar::f64);
        if (loop.test == Test::until) require(b.equal(whole, steps));
        return loop.test == Test::up_to ? b.add(whole, b.real(1, Scalar::f64))
                                        : b.builtin(Builtin::ceil, {steps}, Scalar::f64);
    }

    /// The first store's place in bytes, or that of the next along one of the axes and loops.
    [[nodiscard]] Value place_of(const DenseStores& stores, int moved) {
        Substitution known;
        const auto at = [&](Value value) {
            return analysis::recompute(b, strides.definitions, value, known, [&](int axis) {
                return b.integer(axis == moved && axis < launch.rank ? 1 : 0);
            });
        };
        for (int number = launch.rank; const SureLoop& loop : stores.loops) {
            const Value first = at(loop.first);
            known[loop.counter] =
                b.add(first, b.integer(number++ == moved ? loop.step : 0, b.type(first)));
        }
        Address address = address_of(*stores.lowest);
        address.offset = at(address.offset);
        for (Values* part : {&address.indices, &address.extents})
            std::ranges::transform(*part, part->begin(), at);
        return b.convert(byte_offset(b, address), Scalar::i32);
    }

    Builder& b;
    const Launch& launch;
    const analysis::Strides strides;
    const Op& declaration;
    Value holds = b.boolean(true);
};

} // namespace

Value fills_densely(Builder& host, const Launch& launch, const Op& declaration) {
    Symbols& symbols = host.symbols;
    const auto reads = [&](const Op& op) {
        return is_access(op) && op.code != Opcode::store &&
               std::ranges::count(memories_behind(symbols, op.memory), declaration.memory) > 0;
    };
    if (count_ops(launch.general.body, reads) > 0) return {};
    Function body = launch.general;
    for (const auto pass : {simplify_loop_tests, replace_inductions}) {
        if (!pass(symbols, body)) continue;
        fold(symbols, body);
        hoist(symbols, body);
    }
    DenseFiller filler(host, launch, body.body, declaration);
    const auto stores = filler.find(body.body, {});
    return stores ? filler.test(*stores) : Value{};
}

} // namespace bacon::passes
