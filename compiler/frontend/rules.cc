#include "frontend/rules.hh"

#include "frontend/unsigned_abs.hh"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

namespace bacon::frontend {
namespace {

using namespace clang;

/// The code that runs with a statement: its children, and what Clang keeps out of sight.
std::vector<const Stmt*> parts_of(const Stmt& statement) {
    std::vector<const Stmt*> parts(statement.child_begin(), statement.child_end());
    if (const auto* omitted = dyn_cast<CXXDefaultArgExpr>(&statement)) return {omitted->getExpr()};
    if (const auto* omitted = dyn_cast<CXXDefaultInitExpr>(&statement)) return {omitted->getExpr()};
    if (const auto* list = dyn_cast<InitListExpr>(&statement))
        parts.push_back(list->getArrayFiller());
    if (isa<PseudoObjectExpr>(statement))
        for (const Stmt*& part : parts)
            if (const auto* shared = dyn_cast<OpaqueValueExpr>(part))
                part = shared->getSourceExpr();
    std::erase(parts, nullptr);
    return parts;
}

class Rules {
  public:
    Rules(const syntax::Program& program, Diagnostics& diagnostics)
        : program(program), diagnostics(diagnostics), unsigned_abs(program, diagnostics) {}

    HandleUsers users;
    std::set<const Decl*> spoiled;

    void check(const Decl& declaration) {
        if (declaration.isImplicit() || spoiled.contains(&declaration)) return;
        if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
            check_function(*function);
        } else if (const auto* variable = dyn_cast<VarDecl>(&declaration)) {
            check_variable(*variable);
        } else if (const auto* field = dyn_cast<FieldDecl>(&declaration)) {
            check_field(*field);
        } else if (const auto* record = dyn_cast<CXXRecordDecl>(&declaration)) {
            check_record(*record);
        } else if (const auto* alias = dyn_cast<TypedefNameDecl>(&declaration)) {
            check_type(alias->getUnderlyingType(), *alias);
        } else if (const auto* generic = dyn_cast<TemplateDecl>(&declaration)) {
            if (generic->getTemplatedDecl()) check(*generic->getTemplatedDecl());
        } else if (const auto* guest = dyn_cast<FriendDecl>(&declaration)) {
            if (guest->getFriendDecl()) check(*guest->getFriendDecl());
        } else if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
            for (const Decl* inner : cast<DeclContext>(declaration).decls()) check(*inner);
        } else if (isa<FileScopeAsmDecl>(declaration)) {
            lacks(declaration.getBeginLoc(), "'asm'");
        }
    }

  private:
    enum class Visit { not_yet, under_way, done };

    template <class... Arguments>
    void report(SourceLocation place, Message message, const Arguments&... arguments) {
        if (const Location where = program.location_of(place); where.line > 0)
            diagnostics.report(where, message, arguments...);
    }

    void lacks(SourceLocation place, const char* what) {
        report(place, Message::unsupported, what);
    }

    void check_type(QualType type, const Decl& owner) {
        // A function that is passed to a template is known when the call is inlined.
        if (type->getContainedAutoType() ||
            type.getNonReferenceType()->getAs<SubstTemplateTypeParmType>())
            return;
        const Type* inner = type.getNonReferenceType().getCanonicalType().getTypePtr();
        while (inner->isPointerType() || inner->isArrayType())
            inner = inner->getPointeeOrArrayElementType();
        if (inner->isFunctionType() || inner->isMemberFunctionPointerType())
            report(owner.getLocation(), Message::function_pointer);
        else if (inner->isMemberPointerType())
            lacks(owner.getLocation(), "a pointer to a member");
    }

    void check_variable(const VarDecl& variable) {
        const QualType type = variable.getType();
        check_type(type, variable);
        if (!variable.hasLocalStorage() && !variable.isConstexpr() &&
            !program.ast.getBaseElementType(type.getNonReferenceType()).isConstQualified())
            report(variable.getLocation(), Message::mutable_global, variable.getNameAsString());
        if (!variable.isLocalVarDeclOrParm() && variable.getInit()) check(*variable.getInit(), {});
    }

    void check_field(const FieldDecl& field) {
        check_type(field.getType(), field);
        if (field.isBitField()) lacks(field.getLocation(), "a bit-field");
        if (field.isMutable()) lacks(field.getLocation(), "a 'mutable' field");
    }

    void check_record(const CXXRecordDecl& record) {
        if (!record.isThisDeclarationADefinition()) return;
        if (record.isUnion())
            lacks(record.getLocation(), "a union");
        else if (record.isAnonymousStructOrUnion())
            lacks(record.getLocation(), "a struct with neither a name nor a variable");
        if (record.getNumBases() > 0) lacks(record.bases_begin()->getBeginLoc(), "inheritance");
        for (const Decl* inner : record.decls()) check(*inner);
    }

    void check_function(const FunctionDecl& function) {
        if (function.isVirtualAsWritten()) lacks(function.getLocation(), "a 'virtual' function");
        if (isa<CXXDestructorDecl>(function) && function.isUserProvided())
            lacks(function.getLocation(), "a destructor");
        if (function.isVariadic()) lacks(function.getLocation(), "a function that takes '...'");
        check_type(function.getReturnType(), function);
        for (const ParmVarDecl* parameter : function.parameters()) check_variable(*parameter);
        follow(function, {});
    }

