#include "lsp/queries.hh"

#include "lsp/cursor.hh"
#include "syntax/inspect.hh"
#include "syntax/library.hh"
#include "syntax/prelude.hh"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

namespace bacon::lsp {
namespace {

using syntax::Symbol;

/// The protocol's numbers for a kind of symbol.
struct Icons {
    int in_outline;
    int in_completion;
};

Icons icons_of(Symbol::Kind kind) {
    using enum Symbol::Kind;
    switch (kind) {
    case kernel:
    case function: return {12, 3};
    case method: return {6, 2};
    case constructor: return {9, 4};
    case variable: return {13, 6};
    case constant:
    case macro: return {14, 21};
    case field: return {8, 5};
    case structure: return {23, 22};
    case enumeration: return {10, 13};
    case enumerator: return {22, 20};
    case alias: return {5, 7};
    case space: return {3, 9};
    }
    return {};
}

constexpr int keyword_icon = 14;
constexpr int file_icon = 17;

/// Those that bacon.y quotes: `kernel`, `SETUP:`, `@range` and so on.
std::vector<std::string> own_keywords() {
    const auto grammar =
        std::ranges::find(syntax::embedded_files(), "bacon.y", &syntax::EmbeddedFile::path);
    const llvm::Regex token("^%token [A-Z_]+ \"([^\"]*)\"");
    std::vector<std::string> words;
    for (const llvm::StringRef line : llvm::split(grammar->text, '\n'))
        if (llvm::SmallVector<llvm::StringRef> groups; token.match(line, &groups))
            words.push_back(groups[1].str());
    return words;
}

constexpr std::array keywords_of_c{
#define STATEMENT(word) #word,
#define DECLARER STATEMENT
#define SPACE STATEMENT
#define OPERATOR STATEMENT
#define VALUE STATEMENT
#include "grammar/words.def"
#define TYPE(word) #word,
#define CONTEXTUAL(word)
#include "grammar/keywords.def"
    "bool"};

const Text& text_of(const Query& query) { return query.workspace.documents.at(query.path).text; }

syntax::Inspection inspection_of(const Query& query) {
    syntax::Inspection inspection{query.root, query.workspace.options, query.workspace.unsaved()};
    if (is_in_library(query.root)) {
        inspection.path = syntax::library_reader;
        inspection.unsaved[inspection.path] = fmt::format("#include \"{}\"\n", query.root);
    }
    return inspection;
}

/// A macro's open bracket would take the rest of the file for its argument.
syntax::Inspection inspection_while_typing(const Query& query) {
    syntax::Inspection inspection = inspection_of(query);
    std::string& text = inspection.unsaved.at(query.path);
    const std::size_t end = std::min(text.find_first_of(";/\r\n", query.offset), text.size());
    text.insert(end, std::max(unclosed_brackets(text), 0), ')');
    return inspection;
}

Json markup(const Query& query, const std::string& code, const std::string& prose) {
    const bool is_markdown = query.workspace.client.reads_markdown;
    std::string text = is_markdown && !code.empty() ? fmt::format("```bacon\n{}\n```", code) : code;
    text += (text.empty() || prose.empty() ? "" : "\n\n") + prose;
    return JsonObject{{"kind", is_markdown ? "markdown" : "plaintext"}, {"value", json_text(text)}};
}

bool is_name(const Word& word) { return !word.text.empty() && !llvm::isDigit(word.text.front()); }

std::optional<Symbol> symbol_at(const Query& query, const Word& word) {
    if (!is_name(word) || !is_in_code(text_of(query).bytes(), word.begin)) return std::nullopt;
    return inspection_of(query).symbol_at({query.path, word.begin}, word.text);
}

Json location(const Query& query, const syntax::Site& site, std::size_t length) {
    const Text text = query.workspace.text_of(site.path);
    return JsonObject{{"uri", query.workspace.uri_of(site.path)},
                      {"range", text.range_of(site.offset, site.offset + length)}};
}

Json included_file(const Query& query, std::string_view name) {
    namespace fs = std::filesystem;
    const Workspace& workspace = query.workspace;
    std::vector<std::string> folders = workspace.options.include_folders;
    folders.insert(folders.begin(), {fs::path(query.path).parent_path(), workspace.library_copy});
    for (const fs::path folder : folders) {
        const std::string path = (folder / name).lexically_normal();
        if (std::error_code ignored;
            workspace.documents.contains(path) || fs::is_regular_file(path, ignored))
            return location(query, {path}, 0);
    }
    return nullptr;
}

class Suggestions {
  public:
    /// They take the place of what has been typed from `begin` on.
    Suggestions(const Query& query, std::size_t begin)
        : query(query), range(text_of(query).range_of(begin, query.offset)) {}

