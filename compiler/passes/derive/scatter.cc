#include "passes/derive/scatter.hh"

namespace bacon::passes::derive {
namespace {

/// An index that moves by more leaves too many points of a gather with nothing to add.
constexpr std::int64_t most_skipped = 4;

class ScatterFinder {
  public:
    ScatterFinder(const Symbols& symbols, const Accesses& accesses)
        : symbols(symbols), accesses(accesses) {}

    [[nodiscard]] std::optional<Scatter> find(const Op& launch, const Op& sum) {
        scatter.sums = {{&sum}};
        for (int axis = launch.rank - 1; axis >= 0; --axis) scatter.variables.push_back({axis});
        if (accesses.folding) {
            scatter.variables.front().value = accesses.folding->dep;
            scatter.variables.insert(scatter.variables.begin(), {3, accesses.folding->batch});
        }
        scatter.rank = static_cast<int>(scatter.variables.size());
        std::vector<analysis::CountedLoop> loops;
        for (const Op* loop : accesses.loops_around(sum)) {
            const auto counting = plain_count(symbols, *loop);
            if (!counting) return std::nullopt;
            scatter.variables.push_back({0, counting->counter, loop});
            loops.push_back(*counting);
        }
        scatter.bounds.resize(scatter.rank);
        for (const analysis::CountedLoop& loop : loops) {
            const auto first = affine(loop.first);
            auto last = affine(loop.limit);
            if (!first || !last) return std::nullopt;
            if (loop.test == analysis::CountedLoop::Test::before) --last->rest.constant;
            scatter.bounds.emplace_back(*first, *last);
        }
        const Address address = address_of(sum);
        for (std::size_t i = 0; i < address.indices.size(); ++i) {
            const auto index = index_of(address.indices[i]);
            if (!index || !accesses.is_invariant(address.extents[i])) return std::nullopt;
            const bool is_fixed = index->sum.is_fixed() && !index->has_edges();
            scatter.sums.front().fixed.push_back(is_fixed ? std::optional(index->sum.rest)
                                                          : std::nullopt);
            if (!is_fixed) scatter.indices.push_back(*index);
        }
        return symbols.constant(address.offset) && choose_pivots() ? std::optional(scatter)
                                                                   : std::nullopt;
    }

  private:
    [[nodiscard]] std::optional<Affine> affine(Value value) const {
        return scatter.affine(accesses, accesses.strides.form(value));
    }

    /// If the value is `code` of another and a limit, makes it that other, and gives the limit.
    [[nodiscard]] Value peel(Value& value, Opcode code) const {
        const Op* op = accesses.definitions.of(value, code);
        if (op == nullptr || symbols.type(value) != Scalar::i32 || accesses.is_invariant(value))
            return {};
        for (int side = 1; side >= (code == Opcode::remainder ? 1 : 0); --side) {
            const Value limit = op->operands[side];
            if (code == Opcode::maximum ? symbols.integer(limit) != 0
                                        : !accesses.is_invariant(limit))
                continue;
            value = op->operands[1 - side];
            return limit;
        }
        return {};
    }

    [[nodiscard]] std::optional<Index> index_of(Value value) const {
        Index index{.period = peel(value, Opcode::remainder)};
        if (!index.period) {
            index.ceiling = peel(value, Opcode::minimum);
            index.has_floor = bool(peel(value, Opcode::maximum));
        }
        const auto sum = affine(value);
        if (!sum) return std::nullopt;
        index.sum = *sum;
        // As in `(x + n - 1) % n`.
        index.sum.rest.terms.erase(index.period);
        return index;
    }

    [[nodiscard]] bool choose_pivots() {
        std::int64_t skipped = 1;
        for (Index& index : scatter.indices) {
            const std::vector<std::int64_t>& factors = index.sum.factors;
            for (int variable = 0; variable < std::ssize(factors); ++variable) {
                const auto uses = [&](const Index& other) {
                    return other.sum.factors[variable] != 0;
                };
                if (uses(index) && std::ranges::count_if(scatter.indices, uses) == 1 &&
                    (index.pivot < 0 ||
                     std::abs(factors[variable]) > std::abs(factors[index.pivot])))
                    index.pivot = variable;
            }
            if (index.pivot < 0) return false;
            skipped *= std::abs(factors[index.pivot]);
            if (skipped > most_skipped) return false;
        }
        return !scatter.indices.empty();
    }

    const Symbols& symbols;
    const Accesses& accesses;
    Scatter scatter;
};

} // namespace

bool Sum::lines_up_with(const Sum& other) const {
    const auto agree = [](const auto& here, const auto& there) {
        return here.has_value() == there.has_value();
    };
    return op->memory != other.op->memory ||
           (address_of(*op).extents == address_of(*other.op).extents &&
            std::ranges::equal(fixed, other.fixed, agree));
}

std::optional<Affine> Scatter::affine(const Accesses& accesses, analysis::Linear form) const {
    Affine sum{.rest = std::move(form)};
    for (const Variable& variable : variables) {
        if (variable.loop == nullptr && (variable.axis < 2 || !accesses.folding)) {
            sum.factors.push_back(std::exchange(sum.rest.axes[variable.axis], 0));
        } else {
            const auto term = sum.rest.terms.extract(variable.value);
            sum.factors.push_back(term ? term.mapped() : 0);
        }
    }
    const auto is_invariant = [&](const auto& term) { return accesses.is_invariant(term.first); };
    return !sum.rest.has_axes() && std::ranges::all_of(sum.rest.terms, is_invariant)
               ? std::optional(sum)
               : std::nullopt;
}

std::optional<Scatter> scatter_of(const Symbols& symbols, const Op& launch,
                                  const Accesses& accesses, const Op& sum) {
    return ScatterFinder(symbols, accesses).find(launch, sum);
}

} // namespace bacon::passes::derive
