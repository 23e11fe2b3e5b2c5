#include "syntax/inspect.hh"

#include "syntax/clang_messages.hh"
#include "syntax/describe.hh"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/CodeCompleteConsumer.h>
#include <clang/Sema/Sema.h>
#include <fmt/ranges.h>

namespace bacon::syntax {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// Finds the declaration that one word of the text names.
class Finder {
  public:
    Finder(const SourceMap& map, const Site& site, std::string_view name)
        : map(map), site(site), name(name) {}

    void visit(const clang::Decl& declaration) {
        if (found != nullptr) return;
        if (const auto* named = dyn_cast<clang::NamedDecl>(&declaration);
            named != nullptr && !named->isImplicit() && !isa<clang::UsingDecl>(named))
            consider(*named, named->getLocation());
        if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
            visit_function(*function);
        } else if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
            visit(variable->getInit());
        } else if (const auto* field = dyn_cast<clang::FieldDecl>(&declaration)) {
            visit(field->getInClassInitializer());
        } else if (const auto* generic = dyn_cast<clang::TemplateDecl>(&declaration)) {
            if (generic->getTemplatedDecl()) visit(*generic->getTemplatedDecl());
        } else if (const auto* guest = dyn_cast<clang::FriendDecl>(&declaration)) {
            if (guest->getFriendDecl()) visit(*guest->getFriendDecl());
        } else if (const auto* scope = dyn_cast<clang::DeclContext>(&declaration)) {
            for (const clang::Decl* inner : scope->decls()) visit(*inner);
        }
    }

    const clang::NamedDecl* found = nullptr;

  private:
    void visit_function(const clang::FunctionDecl& function) {
        for (const clang::ParmVarDecl* parameter : function.parameters()) visit(*parameter);
        if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
            for (const clang::CXXCtorInitializer* part : constructor->inits()) {
                if (part->getMember()) consider(*part->getMember(), part->getMemberLocation());
                visit(part->getInit());
            }
        if (function.doesThisDeclarationHaveABody()) visit(function.getBody());
    }

    void visit(const clang::Stmt* statement) {
        if (statement == nullptr || found != nullptr) return;
        if (const auto* swizzle = dyn_cast<clang::PseudoObjectExpr>(statement))
            return visit(swizzle->getSyntacticForm());
        if (const auto* shared = dyn_cast<clang::OpaqueValueExpr>(statement))
            return visit(shared->getSourceExpr());
        if (const auto* line = dyn_cast<clang::DeclStmt>(statement)) {
            for (const clang::Decl* declaration : line->decls()) visit(*declaration);
            return;
        }
        if (const auto* lambda = dyn_cast<clang::LambdaExpr>(statement))
            return visit_function(*lambda->getCallOperator());
        if (const auto* use = dyn_cast<clang::DeclRefExpr>(statement))
            consider(*use->getDecl(), use->getLocation());
        if (const auto* member = dyn_cast<clang::MemberExpr>(statement))
            consider(*member->getMemberDecl(), member->getMemberLoc());
        if (const auto* swizzle = dyn_cast<clang::MSPropertyRefExpr>(statement))
            consider(*swizzle->getPropertyDecl(), swizzle->getMemberLoc());
        for (const clang::Stmt* part : statement->children()) visit(part);
    }

    void consider(const clang::NamedDecl& declaration, clang::SourceLocation place) {
        if (found != nullptr || declaration.getIdentifier() == nullptr ||
            std::string_view(declaration.getName()) != name)
            return;
        const Describer describer(map);
        if (describer.site_of(map.manager.getFileLoc(place)) == site ||
            describer.site_of(map.manager.getSpellingLoc(place)) == site)
            found = &declaration;
    }

    const SourceMap& map;
    const Site& site;
    std::string_view name;
};

/// Keeps what Clang says may be written at the cursor.
class Completer : public clang::CodeCompleteConsumer {
  public:
    Completer() : CodeCompleteConsumer({}) {}

    void ProcessCodeCompleteResults(clang::Sema& /*sema*/, clang::CodeCompletionContext context,
                                    clang::CodeCompletionResult* results, unsigned count) override {
        was_reached = true;
        wants_member = !context.getBaseType().isNull() || context.getCXXScopeSpecifier();
        for (const clang::CodeCompletionResult& result : llvm::make_range(results, results + count))
            if (result.Kind == result.RK_Declaration && !result.Hidden &&
                result.Availability == CXAvailability_Available &&
                !(wants_member && isa<clang::CXXRecordDecl>(result.Declaration) &&
                  result.Declaration->isImplicit()))
                found.push_back(result.Declaration);
    }
    clang::CodeCompletionAllocator& getAllocator() override { return memory.getAllocator(); }
    clang::CodeCompletionTUInfo& getCodeCompletionTUInfo() override { return memory; }

