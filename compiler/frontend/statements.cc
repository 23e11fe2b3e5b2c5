// Statements, as structured regions.
#include "frontend/lowering.hh"

#include <clang/AST/ASTContext.h>

namespace bacon::frontend {
namespace {

using namespace clang;

/// A longer chain of `else if` becomes a sequence, since compilers limit how deep code may nest.
constexpr int longest_nested_chain = 16;

const IfStmt* next_in_chain(const IfStmt& statement) {
    const auto* next = dyn_cast_or_null<IfStmt>(statement.getElse());
    return next && !next->isConstexpr() ? next : nullptr;
}

bool is_long_chain(const IfStmt* link) {
    for (int i = 0; link && i < longest_nested_chain; ++i) link = next_in_chain(*link);
    return link != nullptr;
}

bool is_branch_or_loop(const Stmt& statement) {
    if (const auto* choice = dyn_cast<IfStmt>(&statement)) return !choice->isConstexpr();
    return isa<SwitchStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement);
}

/// The labels of a `switch` that stand together, and the statements up to the next ones.
struct Section {
    std::vector<const SwitchCase*> labels;
    std::vector<const Stmt*> statements;
};

std::vector<Section> sections_of(const SwitchStmt& statement) {
    std::vector<Section> sections(1);
    const auto add = [&](const Stmt* next) {
        if (isa<SwitchCase>(next)) sections.emplace_back();
        while (const auto* label = dyn_cast<SwitchCase>(next)) {
            sections.back().labels.push_back(label);
            next = label->getSubStmt();
        }
        sections.back().statements.push_back(next);
    };
    if (const auto* block = dyn_cast<CompoundStmt>(statement.getBody()))
        llvm::for_each(block->body(), add);
    else
        add(statement.getBody());
    return sections;
}

} // namespace

void walk(const Stmt& statement, const std::function<void(const Stmt&)>& visit) {
    visit(statement);
    const auto* lambda = dyn_cast<LambdaExpr>(&statement);
    for (const Stmt* child : statement.children())
        if (child && (!lambda || child != lambda->getBody())) walk(*child, visit);
}

void Lowering::lower_statements(Statements statements) {
    for (const Stmt* statement : statements) lower_statement(statement);
}

void Lowering::lower_statement(const Stmt* statement) {
    if (!statement) return;
    const llvm::SaveAndRestore where(builder.where, located(statement->getBeginLoc()));
    const bool nests = frame->is_users && is_branch_or_loop(*statement);
    const llvm::SaveAndRestore depth(statement_depth, statement_depth + (nests ? 1 : 0));
    end_expression();
    try {
        if (statement_depth > limits::statement_depth)
            refuse(Message::nested_too_deeply, limits::statement_depth);
        dispatch_statement(*statement);
    } catch (const Refusal&) {
        // The IR will be thrown away, but the next statement may have an error of its own.
        has_refused = true;
        if (diagnostics.is_full()) throw TooLarge{};
    }
}