    /// A kernel has an attribute, and so has a function that only overloads ours.
    [[nodiscard]] bool hides_ours(const FunctionDecl& function) const {
        if (isa<CXXMethodDecl>(function) || !function.getIdentifier() || function.hasAttrs() ||
            program.origin_of(function.getLocation()) >= syntax::Origin::library)
            return false;
        const auto* library = program.ast.getTranslationUnitDecl()
                                  ->lookup(&program.ast.Idents.get("__library"))
                                  .find_first<NamespaceDecl>();
        return llvm::any_of(library->lookup(function.getDeclName()),
                            [](const NamedDecl* ours) { return ours->getAsFunction(); });
    }

    /// With `int min(int, int)` in the file, `min(x, 0.5f)` is 0.
    void check_fractions(const CallExpr& call, const FunctionDecl& callee) {
        const auto is_cut = [](const Expr* argument) {
            const auto* conversion = dyn_cast<ImplicitCastExpr>(argument);
            return conversion && conversion->getCastKind() == CK_FloatingToIntegral;
        };
        if (llvm::any_of(call.arguments(), is_cut) && hides_ours(callee))
            report(call.getExprLoc(), Message::hidden_takes_fractions, callee.getNameAsString());
    }

    /// Searches depth first, through our own code too. `call` is the user's last on the way here.
    void follow(const FunctionDecl& function, SourceLocation call) {
        const FunctionDecl* definition = nullptr;
        if (!function.hasBody(definition) || !definition->getBody()) return;
        Visit& visit = visits[definition];
        if (visit == Visit::under_way) {
            report(call, Message::recursion, function.getNameAsString());
            if (hides_ours(function))
                report(function.getLocation(), Message::hides_ours, function.getNameAsString());
        }
        if (visit != Visit::not_yet) return;
        visit = Visit::under_way;
        const llvm::SaveAndRestore<bool> whose(
            in_users_code, program.origin_of(definition->getLocation()) < syntax::Origin::library);
        const llvm::SaveAndRestore inside(current, definition);
        if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
            for (const CXXCtorInitializer* part : constructor->inits())
                check(*part->getInit(), call);
        check(*definition->getBody(), call);
        visit = Visit::done;
    }

    void check(const Stmt& statement, SourceLocation call) {
        if (isa<CXXNewExpr>(statement)) return lacks(statement.getBeginLoc(), "'new'");
        if (isa<CXXDeleteExpr>(statement)) return lacks(statement.getBeginLoc(), "'delete'");

        if (isa<AsmStmt>(statement)) return lacks(statement.getBeginLoc(), "'asm'");
        if (isa<UnaryExprOrTypeTraitExpr>(statement)) return; // Its operand does not run.
        if (const auto* line = dyn_cast<DeclStmt>(&statement))
            for (const Decl* declaration : line->decls()) check(*declaration);
        for (const Stmt* part : parts_of(statement)) check(*part, call);
        if (const auto* expression = dyn_cast<Expr>(&statement); expression && in_users_code)
            unsigned_abs.check(*expression);

        const FunctionDecl* callee = nullptr;
        if (const auto* made = dyn_cast<CXXConstructExpr>(&statement))
            callee = made->getConstructor();
        if (const auto* called = dyn_cast<CallExpr>(&statement)) callee = called->getDirectCallee();
        if (const auto* name = dyn_cast<DeclRefExpr>(&statement))
            callee = dyn_cast<FunctionDecl>(name->getDecl());
        if (!callee) return;
        if (const auto* called = dyn_cast<CallExpr>(&statement)) check_fractions(*called, *callee);
        const SourceLocation here = cast<Expr>(statement).getExprLoc();
        follow(*callee, program.origin_of(here) < syntax::Origin::library ? here : call);
        if (!current) return;
        const std::string_view mark = syntax::mark_of(*callee).name;
        if (mark == "rebind" || users.rebinding.contains(callee->getDefinition()))
            users.rebinding.insert(current);
        if (mark == "slice" || mark == "flat" || users.slicing.contains(callee->getDefinition()))
            users.slicing.insert(current);
    }

    const syntax::Program& program;
    Diagnostics& diagnostics;
    UnsignedAbs unsigned_abs;
    std::map<const FunctionDecl*, Visit> visits;
    const FunctionDecl* current = nullptr;
    bool in_users_code = true;
};

} // namespace

HandleUsers check_rules(const syntax::Program& program,
                        const std::vector<const FunctionDecl*>& sound_kernels,
                        Diagnostics& diagnostics) {
    Rules rules(program, diagnostics);
    rules.spoiled.insert(program.kernels.begin(), program.kernels.end());
    for (const FunctionDecl* kernel : sound_kernels) rules.spoiled.erase(kernel);
    for (const Decl* declaration : program.declarations) rules.check(*declaration);
    return rules.users;
}

} // namespace bacon::frontend