    /// Of several with one name, as overloads are, the first counts.
    void add(const std::string& name, int icon, int rank, const std::string& detail = "",
             const std::string& comment = "") {
        if (!names.insert(name).second) return;
        JsonObject item{{"label", name},
                        {"kind", icon},
                        {"sortText", fmt::format("{}{}", rank, name)},
                        {"textEdit", JsonObject{{"range", range}, {"newText", name}}}};
        if (!detail.empty()) item["detail"] = json_text(detail);
        if (!comment.empty()) item["documentation"] = markup(query, "", comment);
        items.push_back(std::move(item));
    }

    void add(const Symbol& symbol) {
        const bool is_near =
            symbol.kind == Symbol::Kind::variable || symbol.kind == Symbol::Kind::field;
        add(symbol.name, icons_of(symbol.kind).in_completion,
            is_near           ? 0
            : symbol.is_users ? 1
                              : 2,
            symbol.declaration, symbol.comment);
    }

    void add_own_keywords(bool are_directives) {
        for (const std::string& word : own_keywords())
            if (word.starts_with('@') == are_directives)
                add(word, keyword_icon, 2, "",
                    syntax::meaning_of_keyword(word.substr(0, word.find(':'))));
    }

    [[nodiscard]] Json list() {
        return JsonObject{{"isIncomplete", false}, {"items", std::move(items)}};
    }