    bool was_reached = false;
    bool wants_member = false;
    std::vector<const clang::NamedDecl*> found;

  private:
    clang::CodeCompletionTUInfo memory{std::make_shared<clang::GlobalCodeCompletionAllocator>()};
};

/// The last definition of each of the user's macros. The reader has undefined them all since.
std::vector<Symbol> macros_of(const clang::Sema& sema, const SourceMap& map) {
    const clang::Preprocessor& preprocessor = sema.getPreprocessor();
    std::vector<Symbol> macros;
    for (const auto& [name, state] : preprocessor.macros()) {
        for (const clang::MacroDirective* directive =
                 preprocessor.getLocalMacroDirectiveHistory(name);
             directive != nullptr; directive = directive->getPrevious()) {
            const auto* definition = dyn_cast<clang::DefMacroDirective>(directive);
            if (!definition || map.origin_of(definition->getLocation()) >= Origin::library)
                continue;
            macros.push_back(Describer(map).describe(name->getName(), *definition->getInfo()));
            break;
        }
    }
    return macros;
}

/// Calls `use` with what may be written at the site, unless the parser never gets there.
void complete(const Inspection& inspection, const Site& site,
              const std::function<void(const Completer&, clang::Sema&, const SourceMap&)>& use) {
    UnsavedFiles marked = inspection.unsaved;
    marked.at(site.path).insert(site.offset, fmt::format(" {} ", cursor_word));
    Completer completer;
    parse_leniently(inspection.path, inspection.options, marked, &completer,
                    [&](clang::Sema& sema, const SourceMap& map) {
                        if (completer.was_reached) use(completer, sema, map);
                    });
}

/// Takes out of a symbol's place the marker that was put in at `site`.
Symbol unmarked(Symbol symbol, const Site& site) {
    if (symbol.site.path != site.path) return symbol;
    for (std::size_t* offset : {&symbol.site.offset, &symbol.begin, &symbol.end})
        if (*offset > site.offset) *offset -= cursor_word.size() + 2;
    return symbol;
}

bool is_named(const clang::NamedDecl& declaration, std::string_view name) {
    return declaration.getIdentifier() != nullptr &&
           std::string_view(declaration.getName()) == name;
}

/// A struct with no constructor is made from its fields.
Symbol constructor_from_fields(const clang::CXXRecordDecl& record, const Describer& describer) {
    Symbol symbol = describer.describe(record);
    for (const clang::FieldDecl* field : record.fields())
        symbol.parameters.push_back(
            fmt::format("{} {}", in_users_words(field->getType()), field->getNameAsString()));
    symbol.declaration = fmt::format("{}{{{}}}", symbol.name, fmt::join(symbol.parameters, ", "));
    return symbol;
}

void add_callees(const clang::NamedDecl& named, clang::Sema& sema, const Describer& describer,
                 std::vector<Symbol>& callees) {
    const clang::NamedDecl& meant = *named.getUnderlyingDecl();
    if (meant.getAsFunction() != nullptr) return callees.push_back(describer.describe(meant));
    const auto* type_name = dyn_cast<clang::TypeDecl>(&meant);
    const auto* value = dyn_cast<clang::ValueDecl>(&meant);
    if (type_name == nullptr && value == nullptr) return;
    const clang::QualType type = value != nullptr ? value->getType().getNonReferenceType()
                                                  : sema.getASTContext().getTypeDeclType(type_name);
    if (type->isDependentType() || !type->isRecordType() ||
        !sema.isCompleteType(meant.getLocation(), type))
        return;
    const clang::CXXRecordDecl& record = *type->getAsCXXRecordDecl()->getDefinition();
    if (value == nullptr && record.isAggregate())
        return callees.push_back(constructor_from_fields(record, describer));
    for (const clang::Decl* member : record.decls()) {
        const clang::FunctionDecl* function = member->getAsFunction();
        if (function == nullptr || member->getAccess() == clang::AS_private) continue;
        const bool constructs = isa<clang::CXXConstructorDecl>(function) && !function->isImplicit();
        if (value != nullptr ? function->getOverloadedOperator() == clang::OO_Call : constructs)
            callees.push_back(describer.describe(*function));
    }
}

