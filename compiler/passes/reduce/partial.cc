#include "passes/reduce/partial.hh"

#include "ir/access.hh"
#include "ir/rewriter.hh"

namespace bacon::passes {

using namespace ir;

namespace {

std::vector<Opcode> operators_of(const Region& combiner) {
    const Definitions definitions(combiner);
    const Values& results = combiner.ops.back().operands;
    if (combiner.ops.size() != results.size() + 1) return {};
    std::vector<Opcode> operators;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Op* op = definitions.of(results[i]);
        const Values pair{combiner.parameters[i], combiner.parameters[results.size() + i]};
        if (op == nullptr || !std::ranges::is_permutation(op->operands, pair)) return {};
        operators.push_back(op->code);
    }
    return operators;
}

bool has_identity(Opcode code) { return named<Combiner>(name_of(code)).has_value(); }

Values joined(Values first, const Values& second, std::size_t count) {
    first.resize(count);
    first.insert(first.end(), second.begin(), second.begin() + static_cast<long>(count));
    return first;
}

} // namespace

Partial::Partial(const Symbols& symbols, const Op& reduce, Sums sums)
    : combiner(reduce.regions.front()), label(reduce.label), scalars(reduce.offsets.size()),
      operators(operators_of(combiner)), kind(sums),
      has_flag(operators.empty() || !std::ranges::all_of(operators, has_identity)) {
    for (const Value scalar : data_of(reduce)) state_types.push_back(symbols.type(scalar));
    for (std::size_t i = 0; i < scalars && !has_flag; ++i) {
        if (state_types[i] != Scalar::f32 || operators[i] != Opcode::add) continue;
        float_sums.push_back(i);
        if (sums == Sums::doubles) state_types[i] = Scalar::f64;
        if (sums == Sums::compensated) state_types.emplace_back(Scalar::f32);
    }
    if (has_flag) state_types.emplace_back(Scalar::boolean);
    int alignment = 1;
    const auto align = [&](int to) { record_bytes = (record_bytes + to - 1) / to * to; };
    for (const Type type : state_types) {
        align(type.scalar_bytes());
        state_offsets.push_back(record_bytes);
        record_bytes += type.scalar_bytes();
        alignment = std::max(alignment, type.scalar_bytes());
    }
    align(alignment);
}

std::optional<Partial> Partial::in_ints() const {
    if (single_operator() != Opcode::add || !state_types.front().is_integer() ||
        state_types.front().scalar_bytes() != 8)
        return std::nullopt;
    Partial narrow = *this;
    narrow.state_types = {Scalar::i32};
    narrow.record_bytes = 4;
    return narrow;
}

std::optional<Opcode> Partial::single_operator() const {
    return operators.size() == 1 ? std::optional(operators.front()) : std::nullopt;
}

bool Partial::is_sum_of_one_type() const {
    return state_types.front().scalar_bytes() >= 4 &&
           std::ranges::count(operators, Opcode::add) == std::ssize(state_types) &&
           std::ranges::count(state_types, state_types.front()) == std::ssize(state_types);
}

Combiner Partial::combiner_at(std::size_t scalar) const {
    return scalar < scalars && !has_flag ? *named<Combiner>(name_of(operators[scalar]))
                                         : Combiner::add;
}

Values Partial::empty(Builder& builder) const {
    Values state;
    for (std::size_t i = 0; i < state_types.size(); ++i) {
        state.push_back(combiner_at(i) == Combiner::add
                            ? builder.zero(state_types[i])
                            : builder.identity(combiner_at(i), state_types[i]));
    }
    return state;
}

Values Partial::of(Builder& builder, Values data) const {
    data.resize(state_types.size(), has_flag ? builder.boolean(true) : builder.real(0));
    for (std::size_t i = 0; i < scalars; ++i)
        data[i] = builder.convert(data[i], state_types[i].scalar);
    return data;
}

Value Partial::is_present(Builder& builder, const Values& state) const {
    if (has_flag) return state.back();
    const Values nothing = empty(builder);
    Value present = builder.boolean(false);
    for (std::size_t i = 0; i < state.size(); ++i)
        present = builder.either(present, builder.apply(Opcode::not_equal, {state[i], nothing[i]}));
    return present;
}