  private:
    const Query& query;
    Json range;
    std::set<std::string> names;
    JsonArray items;
};

Json signature_of(const Query& query, const Symbol& callee) {
    const Client& client = query.workspace.client;
    const std::string_view label = callee.declaration;
    const auto units = [&](std::size_t bytes) {
        return static_cast<std::int64_t>(length_in(client.encoding, label.substr(0, bytes)));
    };
    JsonArray parameters;
    std::size_t end = label.find_first_of("({");
    for (const std::string& parameter : callee.parameters) {
        const std::size_t begin = label.find(parameter, end);
        if (begin == std::string_view::npos) break;
        end = begin + parameter.size();
        parameters.push_back(JsonObject{{"label", client.takes_parameter_offsets
                                                      ? JsonArray{units(begin), units(end)}
                                                      : json_text(parameter)}});
    }
    JsonObject signature{{"label", json_text(callee.declaration)},
                         {"parameters", std::move(parameters)}};
    if (!callee.comment.empty()) signature["documentation"] = markup(query, "", callee.comment);
    return signature;
}

/// An editor that cannot nest them is given the members after their owner.
void add_to_outline(const Query& query, const std::vector<Symbol>& symbols,
                    const std::string& owner, JsonArray& list) {
    const Text& text = text_of(query);
    for (const Symbol& symbol : symbols) {
        JsonObject item{{"name", symbol.name}, {"kind", icons_of(symbol.kind).in_outline}};
        Json whole = text.range_of(symbol.begin, symbol.end);
        JsonArray members;
        add_to_outline(query, symbol.members, symbol.name, members);
        if (query.workspace.client.nests_symbols) {
            item["detail"] = json_text(symbol.declaration);
            item["range"] = std::move(whole);
            item["selectionRange"] = text.range_of(
                symbol.site.offset, std::min(symbol.site.offset + symbol.name.size(), symbol.end));
            item["children"] = std::exchange(members, {});
        } else {
            item["location"] = JsonObject{{"uri", query.workspace.uri_of(query.path)},
                                          {"range", std::move(whole)}};
            item["containerName"] = owner;
        }
        list.push_back(std::move(item));
        list.insert(list.end(), members.begin(), members.end());
    }
}

} // namespace

Json hover(const Query& query) {
    const Text& text = text_of(query);
    const Word word = word_at(text.bytes(), query.offset);
    const std::string name(word.text);
    const auto result = [&](const std::string& code, const std::string& prose) {
        return JsonObject{{"contents", markup(query, code, prose)},
                          {"range", text.range_of(word.begin, word.end())}};
    };
    if (const auto symbol = name.starts_with('@') ? std::nullopt : symbol_at(query, word))
        return result(symbol->declaration, symbol->comment);
    for (const std::string& keyword : own_keywords())
        if ((keyword == name || keyword == name + ":") && is_in_code(text.bytes(), word.begin))
            return result(keyword, syntax::meaning_of_keyword(name));
    return nullptr;
}

Json definition(const Query& query) {
    const std::string& text = text_of(query).bytes();
    if (const auto name = included_name_at(text, query.offset))
        return included_file(query, name->text);
    const auto symbol = symbol_at(query, word_at(text, query.offset));
    if (!symbol || symbol->site.path.empty()) return nullptr;
    return location(query, symbol->site, symbol->name.size());
}

Json completion(const Query& query) {
    const std::string& text = text_of(query).bytes();
    if (const auto name = included_name_at(text, query.offset)) {
        if (query.offset < name->begin || query.offset > name->end()) return nullptr;
        Suggestions files(query, name->begin);
        for (const std::string_view file : syntax::public_library_files())
            files.add(std::string(file), file_icon, 0);
        return files.list();
    }
    const Word typed = word_at(std::string_view(text).substr(0, query.offset), query.offset);
    const std::string_view before = llvm::StringRef(text).take_front(typed.begin).rtrim();
    const bool is_member =
        before.ends_with('.') || before.ends_with("->") || before.ends_with("::");
    const Word owner = word_at(before, before.size() - before.ends_with('.'));
    const bool is_in_number = !typed.text.empty()
                                  ? !is_name(typed) && !is_member
                                  : is_member && !owner.text.empty() && !is_name(owner);
    Suggestions suggestions(query, std::min(typed.begin, query.offset));
    if (!is_in_code(text, query.offset) || is_in_number) return suggestions.list();
    if (typed.text.starts_with('@')) {
        suggestions.add_own_keywords(true);
        return suggestions.list();
    }
    const bool wants_dollar = typed.text.starts_with('$');
    for (const Symbol& symbol : inspection_while_typing(query).names_at({query.path, typed.begin}))
        if (!wants_dollar || symbol.name.starts_with('$')) suggestions.add(symbol);
    if (is_member || wants_dollar) return suggestions.list();
    suggestions.add_own_keywords(false);
    for (const char* keyword : keywords_of_c) suggestions.add(keyword, keyword_icon, 2);
    return suggestions.list();
}

Json signature_help(const Query& query) {
    const auto call = call_at(text_of(query).bytes(), query.offset);
    if (!call) return nullptr;
    std::vector<Symbol> callees = inspection_while_typing(query).callees_at(
        {query.path, call->callee.begin}, call->callee.text);
    if (callees.empty()) return nullptr;
    std::ranges::stable_sort(callees, {}, [](const Symbol& callee) { return callee.site.offset; });
    JsonArray signatures;
    std::optional<std::int64_t> active;
    for (const Symbol& callee : callees) {
        Json signature = signature_of(query, callee);
        if (llvm::is_contained(signatures, signature)) continue;
        if (!active && std::ssize(callee.parameters) > call->argument) active = signatures.size();
        signatures.push_back(std::move(signature));
    }
    return JsonObject{{"signatures", std::move(signatures)},
                      {"activeSignature", active.value_or(0)},
                      {"activeParameter", call->argument}};
}

Json outline(const Query& query) {
    JsonArray list;
    add_to_outline(query, inspection_of(query).outline_of(query.path), "", list);
    return list;
}

} // namespace bacon::lsp
