// C widens bytes to `int`s before it adds them, which leaves three quarters of a register empty.
#include "analysis/cost.hh"
#include "analysis/ranges.hh"
#include "ir/algebra.hh"
#include "passes/lanes/passes.hh"

#include <bit>

namespace bacon::passes {

using namespace ir;
using analysis::Range;
using analysis::range_of;

namespace {

std::optional<Scalar> narrowest_for(const Range& range, bool suits_bytes) {
    for (const Type narrow : {Scalar::u8, Scalar::i8, Scalar::i16, Scalar::u16}) {
        if (range_of(narrow).holds(range) && (suits_bytes || narrow.scalar_bytes() > 1))
            return narrow.scalar;
    }
    return std::nullopt;
}

class Shortener : public Algebra {
  public:
    Shortener(Symbols& symbols, const Region& body, bool keeps_words)
        : Algebra(symbols), keeps_words(keeps_words) {
        std::set<Value> totals;
        walk(body, [&](const Op& op) {
            if (op.code == Opcode::loop)
                totals.insert(op.regions.front().parameters.begin(),
                              op.regions.front().parameters.end());
            for (int side = 0; side < 2 && op.code == Opcode::add; ++side) {
                if (totals.contains(op.operands[side])) summands.insert(op.operands[1 - side]);
            }
        });
    }

  private:
    [[nodiscard]] static bool is_int(Type type) {
        return type == Scalar::i32 || type == Scalar::u32;
    }

    /// Of a constant, or of a value that is to be had in 8 or 16 bits.
    [[nodiscard]] std::optional<Range> known_range(Value value) const {
        if (const auto found = ranges.find(value); found != ranges.end()) return found->second;
        const Type own = type(value);
        if (!own.is_integer() || own.is_vector() || own.scalar_bytes() > 4) return std::nullopt;
        const auto number = symbols.integer(value);
        if (number && std::abs(*number) <= UINT16_MAX) return Range{*number, *number};
        return own.scalar_bytes() < 4 ? std::optional(range_of(own)) : std::nullopt;
    }

    void visit(Op op) override {
        if (op.code == Opcode::per_lane) {
            update_uses(op);
            return append(std::move(op));
        }
        if (!is_pure(op)) {
            for (Region& inner : op.regions) in_scope([&] { inner = rewritten(std::move(inner)); });
            if ((op.code == Opcode::branch || op.code == Opcode::block) && !keeps_words)
                return shorten_results(std::move(op));
            return append(std::move(op));
        }
        const Value old = op.result();
        if (const Value shorter =
                kind_of(op.code) == OpKind::arithmetic && !keeps_words ? shortened(op) : Value{})
            return replace(old, shorter);
        const std::optional<Range> range = range_of_wide(op);
        const Value value =
            range && op.code == Opcode::divide ? quotient(op) : emit(std::move(op), type(old));
        if (range) wide_ranges[value] = *range;
        replace(old, value);
    }

    /// Of what has outgrown 16 bits, as a sum of shorts does, but is still exact in a `float`.
    [[nodiscard]] std::optional<Range> range_of_wide(const Op& op) const {
        constexpr Range small{0, 1 << 21};
        const auto of = [&](Value value) {
            return wide_ranges.contains(value) ? wide_ranges.at(value) : known_range(value);
        };
        if ((op.operands.size() != 2 && op.code != Opcode::convert) || !is_int(type(op.result())))
            return std::nullopt;
        const auto a = of(op.operands[0]);
        const auto b = of(op.operands.back());
        const auto range =
            a && b && small.holds(a->with(*b)) ? range_of(op.code, *a, *b) : std::nullopt;
        return range && small.holds(*range) ? range : std::nullopt;
    }

