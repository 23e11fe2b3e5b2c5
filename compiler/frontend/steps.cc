// Launches: steps, what BODY shares with them, and the `$` variables.
#include "frontend/lowering.hh"

#include "ir/walk.hh"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

namespace bacon::frontend {

using namespace clang;

Lowering::Launch Lowering::open_launch(const Stmt& range, const Stmt* group) {
    Launch made{.rank = static_cast<int>(
                    llvm::cast<CallExpr>(llvm::cast<Expr>(range).IgnoreImplicit())->getNumArgs()),
                .range = sizes_in(range, "@range"),
                .label = builder.symbols.new_label()};
    if (group) made.group = sizes_in(*group, "@group");
    const llvm::SaveAndRestore where(builder.where, located(range.getBeginLoc()));
    if (made.rank == 4) fold_batch(made);
    return made;
}

void Lowering::fold_batch(Launch& made) {
    const auto insist = [&](Value condition, const char* rule) {
        places.insist(condition, [&] {
            builder.fault({ir::Fault::Kind::rule, rule, builder.where});
        });
    };
    const auto wide = [&](Value size) {
        return builder.convert(builder.maximum(size, builder.integer(0)), ir::Scalar::i64);
    };
    made.deep = made.range[2];
    made.batch = made.range[3];
    made.range.pop_back();
    const Value planes = builder.multiply(wide(made.batch), wide(made.deep));
    insist(builder.less(planes, builder.integer(std::int64_t{1} << 31, ir::Scalar::i64)),
           "the first two sizes of @range multiply to more than 2147483647");
    made.range[2] = builder.convert(planes, ir::Scalar::i32);
    if (made.group.empty()) return;
    const Value across = made.group[3];
    made.group.pop_back();
    if (builder.symbols.integer(across).value_or(1) != 1) refuse(Message::group_across_batch);
    insist(builder.equal(across, builder.integer(1)),
           "the first of the four sizes of @group is not 1");
    const Value rest = builder.apply(ir::Opcode::remainder,
                                     {builder.minimum(made.deep, made.range[2]), made.group[2]});
    insist(builder.less(rest, builder.integer(1)),
           "the second size of @group does not divide that of @range");
}

/// The runtime knows only the folded position.
void Lowering::name_batch_in_faults(const Launch& made, ir::Region& body) {
    Values place;
    ir::Region prologue = builder.region([&] {
        place = {builder.divide(builder.axis(2), made.deep),
                 builder.apply(ir::Opcode::remainder, {builder.axis(2), made.deep})};
    });
    const auto visit = [&](const auto& self, ir::Region& region) -> void {
        for (ir::Op& op : region.ops) {
            // The operator of a @reduce belongs to no instance.
            if (op.code == ir::Opcode::reduce) continue;
            for (ir::Region& inner : op.regions) self(self, inner);
            if (op.code != ir::Opcode::fault) continue;
            builder.symbols.faults[op.number].has_batch = true;
            op.operands.insert(op.operands.end(), place.begin(), place.end());
        }
    };
    visit(visit, body);
    ir::prepend(body, std::move(prologue));
}

void Lowering::append_launch(const Launch& made, Statements body, ir::Attribute origin,
                             const Stmt& range) {
    if (frame->is_users) warn_of_missing_axes(body, made.rank);
    ir::Op op{.code = ir::Opcode::launch,
              .operands = made.range,
              .label = made.label,
              .rank = std::min(made.rank, 3),
              .attribute = std::move(origin),
              .where = located(range.getBeginLoc())};
    op.operands.insert(op.operands.end(), made.group.begin(), made.group.end());
    op.regions.push_back(builder.region_of(op.label, [&](ir::Label) {
        const llvm::SaveAndRestore<const Launch*> in_body(launch, &made);
        lower_statements(body);
        return Values{};
    }));
    if (made.batch) name_batch_in_faults(made, op.regions.front());
    builder.append(std::move(op));
}

void Lowering::lower_step(const ForStmt& statement) {
    if (launch && !frame->is_users) refuse(Message::only_in_setup, "this function of the library");
    if (launch) refuse(Message::step_in_step);
    kernel.has_steps = true;
    const Expr& shape = *llvm::cast<Expr>(statement.getInit())->IgnoreImplicit();
    const auto* both = dyn_cast<BinaryOperator>(&shape);
    const Launch made =
        both ? open_launch(*both->getLHS(), both->getRHS()) : open_launch(shape, nullptr);
    const llvm::SaveAndRestore in_step(frame->is_in_step, true);
    const llvm::SaveAndRestore on_break(frame->on_break, ir::Label{});
    const llvm::SaveAndRestore on_continue(frame->on_continue, made.label);
    const auto& block = *llvm::cast<CompoundStmt>(statement.getBody());
    append_launch(made, {block.body_begin(), block.body_end()}, ir::Origin::step, statement);
}

/// The entries of `@range` or `@group`, for at least three axes.
ir::Values Lowering::sizes_in(const Stmt& statement, const std::string& what) {
    const llvm::SaveAndRestore where(builder.where, located(statement.getBeginLoc()));
    const Call call = parts_of(*llvm::cast<CallExpr>(llvm::cast<Expr>(statement).IgnoreImplicit()));
    Values sizes = places.narrowed_extents(each_value(call.arguments), what);
    std::ranges::reverse(sizes);
    sizes.resize(std::max<std::size_t>(sizes.size(), 3), builder.integer(1));
    return sizes;
}

ir::Value Lowering::position(const NamedDecl& variable, syntax::Mark mark) {
    need_body(fmt::format("'{}'", variable.getNameAsString()));
    if (mark.name == "rank") return builder.integer(launch->rank);
    const int axis = mark.detail.front() - '0';
    if (axis == 3 && mark.name == "global_size")
        return launch->batch ? launch->batch : builder.integer(1);
    if (axis == 3)
        return launch->batch ? builder.divide(builder.axis(2), launch->deep) : builder.integer(0);
    const bool is_folded = axis == 2 && launch->batch;
    const Value size = is_folded ? launch->deep : launch->range[axis];
    const bool has_groups = !launch->group.empty();
    const Value group = has_groups ? launch->group[axis] : builder.integer(1);
    if (mark.name == "global_size") return size;
    if (mark.name == "local_size") return group;
    if (mark.name == "group_count") return has_groups ? builder.divide(size, group) : size;

    Value index = axis < launch->rank ? builder.axis(axis) : builder.integer(0);
    if (mark.name == "local_index")
        return has_groups ? builder.apply(ir::Opcode::remainder, {index, group})
                          : builder.integer(0);
    if (is_folded) index = builder.apply(ir::Opcode::remainder, {index, size});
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
                           name->getDecl()->getNameAsString(),
                           std::array{"one size", "two sizes", "three sizes"}[rank - 1],
                           rank == 1 ? "" : ", and the one before with $row");
    }
}

void Lowering::need_body(const std::string& what) {
    if (!launch) refuse(Message::belongs_in_body, what);
}

void Lowering::need_setup(const std::string& what) {
    if (launch) refuse(Message::only_in_setup, what);
}

} // namespace bacon::frontend
