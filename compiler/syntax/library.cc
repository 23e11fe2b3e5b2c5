#include "syntax/library.hh"

#include "syntax/prelude.hh"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>
#include <map>

namespace bacon::syntax {
namespace {

struct LibraryFile {
    std::vector<std::string_view> includes;
    std::map<std::string_view, std::string_view> kinds; ///< Of the names that it declares.
};

/// The tokens outside all brackets and directives, and each outermost bracket itself.
std::vector<std::string_view> outermost_tokens(std::string_view text, LibraryFile& file) {
    clang::LangOptions language;
    language.LineComment = true;
    clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
    std::vector<std::string_view> tokens;
    bool in_directive = false;
    int depth = 0;
    for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
        const std::string_view rest(lexer.getBufferLocation() - token.getLength(), text.end());
        if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
        if (constexpr std::string_view start = "#include <"; rest.starts_with(start))
            file.includes.push_back(rest.substr(0, rest.find('>')).substr(start.size()));
        if (in_directive) continue;
        depth -= token.isOneOf(clang::tok::r_paren, clang::tok::r_brace);
        if (depth == 0) tokens.push_back(rest.substr(0, token.getLength()));
        depth += token.isOneOf(clang::tok::l_paren, clang::tok::l_brace);
    }
    return tokens;
}

LibraryFile read_library_file(std::string_view text) {
    LibraryFile file;
    const std::vector<std::string_view> tokens = outermost_tokens(text, file);
    const auto is_word = [](std::string_view token) { return std::isalpha(token.front()) != 0; };
    bool is_named = false; // Whether this declaration's name has gone by.
    int angles = 0;
    for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
        const std::string_view previous = tokens[i - 1], token = tokens[i], next = tokens[i + 1];
        if (token == ";" || token == "}") is_named = false, angles = 0;
        is_named |= token == "operator";
        angles += token == "<" ? 1 : token == ">" ? -1 : token == ">>" ? -2 : 0;
        const bool follows_type = is_word(previous) || previous.ends_with('>') || previous == "&";
        if (is_named || angles > 0 || !follows_type || !is_word(token)) continue;
        if (previous == "using" || ((previous == "struct" || previous == "enum") && next == "{"))
            file.kinds[token] = "type";
        else if (next == "=" || (next == "(" && token != "requires"))
            file.kinds[token] = next == "(" ? "function" : "constant";
        is_named = file.kinds.contains(token) && (next == "=" || next == "(" || next == "{");
    }
    return file;
}

const std::map<std::string_view, LibraryFile>& library() {
    static const auto files = [] {
        std::map<std::string_view, LibraryFile> read;
        for (const auto& [path, text] : embedded_files())
            if (path.starts_with("bacon/")) read[path] = read_library_file(text);
        return read;
    }();
    return files;
}

void add_with_includes(std::string_view path, std::set<std::string_view>& paths) {
    const auto file = library().find(path);
    if (file == library().end() || !paths.insert(file->first).second) return;
    for (const std::string_view other : file->second.includes) add_with_includes(other, paths);
}

} // namespace

std::vector<std::string_view> public_library_files() {
    std::vector<std::string_view> paths;
    for (const auto& [path, text] : embedded_files())
        if (path.starts_with("bacon/") && !path.starts_with("bacon/detail/")) paths.push_back(path);
    return paths;
}

std::vector<LibraryName> names_not_included(const std::set<std::string>& included) {
    std::set<std::string_view> offered;
    for (const std::string& path : included) add_with_includes(path, offered);

    std::multimap<std::size_t, std::pair<std::string_view, std::set<std::string_view>>> by_size;
    for (const std::string_view path : public_library_files()) {
        std::set<std::string_view> parts;
        add_with_includes(path, parts);
        by_size.insert({parts.size(), {path, parts}});
    }
    std::vector<LibraryName> names;
    for (const auto& [size, choice] : by_size)
        for (const std::string_view part : choice.second)
            if (offered.insert(part).second)
                for (const auto& [name, kind] : library().at(part).kinds)
                    names.push_back({name, kind, choice.first});
    return names;
}

std::optional<LibraryName> name_not_included(std::string_view name,
                                             const std::set<std::string>& included) {
    const std::vector<LibraryName> names = names_not_included(included);
    const auto found = std::ranges::find(names, name, &LibraryName::name);
    return found == names.end() ? std::nullopt : std::optional(*found);
}

} // namespace bacon::syntax
