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

bool zero_is_identity(Opcode code) {
    return code == Opcode::add || code == Opcode::bit_or || code == Opcode::bit_xor;
}

Values joined(Values first, const Values& second, std::size_t count) {
    first.resize(count);
    first.insert(first.end(), second.begin(), second.begin() + static_cast<long>(count));
    return first;
}

} // namespace

Partial::Partial(const Symbols& symbols, const Op& reduce)
    : combiner(reduce.regions.front()), label(reduce.label), scalars(reduce.offsets.size()),
      operators(operators_of(combiner)),
      has_flag(operators.empty() || !std::ranges::all_of(operators, zero_is_identity)) {
    for (const Value scalar : data_of(reduce)) state_types.push_back(symbols.type(scalar));
    for (std::size_t i = 0; i < scalars && !has_flag; ++i) {
        if (state_types[i] != Scalar::f32) continue;
        float_sums.push_back(i);
        state_types.emplace_back(Scalar::f32);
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

std::optional<Opcode> Partial::single_operator() const {
    return operators.size() == 1 ? std::optional(operators.front()) : std::nullopt;
}

Values Partial::empty(Builder& builder) const {
    Values state;
    for (const Type type : state_types) state.push_back(builder.zero(type));
    return state;
}

Values Partial::of(Builder& builder, Values data) const {
    data.resize(state_types.size(), has_flag ? builder.boolean(true) : builder.real(0));
    return data;
}

Value Partial::is_present(Builder& builder, const Values& state) const {
    if (has_flag) return state.back();
    Value present = builder.boolean(false);
    for (const Value scalar : state) {
        present = builder.either(present, builder.convert(scalar, Scalar::boolean));
    }
    return present;
}

Values Partial::merged(Builder& builder, const Values& state, const Values& more,
                       bool tracks_error) const {
    const auto combined = [&](Label) {
        Values both = inline_region(builder, combiner, label, joined(state, more, scalars));
        // `max(t, v)` passes over a NaN in v, so one that came first must not hide what follows.
        for (std::size_t i = 0; i < operators.size(); ++i) {
            const bool picks = operators[i] == Opcode::minimum || operators[i] == Opcode::maximum;
            if (picks)
                both[i] = builder.select(builder.equal(state[i], state[i]), both[i], more[i]);
        }
        return both;
    };
    if (has_flag) {
        const auto first = [&](Label) { return Values(more.begin(), more.end() - 1); };
        return of(builder, builder.branch(state.back(), combined, first));
    }
    Values sums = state;
    for (std::size_t i = 0; i < scalars; ++i) {
        sums[i] = builder.apply(operators[i], {state[i], more[i]});
    }
    for (std::size_t k = 0; k < float_sums.size() && tracks_error; ++k) {
        // Knuth's exact error of a sum. The error then rejoins the sum, so that it stays small.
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
    return sums;
}

Values Partial::applied(Builder& builder, Values target, const Values& state) const {
    return inline_region(builder, combiner, label, joined(std::move(target), state, scalars));
}

Values Partial::load(Builder& builder, const Address& record) const {
    Values state;
    for (std::size_t i = 0; i < state_types.size(); ++i) {
        state.push_back(builder.load(displaced(builder, record, state_offsets[i]), state_types[i]));
    }
    return state;
}

void Partial::store(Builder& builder, const Address& record, const Values& state) const {
    for (std::size_t i = 0; i < state.size(); ++i) {
        builder.store(displaced(builder, record, state_offsets[i]), state[i]);
    }
}

void Partial::merge_into(Builder& builder, const Address& record, const Values& more,
                         bool tracks_error) const {
    store(builder, record, merged(builder, load(builder, record), more, tracks_error));
}

} // namespace bacon::passes
