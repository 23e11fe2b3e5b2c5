// Expressions: the list of those that are allowed, and conversions.
#include "frontend/lowering.hh"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace bacon::frontend {
namespace {

using namespace clang;
using ir::Opcode;
using ir::Scalar;

/// What a node that only wraps another stands for.
const Expr* wrapped(const Expr& expression) {
    const Expr* e = &expression;
    if (const auto* node = dyn_cast<ParenExpr>(e)) return node->getSubExpr();
    if (const auto* node = dyn_cast<FullExpr>(e)) return node->getSubExpr();
    if (const auto* node = dyn_cast<MaterializeTemporaryExpr>(e)) return node->getSubExpr();
    if (const auto* node = dyn_cast<CompoundLiteralExpr>(e)) return node->getInitializer();
    if (const auto* node = dyn_cast<CXXDefaultArgExpr>(e)) return node->getExpr();
    if (const auto* node = dyn_cast<CXXDefaultInitExpr>(e)) return node->getExpr();
    if (const auto* node = dyn_cast<SubstNonTypeTemplateParmExpr>(e)) return node->getReplacement();
    if (const auto* node = dyn_cast<CXXRewrittenBinaryOperator>(e)) return node->getSemanticForm();
    return nullptr;
}

/// A literal, or a constant such as M_PI, from which a double operand has its type.
const Expr* double_literal_in(const Expr& expression) {
    if (const Expr* inner = yielding_literal(expression)) return double_literal_in(*inner);
    const Expr* written = expression.IgnoreParenImpCasts();
    if (!written->getType()->isSpecificBuiltinType(BuiltinType::Double)) return nullptr;
    if (isa<FloatingLiteral>(written)) return written;
    if (const auto* name = dyn_cast<DeclRefExpr>(written))
        return name->getDecl()->getNameAsString().starts_with("M_") ? written : nullptr;
    for (const Stmt* child : written->children())
        if (const auto* operand = dyn_cast_or_null<Expr>(child))
            if (const Expr* literal = double_literal_in(*operand)) return literal;
    return nullptr;
}

} // namespace

const Expr* yielding_literal(const Expr& expression) {
    const auto* wrapper = dyn_cast<CXXConstructExpr>(expression.IgnoreParenCasts());
    const bool is_wrapper =
        wrapper && wrapper->getConstructor()->getParent()->getName() == "__literal";
    return is_wrapper ? wrapper->getArg(0) : nullptr;
}

Operand Lowering::lower(const Expr& expression, Use use) {
    if (const auto known = frame->stand_ins.find(&expression); known != frame->stand_ins.end())
        return known->second;
    const llvm::SaveAndRestore where(builder.where, located(expression.getExprLoc()));
    const Expr* inner = wrapped(expression);
    // The limits count what the user can count.
    const bool is_written = !inner && !isa<ImplicitCastExpr>(expression);
    const bool is_operator = is_written && !expression.children().empty();
    const llvm::SaveAndRestore depth(expression_depth, expression_depth + (is_operator ? 1 : 0));
    if (is_written && ++nodes > limits::nodes) give_up_on_size();
    if (expression_depth > limits::expression_depth)
        refuse(Message::operators_too_deep, limits::expression_depth);
    return inner ? lower(*inner, use) : dispatch(expression, use);
}

Operand Lowering::dispatch(const Expr& e, Use use) {
    if (const auto* node = dyn_cast<CastExpr>(&e)) return cast(*node, use);
    if (const auto* node = dyn_cast<DeclRefExpr>(&e)) return named(*node);
    if (const auto* node = dyn_cast<MemberExpr>(&e)) return member(*node, use);
    if (const auto* node = dyn_cast<CallExpr>(&e)) return lower_call(*node, use);
    if (const auto* node = dyn_cast<CXXConstructExpr>(&e)) return construct(*node, use);
    if (const auto* node = dyn_cast<BinaryOperator>(&e)) return binary(*node, use);
    if (const auto* node = dyn_cast<UnaryOperator>(&e)) return unary(*node);
    if (const auto* node = dyn_cast<ConditionalOperator>(&e)) return conditional(*node, use);
    if (const auto* node = dyn_cast<ArraySubscriptExpr>(&e)) return subscript(*node, use);
    if (const auto* node = dyn_cast<InitListExpr>(&e)) return initialiser_list(*node, use);
    if (const auto* node = dyn_cast<ArrayInitLoopExpr>(&e)) return copy_each(*node, use);
    if (const auto* node = dyn_cast<LambdaExpr>(&e)) return closure(*node, use);
    if (const auto* node = dyn_cast<PseudoObjectExpr>(&e)) return property(*node);
    if (const auto* node = dyn_cast<UnaryExprOrTypeTraitExpr>(&e)) return size_of(*node);
    if (const auto* node = dyn_cast<StringLiteral>(&e)) return string_table(*node);
    if (const auto* node = dyn_cast<FloatingLiteral>(&e))
        return builder.real(node->getValueAsApproximateDouble(), type_of(e).number);
    if (isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr, SizeOfPackExpr, TypeTraitExpr>(
            e) ||
        e.getStmtClass() == Stmt::ConceptSpecializationExprClass)
        return known_integer(e);
    if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr, GNUNullExpr>(e))
        return zero(e, use);
    if (isa<ArrayInitIndexExpr>(e)) return frame->copied_index;
    if (isa<CXXThisExpr>(e) && frame->self) return places.pointer_to(*frame->self);
    refuse(Message::unsupported, "this kind of expression");
}

