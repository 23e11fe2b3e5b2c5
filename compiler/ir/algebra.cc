#include "ir/algebra.hh"

#include "ir/evaluate.hh"

#include <cstring>
#include <span>

namespace bacon::ir {

namespace {

/// How many selects deep an index is followed.
constexpr int most_choices_seen = 3;

std::size_t hash_of(const Op& op) {
    auto hash = static_cast<std::size_t>(op.code) + 131 * op.number + 8191 * op.memory.index;
    for (const Value operand : op.operands) hash = hash * 1000003 + operand.index;
    return hash;
}

} // namespace

Value Algebra::emit(Op op, Type result) {
    if (const Value simpler = simplified(op, result)) return known(simpler);
    const std::size_t hash = hash_of(op);
    for (auto [entry, end] = available.equal_range(hash); entry != end; ++entry) {
        if (is_same(definitions.at(entry->second), op, result)) return known(entry->second);
    }
    const Value value = Builder::emit(op, result);
    op.results = {value};
    definitions.insert_or_assign(value, std::move(op));
    available.emplace(hash, value);
    available_log.emplace_back(hash, value);
    return value;
}

bool Algebra::is_same(const Op& a, const Op& b, Type b_result) const {
    const auto key = [](const Op& op) {
        return std::tie(op.code, op.operands, op.number, op.memory, op.attribute, op.mask,
                        op.in_bounds, op.never_wraps, op.offsets);
    };
    return key(a) == key(b) && type(a.result()) == b_result;
}

void Algebra::in_scope(const std::function<void()>& fill) {
    const std::size_t available_before = available_log.size();
    const std::size_t assumed_before = assumed_log.size();
    fill();
    for (; available_log.size() > available_before; available_log.pop_back()) {
        auto entry = available.find(available_log.back().first);
        while (entry->second != available_log.back().second) ++entry;
        available.erase(entry);
    }
    for (; assumed_log.size() > assumed_before; assumed_log.pop_back()) {
        assumed.erase(assumed_log.back());
    }
}

void Algebra::assume(Value condition, bool truth) {
    if (symbols.constant(condition) || !assumed.emplace(condition, boolean(truth)).second) return;
    assumed_log.push_back(condition);
    if (const Op* inverse = definition(condition, Opcode::bit_not)) {
        assume(inverse->operands[0], !truth);
    } else if (const Op* pair = definition(condition, truth ? Opcode::bit_and : Opcode::bit_or)) {
        for (const Value part : pair->operands) assume(part, truth);
    }
}

Value Algebra::known(Value value) const {
    return type(value).is_bool() ? substituted(assumed, value) : value;
}

const Op* Algebra::definition(Value value) const {
    const auto found = definitions.find(value);
    return found != definitions.end() ? &found->second : nullptr;
}

const Op* Algebra::definition(Value value, Opcode code) const {
    const Op* op = definition(value);
    return op != nullptr && op->code == code ? op : nullptr;
}

Value Algebra::simplified(Op& op, Type result) {
    if (const auto constant = evaluate(symbols, op, result)) return symbols.value_of(*constant);
    Values& operands = op.operands;
    if (commutes(op.code)) {
        const auto rank = [&](Value v) { return std::pair{symbols.constant(v).has_value(), v}; };
        if (rank(operands[1]) < rank(operands[0])) std::swap(operands[0], operands[1]);
    }
    switch (op.code) {
    case Opcode::select: return selection(op, result);
    case Opcode::compose: return composition(operands, result);
    case Opcode::load: return table_entry(op, result);
    case Opcode::any: return symbols.constant(operands[0]) ? operands[0] : Value{};
    case Opcode::extract:
        if (operands.size() > 1) return {};
        if (symbols.constant(operands[0])) return splat(operands[0], 1);
        if (const Op* whole = definition(operands[0], Opcode::compose)) {
            return whole->operands[op.number];
        }
        return {};
    default: break;
    }
    if (kind_of(op.code) != OpKind::arithmetic) return {};
    if (const Value chosen = through_choice(op, result)) return chosen;
    if (op.code == Opcode::convert) return conversion(operands[0], result);
    if (op.code == Opcode::reinterpret && result.is_integer() && type(operands[0]).is_integer()) {
        return convert(operands[0], result.scalar);
    }
    if (type(operands[0]).is_float()) return {};
    if (op.code == Opcode::in_range && symbols.constant(operands[1]) &&
        is_index_below(operands[0], *symbols.integer(operands[1]), most_choices_seen))
        return integer(1, result);
    if (op.code == Opcode::in_range && is_known_in_range(operands[0], operands[1]))
        return integer(1, result);
    if (op.code == Opcode::in_range && result == Scalar::boolean &&
        type(operands[0]) == Scalar::i64) {
        const Values narrow{before_widening(operands[0]), before_widening(operands[1])};
        if (narrow[0] && narrow[1]) return apply(Opcode::in_range, narrow);
    }
    if (is_comparison(op.code)) return comparison(op, result);
    return integer_arithmetic(op, result);
}

Value Algebra::integer_arithmetic(const Op& op, Type result) {
    const Value a = op.operands.front();
    const Value b = op.operands.back();
    const auto number = symbols.integer(b);
    const bool is_all_ones = number == Constant::of_integer(result, -1).integer();
    switch (op.code) {
    case Opcode::add:
        if (number == 0) return a;
        if (const Op* inner = definition(a, Opcode::add); inner != nullptr && number) {
            const auto first = symbols.integer(inner->operands[1]);
            if (!first) return {};
            const Value sum = add(inner->operands[1], b);
            const bool are_small = *first == static_cast<std::int16_t>(*first) &&
                                   *number == static_cast<std::int16_t>(*number);
            return emit({.code = Opcode::add,
                         .operands = {inner->operands[0], sum},
                         .never_wraps = op.never_wraps && inner->never_wraps && are_small},
                        result);
        }
        return {};
    case Opcode::subtract:
        if (a == b) return zero(result);
        if (number) return add(a, apply(Opcode::negate, {b}));
        if (const Op* sum = definition(a, Opcode::add)) {
            if (sum->operands[0] == b) return sum->operands[1];
            if (sum->operands[1] == b) return sum->operands[0];
        }
        return {};
    case Opcode::multiply: return number == 1 ? a : number == 0 ? b : Value{};
    case Opcode::divide: return number == 1 ? a : Value{};
    case Opcode::bit_and: return a == b || is_all_ones ? a : number == 0 ? b : Value{};
    case Opcode::bit_or: return a == b || number == 0 ? a : is_all_ones ? b : Value{};
    case Opcode::bit_xor:
    case Opcode::shift_left:
    case Opcode::shift_right: return number == 0 ? a : Value{};
    case Opcode::minimum:
    case Opcode::maximum: return a == b ? a : Value{};
    case Opcode::bit_not:
        if (const Op* inner = definition(a, Opcode::bit_not)) return inner->operands[0];
        return {};
    default: return {};
    }
}

bool Algebra::is_index_below(Value index, std::int64_t limit, int depth) const {
    if (const auto number = symbols.integer(index)) return *number >= 0 && *number < limit;
    const Op* op = depth > 0 ? definition(index) : nullptr;
    if (op == nullptr) return false;
    const auto fits = [&](int which) {
        return is_index_below(op->operands[which], limit, depth - 1);
    };
    if (op->code == Opcode::convert)
        return type(op->operands[0]) == Scalar::u8 && limit > UINT8_MAX;
    if (op->code == Opcode::shift_right) {
        const std::int64_t count = symbols.integer(op->operands[1]).value_or(-1);
        return count >= 0 && count < 16 && limit >= 0 && limit < (1 << 15) &&
               is_index_below(op->operands[0], limit << count, depth - 1);
    }
    if (op->code == Opcode::bit_and) return fits(1) || fits(0);
    return op->code == Opcode::select && fits(1) && fits(2);
}

/// As a value plus a small constant.
std::pair<Value, std::int64_t> Algebra::as_sum(Value value) const {
    const Op* sum = definition(value, Opcode::add);
    const auto number = sum != nullptr ? symbols.integer(sum->operands[1]) : std::nullopt;
    if (!number || *number != static_cast<std::int16_t>(*number)) return {value, 0};
    return {sum->operands[0], *number};
}

/// Whether tests around this place, such as `x >= 0 && x < a.cols - 1`, settle the check of `x +
/// 1`.
bool Algebra::is_known_in_range(Value index, Value extent) const {
    if (type(index) != Scalar::i32) return false;
    constexpr std::size_t most_tests = 64;
    const auto [base, shift] = as_sum(index);
    const auto fits = [&](Value tested, std::int64_t added) {
        const Op* cast = definition(tested, Opcode::convert);
        const Type from = type(cast != nullptr ? cast->operands.front() : tested);
        bool has_floor = added >= 0 && (from == Scalar::u8 || from == Scalar::u16);
        bool has_ceiling = false;
        for (const Value condition :
             std::span(assumed_log).last(std::min(assumed_log.size(), most_tests))) {
            const Op* order = definition(condition);
            if (order == nullptr ||
                (order->code != Opcode::less && order->code != Opcode::less_equal))
                continue;
            const bool truth = symbols.integer(assumed.at(condition)) == 1;
            // small + gap <= big
            const Value small = order->operands[truth ? 0 : 1];
            const Value big = order->operands[truth ? 1 : 0];
            const int gap = (order->code == Opcode::less) == truth ? 1 : 0;
            if (const auto floor = symbols.integer(small); floor && big == tested)
                has_floor |= *floor + gap + added >= 0;
            if (small != tested) continue;
            const auto [limit, margin] =
                big == extent ? std::pair{big, std::int64_t{0}} : as_sum(big);
            const auto ceiling = symbols.integer(big);
            has_ceiling |= (limit == extent && margin <= 0 && margin - gap + added < 0) ||
                           (ceiling && symbols.integer(extent) > *ceiling - gap + added);
        }
        return has_floor && has_ceiling;
    };
    return fits(index, 0) || (base != index && fits(base, shift));
}

Value Algebra::comparison(const Op& op, Type result) {
    const Value a = op.operands[0];
    const Value b = op.operands[1];
    if (a == b) return integer(op.code == Opcode::equal || op.code == Opcode::less_equal, result);
    if (op.code != Opcode::equal && op.code != Opcode::not_equal) return {};
    if (type(a).is_bool()) {
        const Value differ = apply(Opcode::bit_xor, {a, b});
        return op.code == Opcode::equal ? invert(differ) : differ;
    }
    const Op* id = definition(a, Opcode::memory_id);
    const Op* other = definition(b, Opcode::memory_id);
    const bool differ =
        id != nullptr && (other != nullptr ? other->memory != id->memory : symbols.integer(b) == 0);
    return differ ? boolean(op.code == Opcode::not_equal) : Value{};
}

/// The `int` that a `long` is equal to, if any.
Value Algebra::before_widening(Value value) {
    if (const auto number = symbols.integer(value))
        return *number == static_cast<std::int32_t>(*number) ? integer(*number) : Value{};
    const Op* cast = definition(value, Opcode::convert);
    return cast != nullptr && type(cast->operands[0]) == Scalar::i32 ? cast->operands[0] : Value{};
}

/// The byte or short of this type that C has widened to the `int`, or else the value itself.
Value Algebra::before_promotion(Value value, Type narrow) const {
    const Op* cast = definition(value, Opcode::convert);
    const bool is_promoted = cast != nullptr && type(value) == Scalar::i32 &&
                             type(cast->operands[0]) == narrow && narrow.is_integer() &&
                             narrow.scalar_bytes() < 4;
    return is_promoted ? cast->operands[0] : value;
}

Value Algebra::selection(const Op& op, Type result) {
    const Value condition = op.operands[0];
    const Value yes = op.operands[1];
    const Value no = op.operands[2];
    if (const auto truth = symbols.integer(condition)) return *truth != 0 ? yes : no;
    if (yes == no) return yes;
    if (const Op* inverse = definition(condition, Opcode::bit_not)) {
        return select(inverse->operands[0], no, yes);
    }
    if (result == type(condition)) {
        if (symbols.integer(no) == 0) return both(condition, yes);
        if (symbols.integer(yes) == 1) return either(condition, no);
        if (symbols.integer(yes) == 0) return both(invert(condition), no);
        if (symbols.integer(no) == 1) return either(invert(condition), yes);
    }
    if (const Op* order = definition(condition, Opcode::less)) {
        const Values compared{before_promotion(order->operands[0], result),
                              before_promotion(order->operands[1], result)};
        if (compared == Values{yes, no}) return minimum(no, yes);
        if (compared == Values{no, yes}) return maximum(no, yes);
    }
    return {};
}

Value Algebra::conversion(Value from, Type to) {
    const Type middle = type(from);
    if (middle == to) return from;
    if (to.is_bool()) return apply(Opcode::not_equal, {from, zero(middle)});
    if (const Op* pick = definition(from);
        pick != nullptr && (pick->code == Opcode::minimum || pick->code == Opcode::maximum)) {
        const Values narrow{before_promotion(pick->operands[0], to),
                            before_promotion(pick->operands[1], to)};
        if (type(narrow[0]) == to && type(narrow[1]) == to) return apply(pick->code, narrow);
    }
    const Op* earlier = definition(from, Opcode::convert);
    if (earlier == nullptr) return {};
    const Type first = type(earlier->operands[0]);
    if (first.scalar == Scalar::f32 && middle.is_float() && to == first)
        return earlier->operands[0];
    if (!first.is_integer() || !middle.is_integer()) return {};
    const bool keeps_value =
        first.scalar_bytes() < middle.scalar_bytes() && (middle.is_signed() || !first.is_signed());
    const bool keeps_bits = to.is_integer() && to.scalar_bytes() <= middle.scalar_bytes();
    // Processors convert `int`s to floats directly, and narrower integers by way of them.
    if (to.is_float() && first.scalar_bytes() < 4) return {};
    return keeps_value || keeps_bits ? convert(earlier->operands[0], to.scalar) : Value{};
}

Value Algebra::composition(const Values& components, Type result) {
    if (symbols.constant(components[0]) &&
        std::ranges::count(components, components[0]) == result.width) {
        return splat(components[0], result.width);
    }
    Value whole;
    for (int i = 0; i < result.width; ++i) {
        const Op* part = definition(components[i], Opcode::extract);
        if (part == nullptr || part->number != i || part->operands.size() > 1 ||
            (whole && part->operands[0] != whole))
            return {};
        whole = part->operands[0];
    }
    return type(whole) == result ? whole : Value{};
}

Value Algebra::table_entry(const Op& load, Type result) {
    const Memory& memory = symbols.memory(load.memory);
    const auto offset = symbols.integer(load.operands[0]);
    if (memory.space != Space::table || load.rank != 0 || result.is_vector() || !offset ||
        *offset < 0 || *offset > std::ssize(memory.contents) - result.scalar_bytes()) {
        return {};
    }
    std::int64_t bits = 0;
    std::memcpy(&bits, &memory.contents[*offset], result.scalar_bytes());
    if (!result.is_float()) return integer(bits, result);
    return reinterpret(integer(bits, integer_of(result.scalar_bytes(), true)), result.scalar);
}

std::optional<Algebra::Choice> Algebra::as_choice(Value value) {
    if (const Op* op = definition(value, Opcode::select)) {
        if (symbols.constant(op->operands[1]) && symbols.constant(op->operands[2]) &&
            type(op->operands[0]).width == type(value).width) {
            return Choice{op->operands[0], op->operands[1], op->operands[2]};
        }
    }
    const Op* op = definition(value, Opcode::convert);
    if (op == nullptr || !type(op->operands[0]).is_bool()) return std::nullopt;
    return Choice{op->operands[0], integer(1, type(value)), zero(type(value))};
}

/// C turns comparisons into numbers and back again. This finds the comparison behind the number.
Value Algebra::through_choice(const Op& op, Type result) {
    if (op.operands.size() > 2) return {};
    const auto left = as_choice(op.operands.front());
    const auto right = as_choice(op.operands.back());
    if (left && right && (op.code == Opcode::bit_and || op.code == Opcode::bit_or) &&
        left->yes == right->yes && symbols.integer(left->no) == 0 && left->no == right->no) {
        return select(apply(op.code, {left->condition, right->condition}), left->yes, left->no);
    }
    const auto& choice = left ? left : right;
    if (!choice) return {};
    const auto outcome = [&](Value constant) {
        Op attempt{.code = op.code, .operands = op.operands, .attribute = op.attribute};
        (left ? attempt.operands.front() : attempt.operands.back()) = constant;
        return evaluate(symbols, attempt, result);
    };
    const auto yes = outcome(choice->yes);
    const auto no = outcome(choice->no);
    if (!yes || !no) return {};
    return select(choice->condition, symbols.value_of(*yes), symbols.value_of(*no));
}

} // namespace bacon::ir
