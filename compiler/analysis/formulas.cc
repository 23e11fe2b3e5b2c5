#include "analysis/formulas.hh"

#include "analysis/slice.hh"

namespace bacon::analysis {

using namespace ir;

Formulas::Formulas(Symbols symbols, Values sizes)
    : symbols(std::move(symbols)), sizes(std::move(sizes)) {}

Value Formulas::of_invariant(const Definitions& definitions, Value value) {
    return scratch.convert(recompute(scratch, definitions, value, invariants), Scalar::i64);
}

Value Formulas::number(std::int64_t number) { return scratch.integer(number, Scalar::i64); }

Value Formulas::apply(Opcode code, Value a, Value b) { return scratch.apply(code, {a, b}); }

Affine Formulas::flat(Value constant) { return {number(0), number(0), number(0), constant}; }

bool Formulas::is_flat(const Affine& form) const {
    return std::all_of(form.begin(), form.end() - 1,
                       [&](Value factor) { return integer(factor) == 0; });
}

Affine Formulas::plus(Affine a, const Affine& b, int sign) {
    for (std::size_t i = 0; i < a.size(); ++i)
        a[i] = apply(sign > 0 ? Opcode::add : Opcode::subtract, a[i], b[i]);
    return a;
}

Affine Formulas::plus(const Affine& a, std::int64_t constant) {
    return plus(a, flat(number(constant)));
}

Affine Formulas::times(Affine a, Value factor) {
    for (Value& part : a) part = scratch.multiply(part, factor);
    return a;
}

Value Formulas::extremum(const Affine& form, Opcode which) {
    Value total = form[3];
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const Value last = scratch.add(scratch.convert(sizes[axis], Scalar::i64), number(-1));
        total = scratch.add(total, apply(which, number(0), scratch.multiply(form[axis], last)));
    }
    return total;
}

Value Formulas::write(Builder& host, Value formula, Substitution& written) const {
    if (const auto constant = symbols.constant(formula)) return host.symbols.value_of(*constant);
    const Op* definition = scratch.definition(formula);
    if (definition == nullptr) return formula;
    if (const auto found = written.find(formula); found != written.end()) return found->second;
    Op op = *definition;
    op.results.clear();
    for (Value& operand : op.operands) operand = write(host, operand, written);
    return written[formula] = host.emit(std::move(op), symbols.type(formula));
}

} // namespace bacon::analysis