void Lowering::dispatch_statement(const Stmt& s) {
    if (const auto* expression = dyn_cast<Expr>(&s)) {
        lower(*expression);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(&s)) {
        for (const Decl* declaration : declarations->decls())
            if (const auto* variable = dyn_cast<VarDecl>(declaration)) declare(*variable);
    } else if (const auto* block = dyn_cast<CompoundStmt>(&s)) {
        lower_statements({block->body_begin(), block->body_end()});
    } else if (const auto* choice = dyn_cast<IfStmt>(&s)) {
        lower_if(*choice);
    } else if (const auto* choices = dyn_cast<SwitchStmt>(&s)) {
        lower_switch(*choices);
    } else if (const auto* step = dyn_cast<ForStmt>(&s);
               step && step->getCond() && called_primitive(*step->getCond()) == "step") {
        lower_step(*step);
    } else if (const auto* loop = dyn_cast<ForStmt>(&s)) {
        lower_statement(loop->getInit());
        lower_loop([&] { return test(loop->getConditionVariableDeclStmt(), loop->getCond()); },
                   [&] { lower_statement(loop->getBody()); },
                   [&] { return test(loop->getInc(), nullptr); });
    } else if (const auto* loop = dyn_cast<WhileStmt>(&s)) {
        lower_loop([&] { return test(loop->getConditionVariableDeclStmt(), loop->getCond()); },
                   [&] { lower_statement(loop->getBody()); }, [] { return Value{}; });
    } else if (const auto* loop = dyn_cast<DoStmt>(&s)) {
        lower_loop([] { return Value{}; }, [&] { lower_statement(loop->getBody()); },
                   [&] { return value(*loop->getCond()); });
    } else if (const auto* loop = dyn_cast<CXXForRangeStmt>(&s)) {
        lower_range_for(*loop);
    } else if (const auto* exit = dyn_cast<ReturnStmt>(&s)) {
        lower_return(*exit);
    } else if (isa<BreakStmt, ContinueStmt>(s)) {
        if (isa<BreakStmt>(s) && !frame->on_break) refuse(Message::step_breaks);
        builder.exit(isa<BreakStmt>(s) ? frame->on_break : frame->on_continue);
    } else if (const auto* attributed = dyn_cast<AttributedStmt>(&s)) {
        lower_statement(attributed->getSubStmt());
    } else if (isa<SwitchCase>(s)) {
        refuse(Message::case_inside_statement);
    } else if (!isa<NullStmt>(s)) {
        refuse(Message::unsupported, isa<LabelStmt>(s) ? "a label" : "this kind of statement");
    }
}

/// Runs `preparation`, and gives the value of `condition`. Either may be null.
ir::Value Lowering::test(const Stmt* preparation, const Expr* condition) {
    lower_statement(preparation);
    return condition ? value(*condition) : Value{};
}

void Lowering::lower_if(const IfStmt& statement) {
    if (statement.isConsteval()) refuse(Message::unsupported, "'if consteval'");
    const auto condition_of = [&](const IfStmt& link) {
        lower_statement(link.getInit());
        return test(link.getConditionVariableDeclStmt(), link.getCond());
    };
    const auto arm = [&](const Stmt* body) {
        return [this, body](ir::Label) {
            lower_statement(body);
            return Values{};
        };
    };
    if (statement.isConstexpr()) {
        lower_statement(statement.getInit());
        lower_statement(*statement.getNondiscardedCase(program.ast));
    } else if (called_primitive(*statement.getCond()) == "is_derived") {
        lower_statement(derivative_depth > 0 ? statement.getThen() : statement.getElse());
    } else if (!is_long_chain(&statement)) {
        builder.branch(condition_of(statement), arm(statement.getThen()), arm(statement.getElse()));
    } else {
        builder.block([&](ir::Label end) {
            const Stmt* otherwise = nullptr;
            for (const IfStmt* link = &statement; link; link = next_in_chain(*link)) {
                builder.when(condition_of(*link), [&] {
                    lower_statement(link->getThen());
                    builder.exit(end);
                });
                otherwise = link->getElse();
            }
            return arm(otherwise)(end);
        });
    }
}

/// Each section is an `if`, entered by its own labels or by falling out of the one before.
void Lowering::lower_switch(const SwitchStmt& statement) {
    lower_statement(statement.getInit());
    const Value subject = test(statement.getConditionVariableDeclStmt(), statement.getCond());
    std::vector<Section> sections = sections_of(statement);
    std::map<const SwitchCase*, Value> is_chosen;
    Value is_listed = builder.boolean(false);
    for (Section& section : sections) {
        for (const SwitchCase* label : section.labels) {
            if (isa<DefaultStmt>(label)) continue;
            is_chosen[label] = matches(subject, *label);
            is_listed = builder.either(is_listed, is_chosen[label]);
        }
        // Later sections see these variables, which therefore have no initialisers.
        if (&section == &sections.back()) break;
        for (const Stmt*& inner : section.statements)
            if (isa<DeclStmt>(inner)) lower_statement(std::exchange(inner, nullptr));
    }
    builder.block([&](ir::Label end) {
        const llvm::SaveAndRestore on_break(frame->on_break, end);
        Value runs = builder.boolean(false);
        for (const Section& section : sections) {
            for (const SwitchCase* label : section.labels)
                runs = builder.either(runs, isa<DefaultStmt>(label) ? builder.invert(is_listed)
                                                                    : is_chosen[label]);
            builder.when(runs, [&] {
                for (const Stmt* inner : section.statements) lower_statement(inner);
                if (builder.terminated()) runs = builder.boolean(false);
            });
        }
        return Values{};
    });
}

