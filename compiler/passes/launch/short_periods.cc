// With `$col / 2` or `$col % 2`, one instance of the alternative does two columns. The quotient is
// then its own column, and the remainder is a constant.
#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "passes/launch/remapper.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_body = 250;
constexpr int largest_shift = 64;
constexpr int largest_multiple = 5;
/// In a smaller range, no sum of axes and a shift can wrap.
constexpr int largest_size = 1 << 28;
/// A multiple of every period. With it, the rest of a dividend is not negative unless that is.
constexpr int beyond_any_column = 12 << 27;
constexpr int fewest_columns = 32;

/// A quotient or a remainder of a small multiple of $col, plus something that all lanes share.
struct Division {
    int divisor;
    bool is_remainder;
    bool sets_bits; ///< It changes only the remainder, as `$col | 1` does.
    std::int64_t multiple;
    analysis::Linear rest; ///< The dividend, less that multiple.
    bool is_natural;       ///< Whether that is sure to be small, and not negative.
};

std::optional<Division> division_of_column(const Symbols& symbols, const analysis::Strides& strides,
                                           const Op& op) {
    if (!is_pure(op) || op.operands.size() != 2 || symbols.type(op.result()) != Scalar::i32)
        return std::nullopt;
    const std::int64_t number = symbols.integer(op.operands[1]).value_or(0);
    std::int64_t divisor = 0;
    if (op.code == Opcode::divide || op.code == Opcode::remainder) divisor = number;
    if (op.code == Opcode::shift_right && (number == 1 || number == 2)) divisor = 1 << number;
    if (op.code == Opcode::bit_and && (number == 1 || number == 3)) divisor = number + 1;
    const bool sets_bits = op.code == Opcode::bit_or || op.code == Opcode::bit_xor ||
                           (op.code == Opcode::bit_and && number < 0);
    const std::int64_t low_bits = op.code == Opcode::bit_and ? ~number : number;
    if (sets_bits && low_bits > 0) divisor = low_bits < 2 ? 2 : low_bits < 4 ? 4 : 0;
    if (divisor < 2 || divisor > analysis::widest_dense_step) return std::nullopt;

    const bool is_remainder =
        !sets_bits && (op.code == Opcode::remainder || op.code == Opcode::bit_and);
    analysis::Linear rest = strides.form(op.operands[0]);
    const auto is_small = [&](std::int64_t factor) {
        return factor == 0 || (factor == 1 && is_remainder);
    };
    const std::int64_t multiple = std::exchange(rest.axes[0], 0);
    // A counter may start at a remainder, and then be the same for all.
    const auto is_shared = [&](const auto& term) {
        return (strides.dependence.of(term.first) & analysis::only(0)) == 0 ||
               strides.definitions.of(term.first) == nullptr;
    };
    const bool is_natural = rest.terms.empty() && rest.constant >= 0 &&
                            rest.constant <= largest_shift &&
                            std::ranges::all_of(rest.axes, is_small);
    if (multiple < 1 || multiple > largest_multiple || multiple % divisor == 0 ||
        (!is_natural && (sets_bits || !std::ranges::all_of(rest.terms, is_shared))))
        return std::nullopt;
    return Division{static_cast<int>(divisor), is_remainder, sets_bits, multiple, rest, is_natural};
}

/// The divisor that it is worth doing so many columns for, or 0.
int period_of(const Symbols& symbols, const Region& body, const analysis::Strides& strides) {
    // Lanes would then take every other element of those.
    const auto moves_with_columns = [&](const Op& op) {
        return is_access(op) && strides.stride(address_of(op), 0).value_or(0) != 0;
    };
    const auto stands_in_the_way = [&](const Op& op) {
        return (op.code == Opcode::loop && count_ops(op, moves_with_columns) > 0) ||
               kind_of(op.code) == OpKind::effect || (is_write(op) && op.code != Opcode::store);
    };
    if (size_of(body) > largest_body || count_ops(body, stands_in_the_way) > 0) return 0;

    // A remainder alone only makes a mask. That is cheap, unless lanes then run several cases.
    const auto picks_a_way = [&](Value remainder) {
        std::set<Value> made{remainder};
        return count_ops(body, [&](const Op& op) {
                   const auto is_made = [&](Value value) { return made.contains(value); };
                   if (std::ranges::none_of(op.operands, is_made)) return false;
                   if (is_pure(op) && op.code != Opcode::in_range) made.insert(op.result());
                   return op.code == Opcode::branch;
               }) > 1;
    };
    int period = 0;
    walk(body, [&](const Op& op) {
        const auto division = division_of_column(symbols, strides, op);
        if (period == 0 && division && (!division->is_remainder || picks_a_way(op.result())))
            period = division->divisor;
    });
    return period;
}

class ColumnCopier : public Remapper {
  public:
    ColumnCopier(Symbols& symbols, const Launch& launch, int period)
        : Remapper(symbols, launch), period(period) {}

