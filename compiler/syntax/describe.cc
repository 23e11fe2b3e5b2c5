#include "syntax/describe.hh"

#include "syntax/clang_messages.hh"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroInfo.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace bacon::syntax {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// Initialisers and macros that are longer than this are not shown.
constexpr std::size_t longest_value = 80;

struct Summary {
    llvm::StringRef names;
    llvm::StringRef parameters;
    const char* text;
};

const Summary* summary_of(llvm::StringRef name) {
    static const Summary summaries[]{
#define SUMMARY(names, parameters, text) {names, parameters, text},
#include "syntax/summaries.def"
    };
    for (const Summary& summary : summaries)
        for (llvm::StringRef each : llvm::split(summary.names, ' '))
            if (each.consume_back("*") ? name.take_front(each.size()) == each : name == each)
                return &summary;
    return nullptr;
}

/// `float table[3]`, `const Ray& ray`.
std::string declarator(clang::QualType type, const std::string& name) {
    std::string text = in_users_words(type);
    std::string extents;
    if (const std::size_t bracket = text.find('['); type->isArrayType() && bracket != text.npos) {
        extents = text.substr(bracket);
        text.resize(bracket);
    }
    if (text.ends_with(" &") || text.ends_with(" *")) text.erase(text.size() - 2, 1);
    return name.empty() ? text + extents : fmt::format("{} {}{}", text, name, extents);
}

/// A method's or a field's owner, as in `Mesh::`.
std::string owner_of(const clang::NamedDecl& declaration) {
    const auto* owner = dyn_cast<clang::CXXRecordDecl>(declaration.getDeclContext());
    if (owner == nullptr || owner->getIdentifier() == nullptr) return "";
    return in_users_words(clang::QualType(owner->getTypeForDecl(), 0)) + "::";
}

const clang::NamedDecl& defining(const clang::NamedDecl& declaration) {
    const clang::NamedDecl* meant = declaration.getUnderlyingDecl();
    if (const auto* generic = dyn_cast<clang::TemplateDecl>(meant))
        if (generic->getTemplatedDecl() != nullptr) meant = generic->getTemplatedDecl();
    if (const auto* tag = dyn_cast<clang::TagDecl>(meant); tag && tag->getDefinition())
        return *tag->getDefinition();
    if (const auto* function = dyn_cast<clang::FunctionDecl>(meant))
        if (function->getDefinition() != nullptr) return *function->getDefinition();
    return *meant;
}

/// With the line that makes it a template.
clang::SourceRange whole_of(const clang::NamedDecl& declaration) {
    const clang::Decl* written = &declaration;
    if (const auto* function = dyn_cast<clang::FunctionDecl>(written))
        if (const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern())
            written = pattern;
    const clang::TemplateDecl* generic = written->getDescribedTemplate();
    const clang::SourceLocation begin = generic ? generic->getBeginLoc() : clang::SourceLocation();
    return {begin.isValid() ? begin : written->getBeginLoc(), written->getEndLoc()};
}

const clang::Expr* value_of(const clang::NamedDecl& declaration) {
    if (const auto* parameter = dyn_cast<clang::ParmVarDecl>(&declaration)) {
        if (parameter->hasUnparsedDefaultArg()) return nullptr;
        return parameter->hasUninstantiatedDefaultArg() ? parameter->getUninstantiatedDefaultArg()
                                                        : parameter->getInit();
    }
    if (const auto* field = dyn_cast<clang::FieldDecl>(&declaration))
        return field->getInClassInitializer();
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    const bool is_constant = variable != nullptr && !variable->isLocalVarDecl() &&
                             variable->getInitStyle() == clang::VarDecl::CInit;
    return is_constant ? variable->getInit() : nullptr;
}

std::string without_marks(llvm::StringRef line) {
    line = line.trim();
    line.consume_back("*/");
    return line.ltrim("/*<").trim().str();
}

} // namespace

std::string meaning_of_keyword(std::string_view word) {
    const Summary* summary = summary_of(word);
    return summary != nullptr ? summary->text : "";
}

bool Describer::is_public(const clang::NamedDecl& declaration) const {
    if (declaration.getIdentifier() == nullptr) return false;
    const std::string_view name = declaration.getName();
    if (name.starts_with("__") || name.starts_with('@')) return false;
    const Origin origin = map.origin_of(declaration.getLocation());
    // The prelude's `begin` and `end` serve only a range `for`.
    return origin < Origin::library || (!name.starts_with('_') && name != "begin" && name != "end");
}

