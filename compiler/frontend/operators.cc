// C's operators on numbers and pointers. The prelude has those of vectors, but for `?:`.
#include "frontend/lowering.hh"

#include <clang/AST/ASTContext.h>

namespace bacon::frontend {
namespace {

using namespace clang;
using ir::Opcode;
using ir::Scalar;

/// `>` and `>=` are `<` and `<=` with their operands swapped.
Opcode opcode_of(BinaryOperatorKind kind) {
    switch (kind) {
    case BO_Add: return Opcode::add;
    case BO_Sub: return Opcode::subtract;
    case BO_Mul: return Opcode::multiply;
    case BO_Div: return Opcode::divide;
    case BO_Rem: return Opcode::remainder;
    case BO_And: return Opcode::bit_and;
    case BO_Or: return Opcode::bit_or;
    case BO_Xor: return Opcode::bit_xor;
    case BO_Shl: return Opcode::shift_left;
    case BO_Shr: return Opcode::shift_right;
    case BO_EQ: return Opcode::equal;
    case BO_NE: return Opcode::not_equal;
    case BO_LT:
    case BO_GT: return Opcode::less;
    default: return Opcode::less_equal;
    }
}

BinaryOperatorKind plain_kind(const BinaryOperator& operation) {
    return operation.isCompoundAssignmentOp()
               ? BinaryOperator::getOpForCompoundAssignment(operation.getOpcode())
               : operation.getOpcode();
}

/// Whether an operand is a float, or a literal that a float holds exactly.
bool fits_float(const Expr& operand) {
    const Expr* written = operand.IgnoreParenImpCasts();
    if (written->getType()->isSpecificBuiltinType(BuiltinType::Float) ||
        written->getType()->isHalfType())
        return true;
    if (const auto* sign = dyn_cast<UnaryOperator>(written); sign && sign->getOpcode() == UO_Minus)
        written = sign->getSubExpr();
    const auto* literal = dyn_cast<FloatingLiteral>(written);
    if (!literal) return false;
    const double number = literal->getValueAsApproximateDouble();
    return static_cast<float>(number) == number;
}

} // namespace

Operand Lowering::unary(const UnaryOperator& operation) {
    const Expr& operand = *operation.getSubExpr();
    if (operation.isIncrementDecrementOp()) return increment(operation);
    switch (operation.getOpcode()) {
    case UO_Plus: return values(operand);
    case UO_Minus: return builder.apply(Opcode::negate, {value(operand)});
    case UO_Not:
    case UO_LNot: return builder.invert(value(operand));
    case UO_AddrOf: return address_of(operand);
    case UO_Deref: return object_of(operand, {});
    default: refuse(Message::unsupported, "this operator");
    }
}

Operand Lowering::increment(const UnaryOperator& operation) {
    Operand target = place(*operation.getSubExpr());
    const Values before = values(target);
    const int step = operation.isIncrementOp() ? 1 : -1;
    if (operation.getType()->isPointerType()) {
        target.values =
            places.advanced(before, builder.integer(step), stride_of(operation.getType()));
    } else {
        const DataType& type = *target.place->type;
        const Value old = as_read(before[0], type);
        target.values = {
            converted(builder.add(old, builder.integer(step, builder.type(old))), type)};
    }
    places.store(*target.place, target.values);
    return operation.isPostfix() ? Operand(before) : target;
}

Operand Lowering::binary(const BinaryOperator& operation, Use use) {
    const Expr& left = *operation.getLHS();
    const Expr& right = *operation.getRHS();
    if (const auto* compound = dyn_cast<CompoundAssignOperator>(&operation))
        return compound_assignment(*compound);
    if (operation.isAssignmentOp()) return assign(place(left), right);
    if (operation.isLogicalOp()) return logical(operation);
    if (operation.isCommaOp()) {
        if (called_primitive(left) == "reduce") {
            reduce(right);
            return {};
        }
        lower(left);
        return lower(right, use);
    }
    if (operation.isPtrMemOp() || operation.getOpcode() == BO_Cmp)
        refuse(Message::unsupported, "this operator");

    // `x < 0.5` needs no double, which some devices lack and all are slower at.
    if (operation.isComparisonOp() && fits_float(left) && fits_float(right)) {
        const Value first = builder.convert(number(*left.IgnoreParenImpCasts()), Scalar::f32);
        return arithmetic(operation, first,
                          builder.convert(number(*right.IgnoreParenImpCasts()), Scalar::f32));
    }
    const Values first = values(left);
    const Values second = values(right);
    if (first.size() > 1 || second.size() > 1) return pointer_arithmetic(operation, first, second);
    return arithmetic(operation, first[0], second[0]);
}

Operand Lowering::compound_assignment(const CompoundAssignOperator& operation) {
    Operand target = place(*operation.getLHS());
    const Values right = values(*operation.getRHS());
    const Values left = values(target);
    if (left.size() > 1) {
        target.values = pointer_arithmetic(operation, left, right);
    } else {
        const DataType& type = *target.place->type;
        const Value widened =
            converted(as_read(left[0], type), type_of(operation.getComputationLHSType()).number);
        target.values = {converted(arithmetic(operation, widened, right[0]), type)};
    }
    places.store(*target.place, target.values);
    end_expression();
    return target;
}

ir::Value Lowering::logical(const BinaryOperator& operation) {
    const bool is_or = operation.getOpcode() == BO_LOr;
    const ir::Builder::Body go_on = [&](ir::Label) { return values(*operation.getRHS()); };
    const ir::Builder::Body stop = [&](ir::Label) { return Values{builder.boolean(is_or)}; };
    const Value left = value(*operation.getLHS());
    return builder.branch(left, is_or ? stop : go_on, is_or ? go_on : stop).front();
}

ir::Value Lowering::arithmetic(const BinaryOperator& operation, Value left, Value right) {
    const BinaryOperatorKind kind = plain_kind(operation);
    const ir::Type type = builder.type(left);
    right = builder.convert(right, type.scalar); // The count of a shift has a type of its own.
    if (kind == BO_Div || kind == BO_Rem) places.check_divisor(right);
    if (kind == BO_GT || kind == BO_GE) std::swap(left, right);
    const Value result = numbered({.code = opcode_of(kind), .operands = {left, right}},
                                  operation.isComparisonOp() ? Scalar::boolean : type);
    if (type == Scalar::f64 && !builder.symbols.constant(result)) note_double_arithmetic(operation);
    return result;
}

ir::Value Lowering::numbered(ir::Op op, ir::Type type) {
    if (type.is_float() &&
        (op.code == Opcode::add || op.code == Opcode::subtract || op.code == Opcode::multiply))
        op.number = frame->expression;
    return builder.emit(std::move(op), type);
}

/// Whether what has been stored can be followed to its next use depends on the function's caller.
void Lowering::end_expression() {
    if (!frame->is_operator) frame->expression = expressions.next();
}

ir::Values Lowering::pointer_arithmetic(const BinaryOperator& operation, const Values& left,
                                        const Values& right) {
    const QualType left_type = operation.getLHS()->getType();
    if (left.size() == 1) return places.advanced(right, left[0], stride_of(operation.getType()));
    if (right.size() == 1) {
        const int sign = plain_kind(operation) == BO_Add ? 1 : -1;
        return places.advanced(left, right[0], sign * stride_of(left_type));
    }
    const Value by_offset = arithmetic(operation, left[1], right[1]);
    if (operation.getOpcode() == BO_Sub)
        return {builder.divide(by_offset, builder.integer(stride_of(left_type), Scalar::i64))};
    if (!operation.isEqualityOp()) return {by_offset};
    const Value by_id = arithmetic(operation, left[0], right[0]);
    return {operation.getOpcode() == BO_EQ ? builder.both(by_id, by_offset)
                                           : builder.either(by_id, by_offset)};
}

int Lowering::stride_of(QualType pointer) {
    const int bytes = type_of(pointer->getPointeeType()).bytes;
    if (bytes == 0) refuse(Message::unsupported, "a pointer to an array of run-time length");
    return bytes;
}

/// As in OpenCL, both sides are evaluated, and the top bit of each component chooses.
ir::Value Lowering::choose_components(const ConditionalOperator& choice, const Expr& mask) {
    const Value bits = value(mask);
    const ir::Type type = builder.type(bits);
    const DataType& result = type_of(choice);
    if (type.is_float() || !result.is_vector() || result.length != type.width)
        refuse(Message::vector_choice_types, ir::name_of(type), result.spelling);
    const Value with_sign = builder.convert(bits, ir::integer_of(type.scalar_bytes(), true));
    const Value is_set = builder.less(with_sign, builder.zero(builder.type(with_sign)));
    const Value chosen = value(*choice.getTrueExpr());
    return builder.select(is_set, chosen, value(*choice.getFalseExpr()));
}

Operand Lowering::conditional(const ConditionalOperator& choice, Use use) {
    if (const Expr& test = *choice.getCond()->IgnoreImplicit();
        called_primitive(test) == "condition")
        return choose_components(choice, *parts_of(llvm::cast<CallExpr>(test)).object);
    const DataType& type = type_of(choice);
    const bool by_pointer = use.needs_identity && choice.isGLValue() && !type.is_handle();
    std::optional<Place> result;
    if (by_pointer)
        result = places.variable(type_of(program.ast.VoidPtrTy));
    else if (type.kind != Kind::nothing)
        result = destination(choice, use);
    const auto arm = [&](const Expr* chosen) {
        return [&, chosen](ir::Label) {
            if (by_pointer)
                places.store(*result, places.pointer_to(place(*chosen)));
            else if (result)
                initialise(*result, *chosen);
            else
                lower(*chosen);
            return Values{};
        };
    };
    builder.branch(value(*choice.getCond()), arm(choice.getTrueExpr()), arm(choice.getFalseExpr()));
    if (by_pointer) return places.pointee(places.load(*result), type, {});
    return result ? Operand(*result) : Operand();
}

} // namespace bacon::frontend