    [[nodiscard]] Function body() {
        return body_of([&] {
            position = {{{}, axis(1), axis(2)}};
            block([&](Label end) {
                for (phase = 0; phase < period; ++phase) {
                    position[0] = add(multiply(axis(0), integer(period)), integer(phase));
                    if (phase > 0)
                        when(invert(less(position[0], launch.sizes[0])), [&] { exit(end); });
                    add_copy();
                }
                return Values{};
            });
        });
    }

  private:
    void add_copy() {
        const Function copy = copy_of(symbols, launch).launch.general;
        const analysis::Strides strides(symbols, copy.body);
        walk(copy.body, [&](const Op& op) {
            const auto division = division_of_column(symbols, strides, op);
            if (division && division->divisor == period) divisions.emplace(op.result(), *division);
        });
        run_instance(copy);
    }

    void visit(Op op) override {
        if (!is_pure(op) || !divisions.contains(op.result())) return Remapper::visit(std::move(op));
        const Division& division = divisions.at(op.result());
        analysis::Linear form = division.rest;
        for (const auto& [term, factor] : std::exchange(form.terms, {}))
            form.terms[current(term)] += factor;
        const Value rest = add(analysis::compute(*this, form), integer(division.multiple * phase));
        if (division.sets_bits)
            return replace(op.result(), add(multiply(axis(0), integer(division.multiple * period)),
                                            apply(op.code, {rest, op.operands[1]})));
        const int bias = division.is_natural ? 0 : beyond_any_column;
        const Scalar scalar = division.is_natural ? Scalar::i32 : Scalar::u32;
        const Value part =
            convert(apply(division.is_remainder ? Opcode::remainder : Opcode::divide,
                          {convert(add(rest, integer(bias)), scalar), integer(period, scalar)}),
                    Scalar::i32);
        const Value plain = division.is_remainder
                                ? part
                                : add(multiply(axis(0), integer(division.multiple)),
                                      add(part, integer(-bias / period)));
        // A dividend that has wrapped is negative too. The interior has none.
        replace(op.result(), division.is_natural ? plain
                                                 : select(less(op.operands[0], integer(0)),
                                                          apply(op.code, op.operands), plain));
    }

    int period;
    int phase = 0;
    std::map<Value, Division> divisions;
};

} // namespace

std::vector<Alternative> for_likely_periods(Symbols& symbols, const Launch& launch,
                                            const Function& host, Notes& notes) {
    const Region& body = launch.general.body;
    const analysis::Strides strides(symbols, body);
    const Definitions on_host(host.body);
    std::map<Value, std::set<Opcode>> uses; // Of each parameter that $col is divided by.
    walk(body, [&](const Op& op) {
        if ((op.code == Opcode::divide || op.code == Opcode::remainder) &&
            symbols.type(op.result()) == Scalar::i32 && !symbols.constant(op.operands[1]) &&
            strides.form(op.operands[0]).axes[0] == 1 &&
            on_host.of(op.operands[1], Opcode::load) != nullptr)
            uses[op.operands[1]].insert(op.code);
    });
    // Lanes make do with a quotient alone, and that of a flat range is mostly by a row's length.
    const auto both =
        std::ranges::find_if(uses, [](const auto& entry) { return entry.second.size() == 2; });
    if (both == uses.end() || (launch.rank == 1 && !contains(body, Opcode::loop))) return {};

    std::vector<Alternative> all;
    for (int period = 2; period <= analysis::widest_dense_step; ++period) {
        Launch guess = copy_of(symbols, launch).launch;
        const Value wanted = Builder(symbols).integer(period);
        use_known_values(symbols, guess.general, {{both->first, wanted}}, false);
        auto other = for_short_periods(symbols, guess, notes);
        if (!other) break;
        require_value(symbols, *other, both->first, wanted);
        all.push_back(std::move(*other));
    }
    return all;
}

std::optional<Alternative> for_short_periods(Symbols& symbols, const Launch& launch, Notes& notes) {
    if (!launch.group.empty() ||
        symbols.integer(launch.sizes[0]).value_or(fewest_columns) < fewest_columns)
        return std::nullopt;
    const int period = period_of(symbols, launch.general.body, {symbols, launch.general.body});
    if (period == 0) return std::nullopt;

    Alternative other{launch};
    other.launch.shape = Launch::Shape::short_periods;
    other.launch.general = ColumnCopier(symbols, launch, period).body();
    Builder b(symbols);
    b.where = launch.where;
    b.extend(other.choice, [&] {
        other.is_better = b.less(b.integer(fewest_columns - 1), launch.sizes[0]);
        for (const Value size : launch.sizes)
            other.is_better = b.both(other.is_better, b.less(size, b.integer(largest_size)));
        other.launch.sizes[0] =
            b.divide(b.add(launch.sizes[0], b.integer(period - 1)), b.integer(period));
    });
    notes.add(launch.where, Note::short_periods, std::to_string(period));
    return other;
}

} // namespace bacon::passes
