#include "passes/derive/partials.hh"

#include <cmath>
#include <numbers>

namespace bacon::passes::derive {
namespace {

/// As `Op::number`, it makes one expression of all that is derived.
constexpr std::int64_t derived_expression = INT32_MAX;

/// Lets the rules be written as formulas.
struct Term {
    Builder* builder;
    Value value;

    [[nodiscard]] Type type() const { return builder->type(value); }
    [[nodiscard]] Term constant(double number) const {
        return {builder, builder->real(number, type())};
    }
    [[nodiscard]] Term with(Opcode code, Term other) const {
        const std::int64_t expression = code == Opcode::divide ? 0 : derived_expression;
        return {builder, builder->emit(
                             {.code = code, .operands = {value, other.value}, .number = expression},
                             type())};
    }
    [[nodiscard]] Term of(Builtin function) const {
        return {builder, builder->builtin(function, {value}, type())};
    }
    [[nodiscard]] Term of(Builtin function, Value second) const {
        return {builder, builder->builtin(function, {value, second}, type())};
    }
    /// This, but zero where `test` is.
    [[nodiscard]] Term unless_zero(Value test) const {
        const Value is_zero = builder->equal(test, builder->zero(builder->type(test)));
        return {builder, builder->select(is_zero, constant(0).value, value)};
    }

