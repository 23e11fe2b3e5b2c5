// Calls and constructors. A primitive becomes an op, and any other function is inlined.
#include "frontend/lowering.hh"
#include "frontend/printing.hh"

#include <clang/AST/ASTContext.h>

namespace bacon::frontend {
namespace {

using namespace clang;
using ir::Opcode;

bool has_early_return(const CompoundStmt& body) {
    bool found = false;
    walk(body,
         [&](const Stmt& inner) { found |= isa<ReturnStmt>(inner) && &inner != body.body_back(); });
    return found;
}

/// What `&` is applied to, if `pointer` is an address that is taken on the spot.
const Expr* addressed_by(const Expr& pointer) {
    const Expr* written = pointer.IgnoreParens();
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(written);
        cast && cast->getCastKind() == CK_NoOp)
        return addressed_by(*cast->getSubExpr());
    const auto* address = dyn_cast<UnaryOperator>(written);
    return address && address->getOpcode() == UO_AddrOf ? address->getSubExpr() : nullptr;
}

} // namespace

Call parts_of(const CallExpr& call) {
    const FunctionDecl& callee = *call.getDirectCallee();
    const llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
    if (const auto* on_object = dyn_cast<CXXMemberCallExpr>(&call))
        return {callee, on_object->getImplicitObjectArgument(), arguments};
    if (isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee))
        return {callee, arguments.front(), arguments.drop_front()};
    return {callee, nullptr, arguments};
}

std::string_view called_primitive(const Stmt& statement) {
    const auto* expression = dyn_cast<Expr>(&statement);
    const auto* call = expression ? dyn_cast<CallExpr>(expression->IgnoreImplicit()) : nullptr;
    return call && call->getDirectCallee() ? syntax::mark_of(*call->getDirectCallee()).name : "";
}

bool Lowering::is_users(const Decl& declaration) const {
    return program.origin_of(declaration.getLocation()) < syntax::Origin::library;
}

ir::Values Lowering::each_value(llvm::ArrayRef<const Expr*> expressions) {
    Values each;
    for (const Expr* expression : expressions) each.push_back(value(*expression));
    return each;
}

Operand Lowering::lower_call(const CallExpr& expression, Use use) {
    const Call call = resolve(expression);
    const auto* method = dyn_cast<CXXMethodDecl>(&call.callee);
    if (const auto* of_object = dyn_cast<MemberExpr>(expression.getCallee()->IgnoreParenImpCasts());
        of_object && !call.object && expression.getDirectCallee())
        lower(*of_object->getBase());

    Operand result;
    const FunctionDecl* definition = call.callee.getDefinition();
    if (const syntax::Mark mark = syntax::mark_of(definition ? *definition : call.callee);
        mark.name == "kernel") {
        if (launch) refuse(Message::kernel_called, call.callee.getNameAsString());
        kernel.has_steps = true;
        result = inline_call(call, {.is_kernel = true}, {});
    } else if (!mark.name.empty()) {
        if (!expression.getDirectCallee()) refuse(Message::function_pointer);
        result = primitive(expression, mark, use);
    } else if (method && method->isTrivial() && method->getOverloadedOperator() == OO_Equal) {
        return assign(self_of(*call.object, {.needs_identity = true}), *call.arguments.front());
    } else if (call.callee.getBuiltinID() != 0 && frame->function &&
               frame->function->isDefaulted()) {
        // The assignment that C++ supplies copies an array with `__builtin_memcpy`.
        return assign(place(*addressed_by(*call.arguments[0]->IgnoreImpCasts())),
                      *addressed_by(*call.arguments[1]->IgnoreImpCasts()));
    } else {
        Frame callee{.is_users = is_users(call.callee)};
        if (call.object)
            callee.self =
                self_of(*call.object, {.needs_identity = callee.is_users || !method->isConst()});
        result = inline_call(call, std::move(callee), use);
    }
    if (!is_users(call.callee) && expression.getType()->isSpecificBuiltinType(BuiltinType::Double))
        note_double_arithmetic(expression);
    return result;
}