ir::Value Lowering::matches(Value subject, const SwitchCase& label) {
    const auto& listed = llvm::cast<CaseStmt>(label);
    if (listed.caseStmtIsGNURange())
        frontend::refuse(diagnostics, located(label.getKeywordLoc()), Message::unsupported,
                         "a range of cases");
    return builder.equal(subject,
                         converted(known_integer(*listed.getLHS()), builder.type(subject)));
}

/// `before` and `after` the body, each may give a condition for going on.
void Lowering::lower_loop(const std::function<Value()>& before, const std::function<void()>& body,
                          const std::function<Value()>& after) {
    builder.loop({}, [&](ir::Label loop, const Values&) {
        const auto go_on_if = [&](Value condition) {
            if (condition) builder.when(builder.invert(condition), [&] { builder.exit(loop); });
        };
        go_on_if(before());
        builder.block([&](ir::Label turn) {
            const llvm::SaveAndRestore on_break(frame->on_break, loop);
            const llvm::SaveAndRestore on_continue(frame->on_continue, turn);
            body();
            return Values{};
        });
        go_on_if(after());
        return Values{};
    });
}

void Lowering::lower_range_for(const CXXForRangeStmt& statement) {
    lower_statement(statement.getInit());
    const auto body = [&] {
        lower_statement(statement.getLoopVarStmt());
        lower_statement(statement.getBody());
    };
    if (!statement.getRangeInit()->getType()->isArrayType()) {
        lower_statement(statement.getRangeStmt());
        lower_statement(statement.getBeginStmt());
        lower_statement(statement.getEndStmt());
        return lower_loop([&] { return value(*statement.getCond()); }, body,
                          [&] { return test(statement.getInc(), nullptr); });
    }

    // Over a C array, an index replaces Clang's pointers, and needs no check.
    const Expr* current = nullptr;
    walk(*statement.getLoopVariable()->getInit(), [&](const Stmt& inner) {
        if (isa<UnaryOperator>(inner)) current = llvm::cast<Expr>(&inner);
    });
    const Place array = place(*statement.getRangeInit());
    const Place counter = places.variable(type_of(program.ast.IntTy), "index");
    Value index;
    const auto start = [&] {
        index = places.load(counter).front();
        frame->stand_ins[current] = places.element_unchecked(array, index);
        return builder.less(index, places.length_of(array));
    };
    lower_loop(start, body, [&] {
        places.store(counter, {builder.add(index, builder.integer(1))});
        return Value{};
    });
}

void Lowering::lower_return(const ReturnStmt& statement) {
    if (frame->is_in_step) refuse(Message::step_returns);
    if (frame->is_kernel) return return_from_kernel(statement);
    const Expr* returned = statement.getRetValue();
    if (returned && frame->result &&
        (frame->result_is_pointer || frame->result->type->is_handle())) {
        const Place source = place(*returned);
        if (source.address.memory.index >= frame->first_memory) {
            const ir::Space space = builder.symbols.memory(source.address.memory).space;
            if (space != ir::Space::table &&
                (frame->result_is_pointer ||
                 (source.is_bound_handle() && space != ir::Space::global)))
                refuse(Message::returns_own_variable, source.name);
        }
        places.store(*frame->result,
                     frame->result_is_pointer ? places.pointer_to(source) : places.load(source));
    } else if (returned && frame->result) {
        initialise(*frame->result, *returned);
    } else if (returned) {
        lower(*returned);
    }
    builder.exit(frame->on_return);
}

} // namespace bacon::frontend