    friend Term operator+(Term a, Term b) { return a.with(Opcode::add, b); }
    friend Term operator-(Term a, Term b) { return a.with(Opcode::subtract, b); }
    friend Term operator*(Term a, Term b) { return a.with(Opcode::multiply, b); }
    friend Term operator/(Term a, Term b) { return a.with(Opcode::divide, b); }
    friend Term operator+(double a, Term b) { return b.constant(a) + b; }
    friend Term operator-(double a, Term b) { return b.constant(a) - b; }
    friend Term operator*(double a, Term b) { return b.constant(a) * b; }
    friend Term operator/(double a, Term b) { return b.constant(a) / b; }
    friend Term operator-(Term a) {
        return {a.builder, a.builder->apply(Opcode::negate, {a.value})};
    }
};

/// The derivative of `lgamma`. Reflection and ten steps of the recurrence bring any argument to
/// where the asymptotic series is as precise as a double.
Term digamma(Term a) {
    Builder& builder = *a.builder;
    const Value reflects = builder.less(a.value, a.constant(0).value);
    Term x{&builder, builder.select(reflects, (1 - a).value, a.value)};
    const Term mirror = -std::numbers::pi / a.of(Builtin::tanpi);
    Term sum{&builder, builder.select(reflects, mirror.value, a.constant(0).value)};
    for (int step = 0; step < 10; ++step, x = 1 + x) sum = sum - 1 / x;
    const Term inverse_square = 1 / (x * x);
    Term series = a.constant(0);
    // B(2k) / 2k, from k = 7 down.
    for (const double weight :
         {1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12})
        series = (weight + series) * inverse_square;
    return sum + x.of(Builtin::log) - 0.5 / x - series;
}

/// Of a function of `a` whose result is `r`.
std::optional<Term> slope_of_one(Builtin function, Term a, Term r) {
    using enum Builtin;
    using std::numbers::inv_sqrtpi, std::numbers::ln10, std::numbers::ln2, std::numbers::pi;
    switch (function) {
    case acos: return -1 / ((1 - a) * (1 + a)).of(sqrt);
    case acosh: return 1 / ((-1 + a) * (1 + a)).of(sqrt);
    case asin: return 1 / ((1 - a) * (1 + a)).of(sqrt);
    case asinh: return 1 / (1 + a * a).of(sqrt);
    case atan: return 1 / (1 + a * a);
    case atanh: return 1 / ((1 - a) * (1 + a));
    case cbrt: return 1 / (3 * r * r);
    case cos: return -a.of(sin);
    case cosh: return a.of(sinh);
    case cospi: return -pi * a.of(sinpi);
    case erf: return 2 * inv_sqrtpi * (-(a * a)).of(exp);
    case erfc: return -2 * inv_sqrtpi * (-(a * a)).of(exp);
    case exp: return r;
    case exp10: return ln10 * r;
    case exp2: return ln2 * r;
    case expm1: return a.of(exp);
    case lgamma: return digamma(a);
    case log: return 1 / a;
    case log10: return 1 / ln10 / a;
    case log1p: return 1 / (1 + a);
    case log2: return 1 / ln2 / a;
    case sin: return a.of(cos);
    case sinh: return a.of(cosh);
    case sinpi: return pi * a.of(cospi);
    case sqrt: return 0.5 * (1 / r);
    case tan: return 1 + r * r;
    case tanh: return 1 - r * r;
    case tanpi: return pi * (1 + r * r);
    case tgamma: return r * digamma(a);
    default: return std::nullopt;
    }
}

/// Of a function of `a` and `b`, by one of them.
std::optional<Term> slope_of_two(Builtin function, bool by_a, Term a, Term b, Term r) {
    using enum Builtin;
    Builder& builder = *a.builder;
    const Term one = a.constant(1);
    const auto as_real = [&] { return Term{&builder, builder.convert(b.value, a.type().scalar)}; };
    switch (function) {
    case atan2: return (by_a ? b : -a) / (a * a + b * b);
    case copysign: return one.of(copysign, a.value) * one.of(copysign, b.value);
    case fdim: return a.constant(by_a ? 1 : -1).unless_zero(r.value);
    case fmod:
    case remainder: return by_a ? one : ((r - a) / b).of(rint);
    case hypot: return ((by_a ? a : b) / r).unless_zero(r.value);
    case ldexp: return one.of(ldexp, b.value);
    case nextafter: return one;
    case pow:
        if (by_a) return (b * a.of(pow, (-1 + b).value)).unless_zero(b.value);
        return (r * a.of(log)).unless_zero(a.value);
    case pown: {
        const Value lower = builder.subtract(b.value, builder.integer(1, b.type()));
        return (as_real() * a.of(pown, lower)).unless_zero(b.value);
    }
    case rootn: return r / (as_real() * a);
    default: return std::nullopt;
    }
}

std::optional<Term> slope_of(Builder& builder, const Op& op, std::size_t operand) {
    const Term a{&builder, op.operands.front()};
    const Term r{&builder, op.result()};
    if (op.operands.size() == 1)
        return op.code == Opcode::builtin ? slope_of_one(op.get<Builtin>(), a, r) : std::nullopt;
    const Term b{&builder, op.operands[1]};
    if (op.code == Opcode::multiply || op.code == Opcode::multiply_add || op.has(Builtin::fma))
        return operand == 0 ? b : a;
    // With one division, which a root in the divisor shares.
    if (op.code == Opcode::divide) return operand == 0 ? 1 / b : -(a * (1 / b) * (1 / b));
    if (op.code == Opcode::builtin) return slope_of_two(op.get<Builtin>(), operand == 0, a, b, r);
    return std::nullopt;
}

bool is_finite_constant(const Symbols& symbols, Value value) {
    const auto constant = symbols.constant(value);
    return constant && std::isfinite(constant->real());
}

} // namespace

bool passes_derivative(const Op& op, std::size_t operand) {
    using enum Builtin;
    static const std::set steps{ceil, floor, logb, rint, round, trunc};
    if (op.code == Opcode::follow) return operand == 1;
    if (op.has(copysign) || op.has(nextafter)) return operand == 0;
    return op.code != Opcode::builtin || !steps.contains(op.get<Builtin>());
}

std::optional<Choice> choice_of(Builder& builder, const Op& op, bool favours_last) {
    const Opcode test = favours_last ? Opcode::less_equal : Opcode::less;
    const Value a = op.operands.front();
    const Value b = op.operands.back();
    if (op.code == Opcode::select) return Choice{a, 1, 2};
    if (op.code == Opcode::minimum) return Choice{builder.apply(test, {b, a}), 1, 0};
    if (op.code == Opcode::maximum) return Choice{builder.apply(test, {a, b}), 1, 0};
    if (op.has(Builtin::fmin) || op.has(Builtin::fmax))
        return favours_last ? Choice{builder.equal(op.result(), b), 1, 0}
                            : Choice{builder.equal(op.result(), a), 0, 1};
    return std::nullopt;
}

Chained chain(Builder& builder, const Op& op, std::size_t operand, Value seed) {
    const Term weight{&builder, seed};
    if (op.code == Opcode::add || op.code == Opcode::follow || operand == 2) return {seed};
    if (op.code == Opcode::subtract) return {operand == 0 ? seed : (-weight).value};
    if (op.code == Opcode::negate) return {(-weight).value};
    if (op.has(Builtin::fabs)) {
        return {builder.select(builder.less(op.operands[0], weight.constant(0).value),
                               (-weight).value, seed)};
    }
    const std::optional<Term> slope = slope_of(builder, op, operand);
    if (!slope) {
        const auto name =
            op.code == Opcode::builtin ? name_of(op.get<Builtin>()) : name_of(op.code);
        throw Refusal{op.where, "there is no rule for '" + std::string(name) + "'"};
    }
    if (seed == weight.constant(1).value) return {slope->value};
    return {(weight * *slope).value,
            is_finite_constant(builder.symbols, slope->value) ? Value{} : slope->value};
}

Value guarded(Builder& builder, Value holds, Value product) {
    const Value none = builder.zero(builder.type(product));
    // A second derivative must not take the test for the function's own.
    return builder.apply(Opcode::follow, {builder.select(holds, product, none), product});
}

Value is_nonzero(Builder& builder, Value number) {
    return builder.apply(Opcode::not_equal, {number, builder.zero(builder.type(number))});
}

Value factor_of(const Op& op, std::size_t operand) {
    const bool multiplies =
        op.code == Opcode::multiply || op.code == Opcode::multiply_add || op.has(Builtin::fma);
    return (multiplies && operand < 2) || (op.code == Opcode::divide && operand == 1)
               ? op.operands[1 - operand]
               : Value{};
}

bool has_pole(const Op& op, std::size_t operand) {
    using enum Builtin;
    static const std::set steep{acos,  acosh, asin, atanh, cbrt,  lgamma, log,   log10,
                                log1p, log2,  pow,  pown,  rootn, sqrt,   tanpi, tgamma};
    if (op.has(atan2) || op.has(hypot)) return true;
    if (op.code == Opcode::divide) return operand == 1;
    return op.code == Opcode::builtin && operand == 0 && steep.contains(op.get<Builtin>());
}

Value is_at_pole(Builder& builder, const Op& op, std::size_t operand) {
    using enum Builtin;
    const Term a{&builder, op.operands[operand]};
    const auto is = [&](Term term, double number) {
        return builder.equal(term.value, a.constant(number).value);
    };
    if (op.has(acos) || op.has(acosh) || op.has(asin) || op.has(atanh)) return is(a.of(fabs), 1);
    if (op.has(lgamma) || op.has(tanpi)) return is(Term{&builder, op.result()}.of(fabs), INFINITY);
    if (op.has(tgamma)) return builder.apply(Opcode::less_equal, {a.value, a.constant(0).value});
    return is(a, op.has(log1p) ? -1 : 0);
}

bool may_overflow(const Symbols& symbols, const Op& op) {
    using enum Builtin;
    if (op.code == Opcode::divide) return !is_finite_constant(symbols, op.operands[0]);
    return op.has(pow) || op.has(pown) || op.has(tgamma) || op.has(atan2) || op.has(hypot);
}

bool is_exponential(const Op& op) {
    using enum Builtin;
    static const std::set growing{cosh, exp, exp10, exp2, expm1, ldexp, pow, pown, sinh, tgamma};
    return op.code == Opcode::builtin && growing.contains(op.get<Builtin>());
}

Value fusing_sum(Builder& builder, Value a, Value b) {
    return (Term{&builder, a} + Term{&builder, b}).value;
}

} // namespace bacon::passes::derive