    /// Lanes lack the upper half of a 32-bit product. A centred quotient is further from a tie than
    /// it errs.
    [[nodiscard]] Value quotient(const Op& op) {
        const Type result = type(op.result());
        const auto divisor = symbols.integer(op.operands[1]);
        if (!divisor || std::has_single_bit(static_cast<std::uint64_t>(*divisor)))
            return emit(op, result);
        constexpr float whole = 3 << 22; // Adding it leaves a whole number in the low bits.
        const auto by = static_cast<double>(*divisor);
        const Value centred = subtract(convert(convert(op.operands[0], Scalar::i32), Scalar::f32),
                                       real((by - 1) / 2));
        const Value rounded = apply(Opcode::multiply_add, {centred, real(1 / by), real(whole)});
        return subtract(reinterpret(rounded, result.scalar),
                        integer(std::bit_cast<std::int32_t>(whole), result));
    }

    [[nodiscard]] std::optional<Range> range_of_result(const Op& construct,
                                                       std::size_t which) const {
        std::optional<Range> all;
        bool is_known = is_int(type(construct.results[which]));
        walk(construct, [&](const Op& op) {
            if (!exits_to(op, construct.label) || !is_known) return;
            const auto one = known_range(op.operands[which]);
            is_known = one.has_value();
            if (one) all = all.value_or(*one).with(*one);
        });
        return is_known ? all : std::nullopt;
    }

    void convert_at_exits(Region& inner, Label label, std::size_t which, Scalar narrow) {
        for (Op& op : inner.ops) {
            for (Region& deeper : op.regions) convert_at_exits(deeper, label, which, narrow);
        }
        if (!exits_to(inner.ops.back(), label)) return;
        Value& given = inner.ops.back().operands[which];
        const Value converted = symbols.new_value(narrow);
        Op cast{.code = Opcode::convert,
                .operands = {std::exchange(given, converted)},
                .results = {converted},
                .where = where};
        inner.ops.insert(inner.ops.end() - 1, std::move(cast));
    }

    void shorten_results(Op construct) {
        std::vector<std::tuple<Value, Value, Range>> changes;
        for (std::size_t i = 0; i < construct.results.size(); ++i) {
            const auto range = range_of_result(construct, i);
            const auto narrow = range ? narrowest_for(*range, true) : std::nullopt;
            if (!narrow) continue;
            for (Region& inner : construct.regions)
                convert_at_exits(inner, construct.label, i, *narrow);
            const Value old = std::exchange(construct.results[i], symbols.new_value(*narrow));
            changes.emplace_back(old, construct.results[i], *range);
        }
        append(std::move(construct));
        for (const auto& [old, narrow, range] : changes) {
            const Value widened = convert(narrow, type(old).scalar);
            ranges[widened] = range;
            replace(old, widened);
        }
    }

    /// `abs(a - b)` of bytes needs no wider type.
    [[nodiscard]] Value distance_between_bytes(Value difference) {
        const auto found = differences.find(difference);
        if (found == differences.end()) return {};
        const Value a = convert(found->second.first, Scalar::u8);
        const Value b = convert(found->second.second, Scalar::u8);
        const Value widened =
            convert(subtract(maximum(a, b), minimum(a, b)), type(difference).scalar);
        ranges[widened] = range_of(Scalar::u8);
        return widened;
    }

