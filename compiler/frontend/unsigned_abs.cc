#include "frontend/unsigned_abs.hh"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace bacon::frontend {
namespace {

using namespace clang;

/// A scalar, or a vector's components.
struct Number {
    QualType element;
    std::uint64_t width = 1;

    [[nodiscard]] bool is_vector() const { return width > 1; }
    [[nodiscard]] bool is_floating() const { return element->isFloatingType(); }
    [[nodiscard]] bool is_unsigned() const {
        return element->isUnsignedIntegerType() && !element->isBooleanType();
    }
};

Number number_of(QualType type) {
    const auto* instance =
        dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    if (!instance || instance->getName() != "__vec") return {type};
    const TemplateArgumentList& arguments = instance->getTemplateArgs();
    return {arguments[0].getAsType(), arguments[1].getAsIntegral().getZExtValue()};
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return llvm::is_contained(names, name);
}

/// What has the same value as `expression`, or is the vector that it is a part of.
const Expr* source_of(const Expr& expression) {
    const Expr* e = &expression;
    if (const auto* node = dyn_cast<ParenExpr>(e)) return node->getSubExpr();
    if (const auto* node = dyn_cast<FullExpr>(e)) return node->getSubExpr();
    if (const auto* node = dyn_cast<MaterializeTemporaryExpr>(e)) return node->getSubExpr();
    if (const auto* node = dyn_cast<OpaqueValueExpr>(e)) return node->getSourceExpr();
    if (const auto* node = dyn_cast<PseudoObjectExpr>(e)) return node->getSyntacticForm();
    if (const auto* node = dyn_cast<MSPropertyRefExpr>(e)) return node->getBaseExpr();
    if (const auto* node = dyn_cast<MemberExpr>(e))
        return number_of(node->getBase()->getType()).is_vector() ? node->getBase() : nullptr;
    return nullptr;
}

const Decl* named_by(const Expr& expression) {
    const auto* name = dyn_cast<DeclRefExpr>(expression.IgnoreParenImpCasts());
    return name ? name->getDecl() : nullptr;
}

const Expr* only_returned_value(const FunctionDecl& function) {
    const auto* body = dyn_cast_or_null<CompoundStmt>(function.getBody());
    const auto* last = body ? dyn_cast_or_null<ReturnStmt>(body->body_back()) : nullptr;
    return last ? last->getRetValue() : nullptr;
}

} // namespace

UnsignedAbs::Meaning UnsignedAbs::meaning_of(const Expr& expression) {
    if (expression.getType().isNull() || expression.isTypeDependent()) return {};
    // The entry comes first, as a variable may be initialised from itself.
    if (const auto [known, is_new] = meanings.try_emplace(&expression); !is_new)
        return known->second;
    const Meaning meaning = work_out(expression);
    return meanings[&expression] = meaning;
}

UnsignedAbs::Meaning UnsignedAbs::work_out(const Expr& e) {
    if (const Expr* source = source_of(e)) return meaning_of(*source);
    if (const auto* node = dyn_cast<CastExpr>(&e))
        return conversion(e, {node->getSubExpr()}, isa<ExplicitCastExpr>(e));
    if (const auto* node = dyn_cast<CXXConstructExpr>(&e);
        node && number_of(e.getType()).is_vector())
        return conversion(e, {node->arg_begin(), node->arg_end()}, isa<CXXTemporaryObjectExpr>(e));
    if (const auto* node = dyn_cast<CallExpr>(&e); node && node->getDirectCallee())
        return call(*node);
    if (const auto* node = dyn_cast<ConditionalOperator>(&e))
        return joined(e.getType(), {node->getTrueExpr(), node->getFalseExpr()});
    if (const auto* node = dyn_cast<UnaryOperator>(&e))
        return operation(UnaryOperator::getOpcodeStr(node->getOpcode()), e.getType(),
                         {node->getSubExpr()});
    if (const auto* node = dyn_cast<BinaryOperator>(&e)) {
        const auto* compound = dyn_cast<CompoundAssignOperator>(node);
        return operation(node->getOpcodeStr(),
                         compound ? compound->getComputationLHSType() : node->getLHS()->getType(),
                         {node->getLHS(), node->getRHS()});
    }
    if (const auto* named = dyn_cast_or_null<VarDecl>(named_by(e))) return variable(*named, e);
    if (const auto* named = dyn_cast_or_null<EnumConstantDecl>(named_by(e)))
        return {named->getInitVal().isNegative() ? Sign::may_be_negative : Sign::never_negative};
    if (number_of(e.getType()).is_unsigned()) return {Sign::never_negative, nullptr, true};
    return {isa<IntegerLiteral, CharacterLiteral>(e) ? Sign::never_negative : Sign::unknown};
}