Site Describer::site_of(clang::SourceLocation place) const {
    const auto [id, offset] = map.manager.getDecomposedLoc(place);
    const auto file = map.files.find(id);
    if (file == map.files.end()) return {};
    const std::filesystem::path path = map.manager.getFileEntryRefForID(id)->getName().str();
    const bool is_guarded = file->second.origin == Origin::library;
    return {path.lexically_normal(), offset - (is_guarded ? embedded_guard.size() : 0)};
}

void Describer::place(clang::SourceLocation name, clang::SourceRange whole, Symbol& symbol) const {
    const clang::SourceManager& manager = map.manager;
    symbol.is_users = map.origin_of(name) < Origin::library;
    symbol.site = site_of(manager.getFileLoc(name));
    if (symbol.site.path.empty()) return;
    const clang::SourceLocation last = manager.getExpansionRange(whole.getEnd()).getEnd();
    const Site begin = site_of(manager.getExpansionLoc(whole.getBegin()));
    const Site end = site_of(last);
    symbol.begin = symbol.site.offset;
    symbol.end = symbol.begin + symbol.name.size();
    if (begin.path != symbol.site.path || end.path != symbol.site.path) return;
    const std::size_t length = clang::Lexer::MeasureTokenLength(last, manager, {});
    symbol.begin = std::min(symbol.begin, begin.offset);
    symbol.end = std::max(symbol.end, end.offset + length);
}

/// The comment on the lines just above, or else at the end of the line.
std::string Describer::comment_at(clang::SourceLocation begin) const {
    if (begin.isInvalid()) return "";
    const auto [id, offset] = map.manager.getDecomposedSpellingLoc(begin);
    const llvm::StringRef text = map.manager.getBufferData(id);
    const auto drop_line = [](llvm::StringRef lines) {
        const std::size_t end = lines.rfind('\n');
        return lines.take_front(end == llvm::StringRef::npos ? 0 : end);
    };
    llvm::StringRef above = drop_line(text.take_front(offset));
    const bool starts_line = text.slice(above.size(), offset).find_first_of("{(;") == text.npos;
    std::vector<std::string> lines;
    for (bool in_block = false; starts_line && !above.empty(); above = drop_line(above)) {
        llvm::StringRef line = above.drop_front(drop_line(above).size()).trim().rtrim("\\ ");
        line.consume_front("\xEF\xBB\xBF");
        const std::string_view start = line;
        const bool opens_block = start.starts_with("/*");
        in_block |= start.ends_with("*/") && (opens_block || !line.contains("/*"));
        if (!in_block && !start.starts_with("//")) break;
        lines.insert(lines.begin(), without_marks(line));
        in_block &= !opens_block;
    }
    if (!lines.empty()) return llvm::StringRef(llvm::join(lines, "\n")).trim().str();
    const auto [code, comment] = text.drop_front(offset).split('\n').first.split("//");
    return starts_line && !code.contains('"') ? without_marks(comment) : "";
}

std::string Describer::with_value(const clang::NamedDecl& declaration) const {
    const clang::Expr* value = value_of(declaration);
    if (value == nullptr) return "";
    const bool is_prelude = map.origin_of(declaration.getLocation()) == Origin::prelude;
    const clang::SourceManager& manager = map.manager;
    const clang::SourceRange range = value->getSourceRange();
    const clang::CharSourceRange written =
        is_prelude ? clang::CharSourceRange::getTokenRange(manager.getSpellingLoc(range.getBegin()),
                                                           manager.getSpellingLoc(range.getEnd()))
                   : manager.getExpansionRange(range);
    const llvm::StringRef text = clang::Lexer::getSourceText(written, manager, {}).ltrim("= ");
    if (text.empty() || text.size() > longest_value || text.contains('\n') || text.contains("__"))
        return "";
    return " = " + text.str();
}