Operand Lowering::construct(const CXXConstructExpr& construction, Use use) {
    const CXXConstructorDecl& constructor = *construction.getConstructor();
    const Call call{constructor, nullptr, {construction.getArgs(), construction.getNumArgs()}};
    const DataType& type = type_of(construction);
    const std::string_view mark = syntax::mark_of(constructor).name;
    if (mark == "declare") refuse(Message::list_stored);
    if (mark == "retype") {
        Place other = places.opened(place(*call.arguments.front(), {}));
        other.type = &type;
        return other;
    }
    if (mark == "compose" && type.kind == Kind::number) {
        const Values components = each_value(call.arguments);
        return components.size() == 1 ? builder.splat(components[0], type.length)
                                      : builder.compose(components);
    }
    if (constructor.isTrivial()) {
        if (call.arguments.empty()) return zero(construction, use);
        const Expr& original = *call.arguments.front();
        if (type.kind == Kind::number) return values(original);
        if (type.is_handle()) return places.opened(place(original, {}));
        const Place copy = destination(construction, use);
        initialise(copy, original);
        return copy;
    }

    const std::function<void(const Place&)> build = [&](const Place& object) {
        if (object.type->kind == Kind::array) return places.for_each_element(object, 0, build);
        inline_call(call, {.is_users = is_users(constructor), .self = object}, {});
    };
    const Place made = destination(construction, use);
    build(made);
    return made;
}

Operand Lowering::inline_call(const Call& call, Frame callee, Use use) {
    const std::string name = call.callee.getNameAsString();
    if (!call.callee.hasBody(callee.function)) refuse(Message::never_defined, name);
    callee.depth = frame->depth + 1;
    callee.called_as = frame->is_users ? name : frame->called_as;
    if (callee.is_users && call_depth == limits::call_depth) {
        diagnostics.report(builder.where, Message::calls_too_deep, limits::call_depth);
        throw TooLarge{};
    }
    for (const ParmVarDecl* parameter : callee.function->parameters()) {
        if (callee.variables.contains(parameter)) continue;
        callee.variables[parameter] =
            bind(*parameter, *call.arguments[parameter->getFunctionScopeIndex()], callee);
    }
    if (callee.self && callee.is_users) callee.self->name.clear();
    const OverloadedOperatorKind symbol = call.callee.getOverloadedOperator();
    callee.is_operator = symbol != OO_None && symbol != OO_Call && symbol != OO_Subscript;
    callee.expression = callee.is_operator ? frame->expression : expressions.next();
    if (CXXOperatorCallExpr::isAssignmentOp(symbol)) end_expression();

    const llvm::SaveAndRestore<Frame*> inside(frame, &callee);
    const llvm::SaveAndRestore deeper(call_depth, call_depth + (callee.is_users ? 1 : 0));
    note_type(callee.function->getDeclaredReturnType());
    if (callee.is_kernel) return run_kernel();
    if (const auto* method = dyn_cast<CXXMethodDecl>(callee.function);
        method && method->getParent()->isLambda() && symbol == OO_Call)
        bind_captures(*method->getParent());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(callee.function)) {
        const Place self = *callee.self;
        for (const CXXCtorInitializer* part : constructor->inits()) {
            if (const FieldDecl* field = part->getMember())
                initialise_field(self, *field, *part->getInit());
            else
                initialise(self, *part->getInit());
            end_expression();
        }
    }
    return run_body(use);
}

/// Faults in the user's function use its names, and those in ours use the caller's.
Place Lowering::bind(const ParmVarDecl& parameter, const Expr& argument, const Frame& callee) {
    const bool is_users = callee.is_users;
    const QualType declared = parameter.getType();
    const DataType& type = type_of(declared.getNonReferenceType());
    if (is_users) note_type(declared);
    // Our functions do not care where a number is, and a copy spares them a pointer.
    const bool is_copy =
        !declared->isReferenceType() || callee.is_kernel ||
        (!is_users && type.kind == Kind::number && declared->getPointeeType().isConstQualified());
    Place bound;
    if (!is_copy) {
        bound = place(argument);
    } else if (type.is_handle()) {
        bound = rebindable(places.opened(place(argument, {})));
    } else {
        bound = places.variable(type, parameter.getNameAsString());
        // Nor do they take the end of an array: `atomic_inc(&a[i])` is an access to `a[i]`.
        if (const Expr* target = is_users ? nullptr : addressed_by(argument))
            places.store(bound, places.pointer_to(place(*target)));
        else
            initialise(bound, argument);
    }
    if (is_users) bound.name = parameter.getNameAsString();
    return bound;
}

