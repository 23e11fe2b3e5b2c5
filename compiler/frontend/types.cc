#include "frontend/types.hh"

#include "frontend/limits.hh"
#include "frontend/refusal.hh"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticAST.h>

namespace bacon::frontend {
namespace {

using Kind = DataType::Kind;
using llvm::dyn_cast;

std::int64_t round_up(std::int64_t bytes, int alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

DataType number(ir::Type type) {
    const int bytes = type.scalar_bytes() * (type.width == 3 ? 4 : type.width);
    return {Kind::number, ir::name_of(type), bytes, bytes, type};
}

std::optional<ir::Scalar> scalar_of(const clang::ASTContext& ast, clang::QualType type) {
    if (!type->isBuiltinType()) return std::nullopt;
    if (type->isBooleanType()) return ir::Scalar::boolean;
    if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return ir::Scalar::f32;
    if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return ir::Scalar::f64;
    if (!type->isIntegerType() || ast.getTypeSize(type) > 64) return std::nullopt;
    return ir::integer_of(static_cast<int>(ast.getTypeSize(type)) / 8, type->isSignedIntegerType());
}

std::int64_t to_integer(const llvm::APSInt& number) {
    return number.isSigned() ? number.getSExtValue()
                             : static_cast<std::int64_t>(number.getZExtValue());
}

llvm::ArrayRef<clang::TemplateArgument> arguments_of(const clang::TagDecl& declaration) {
    const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration);
    return instance ? instance->getTemplateArgs().asArray()
                    : llvm::ArrayRef<clang::TemplateArgument>{};
}

/// Whatever `value` leaves out is zero.
void flatten(const clang::APValue& value, const DataType& type,
             std::vector<ir::Constant>& scalars) {
    if (value.isInt()) {
        scalars.push_back(ir::Constant::of_integer(type.number, to_integer(value.getInt())));
    } else if (value.isFloat() && type.is_half) {
        scalars.push_back({type.number, value.getFloat().bitcastToAPInt().getZExtValue()});
    } else if (value.isFloat()) {
        scalars.push_back(ir::Constant::of_real(type.number, value.getFloat().convertToDouble()));
    } else if (value.isArray()) {
        for (unsigned i = 0; i < value.getArraySize(); ++i) {
            const bool is_given = i < value.getArrayInitializedElts();
            flatten(is_given ? value.getArrayInitializedElt(i) : value.getArrayFiller(),
                    *type.element, scalars);
        }
    } else if (value.isStruct()) {
        for (unsigned i = 0; i < value.getStructNumFields(); ++i)
            flatten(value.getStructField(i), *type.members[i].type, scalars);
    } else {
        for_each_scalar(type, [&](int, ir::Scalar scalar) {
            scalars.push_back(ir::Constant::of_integer(scalar, 0));
        });
    }
}

} // namespace

/// `excused` is a reason that Clang may give why the value is not strictly a constant.
Default Types::evaluate(const clang::Expr& value, const DataType& type, unsigned excused) const {
    llvm::SmallVector<clang::PartialDiagnosticAt, 4> reasons;
    clang::Expr::EvalResult result;
    result.Diag = &reasons;
    if (type.bytes > limits::constant_bytes)
        refuse(diagnostics, program.location_of(value.getExprLoc()), Message::constant_too_large,
               limits::constant_bytes >> 20);
    if (!type.is_plain() || value.isValueDependent() ||
        !value.EvaluateAsRValue(result, program.ast) || result.HasSideEffects ||
        result.HasUndefinedBehavior ||
        (!reasons.empty() && reasons.front().second.getDiagID() != excused))
        return std::nullopt;
    std::vector<ir::Constant> scalars;
    flatten(result.Val, type, scalars);
    return scalars;
}

Default Types::constant(const clang::Expr& value, const DataType& type) const {
    return evaluate(value, type, 0);
}

Default Types::host_default(const clang::Expr* value, const DataType& type) const {
    if (!value) return std::vector<ir::Constant>{};
    return evaluate(*value, type, clang::diag::note_constexpr_ltor_non_constexpr);
}

const DataType& Types::of(clang::QualType type, Location where) {
    const clang::Type* key = program.ast.getCanonicalType(type).getTypePtr();
    if (const auto found = known.find(key); found != known.end()) return found->second;
    return known[key] = describe(clang::QualType(key, 0), where);
}

const clang::CXXRecordDecl* Types::record_of(const DataType& type) const {
    for (const auto& [key, described] : known)
        if (&described == &type) return key->getAsCXXRecordDecl();
    return nullptr;
}

DataType Types::describe(clang::QualType type, Location where) {
    if (type->isVoidType()) return {Kind::nothing, "void", 1};
    if (const auto scalar = scalar_of(program.ast, type)) return number(*scalar);
    if (type->isHalfType()) {
        DataType half = number(ir::Scalar::u16);
        half.spelling = "half";
        half.is_half = true;
        return half;
    }
    if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType() ||
        type->isFunctionType()) {
        DataType pointer{Kind::pointer, "a pointer", 16, 8};
        pointer.is_function = type->isFunctionType() || type->isFunctionPointerType();
        pointer.is_reference = type->isReferenceType() || pointer.is_function;
        return pointer;
    }
    if (const auto* elements = program.ast.getAsArrayType(type)) return array(*elements, where);
    if (const auto* declaration = type->getAsCXXRecordDecl()) return record(*declaration, where);
    if (const auto* named = type->getAs<clang::EnumType>())
        return enumeration(*named->getDecl(), where);
    refuse(diagnostics, where, Message::unsupported_type, type.getAsString());
}