    /// `a * w + b * (255 - w)` is no larger than one product can be.
    [[nodiscard]] std::optional<Range> range_of_blend(const Op& sum) const {
        for (int side = 0; side < 2; ++side) {
            const auto plain = factors.find(sum.operands[side]);
            const auto other = factors.find(sum.operands[1 - side]);
            if (plain == factors.end() || other == factors.end()) break;
            for (int i = 0; i < 2; ++i) {
                const auto rest = complements.find(other->second[i]);
                if (rest == complements.end()) continue;
                const Values& pair = plain->second;
                if (std::ranges::count(pair, rest->second[1]) == 0) continue;
                const Range both = known_range(pair[pair[0] == rest->second[1] ? 1 : 0])
                                       ->with(*known_range(other->second[1 - i]));
                return Range{0, both.high * known_range(rest->second[0])->high};
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] Value shortened(const Op& op) {
        const Type result = type(op.result());
        const bool compares = is_comparison(op.code);
        const std::size_t first = op.code == Opcode::select ? 1 : 0;
        if (!is_int(compares ? type(op.operands.front()) : result)) return {};
        // One instruction multiplies shorts and gives the `int`s that a total needs.
        if (op.code == Opcode::multiply && summands.contains(op.result())) return {};
        const auto a = type(op.operands[first]) == Scalar::boolean
                           ? Range{0, 1}
                           : known_range(op.operands[first]);
        const auto b = op.code == Opcode::convert ? a : known_range(op.operands.back());
        if (!a || !b) return {};
        auto range = compares ? a->with(*b) : range_of(op.code, *a, *b);
        for (int side = 0; side < 2 && op.code == Opcode::maximum; ++side) {
            if (negations[op.operands[side]] != op.operands[1 - side]) continue;
            if (const Value distance = distance_between_bytes(op.operands[1 - side]))
                return distance;
            range->low = std::max<std::int64_t>(range->low, 0);
        }
        if (const auto blend = op.code == Opcode::add ? range_of_blend(op) : std::nullopt)
            range = blend;
        if (!range || (!compares && !range_of(result).holds(*range))) return {};
        // A sum or a product is right in any type that holds its result.
        const bool wraps = op.code == Opcode::add || op.code == Opcode::subtract ||
                           op.code == Opcode::multiply || op.code == Opcode::negate ||
                           op.code == Opcode::shift_left;
        const Range needed = wraps ? *range : range->with(*a).with(*b);
        // Processors neither multiply nor shift bytes.
        const bool suits_bytes = op.code != Opcode::multiply && op.code != Opcode::divide &&
                                 op.code != Opcode::remainder && op.code != Opcode::shift_left &&
                                 op.code != Opcode::shift_right;
        const auto narrow = narrowest_for(needed, suits_bytes);
        if (!narrow) return {};
        Values operands = op.operands;
        for (std::size_t i = first; i < operands.size(); ++i)
            operands[i] = convert(operands[i], *narrow);
        const Value value =
            op.code == Opcode::convert ? operands.front() : apply(op.code, operands);
        if (compares) return value;
        const Value widened = convert(value, result.scalar);
        ranges[widened] = *range;
        if (op.code == Opcode::negate) negations[widened] = op.operands.front();
        if (op.code == Opcode::multiply && a->low >= 0 && b->low >= 0)
            factors[widened] = op.operands;
        if (op.code == Opcode::subtract && a->low == a->high) complements[widened] = op.operands;
        if (op.code == Opcode::subtract && range_of(Scalar::u8).holds(a->with(*b)))
            differences[widened] = {op.operands[0], op.operands[1]};
        return widened;
    }

    bool keeps_words; ///< Where the narrow integers are fields of words, whose lanes they stay in.
    std::unordered_map<Value, std::pair<Value, Value>> differences; ///< Of two bytes.
    std::unordered_map<Value, Values> factors;     ///< Of products, where neither is negative.
    std::unordered_map<Value, Values> complements; ///< A constant, and what is taken from it.
    std::unordered_map<Value, Range> ranges;
    std::unordered_map<Value, Range> wide_ranges;
    std::set<Value> summands; ///< What loops add to their totals.
    Substitution negations;   ///< By which `abs` is known.
};

} // namespace

bool shorten_integers(Symbols& symbols, Function& function) {
    const auto loads_narrow = [&](const Op& op) {
        return op.code == Opcode::load && analysis::moves_narrow_lanes(symbols, op);
    };
    const auto divides = [&](const Op& op) {
        return op.code == Opcode::divide && symbols.integer(op.operands[1]);
    };
    const bool keeps_words = count_ops(function.body, loads_narrow) == 0;
    if (keeps_words && count_ops(function.body, divides) == 0) return false;
    Shortener(symbols, function.body, keeps_words).run(function.body);
    return true;
}

} // namespace bacon::passes