Values Partial::merged(Builder& builder, const Values& state, const Values& more) const {
    if (has_flag) {
        const auto combined = [&](Label) {
            Values both = inline_region(builder, combiner, label, joined(state, more, scalars));
            // `max(t, v)` passes over a NaN in v, so one that came first must not hide what
            // follows.
            for (std::size_t i = 0; i < operators.size(); ++i) {
                if (operators[i] == Opcode::minimum || operators[i] == Opcode::maximum)
                    both[i] = builder.select(builder.equal(state[i], state[i]), both[i], more[i]);
            }
            return both;
        };
        const auto first = [&](Label) { return Values(more.begin(), more.end() - 1); };
        return of(builder, builder.branch(state.back(), combined, first));
    }
    // In this order, the least and the greatest pass over a NaN.
    Values sums = state;
    for (std::size_t i = 0; i < scalars; ++i) {
        Op step{.code = operators[i], .operands = {state[i], more[i]}};
        if (!picks(combiner_at(i)) && state_types[i].is_float() && kind == Sums::doubles)
            step.attribute = Order::any;
        sums[i] = builder.emit(std::move(step), state_types[i]);
    }
    if (kind == Sums::compensated) compensate(builder, state, more, sums);
    return sums;
}

/// Finds Knuth's exact error of each sum. The error then rejoins the sum, so that it stays small.
void Partial::compensate(Builder& builder, const Values& state, const Values& more,
                         Values& sums) const {
    for (std::size_t k = 0; k < float_sums.size(); ++k) {
        const Value a = state[float_sums[k]];
        const Value b = more[float_sums[k]];
        Value& sum = sums[float_sums[k]];
        const Value b_part = builder.subtract(sum, a);
        const Value lost = builder.add(builder.subtract(a, builder.subtract(sum, b_part)),
                                       builder.subtract(b, b_part));
        Value error = builder.add(builder.add(state[scalars + k], more[scalars + k]), lost);
        const Value is_finite = builder.equal(error, error);
        const Value better = builder.add(sum, error);
        error = builder.subtract(error, builder.subtract(better, sum));
        sums[scalars + k] = builder.select(is_finite, error, builder.real(0));
        sum = builder.select(is_finite, better, sum);
    }
}

Values Partial::applied(Builder& builder, Values target, const Values& state) const {
    Values rounded = state;
    for (const std::size_t i : float_sums) rounded[i] = builder.convert(state[i], Scalar::f32);
    return inline_region(builder, combiner, label, joined(std::move(target), rounded, scalars));
}

std::optional<Values> Partial::across_lanes(Builder& builder, Values state) const {
    if (has_flag) return std::nullopt;
    for (std::size_t i = 0; i < state.size(); ++i)
        state[i] = builder.across(combiner_at(i), state[i]);
    return state;
}

Values Partial::toggled(Builder& builder, Values state) const {
    const Values nothing = empty(builder);
    for (std::size_t i = 0; i < state.size() && kind != Sums::plain; ++i) {
        if (builder.symbols.constant(nothing[i])->bits == 0) continue;
        const Type type = state_types[i];
        const Scalar bits = type.is_float() ? integer_of(type.scalar_bytes(), false) : type.scalar;
        const Value flipped =
            builder.apply(Opcode::bit_xor, {builder.reinterpret(state[i], bits),
                                            builder.reinterpret(nothing[i], bits)});
        state[i] = builder.reinterpret(flipped, type.scalar);
    }
    return state;
}

Values Partial::load(Builder& builder, const Address& record) const {
    Values state;
    for (std::size_t i = 0; i < state_types.size(); ++i)
        state.push_back(builder.load(displaced(builder, record, state_offsets[i]), state_types[i]));
    return toggled(builder, state);
}

void Partial::store(Builder& builder, const Address& record, const Values& state) const {
    const Values stored = toggled(builder, state);
    for (std::size_t i = 0; i < state.size(); ++i)
        builder.store(displaced(builder, record, state_offsets[i]), stored[i]);
}

void Partial::merge_into(Builder& builder, const Address& record, const Values& more) const {
    store(builder, record, merged(builder, load(builder, record), more));
}

} // namespace bacon::passes