/// A variable is judged by its first value, and a parameter by its default.
UnsignedAbs::Meaning UnsignedAbs::variable(const VarDecl& declaration, const Expr& use) {
    const Expr* initial = declaration.getInit();
    const Meaning first = initial ? meaning_of(*initial) : Meaning{};
    if (number_of(use.getType()).is_unsigned()) {
        const bool is_deduced = declaration.getType()->getContainedAutoType() != nullptr;
        return is_deduced && first.abs ? first : Meaning{Sign::never_negative, nullptr, true};
    }
    if (declaration.getName().find('$') == 0) return {Sign::never_negative};
    const bool may_change =
        !declaration.getType().isConstQualified() || isa<ParmVarDecl>(declaration);
    return {may_change ? std::max(first.sign, Sign::unknown) : first.sign};
}

UnsignedAbs::Meaning UnsignedAbs::call(const CallExpr& expression) {
    const FunctionDecl& callee = *expression.getDirectCallee();
    const Number result = number_of(expression.getType());
    const Meaning plain =
        result.is_unsigned() ? Meaning{Sign::never_negative, nullptr, true} : Meaning{};
    if (program.origin_of(callee.getLocation()) != syntax::Origin::prelude) {
        const bool is_deduced = callee.getDeclaredReturnType()->getContainedAutoType() != nullptr;
        const Expr* returned = is_deduced ? only_returned_value(callee) : nullptr;
        return returned ? meaning_of(*returned) : plain;
    }
    const Operands operands(expression.arg_begin(), expression.arg_end());
    if (operands.empty()) return plain;
    if (const char* symbol = getOperatorSpelling(callee.getOverloadedOperator())) {
        const auto vector = llvm::find_if(operands, [](const Expr* operand) {
            return number_of(operand->getType()).is_vector();
        });
        if (vector == operands.end()) return plain;
        if (callee.getOverloadedOperator() != OO_Subscript)
            return operation(symbol, (*vector)->getType(), operands);
        return vector == operands.begin() ? meaning_of(**vector) : plain;
    }

    const std::string name = callee.getNameAsString();
    if (is_one_of(name, {"min", "max", "clamp"}))
        return operation(name, expression.getType(), operands);
    if (name == "select") return joined(expression.getType(), {operands[0], operands[1]});
    const bool is_abs = is_one_of(name, {"abs", "abs_diff"});
    if (is_abs || name.find("_sat") != std::string::npos ||
        (result.is_floating() && !name.starts_with("as_")))
        for (const Expr* operand : operands) needs_sign(meaning_of(*operand));
    if (name.starts_with("convert_")) return conversion(expression, operands, true);
    if (!is_abs || !result.is_unsigned()) return plain;
    const bool takes_unsigned = llvm::any_of(
        operands, [&](const Expr* operand) { return meaning_of(*operand).is_unsigned; });
    return takes_unsigned ? plain : Meaning{Sign::never_negative, &expression};
}