ir::Values Lowering::values(const Operand& operand) {
    return operand.values.empty() && operand.place ? places.load(*operand.place) : operand.values;
}

Place Lowering::place(const Expr& expression, Use use) {
    Operand operand = lower(expression, use);
    if (operand.place && expression.getType().isConstQualified())
        return places.settled(std::move(*operand.place), Intent::read);
    if (operand.place) return std::move(*operand.place);
    if (use.needs_identity && expression.isLValue() && !expression.getType().isConstQualified() &&
        !expression.getType()->isFunctionType())
        refuse(Message::vector_choice_written);
    Place temporary = places.variable(type_of(expression));
    places.store(temporary, operand.values);
    return temporary;
}

const DataType& Lowering::type_of(QualType type) { return types.of(type, builder.where); }

const DataType& Lowering::type_of(const Expr& expression) { return type_of(expression.getType()); }

/// Our own code is blamed on the user's call.
Location Lowering::located(SourceLocation place) const {
    const Location found = program.location_of(place);
    return found.line > 0 ? found : builder.where;
}

ir::Value Lowering::known_integer(const Expr& expression) {
    const ir::Type type = type_of(expression).number;
    const llvm::APSInt number = expression.EvaluateKnownConstInt(program.ast);
    return builder.integer(number.extOrTrunc(64).getSExtValue(), type);
}

ir::Value Lowering::converted(Value value, ir::Type type) {
    const ir::Type from = builder.type(value);
    if (type.is_bool() && !from.is_bool())
        return builder.apply(Opcode::not_equal, {value, builder.zero(from)});
    return builder.convert(value, type.scalar);
}

ir::Value Lowering::converted(Value value, const DataType& type) {
    if (!type.is_half) return converted(value, type.number);
    Value real = builder.convert(value, Scalar::f32);
    if (builder.type(value) == Scalar::f64) {
        // A float that is cut short, and made odd if it lost anything, rounds as the double does.
        const Value back = builder.convert(real, Scalar::f64);
        const auto size = [&](Value x) {
            return builder.builtin(ir::Builtin::fabs, {x}, Scalar::f64);
        };
        const auto bit = [&](Value truth) { return builder.convert(truth, Scalar::u32); };
        const Value cut = builder.subtract(builder.reinterpret(real, Scalar::u32),
                                           bit(builder.less(size(value), size(back))));
        real = builder.reinterpret(
            builder.either(cut, bit(builder.apply(Opcode::not_equal, {back, value}))), Scalar::f32);
    }
    return builder.emit({.code = Opcode::to_half, .operands = {real}}, Scalar::u16);
}

ir::Value Lowering::as_read(Value value, const DataType& type) {
    return type.is_half
               ? builder.emit({.code = Opcode::from_half, .operands = {value}}, Scalar::f32)
               : value;
}

Operand Lowering::cast(const CastExpr& cast, Use use) {
    const Expr& operand = *cast.getSubExpr();
    const QualType from = operand.getType();
    const QualType to = cast.getType();
    if (const auto* written = dyn_cast<ExplicitCastExpr>(&cast); written && !yielding_literal(cast))
        note_type(written->getTypeAsWritten());
    switch (cast.getCastKind()) {
    case CK_LValueToRValue: return values(operand);
    case CK_NoOp:
    case CK_BitCast:
        if (cast.isGLValue() && operand.isGLValue() && isa<ExplicitCastExpr>(cast))
            check_pointer_cast(from, to);
        else if (to->isPointerType() && !to->isFunctionPointerType())
            check_pointer_cast(from->getPointeeType(), to->getPointeeType());
        return lower(operand, use);
    case CK_LValueBitCast:
        check_pointer_cast(from, to);
        return dereference(operand, address_of(operand), to);
    case CK_ConstructorConversion:
    case CK_UserDefinedConversion: return lower(operand, use);
    case CK_IntegralCast:
    case CK_IntegralToBoolean:
    case CK_IntegralToFloating:
    case CK_FloatingCast:
    case CK_FloatingToBoolean:
    case CK_FloatingToIntegral: return converted(number(operand), type_of(to));
    case CK_PointerToBoolean: return converted(value(operand), Scalar::boolean);
    case CK_ArrayToPointerDecay: return places.pointer_to(place(operand));
    case CK_NullToPointer: return places.null_pointer();
    case CK_ToVoid: lower(operand); return {};
    case CK_FunctionToPointerDecay: return values(operand);
    case CK_IntegralToPointer:
    case CK_PointerToIntegral: refuse(Message::unsupported, "a cast between pointer and integer");
    default: refuse(Message::unsupported, "this kind of cast");
    }
}