void Describer::describe_function(const clang::FunctionDecl& function, Symbol& symbol) const {
    using Kind = Symbol::Kind;
    const bool is_prelude = map.origin_of(function.getLocation()) == Origin::prelude;
    const Summary* summary = is_prelude ? summary_of(symbol.name) : nullptr;
    std::vector<llvm::StringRef> names;
    if (summary != nullptr && !summary->parameters.empty())
        llvm::append_range(names, llvm::split(summary->parameters, ", "));
    // A built-in's own types say nothing until a call has filled them in.
    const bool has_types = !is_prelude || !function.isDependentContext();
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
        const std::size_t index = symbol.parameters.size();
        const std::string name = (index < names.size() ? names[index] : parameter->getName()).str();
        const std::string text = has_types ? declarator(parameter->getType(), name) : name;
        symbol.parameters.push_back(text + with_value(*parameter));
    }
    if (!has_types && !names.empty() && function.getNumParams() == 1 &&
        function.getParamDecl(0)->isParameterPack())
        symbol.parameters.assign(names.begin(), names.end());
    if (function.isVariadic()) symbol.parameters.emplace_back("...");

    const auto* member = dyn_cast<clang::CXXMethodDecl>(&function);
    std::string head = owner_of(function) + symbol.name;
    const bool is_kernel = mark_of(function).name == "kernel";
    symbol.kind = member != nullptr ? Kind::method : is_kernel ? Kind::kernel : Kind::function;
    if (isa<clang::CXXConstructorDecl>(function)) {
        symbol.kind = Kind::constructor;
        symbol.name = head = head.substr(0, head.rfind("::"));
    } else if (has_types && !isa<clang::CXXConversionDecl>(function)) {
        head = declarator(function.getReturnType(), head);
    }
    symbol.declaration = fmt::format("{}{}({}){}", is_kernel ? "kernel " : "", head,
                                     fmt::join(symbol.parameters, ", "),
                                     member != nullptr && member->isConst() ? " const" : "");
}

Symbol Describer::describe(const clang::NamedDecl& found) const {
    using enum Symbol::Kind;
    const clang::NamedDecl& declaration = defining(found);
    Symbol symbol{.name = declaration.getNameAsString()};
    const std::string& name = symbol.name;
    const auto set = [&](Symbol::Kind kind, std::string text) {
        symbol.kind = kind;
        symbol.declaration = std::move(text);
    };
    const clang::SourceRange whole = whole_of(declaration);
    place(declaration.getLocation(), whole, symbol);
    if (const auto* callable = dyn_cast<clang::FunctionDecl>(&declaration)) {
        describe_function(*callable, symbol);
    } else if (const auto* member = dyn_cast<clang::EnumConstantDecl>(&declaration)) {
        set(enumerator, fmt::format("{} = {}", declarator(member->getType(), name),
                                    llvm::toString(member->getInitVal(), 10)));
    } else if (const auto* value = dyn_cast<clang::ValueDecl>(&declaration)) {
        const auto* stored = dyn_cast<clang::VarDecl>(value);
        set(value->isCXXClassMember()                      ? field
            : stored != nullptr && stored->isFileVarDecl() ? constant
                                                           : variable,
            declarator(value->getType(), owner_of(*value) + name) + with_value(*value));
    } else if (const auto* other = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
        const std::string meaning = in_users_words(other->getUnderlyingType());
        set(alias, meaning == name ? name : fmt::format("using {} = {}", name, meaning));
    } else if (isa<clang::EnumDecl>(declaration)) {
        set(enumeration, "enum " + name);
    } else if (isa<clang::NamespaceDecl>(declaration)) {
        set(space, "namespace " + name);
    } else {
        set(structure, (isa<clang::TagDecl>(declaration) ? "struct " : "typename ") + name);
    }

    const bool is_prelude = map.origin_of(declaration.getLocation()) == Origin::prelude;
    const Mark mark = mark_of(declaration);
    const Summary* summary =
        is_prelude ? summary_of(name.starts_with('$') ? mark.name : std::string_view(name))
                   : nullptr;
    if (summary != nullptr) {
        static constexpr std::array axes{"last axis", "last axis but one", "last axis but two",
                                         "last axis but three"};
        const std::size_t axis = mark.detail.empty() ? 0 : mark.detail.front() - '0';
        symbol.comment = fmt::format(fmt::runtime(summary->text), axes[axis % axes.size()]);
    } else if (!is_prelude && !isa<clang::ParmVarDecl>(declaration)) {
        symbol.comment = comment_at(whole.getBegin());
    }
    return symbol;
}

Symbol Describer::describe(std::string_view name, const clang::MacroInfo& macro) const {
    Symbol symbol{.name = std::string(name), .kind = Symbol::Kind::macro};
    const clang::SourceRange whole(macro.getDefinitionLoc(), macro.getDefinitionEndLoc());
    place(whole.getBegin(), whole, symbol);
    for (const clang::IdentifierInfo* parameter : macro.params())
        symbol.parameters.push_back(parameter->getName().str());
    const llvm::StringRef text =
        clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(whole), map.manager, {});
    const bool is_whole = text.size() <= longest_value;
    symbol.declaration =
        fmt::format("#define {}{}", text.take_front(longest_value).str(), is_whole ? "" : "...");
    symbol.comment = comment_at(whole.getBegin());
    return symbol;
}

} // namespace bacon::syntax