UnsignedAbs::Meaning UnsignedAbs::conversion(const Expr& result, const Operands& parts,
                                             bool is_written) {
    const Number to = number_of(result.getType());
    if (!to.element->isArithmeticType()) return {};
    for (const Expr* part : parts) {
        const Meaning meaning = meaning_of(*part);
        if (!meaning.abs) continue;
        const QualType from = number_of(part->getType()).element;
        if (to.is_floating() || (from->isArithmeticType() && program.ast.getTypeSize(to.element) >
                                                                 program.ast.getTypeSize(from)))
            needs_sign(meaning);
    }
    if (is_written && to.is_unsigned()) return {Sign::never_negative, nullptr, true};
    return joined(result.getType(), parts);
}

/// `type` is the one in which the operands meet.
UnsignedAbs::Meaning UnsignedAbs::operation(std::string_view name, QualType type,
                                            const Operands& operands) {
    if (is_one_of(name, {"!", "&&", "||", "==", "!="})) return {Sign::never_negative};
    if (name == ",") return meaning_of(*operands.back());
    if (name == "=") return meaning_of(*operands.front());
    const bool is_shift = name.starts_with("<<") || name.starts_with(">>");
    Meaning result = joined(type, is_shift ? Operands{operands.front()} : operands);
    const Meaning first = meaning_of(*operands.front());

    if (is_one_of(name, {"<", "<=", ">", ">=", "min", "max", "clamp", "/", "/=", "%", "%=", ">>",
                         ">>="})) {
        for (const Expr* operand : operands) needs_sign(meaning_of(*operand));
        // `abs(d) < limit` is everyday code, but what is clamped or divided may well be negative.
        const bool doubts_first = name == "clamp" || name.starts_with('/') || name.starts_with('%');
        if (doubts_first && !first.abs && first.sign == Sign::unknown)
            result.sign = Sign::may_be_negative;
        needs_sign(result);
        if (!is_shift && (name.starts_with('<') || name.starts_with('>'))) return {};
        // One warning is enough.
        if (result.abs) result.sign = Sign::never_negative;
    } else if (name == "-=" && first.abs) {
        needs_sign({Sign::may_be_negative, first.abs});
    } else if (name == "-" || name == "~") {
        const bool goes_below =
            result.abs || operands.size() == 1 || first.sign == Sign::may_be_negative;
        result.sign = goes_below ? Sign::may_be_negative : Sign::unknown;
    } else if (name == "*" && result.abs && operands.size() == 2) {
        // `x * abs(x)` is written for the sake of its sign.
        const Decl* signed_one = named_by(*result.abs->getArg(0));
        if (signed_one &&
            (signed_one == named_by(*operands[0]) || signed_one == named_by(*operands[1])))
            result.sign = Sign::may_be_negative;
    } else if (name == "&") {
        result.sign = std::min(first.sign, meaning_of(*operands.back()).sign);
    }
    return name.ends_with('=') ? first : result;
}

UnsignedAbs::Meaning UnsignedAbs::joined(QualType type, const Operands& operands) {
    Meaning all{Sign::never_negative};
    for (const Expr* operand : operands) {
        const Meaning one = meaning_of(*operand);
        all = {std::max(all.sign, one.sign), all.abs ? all.abs : one.abs,
               all.is_unsigned || one.is_unsigned};
    }
    if (!number_of(type).is_unsigned()) return {all.sign};
    return all.is_unsigned ? Meaning{Sign::never_negative, nullptr, true} : all;
}

void UnsignedAbs::needs_sign(const Meaning& meaning) {
    if (!meaning.abs || meaning.sign != Sign::may_be_negative) return;
    const Location where = program.location_of(meaning.abs->getExprLoc());
    if (where.line == 0) return;
    const Number number = number_of(meaning.abs->getType());
    const std::uint64_t bits = program.ast.getTypeSize(number.element);
    const char* element = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
    diagnostics.report(
        where, Message::abs_is_unsigned, meaning.abs->getDirectCallee()->getNameAsString(),
        number.is_vector() ? fmt::format("convert_{}{}", element, number.width) : element);
}

} // namespace bacon::frontend