const DataType& Types::element(clang::QualType type, Location where) {
    const DataType& described = of(type, where);
    if (!described.is_plain() || described.kind == Kind::nothing)
        refuse(diagnostics, where, Message::element_not_plain, described.spelling);
    return described;
}

DataType Types::array(const clang::ArrayType& array, Location where) {
    DataType type{.kind = Kind::array, .element = &of(array.getElementType(), where)};
    if (type.element->any(&DataType::is_handle))
        refuse(diagnostics, where, Message::element_not_plain, type.element->spelling);
    type.alignment = type.element->alignment;
    type.fields = type.element->fields;
    type.spelling = type.element->spelling + "[]";
    type.length = DataType::run_time_length;
    if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(&array)) {
        const std::uint64_t length = fixed->getSize().getLimitedValue(limits::object_bytes + 1);
        if (length * type.element->bytes > limits::object_bytes)
            refuse(diagnostics, where, Message::type_too_large, type.spelling);
        type.length = static_cast<int>(length);
        type.bytes = type.length * type.element->bytes;
    } else if (!llvm::isa<clang::VariableArrayType>(array)) {
        refuse(diagnostics, where, Message::unsupported_type, type.spelling);
    }
    return type;
}

DataType Types::enumeration(const clang::EnumDecl& declaration, Location where) {
    DataType type = number(of(declaration.getIntegerType(), where).number);
    name(type, declaration, where);
    type.declaration->kind = declaration.isScoped() ? ir::Declaration::Kind::scoped_enumeration
                                                    : ir::Declaration::Kind::enumeration;
    type.declaration->underlying = type.number.scalar;
    for (const clang::EnumConstantDecl* enumerator : declaration.enumerators())
        type.declaration->enumerators.push_back(
            {enumerator->getNameAsString(),
             ir::Constant::of_integer(type.number, to_integer(enumerator->getInitVal()))});
    return type;
}

DataType Types::handle(const clang::CXXRecordDecl& declaration, Location where) {
    const syntax::Mark mark = syntax::mark_of(declaration);
    DataType type{.kind = mark.name == "list" ? Kind::list : Kind::container,
                  .alignment = 4,
                  .element = &element(arguments_of(declaration).front().getAsType(), where),
                  .rank = mark.detail.empty() ? 0 : mark.detail.front() - '0',
                  .image = mark.name == "image"};
    type.spelling = fmt::format("{}<{}>", declaration.getNameAsString(), type.element->spelling);
    type.bytes = 4 * values_in_handle(type, has_slices);
    return type;
}

DataType Types::record(const clang::CXXRecordDecl& declaration, Location where) {
    program.complete(declaration);
    const std::string_view mark = syntax::mark_of(declaration).name;
    if (mark == "array" || mark == "image" || mark == "list") return handle(declaration, where);
    if (!declaration.hasDefinition() || declaration.isInvalidDecl())
        refuse(diagnostics, where, Message::never_defined, declaration.getNameAsString());

    DataType type{Kind::record};
    name(type, declaration, where);
    if (declaration.isLambda()) type.spelling = "a lambda";
    lay_out(type, *declaration.getDefinition(), where);
    if (mark == "vector") {
        const DataType& component = *type.members.front().type;
        if (component.is_half)
            refuse(diagnostics, where, Message::unsupported_type, "a vector of half");
        DataType vector = number({component.number.scalar, static_cast<int>(type.members.size())});
        vector.element = &component;
        vector.length = vector.number.width;
        vector.members = std::move(type.members);
        return vector;
    }
    // Clang has folded `sizeof` by its own layout, and the host gets no attributes.
    const clang::TypeInfoChars clangs =
        program.ast.getTypeInfoInChars(declaration.getTypeForDecl());
    if (type.is_plain() &&
        (clangs.Width.getQuantity() != type.bytes || clangs.Align.getQuantity() != type.alignment))
        refuse(diagnostics, type.where.line > 0 ? type.where : where, Message::layout_changed,
               type.spelling);
    return type;
}

