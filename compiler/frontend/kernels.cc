// A kernel's own shape: parameters, SETUP, the launch of BODY, the `$` variables and the result.
#include "frontend/boundary.hh"
#include "frontend/lowering.hh"
#include "ir/walk.hh"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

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
    Frame outermost{.function = &function, .is_users = is_users(function)};
    const llvm::SaveAndRestore<Frame*> inside(frame, &outermost);
    builder.where = kernel.where;
    kernel.host.body = builder.region_of(kernel.host.label, [&](ir::Label) {
        for (const ParmVarDecl* parameter : function.parameters()) {
            const int index = static_cast<int>(parameter->getFunctionScopeIndex());
            const bool is_const = parameter->getType().getNonReferenceType().isConstQualified();
            outermost.variables[parameter] =
                receive_parameter(places, index, parameters[index], is_const);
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
    for (const auto& [where, as_float] : double_literals)
        diagnostics.report(where, Message::accidental_double, as_float);
}

void Lowering::lower_sections(Statements statements) {
    const Statements setup =
        statements.take_until([](const Stmt* next) { return called_primitive(*next) == "range"; });
    lower_statements(setup);
    Statements body = statements.drop_front(setup.size());
    if (body.empty()) return;

    Launch made;
    ir::Op op{.code = ir::Opcode::launch, .where = located(body.front()->getBeginLoc())};
    op.label = made.label = builder.symbols.new_label();
    op.operands = made.range = sizes_in(*body.front(), "@range");
    op.rank = made.rank = static_cast<int>(
        llvm::cast<CallExpr>(llvm::cast<Expr>(body.front())->IgnoreImplicit())->getNumArgs());
    body = body.drop_front();
    if (!body.empty() && called_primitive(*body.front()) == "group") {
        made.group = sizes_in(*body.front(), "@group");
        op.operands.insert(op.operands.end(), made.group.begin(), made.group.end());
        body = body.drop_front();
    }
    warn_of_missing_axes(body, made.rank);
    made.results = possible_results(body);
    if (made.results.size() > 1)
        made.choice = places.variable(type_of(program.ast.IntTy), "returned", ir::Space::global,
                                      {builder.integer(1)});

    op.regions.push_back(builder.region_of(op.label, [&](ir::Label) {
        const llvm::SaveAndRestore<const Launch*> in_body(launch, &made);
        lower_statements(body);
        return Values{};
    }));
    builder.append(std::move(op));

    for (int i = static_cast<int>(made.results.size()) - 1; i > 0; --i) {
        builder.when(builder.equal(places.load(*made.choice).front(), builder.integer(i)), [&] {
            give_result(frame->variables.at(made.results[i]));
            builder.exit(kernel.host.label);
        });
    }
    if (!made.results.empty()) give_result(frame->variables.at(made.results.front()));
}

/// The entries of `@range` or `@group`, for each of the three axes.
ir::Values Lowering::sizes_in(const Stmt& statement, const std::string& what) {
    const llvm::SaveAndRestore where(builder.where, located(statement.getBeginLoc()));
    const Call call = parts_of(*llvm::cast<CallExpr>(llvm::cast<Expr>(statement).IgnoreImplicit()));
    Values sizes = places.narrowed_extents(each_value(call.arguments), what);
    std::ranges::reverse(sizes);
    sizes.resize(3, builder.integer(1));
    return sizes;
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
            (found->second.type == &result || result.is_handle()))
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
    builder.exit(launch ? launch->label : kernel.host.label);
}

void Lowering::give_result(const Place& source) {
    const DataType& type = type_of(frame->function->getReturnType());
    if (!can_be_returned(source)) refuse(Message::return_not_a_name, type.spelling);
    if (type.kind != Kind::number) return send_result(places, source);
    const Place result = places.variable(type);
    places.store(result, {converted(places.load(source).front(), type.number)});
    send_result(places, result);
}

ir::Value Lowering::position(const NamedDecl& variable, syntax::Mark mark) {
    need_body(fmt::format("'{}'", variable.getNameAsString()));
    if (mark.name == "rank") return builder.integer(launch->rank);
    const int axis = mark.detail.front() - '0';
    const Value size = launch->range[axis];
    const bool has_groups = !launch->group.empty();
    const Value group = has_groups ? launch->group[axis] : builder.integer(1);
    if (mark.name == "global_size") return size;
    if (mark.name == "local_size") return group;
    if (mark.name == "group_count") return has_groups ? builder.divide(size, group) : size;

    const Value index = axis < launch->rank ? builder.axis(axis) : builder.integer(0);
    if (mark.name == "local_index")
        return has_groups ? builder.apply(ir::Opcode::remainder, {index, group})
                          : builder.integer(0);
    return mark.name == "group_index" && has_groups ? builder.divide(index, group) : index;
}

/// A function or a macro may serve ranges of any rank, and so may a kernel that asks for the rank.
void Lowering::warn_of_missing_axes(Statements body, int rank) {
    std::vector<const DeclRefExpr*> always_zero;
    bool asks_for_rank = false;
    for (const Stmt* statement : body) {
        walk(*statement, [&](const Stmt& inner) {
            const auto* name = dyn_cast<DeclRefExpr>(&inner);
            if (!name) return;
            const syntax::Mark mark = syntax::mark_of(*name->getDecl());
            asks_for_rank |= mark.name == "rank";
            const SourceManager& sources = program.ast.getSourceManager();
            if (mark.name.ends_with("_index") && mark.detail.front() - '0' >= rank &&
                !sources.isMacroBodyExpansion(sources.getTopMacroCallerLoc(name->getLocation())))
                always_zero.push_back(name);
        });
    }
    if (asks_for_rank) return;
    // Each variable is one mistake, however often it is used.
    std::set<const Decl*> reported;
    for (const DeclRefExpr* name : always_zero) {
        if (!reported.insert(name->getDecl()).second) continue;
        diagnostics.report(located(name->getLocation()), Message::missing_axis,
                           name->getDecl()->getNameAsString(), rank == 1 ? "one size" : "two sizes",
                           rank == 1 ? "" : ", and the one before with $row");
    }
}

void Lowering::need_body(const std::string& what) {
    if (!launch) refuse(Message::belongs_in_body, what);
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