Operand Lowering::run_body(Use use) {
    const auto& body = *llvm::cast<CompoundStmt>(frame->function->getBody());
    const Statements statements(body.body_begin(), body.body_end());
    const QualType returned = frame->function->getReturnType();
    use = {use.into, use.needs_identity && returned->isReferenceType()};
    if (!has_early_return(body)) {
        const auto* last = dyn_cast_or_null<ReturnStmt>(body.body_back());
        lower_statements(statements.drop_back(last ? 1 : 0));
        if (last && last->getRetValue()) return lower(*last->getRetValue(), use);
        if (returned->isVoidType()) return {};
        return places.variable(type_of(returned.getNonReferenceType())); // It ends in `fail`.
    }

    const DataType& type = type_of(returned.getNonReferenceType());
    frame->result_is_pointer = use.needs_identity && !type.is_handle();
    if (frame->result_is_pointer)
        frame->result = places.variable(type_of(returned));
    else if (type.kind != Kind::nothing)
        frame->result = use.into ? *use.into : places.variable(type);
    frame->first_memory = static_cast<int>(builder.symbols.memories.size());
    builder.block([&](ir::Label label) {
        frame->on_return = label;
        lower_statements(statements);
        return Values{};
    });
    if (frame->result_is_pointer) return places.pointee(places.load(*frame->result), type, {});
    return frame->result ? Operand(*frame->result) : Operand();
}

Operand Lowering::primitive(const CallExpr& expression, syntax::Mark mark, Use use) {
    const Call call = parts_of(expression);
    if (mark.name == "element" || mark.name == "component") {
        const Place whole = self_of(*call.object, {.needs_identity = use.needs_identity});
        return places.element(whole, each_value(call.arguments), use.reach);
    }
    if (mark.name == "atomic") return atomic(call, mark.detail);
    if (mark.name == "derivative") return derivative(expression, mark.detail);
    if (mark.name == "rebind") return rebind(call);
    if (mark.name == "clone") return clone(self_of(*call.object, {}));
    if (mark.name == "slice" || mark.name == "flat")
        return part_of_array(call, type_of(expression));
    if (mark.name == "list_as_array")
        return list_as_array(self_of(*call.object, {}), type_of(expression));
    if (mark.name == "is_wide")
        return derivative_depth > 0 ? builder.boolean(false)
                                    : builder.call(ir::Call::call_is_wide, {}, ir::Scalar::boolean);
    if (mark.name == "share")
        return launch ? builder.share(place(*call.arguments[0]).address.memory)
                      : builder.integer(-1);
    if (mark.name == "push") {
        push(call);
    } else if (mark.name == "barrier") {
        need_body("a barrier");
        lower(*call.arguments.front());
        builder.append({.code = Opcode::barrier});
    } else if (mark.name == "assert") {
        places.insist(value(*call.arguments[0]),
                      [&] { fail(*call.arguments[1], *call.arguments[2]); });
    } else if (mark.name == "fail") {
        fail(*call.arguments[0], *call.arguments[1]);
    } else if (mark.name == "printf") {
        print(call);

    } else if (mark.name == "condition") {
        refuse(Message::vector_as_condition, type_of(*call.object).spelling);

    } else {
        return operation(expression, mark);
    }
    return zero(expression, {});
}