void add_outline(const clang::DeclContext& scope, const std::string& file,
                 const Describer& describer, std::vector<Symbol>& symbols) {
    for (const clang::Decl* declaration : scope.decls()) {
        if (const auto* generic = dyn_cast<clang::TemplateDecl>(declaration))
            declaration = generic->getTemplatedDecl();
        const auto* named = llvm::dyn_cast_or_null<clang::NamedDecl>(declaration);
        if (named == nullptr || named->isImplicit() ||
            isa<clang::UsingDecl, clang::UsingDirectiveDecl>(named))
            continue;
        const auto* function = dyn_cast<clang::FunctionDecl>(named);
        const auto* inner = function != nullptr ? nullptr : dyn_cast<clang::DeclContext>(named);
        if (const std::string name = named->getNameAsString();
            name.empty() || name.starts_with("__")) {
            if (inner != nullptr && name != "__types" && name != "__exact")
                add_outline(*inner, file, describer, symbols);
            continue;
        }
        Symbol symbol = describer.describe(*named);
        if (symbol.site.path != file) continue;
        if (inner != nullptr) add_outline(*inner, file, describer, symbol.members);
        // A prototype is described as its definition is.
        const auto same = std::ranges::find_if(symbols, [&](const Symbol& other) {
            return other.site == symbol.site && other.name == symbol.name;
        });
        if (same == symbols.end())
            symbols.push_back(std::move(symbol));
        else if (same->members.empty())
            same->members = std::move(symbol.members);
    }
}

} // namespace

std::optional<Symbol> Inspection::symbol_at(const Site& word, std::string_view name) const {
    std::optional<Symbol> symbol;
    parse_leniently(path, options, unsaved, nullptr, [&](clang::Sema& sema, const SourceMap& map) {
        Finder finder(map, word, name);
        finder.visit(*sema.getASTContext().getTranslationUnitDecl());
        if (finder.found != nullptr) symbol = Describer(map).describe(*finder.found);
        for (Symbol& macro : macros_of(sema, map))
            if (!symbol && macro.name == name) symbol = std::move(macro);
    });
    if (symbol) return symbol;
    // The AST lacks the statements that Clang could not parse, and is hard to search for types.
    complete(*this, word, [&](const Completer& completer, clang::Sema&, const SourceMap& map) {
        for (const clang::NamedDecl* declaration : completer.found)
            if (!symbol && is_named(*declaration, name))
                symbol = unmarked(Describer(map).describe(*declaration), word);
    });
    return symbol;
}

std::vector<Symbol> Inspection::names_at(const Site& site) const {
    std::vector<Symbol> names;
    complete(*this, site, [&](const Completer& completer, clang::Sema& sema, const SourceMap& map) {
        const Describer describer(map);
        if (!completer.wants_member) names = macros_of(sema, map);
        for (const clang::NamedDecl* declaration : completer.found)
            if (describer.is_public(*declaration))
                names.push_back(describer.describe(*declaration));
    });
    return names;
}

std::vector<Symbol> Inspection::callees_at(const Site& word, std::string_view name) const {
    std::vector<Symbol> callees;
    complete(*this, word, [&](const Completer& completer, clang::Sema& sema, const SourceMap& map) {
        for (Symbol& macro : macros_of(sema, map))
            if (macro.name == name && !macro.parameters.empty())
                return callees.push_back(std::move(macro));
        for (const clang::NamedDecl* declaration : completer.found)
            if (is_named(*declaration, name))
                add_callees(*declaration, sema, Describer(map), callees);
    });
    return callees;
}

std::vector<Symbol> Inspection::outline_of(const std::string& file) const {
    std::vector<Symbol> symbols;
    parse_leniently(path, options, unsaved, nullptr, [&](clang::Sema& sema, const SourceMap& map) {
        add_outline(*sema.getASTContext().getTranslationUnitDecl(), file, Describer(map), symbols);
        for (Symbol& macro : macros_of(sema, map))
            if (macro.site.path == file) symbols.push_back(std::move(macro));
    });
    std::ranges::stable_sort(symbols, {}, &Symbol::begin);
    return symbols;
}

} // namespace bacon::syntax