/// Every byte must keep its scalar type, also on its way through any `void*` in the kernel.
void Lowering::check_pointer_cast(QualType from, QualType to) {
    if (from.isConstQualified() && !to.isConstQualified()) refuse(Message::cast_drops_const);
    if (program.ast.hasSameUnqualifiedType(from, to)) return;
    const auto check = [&](QualType first, QualType second) {
        const DataType& a = type_of(first);
        const DataType& b = type_of(second);
        if (&a != &b && (!a.only_scalar() || a.only_scalar() != b.only_scalar()))
            refuse(Message::pointer_cast, a.spelling, b.spelling);
    };
    if (to->isVoidType()) {
        for (const QualType taken : taken_from_void) check(from, taken);
        if (!llvm::is_contained(made_void, from)) made_void.push_back(from);
    } else if (from->isVoidType()) {
        for (const QualType made : made_void) check(made, to);
        if (!llvm::is_contained(taken_from_void, to)) taken_from_void.push_back(to);
    } else {
        check(from, to);
    }
}

ir::Value Lowering::size_of(const UnaryExprOrTypeTraitExpr& query) {
    if (query.getKind() != UETT_SizeOf || !query.getTypeOfArgument()->isVariableArrayType())
        return known_integer(query);
    const Place array = query.isArgumentType()
                            ? Place{.type = &type_of(query.getArgumentType()),
                                    .extents = lengths_of(query.getArgumentType(), "the array")}
                            : place(*query.getArgumentExpr());
    // Our pointers are larger than those that every other `sizeof` counts.
    const QualType unit = program.ast.getBaseElementType(query.getTypeOfArgument());
    const Value units =
        builder.divide(places.bytes_of(array), builder.integer(type_of(unit).bytes));
    return builder.multiply(
        builder.convert(units, Scalar::u64),
        builder.integer(program.ast.getTypeSizeInChars(unit).getQuantity(), Scalar::u64));
}

/// A swizzle, which Clang has spelt out as calls on operands that are evaluated once.
Operand Lowering::property(const PseudoObjectExpr& access) {
    const bool writes = !isa<MSPropertyRefExpr>(access.getSyntacticForm()->IgnoreParens());
    Operand result;
    for (const Expr* step : access.semantics()) {
        Operand operand;
        if (const auto* shared = dyn_cast<OpaqueValueExpr>(step)) {
            const bool is_target = writes && step == access.getSemanticExpr(0);
            if (is_target && !shared->isLValue() && !shared->getType()->isPointerType())
                refuse(Message::swizzle_of_temporary);
            const Expr& source = *shared->getSourceExpr();
            operand = !is_target && source.isLValue()
                          ? Operand(place(source, {}))
                          : lower(source, {.needs_identity = is_target});
            frame->stand_ins[shared] = operand;
        } else {
            operand = lower(*step);
        }
        if (step == access.getResultExpr()) result = std::move(operand);
    }
    return result;
}

void Lowering::note_type(QualType spelt) {
    if (!frame->is_users || names_double || spelt->getContainedAutoType()) return;
    names_double = type_of(spelt.getNonReferenceType()).any([](const DataType& part) {
        return part.kind == Kind::number && part.number.scalar == Scalar::f64;
    });
}

void Lowering::note_double_arithmetic(const Expr& operation) {
    if (!frame->is_users || names_double) return;
    for (const Stmt* operand : operation.children()) {
        const Expr* literal = double_literal_in(*llvm::cast<Expr>(operand));
        if (!literal) continue;
        const SourceManager& sources = program.ast.getSourceManager();
        const auto token =
            CharSourceRange::getTokenRange(sources.getSpellingLoc(literal->getExprLoc()));
        const std::string text =
            Lexer::getSourceText(token, sources, program.ast.getLangOpts()).str();
        double_literals.emplace_back(located(literal->getExprLoc()),
                                     text + (isa<FloatingLiteral>(literal) ? "f" : "_F"));
        return;
    }
}

} // namespace bacon::frontend
