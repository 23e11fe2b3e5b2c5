// Variables, constants, fields and elements: finding them, and giving them their first values.
#include "frontend/lowering.hh"

#include <clang/AST/ASTContext.h>

#include <bit>

namespace bacon::frontend {
namespace {

using namespace clang;

/// The call of the constructor that makes a new container or list, if `variable` has one.
const CXXConstructExpr* allocation_of(const VarDecl& variable) {
    const Expr* initialiser = variable.getInit();
    const auto* call =
        initialiser ? dyn_cast<CXXConstructExpr>(initialiser->IgnoreImplicit()) : nullptr;
    return call && syntax::mark_of(*call->getConstructor()).name == "declare" ? call : nullptr;
}

bool does_nothing(const Expr* initialiser) {
    const auto* call = dyn_cast_or_null<CXXConstructExpr>(initialiser);
    return !initialiser || (call && call->getNumArgs() == 0 && call->getConstructor()->isTrivial());
}

/// The array that a subscript applies to, unless it applies to a pointer.
const Expr* array_of(const ArraySubscriptExpr& access) {
    const Expr* base = access.getBase()->IgnoreParenImpCasts();
    return base->getType()->isArrayType() ? base : nullptr;
}

std::string name_of_pointer(const Expr& expression) {
    const Expr* pointer = expression.IgnoreParenCasts();
    if (const auto* name = dyn_cast<DeclRefExpr>(pointer))
        return name->getDecl()->getNameAsString();
    if (const auto* field = dyn_cast<MemberExpr>(pointer))
        return field->getMemberDecl()->getNameAsString();
    if (const auto* step = dyn_cast<UnaryOperator>(pointer))
        return name_of_pointer(*step->getSubExpr());
    if (const auto* sum = dyn_cast<BinaryOperator>(pointer)) return name_of_pointer(*sum->getLHS());
    return {};
}

std::uint64_t bits_in_memory(ir::Constant scalar) {
    if (scalar.type != ir::Scalar::f32) return scalar.bits;
    return std::bit_cast<std::uint32_t>(static_cast<float>(scalar.real()));
}

} // namespace

void Lowering::declare(const VarDecl& variable) {
    const llvm::SaveAndRestore where(builder.where, located(variable.getLocation()));
    if (isa<DecompositionDecl>(variable)) refuse(Message::unsupported, "a structured binding");
    if (!variable.hasLocalStorage()) return;
    note_type(variable.getType());
    const std::string name = variable.getNameAsString();
    const Expr* initialiser = variable.getInit();
    if (variable.getType()->isReferenceType()) {
        Place referent = place(*initialiser);
        if (frame->is_users && !variable.isImplicit()) referent.name = name;
        frame->variables[&variable] = std::move(referent);
        return;
    }

    const DataType& type = type_of(variable.getType());
    const ir::Space space = space_of(variable, type);
    if (const CXXConstructExpr* allocation = allocation_of(variable)) {
        Values extents;
        for (unsigned i = 1; i < allocation->getNumArgs(); ++i)
            extents.push_back(value(*allocation->getArg(i)));
        const Place made =
            places.variable(type, name, space, places.narrowed_extents(extents, name));
        if (!frame->is_users) {
            ir::Memory& memory = builder.symbols.memory(made.address.memory);
            memory.name = frame->called_as + "()";
            memory.is_unzeroed = syntax::mark_of(variable).name == "unzeroed";
        }
        frame->variables[&variable] = rebindable(made);
        // It may outlast the function that makes it.
        kernel.has_steps |=
            space == ir::Space::global && !frame->is_kernel &&
            type_of(frame->function->getReturnType().getNonReferenceType()).holds(Kind::container);
        return;
    }
    if (type.kind == Kind::array && initialiser && variable.getType().isConstant(program.ast)) {
        if (const Default scalars = types.constant(*initialiser, type)) {
            frame->variables[&variable] = table(type, name, *scalars);
            return;
        }
    }
    const bool is_shared = space == ir::Space::local && !type.is_handle();
    if (is_shared && !does_nothing(initialiser)) refuse(Message::local_initialised, name);
    const Place& made = frame->variables[&variable] = places.variable(
        type, name, is_shared ? space : ir::Space::variable, lengths_of(variable.getType(), name));
    if (!initialiser) return;
    initialise(made, *initialiser);
    if (!frame->is_operator && expressions.is_named_once(*frame->function, variable))
        frame->initialisers[&variable] = frame->expression;
    end_expression();
}

/// A scope before a pointer, or before another name for a container, says where the elements are,
/// which the passes work out for themselves.
ir::Space Lowering::space_of(const VarDecl& variable, const DataType& type) {
    const std::string_view scope = syntax::mark_of(variable).name;
    if (type.kind == Kind::pointer || (type.is_handle() && !allocation_of(variable)))
        return ir::Space::variable;
    if (launch && type.kind == Kind::list) refuse(Message::belongs_in_setup, "a List");
    if (launch && (scope == "local" || scope == "global"))
        refuse(Message::belongs_in_setup, fmt::format("a '{}' variable", scope));
    if (type.kind == Kind::list) return ir::Space::list;
    if (scope == "local") return ir::Space::local;
    if (type.kind != Kind::container && scope == "global") refuse(Message::global_not_container);
    return type.kind == Kind::container && !launch && scope != "private" ? ir::Space::global
                                                                         : ir::Space::variable;
}

ir::Values Lowering::lengths_of(QualType type, const std::string& name) {
    Values lengths;
    while (const VariableArrayType* array = program.ast.getAsVariableArrayType(type)) {
        const Value length = value(*array->getSizeExpr()->IgnoreImpCasts());
        lengths.push_back(places.narrowed_extents({length}, name).front());
        type = array->getElementType();
    }
    return lengths;
}

Operand Lowering::named(const DeclRefExpr& reference) {
    const ValueDecl& declaration = *reference.getDecl();
    if (const auto once = frame->initialisers.extract(&declaration))
        expressions.join(once.mapped(), frame->expression);
    if (const auto found = frame->variables.find(&declaration); found != frame->variables.end())
        return found->second;
    if (isa<EnumConstantDecl>(declaration)) return known_integer(reference);
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
        return function_value(*function);

    const auto* variable = dyn_cast<VarDecl>(&declaration);
    if (variable && (!variable->hasLocalStorage() || reference.isNonOdrUse())) {
        const syntax::Mark mark = syntax::mark_of(*variable);
        const bool is_position = !is_users(*variable) && !mark.name.empty();
        return is_position ? position(*variable, mark) : global_constant(*variable);
    }
    if (has_refused) throw Refusal{}; // Its declaration was refused.
    refuse(Message::unsupported, fmt::format("this use of '{}'", declaration.getNameAsString()));
}

Operand Lowering::global_constant(const VarDecl& variable) {
    const VarDecl* key = variable.getCanonicalDecl();
    if (const auto known = constants.find(key); known != constants.end()) return known->second;
    const std::string name = variable.getNameAsString();
    const VarDecl* definition = nullptr;
    const Expr* initialiser = variable.getAnyInitializer(definition);
    if (!initialiser) refuse(Message::never_defined, name);
    if (is_users(variable)) note_type(definition->getType());

    const DataType& type = type_of(definition->getType().getNonReferenceType());
    if (const Default scalars = types.constant(*initialiser, type)) {
        if (type.kind != Kind::number || type.is_vector())
            return constants[key] = table(type, name, *scalars);
        return constants[key] = builder.symbols.value_of(scalars->front());
    }
    Frame file_scope{.is_users = is_users(variable), .depth = frame->depth + 1};
    const llvm::SaveAndRestore<Frame*> in_file_scope(frame, &file_scope);
    const llvm::SaveAndRestore<const Launch*> in_setup(launch, nullptr);
    ir::Region computation = builder.region([&] {
        const Place made = places.variable(type, name);
        constants[key] = made;
        initialise(made, *initialiser);
    });
    std::ranges::move(computation.ops, std::back_inserter(prologue));
    return constants[key];
}

Place Lowering::table(const DataType& type, std::string name,
                      const std::vector<ir::Constant>& scalars) {
    std::vector<std::uint8_t> contents(type.bytes);
    auto next = scalars.begin();
    for_each_scalar(type, [&](int offset, ir::Type scalar) {
        const std::uint64_t bits = next == scalars.end() ? 0 : bits_in_memory(*next++);
        for (int i = 0; i < scalar.scalar_bytes(); ++i) contents[offset + i] = bits >> 8 * i;
    });
    return places.whole(type, {.name = std::move(name),
                               .space = ir::Space::table,
                               .element_bytes = type.bytes,
                               .contents = std::move(contents)});
}

Place Lowering::string_table(const StringLiteral& literal) {
    const DataType& type = type_of(literal);
    std::vector<ir::Constant> characters;
    characters.reserve(literal.getLength());
    for (unsigned i = 0; i < literal.getLength(); ++i)
        characters.push_back(
            ir::Constant::of_integer(type.element->number, literal.getCodeUnit(i)));
    return table(type, "text", characters);
}

/// What stands before `.`, or what that before `->` points to.
Operand Lowering::object_of(const Expr& base, Use use) {
    if (!base.getType()->isPointerType())
        return lower(base, {.needs_identity = use.needs_identity});
    if (isa<CXXThisExpr>(base.IgnoreParenImpCasts()) && frame->self) return *frame->self;
    return dereference(base, values(base), base.getType()->getPointeeType());
}

Place Lowering::self_of(const Expr& object, Use use) {
    return object.getType()->isPointerType() ? *object_of(object, use).place : place(object, use);
}

Operand Lowering::member(const MemberExpr& access, Use use) {
    const ValueDecl* declaration = access.getMemberDecl();
    const auto* field = dyn_cast<FieldDecl>(declaration);
    const Operand whole = object_of(*access.getBase(), use);
    if (const auto* shared = dyn_cast<VarDecl>(declaration)) return global_constant(*shared);
    if (isa<EnumConstantDecl>(declaration)) return known_integer(access);
    if (!field) refuse(Message::function_pointer);

    const int index = static_cast<int>(field->getFieldIndex());
    if (!whole.place) return builder.extract(whole.values.front(), index);
    if (whole.place->type->kind == Kind::list) return size_of_list(*whole.place);
    if (whole.place->type->kind == Kind::container) {
        if (index == whole.place->type->rank) return places.pointer_to_elements(*whole.place);
        return places.opened(*whole.place).extents[index];
    }
    const Place part = field_of(*whole.place, *field);
    if (!field->getType()->isReferenceType()) return part;
    return places.referent(part, type_of(access));
}

Place Lowering::field_of(const Place& whole, const FieldDecl& field) {
    const Member& member = whole.type->members[field.getFieldIndex()];
    Place part = places.part(whole, *member.type, member.offset);
    if (frame->is_users) part.name += (whole.name.empty() ? "" : ".") + member.name;
    return part;
}

Place Lowering::subscript(const ArraySubscriptExpr& access, Use use) {
    // `i[a]` is C too, and then the index comes first.
    const bool is_reversed = access.getLHS() == access.getIdx();
    Value index = is_reversed ? value(*access.getIdx()) : Value{};
    const Expr* array = array_of(access);
    const Operand base = array ? Operand(place(*array)) : Operand(values(*access.getBase()));
    if (!is_reversed) index = value(*access.getIdx());
    if (array) return places.element(*base.place, {index}, use.reach);
    const Values address =
        places.advanced(base.values, index, stride_of(access.getBase()->getType()));
    if (use.reach == Reach::end)
        return {.type = &type_of(access), .address = {.which = address[0], .offset = address[1]}};
    return dereference(*access.getBase(), address, access.getType());
}

Place Lowering::dereference(const Expr& pointer, const Values& address, QualType type) {
    if (type->isVariableArrayType())
        refuse(Message::unsupported, "a pointer to an array of run-time length");
    return places.pointee(address, type_of(type), frame->is_users ? name_of_pointer(pointer) : "");
}

ir::Values Lowering::address_of(const Expr& expression) {
    const auto* inner = dyn_cast<UnaryOperator>(expression.IgnoreParens());
    if (inner && inner->getOpcode() == UO_Deref) return values(*inner->getSubExpr());
    if (expression.getType()->isFunctionType()) return values(expression);
    return places.pointer_to(place(expression, {.needs_identity = true, .reach = Reach::end}));
}

Place Lowering::destination(const Expr& expression, Use use) {
    return use.into ? *use.into : places.variable(type_of(expression));
}

/// A new object is zero already.
Operand Lowering::zero(const Expr& expression, Use use) {
    const DataType& type = type_of(expression);
    if (type.kind == Kind::nothing) return {};
    if (type.kind == Kind::number) return builder.zero(type.number);
    if (type.kind == Kind::pointer) return places.null_pointer();
    return destination(expression, use);
}

Operand Lowering::initialiser_list(const InitListExpr& list, Use use) {
    const CXXRecordDecl* record = list.getType()->getAsCXXRecordDecl();
    const bool is_aggregate = record || list.getType()->isArrayType();
    if (list.getNumInits() == 1 &&
        (!is_aggregate || list.isTransparent() || list.isStringLiteralInit()))
        return lower(*list.getInit(0), use);
    if (!is_aggregate) return zero(list, use);

    const Place whole = destination(list, use);
    if (record) {
        for (const FieldDecl* field : record->fields())
            initialise_field(whole, *field, *list.getInit(field->getFieldIndex()));
        return whole;
    }
    const int given = static_cast<int>(list.getNumInits());
    for (int i = 0; i < given; ++i)
        initialise(places.element_unchecked(whole, builder.integer(i)), *list.getInit(i));
    if (const Expr* filler = list.getArrayFiller(); filler && !isa<ImplicitValueInitExpr>(filler))
        places.for_each_element(whole, given,
                                [&](const Place& rest) { initialise(rest, *filler); });
    return whole;
}

/// How the copy constructor that C++ supplies copies an array, if its elements have their own.
Place Lowering::copy_each(const ArrayInitLoopExpr& loop, Use use) {
    frame->stand_ins[loop.getCommonExpr()] = place(*loop.getCommonExpr()->getSourceExpr());
    Place copy = destination(loop, use);
    builder.count(builder.integer(0), places.length_of(copy), builder.integer(1), [&](Value index) {
        frame->copied_index = index;
        initialise(places.element_unchecked(copy, index), *loop.getSubExpr());
    });
    return copy;
}

void Lowering::initialise(const Place& target, const Expr& initialiser) {
    const Operand made = lower(initialiser, {.into = &target});
    if (made.values.empty())
        places.copy(target, *made.place);
    else
        places.store(target, made.values);
}

void Lowering::initialise_field(const Place& whole, const FieldDecl& field,
                                const Expr& initialiser) {
    // A default initialiser may name the other fields.
    const llvm::SaveAndRestore self(frame->self,
                                    isa<CXXDefaultInitExpr>(initialiser) ? whole : frame->self);
    const Place part = field_of(whole, field);
    if (part.type->is_reference && !part.type->is_function)
        places.store(part, places.pointer_to(place(initialiser)));
    else
        initialise(part, initialiser);
}

Operand Lowering::assign(Place left, const Expr& right) {
    if (left.type->any(&DataType::is_function)) refuse(Message::function_pointer);
    const Kind kind = left.type->kind;
    Operand target = std::move(left);
    if (kind == Kind::number || kind == Kind::pointer) {
        target.values = values(right);
        places.store(*target.place, target.values);
    } else {
        places.copy(*target.place, place(right, {}));
    }
    end_expression();
    return target;
}

} // namespace bacon::frontend
