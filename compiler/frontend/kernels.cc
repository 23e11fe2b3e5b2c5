// A kernel's own shape: parameters, SETUP, BODY and the result.
#include "frontend/boundary.hh"
#include "frontend/lowering.hh"
#include "ir/walk.hh"
#include "syntax/fixes.hh"

#include <clang/AST/ASTContext.h>

namespace bacon::frontend {

using namespace clang;

const Expr& as_written(const Expr& expression) {
    const Expr* inner = expression.IgnoreImplicitAsWritten()->IgnoreParens();
    if (const auto* conversion = dyn_cast<CXXConstructExpr>(inner);
        conversion && !isa<CXXTemporaryObjectExpr>(inner) && conversion->getNumArgs() == 1 &&
        !conversion->isListInitialization())
        inner = conversion->getArg(0);
    return inner == &expression ? expression : as_written(*inner);
}

void Lowering::lower_kernel(const FunctionDecl& function, const std::vector<Member>& parameters) {
    Frame outermost{.function = &function,
                    .is_users = is_users(function),
                    .is_kernel = true,
                    .on_return = kernel.host.label};
    kernel.has_steps = rebinds;
    const llvm::SaveAndRestore<Frame*> inside(frame, &outermost);
    builder.where = kernel.where;
    kernel.host.body = builder.region_of(kernel.host.label, [&](ir::Label) {
        for (const ParmVarDecl* parameter : function.parameters()) {
            const int index = static_cast<int>(parameter->getFunctionScopeIndex());
            const bool is_const = parameter->getType().getNonReferenceType().isConstQualified();
            outermost.variables[parameter] =
                rebindable(receive_parameter(places, index, parameters[index], is_const));
            note_type(parameter->getType());
        }
        note_type(function.getReturnType());
        const auto& body = *llvm::cast<CompoundStmt>(function.getBody());
        lower_sections({body.body_begin(), body.body_end()});
        return Values{};
    });
    if (has_refused) return;
    kernel.host.body.ops.insert(kernel.host.body.ops.begin(), prologue.begin(), prologue.end());
    expressions.settle(kernel.host.body);
    check_nesting(kernel.host.body, 0);
    if (ir::size_of(kernel.host.body) > limits::nodes) give_up_on_size();
    if (names_double) return;
    for (const auto& [where, as_float] : double_literals) {
        diagnostics.report(where, Message::accidental_double, as_float);
        const std::size_t suffix = as_float.size() - (as_float.ends_with("_F") ? 2 : 1);
        syntax::offer_to_replace(diagnostics, where, as_float.substr(0, suffix), as_float);
    }
}

void Lowering::lower_sections(Statements statements) {
    const Statements setup =
        statements.take_until([](const Stmt* next) { return called_primitive(*next) == "range"; });
    lower_statements(setup);
    Statements body = statements.drop_front(setup.size());
    if (body.empty()) return;

    const Stmt& range = *body.front();
    const bool has_group = body.size() > 1 && called_primitive(*body[1]) == "group";
    Launch made = open_launch(range, has_group ? body[1] : nullptr);
    body = body.drop_front(has_group ? 2 : 1);
    made.results = possible_results(body);
    if (made.results.size() > 1)
        made.choice = places.variable(type_of(program.ast.IntTy), "returned", ir::Space::global,
                                      {builder.integer(1)});

    append_launch(made, body, {}, range);

    for (int i = static_cast<int>(made.results.size()) - 1; i > 0; --i) {
        builder.when(builder.equal(places.load(*made.choice).front(), builder.integer(i)), [&] {
            give_result(frame->variables.at(made.results[i]));
            builder.exit(frame->on_return);
        });
    }
    if (!made.results.empty()) give_result(frame->variables.at(made.results.front()));
}

/// One that SETUP calls, once it has its arguments.
Operand Lowering::run_kernel() {
    const DataType& type = type_of(frame->function->getReturnType());
    if (type.kind != Kind::nothing) frame->result = places.variable(type);
    builder.block([&](ir::Label label) {
        frame->on_return = label;
        pass_arrays();
        const auto& body = *llvm::cast<CompoundStmt>(frame->function->getBody());
        lower_sections({body.body_begin(), body.body_end()});
        return Values{};
    });
    return frame->result ? Operand(*frame->result) : Operand();
}

std::vector<const VarDecl*> Lowering::possible_results(Statements body) {
    if (frame->function->getReturnType()->isVoidType()) return {};
    const auto* last = body.empty() ? nullptr : dyn_cast<ReturnStmt>(body.back());
    const VarDecl* usual =
        last && last->getRetValue() ? returned_variable(*last) : first_candidate();
    std::vector<const VarDecl*> results;
    const auto add = [&](const VarDecl* result) {
        if (result && !llvm::is_contained(results, result)) results.push_back(result);
    };
    add(usual);
    bool returns_anything = false;
    for (const Stmt* statement : body) {
        walk(*statement, [&](const Stmt& inner) {
            const auto* exit = dyn_cast<ReturnStmt>(&inner);
            if (!exit || !exit->getRetValue()) return;
            returns_anything = true;
            add(returned_variable(*exit));
        });
    }
    if (!usual && !returns_anything && !has_refused)
        diagnostics.report(builder.where, Message::nothing_to_return, kernel.name,
                           type_of(frame->function->getReturnType()).spelling);
    return results;
}

/// The first parameter, or else variable of SETUP, that has the type of the result.
const VarDecl* Lowering::first_candidate() {
    std::vector<const Decl*> declared(frame->function->param_begin(), frame->function->param_end());
    for (const Stmt* statement : frame->function->getBody()->children())
        if (const auto* line = dyn_cast<DeclStmt>(statement))
            declared.insert(declared.end(), line->decl_begin(), line->decl_end());
    const DataType& result = type_of(frame->function->getReturnType());
    for (const Decl* candidate : declared) {
        const auto found = frame->variables.find(candidate);
        if (found != frame->variables.end() && can_be_returned(found->second) &&
            (found->second.type == &result || found->second.type->kind == Kind::list))
            return llvm::cast<VarDecl>(candidate);
    }
    return nullptr;
}

/// What a `return` names, if that has been declared so far and can be the result.
const VarDecl* Lowering::returned_variable(const ReturnStmt& statement) {
    const auto* name = dyn_cast<DeclRefExpr>(&as_written(*statement.getRetValue()));
    const auto found = frame->variables.find(name ? name->getDecl() : nullptr);
    if (found == frame->variables.end() || !can_be_returned(found->second)) return nullptr;
    return llvm::cast<VarDecl>(found->first);
}

bool Lowering::can_be_returned(const Place& place) {
    const DataType& result = type_of(frame->function->getReturnType());
    const DataType& type = *place.type;
    if (type.kind == Kind::list)
        return result.kind == Kind::container && result.rank == 1 && result.element == type.element;
    if (place.is_bound_handle() && place.address.memory &&
        builder.symbols.memory(place.address.memory).space != ir::Space::global)
        return false;
    if (type.kind == Kind::container && result.kind == Kind::container)
        return type.element == result.element && type.rank == result.rank;
    return &type == &result || (type.kind == Kind::number && result.kind == Kind::number &&
                                type.number.width == result.number.width);
}

void Lowering::return_from_kernel(const ReturnStmt& statement) {
    const Expr* returned = statement.getRetValue();
    if (frame->function->getReturnType()->isVoidType()) {
        if (returned) lower(*returned);
    } else if (!launch) {
        const VarDecl* variable = returned ? returned_variable(statement) : first_candidate();
        if (variable || returned)
            give_result(variable ? frame->variables.at(variable) : place(*returned, {}));
    } else if (returned) {
        const auto chosen = llvm::find(launch->results, returned_variable(statement));
        if (chosen == launch->results.end())
            refuse(Message::return_not_a_name, type_of(frame->function->getReturnType()).spelling);
        // Any one instance's choice wins, so the usual one need not be stored.
        if (chosen != launch->results.begin())
            places.store(*launch->choice, {builder.integer(chosen - launch->results.begin())});
    }
    builder.exit(launch ? launch->label : frame->on_return);
}

void Lowering::give_result(const Place& source) {
    const DataType& type = type_of(frame->function->getReturnType());
    if (!can_be_returned(source)) refuse(Message::return_not_a_name, type.spelling);
    Place result = source;
    if (type.kind == Kind::number) {
        result = places.variable(type);
        const Value given = places.load(source).front();
        places.store(
            result, {source.type == &type ? given : converted(as_read(given, *source.type), type)});
    }
    if (frame->depth == 0) return send_result(places, result);
    places.copy(*frame->result,
                source.type->kind == Kind::list ? list_as_array(source, type) : result);
}

void Lowering::give_up_on_size() {
    diagnostics.report(kernel.where, Message::kernel_too_large, kernel.name, limits::nodes);
    throw TooLarge{};
}

void Lowering::check_nesting(const ir::Region& region, int depth) {
    for (const ir::Op& op : region.ops) {
        // A block that is left only at its end, as the turn of most loops is, will be dissolved.
        const auto leaves = [&](const ir::Op& inner) { return ir::exits_to(inner, op.label); };
        const bool dissolves =
            op.code == ir::Opcode::block &&
            ir::count_ops(op, leaves) == (leaves(op.regions[0].ops.back()) ? 1 : 0);
        if (depth == limits::region_depth && !op.regions.empty())
            frontend::refuse(diagnostics, op.where, Message::nested_too_deeply,
                             limits::statement_depth);
        for (const ir::Region& inner : op.regions)
            check_nesting(inner, depth + (dissolves ? 0 : 1));
    }
}

} // namespace bacon::frontend