void Types::lay_out(DataType& type, const clang::CXXRecordDecl& declaration, Location where) {
    std::int64_t end = 0;
    for (const clang::FieldDecl* field : declaration.fields()) {
        Member member{.name = field->getNameAsString(),
                      .where = program.location_of(field->getLocation())};
        const Location blamed = member.where.line > 0 ? member.where : where;
        member.type = &of(field->getType(), blamed);
        if (member.type->kind == Kind::list && declaration.isLambda())
            member.type = &of(program.ast.getLValueReferenceType(field->getType()), blamed);
        if (member.type->kind == Kind::list) refuse(diagnostics, blamed, Message::list_stored);
        member.initial = host_default(field->getInClassInitializer(), *member.type);
        member.offset = static_cast<int>(round_up(end, member.type->alignment));
        end = std::int64_t{member.offset} + member.type->bytes;
        if (end > limits::object_bytes)
            refuse(diagnostics, blamed, Message::type_too_large, type.spelling);
        type.fields += 1 + member.type->fields;
        if (type.fields > limits::fields)
            refuse(diagnostics, blamed, Message::too_many_fields, type.spelling, limits::fields);
        type.alignment = std::max(type.alignment, member.type->alignment);
        type.members.push_back(std::move(member));
    }
    type.bytes = static_cast<int>(round_up(std::max<std::int64_t>(end, 1), type.alignment));
}

void Types::name(DataType& type, const clang::TagDecl& declaration, Location where) {
    using Origin = ir::Declaration::Origin;
    ir::Declaration& host = type.declaration.emplace();
    const syntax::Origin origin = program.origin_of(declaration.getLocation());
    host.origin = origin == syntax::Origin::main_file       ? Origin::main_file
                  : origin == syntax::Origin::included_file ? Origin::included_file
                                                            : Origin::library;
    type.where = program.location_of(declaration.getLocation());
    if (host.origin == Origin::library) {
        host.name = declaration.getNameAsString();
        for (const clang::TemplateArgument& argument : arguments_of(declaration))
            if (origin == syntax::Origin::library && argument.getKind() == argument.Type)
                type.arguments.push_back(&of(argument.getAsType(), where));
    } else {
        host.name = host_name(declaration, where);
    }
    type.spelling = declaration.getIdentifier() ? declaration.getNameAsString() : host.name;
    for (const auto* scope = declaration.getDeclContext(); scope; scope = scope->getParent()) {
        const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
        if (space && !space->isAnonymousNamespace() && !space->getNameAsString().starts_with("__"))
            host.namespaces.insert(host.namespaces.begin(), space->getNameAsString());
        else if (const auto* outer = dyn_cast<clang::TagDecl>(scope))
            host.namespaces.insert(host.namespaces.begin(), host_name(*outer, where));
    }
}

/// `Pair<int, 3>` is `Pair_int_3`. A type without a name takes that of its typedef, or its place.
std::string Types::host_name(const clang::TagDecl& declaration, Location where) {
    const clang::NamedDecl* named = declaration.getTypedefNameForAnonDecl();
    std::string name = (named ? named : &declaration)->getNameAsString();
    if (!named && !declaration.getIdentifier()) {
        const Location own = program.location_of(declaration.getLocation());
        name = fmt::format("Unnamed_{}_{}", own.line, own.column);
    }

    for (const clang::TemplateArgument& argument : arguments_of(declaration)) {
        std::string text;
        if (argument.getKind() == argument.Integral) {
            text = std::to_string(to_integer(argument.getAsIntegral()));
        } else if (argument.getKind() == argument.Type) {
            const clang::TagDecl* tag = argument.getAsType()->getAsTagDecl();
            text = tag && syntax::mark_of(*tag).name.empty()
                       ? host_name(*tag, where)
                       : of(argument.getAsType(), where).spelling;
        }
        std::erase_if(text, [](char c) { return c == '>' || c == ']'; });
        std::ranges::replace_if(
            text, [](char c) { return c == '<' || c == '[' || c == '-' || c == ' '; }, '_');
        name += "_" + text;
    }
    return name;
}

} // namespace bacon::frontend
