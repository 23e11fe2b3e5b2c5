// Two loops that go over whole rows of an array, one after another, become one loop that runs on
// past each row's end.
#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "analysis/trips.hh"
#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

class NestJoiner : public Rewriter {
  public:
    NestJoiner(Symbols& symbols, const Launch& launch, Host& host)
        : Rewriter(symbols), launch(launch), host(host), before(launch.fast->body),
          strides(symbols, before) {}

    bool changed = false;

  private:
    struct Nest {
        const Op* inner = nullptr;
        CountedLoop rows, cols;
        Value height; ///< Of some array that it goes over.
    };

    /// A loop from zero, with nothing but arithmetic around it, that hands its totals on.
    [[nodiscard]] std::optional<Nest> nest_in(const Op& outer) const {
        const auto rows = analysis::counted(symbols, outer);
        if (!rows || !is_plain(outer, *rows)) return std::nullopt;
        const Region& trip = outer.regions.front();
        const auto inner = std::ranges::find(trip.ops, Opcode::loop, &Op::code);
        if (inner == trip.ops.end() ||
            std::ranges::count_if(trip.ops, is_pure) + 3 != std::ssize(trip.ops))
            return std::nullopt;
        const auto cols = analysis::counted(symbols, *inner);
        if (!cols || !is_plain(*inner, *cols) || symbols.integer(cols->first) != 0 ||
            strides.definitions.has(cols->limit) || symbols.constant(cols->limit) ||
            inner->regions.front().ops.back().code != Opcode::repeat)
            return std::nullopt;
        const Values totals = without(trip.parameters, *rows);
        if (totals.empty() || totals != without(inner->operands, *cols) ||
            inner->results != without(trip.ops.back().operands, *rows) ||
            !gives_its_totals(outer, *rows) || !gives_its_totals(*inner, *cols))
            return std::nullopt;
        Nest nest{&*inner, *rows, *cols};
        return only_moves_on(nest, totals) && nest.height ? std::optional(nest) : std::nullopt;
    }

    [[nodiscard]] bool is_plain(const Op& loop, const CountedLoop& counting) const {
        return counting.test == CountedLoop::Test::before &&
               analysis::counts_up_plainly(symbols, loop, counting);
    }

    [[nodiscard]] static Values without(Values carried, const CountedLoop& counting) {
        carried.erase(carried.begin() + counting.parameter);
        return carried;
    }

    /// Whether its results are what it carries beside its counter, in that order.
    [[nodiscard]] static bool gives_its_totals(const Op& loop, const CountedLoop& counting) {
        std::vector<int> totals;
        for (int i = 0; i < std::ssize(loop.operands); ++i) {
            if (i != counting.parameter) totals.push_back(i);
        }
        return analysis::given_parameters(loop, counting) == totals;
    }

    /// Whether the counters serve only as the last two indices of loads.
    [[nodiscard]] bool only_moves_on(Nest& nest, const Values& totals) const {
        const Region& trip = nest.inner->regions.front();
        const auto is_steady = [&](const Values& values) {
            return std::ranges::none_of(
                analysis::sources_of(symbols, strides.definitions, values).opaque,
                [&](Value source) {
                    return source == nest.rows.counter || source == nest.cols.counter ||
                           std::ranges::count(totals, source) > 0;
                });
        };
        for (std::size_t at = 0; at < trip.ops.size(); ++at) {
            const Op& op = trip.ops[at];
            if (is_pure(op) || at == nest.cols.guard) continue;
            if (op.code == Opcode::repeat) return is_steady(without(op.operands, nest.cols));
            if (op.code != Opcode::load) return false;
            if (is_steady(op.operands)) continue;
            const Memory& memory = symbols.memory(op.memory);
            // What lies between steps may be held a few rows at a time.
            if (!op.in_bounds || op.rank < 2 || (launch.is_one_of_many && memory.parameter < 0))
                return false;
            const Address address = address_of(op);
            analysis::Linear row = strides.form(address.indices[op.rank - 2]);
            const auto step = row.terms.extract(nest.rows.counter);
            Values rest(address.indices.begin(), address.indices.end() - 2);
            for (const auto& [term, factor] : row.terms) rest.push_back(term);
            if (!step || step.mapped() != 1 || address.indices.back() != nest.cols.counter ||
                address.extents.back() != nest.cols.limit || !is_steady(rest) ||
                !is_fixed(rest, nest))
                return false;
            nest.height = address.extents[op.rank - 2];
        }
        return false;
    }

    /// Whether they come from nothing that the inner loop loads or carries.
    [[nodiscard]] bool is_fixed(const Values& values, const Nest& nest) const {
        Definitions inside{Region{}};
        inside.add(*nest.inner);
        return std::ranges::none_of(
            analysis::sources_of(symbols, strides.definitions, values).opaque,
            [&](Value source) { return inside.has(source); });
    }

    void visit(Op op) override {
        const auto nest = op.code == Opcode::loop ? nest_in(original(op)) : std::nullopt;
        if (!nest) return keep(std::move(op));
        changed = true;
        const Value first = current(nest->rows.first);
        const Value limit = current(nest->rows.limit);
        const Value rows = select(less(first, limit), subtract(limit, first), integer(0));
        const Value count = multiply(rows, nest->cols.limit);
        require_small_planes(*nest);

        Region& trip = op.regions.front();
        replace(trip.parameters, op.operands);
        for (Op& inner : trip.ops) {
            if (inner.code == Opcode::loop) {
                for (Op& part : inner.regions.front().ops) {
                    if (part.results == nest->cols.comparison->results)
                        std::ranges::replace(part.operands, nest->cols.limit, count);
                }
                inner.results = op.results;
            }
        }
        const auto joined = std::ranges::find(trip.ops, Opcode::loop, &Op::code);
        trip.ops.erase(joined + 1, trip.ops.end());
        trip.ops.erase(trip.ops.begin() + static_cast<long>(nest->rows.guard));
        splice(std::move(trip.ops));
    }

    [[nodiscard]] const Op& original(const Op& loop) const {
        const Op* found = nullptr;
        walk(before, [&](const Op& op) {
            if (op.code == Opcode::loop && op.label == loop.label) found = &op;
        });
        return *found;
    }

    void require_small_planes(const Nest& nest) {
        extend(host.before, [&] {
            const Value plane =
                multiply(convert(nest.height, Scalar::i64), convert(nest.cols.limit, Scalar::i64));
            const Value level = zero(Scalar::i64);
            call(Call::grid_require,
                 {level, level, level, subtract(integer(INT_MAX, Scalar::i64), plane)});
        });
    }

    const Launch& launch;
    Host& host;
    const Region before;
    const analysis::Strides strides;
};

} // namespace

bool join_nests(Symbols& symbols, Launch& launch, Host& host) {
    NestJoiner joiner(symbols, launch, host);
    joiner.run(launch.fast->body);
    return joiner.changed;
}

} // namespace bacon::passes