ir::Value Lowering::operation(const CallExpr& expression, syntax::Mark mark) {
    const bool is_unfused_multiply = mark.name == "unfused_multiply";
    const std::optional<Opcode> code =
        is_unfused_multiply ? Opcode::multiply : ir::named<Opcode>(mark.name);
    const bool is_pure = code && (ir::kind_of(*code) == ir::OpKind::arithmetic ||
                                  ir::kind_of(*code) == ir::OpKind::query);
    if (!is_pure) refuse(Message::unsupported, "this call");
    const DataType& result = type_of(expression);
    const auto arguments = parts_of(expression).arguments;
    if (code == Opcode::reinterpret)
        return builder.reinterpret(value(*arguments[0]), result.number.scalar);
    Values operands;
    for (const Expr* argument : arguments) operands.push_back(number(*argument));
    if (code == Opcode::convert) return converted(operands[0], result);
    const ir::Type type = result.is_half ? ir::Scalar::f32 : result.number;
    if (code == Opcode::divide || code == Opcode::remainder) places.check_divisor(operands[1]);
    ir::Op op{.code = *code, .operands = std::move(operands)};
    if (code == Opcode::builtin) op.attribute = ir::named<ir::Builtin>(mark.detail).value();
    if (code == Opcode::across) op.attribute = ir::named<ir::Combiner>(mark.detail).value();
    return converted(is_unfused_multiply ? builder.emit(std::move(op), type)
                                         : numbered(std::move(op), type),
                     result);
}

ir::Value Lowering::atomic(const Call& call, std::string_view name) {
    need_body("an atomic");
    const Expr& pointer = *call.arguments.front();
    const Expr* addressed = addressed_by(pointer);
    const Place target = addressed ? place(*addressed) : self_of(pointer, {});
    const Values data = each_value(call.arguments.drop_front());
    const ir::Type type = builder.type(data.back());
    const auto update = [&](const ir::Address& address) {
        ir::Op op = ir::make_access(Opcode::atomic, address, data);
        op.attribute = ir::named<ir::Atomic>(name).value();
        return Values{builder.emit(std::move(op), type)};
    };
    return places.modify(target, update, type).front();
}

void Lowering::push(const Call& call) {
    need_body("'push'");
    const Place list = self_of(*call.object, {});
    if (list.address.which) refuse(Message::list_stored);
    const Place element = place(*call.arguments.front(), {});
    ir::Op op = ir::make_access(Opcode::push, list.address, places.load_scalars(element));
    op.offsets = scalar_offsets(*element.type);
    builder.append(std::move(op));
}

std::optional<std::string> Lowering::text_of(const Expr& expression) {
    const Expr* text = expression.IgnoreParenImpCasts();
    if (const auto* omitted = dyn_cast<CXXDefaultArgExpr>(text))
        return text_of(*omitted->getExpr());
    if (const auto* literal = dyn_cast<StringLiteral>(text);
        literal && literal->getCharByteWidth() == 1)
        return literal->getString().split('\0').first.str();
    const auto* name = dyn_cast<DeclRefExpr>(text);
    const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!variable || isa<ParmVarDecl>(variable) || !variable->getType().isConstant(program.ast) ||
        !variable->getInit() || !isa<StringLiteral>(variable->getInit()->IgnoreParenImpCasts()))
        return std::nullopt;
    return text_of(*variable->getInit());
}

void Lowering::fail(const Expr& text, const Expr& data) {
    const std::optional<std::string> message = text_of(text);
    if (!message) refuse(Message::text_not_literal);
    const Value shown = builder.convert(value(data), ir::Scalar::i64);
    builder.fault({ir::Fault::Kind::user, *message, builder.where}, {shown});
}

void Lowering::print(const Call& call) {
    const std::optional<std::string> format = text_of(*call.arguments.front());
    if (!format) refuse(Message::text_not_literal);
    std::vector<Printable> arguments;
    for (const Expr* argument : call.arguments.drop_front()) {
        // C's promotion to double would be of no use, and some devices have none.
        const auto* promotion = dyn_cast<ImplicitCastExpr>(argument);
        if (promotion && promotion->getCastKind() == CK_FloatingCast)
            argument = promotion->getSubExpr();
        if (std::optional<std::string> text = text_of(*argument))
            arguments.emplace_back(std::move(*text));
        else if (type_of(*argument).kind == Kind::number)
            arguments.emplace_back(number(*argument));
        else
            refuse(Message::printf_argument, type_of(*argument).spelling);
    }
    lower_printf(builder, diagnostics, *format, arguments);
}

} // namespace bacon::frontend
