#include "lsp/cursor.hh"

#include "lsp/text.hh"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace bacon::lsp {
namespace {

bool is_letter(char byte) {
    return llvm::isAlnum(byte) || byte == '_' || byte == '$' || byte & 0x80;
}

/// Where the comment or quotation that starts at `at` ends; `at` if none does. One that is not
/// closed reaches past the text's or the line's last byte.
std::size_t end_of_prose(std::string_view text, std::size_t at) {
    const auto past = [&](std::size_t found, std::size_t length) {
        return std::min(found, text.size()) + length;
    };
    if (text.substr(at).starts_with("//")) return past(text.find_first_of("\r\n", at), 1);
    if (text.substr(at).starts_with("/*")) return past(text.find("*/", at + 2), 2);
    if (text[at] != '"' && (text[at] != '\'' || (at > 0 && llvm::isAlnum(text[at - 1])))) return at;
    std::size_t end = at + 1;
    while (end < text.size() && text[end] != text[at] && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
    return end + 1;
}

/// The text with blanks for its comments and quotations.
std::string code_of(std::string_view text) {
    std::string code(text);
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(end_of_prose(text, at), text.size());
        code.replace(at, end - at, end - at, ' ');
        at = std::max(end, at + 1);
    }
    return code;
}

/// The word that ends before `end`, past blanks and template arguments.
Word word_before(std::string_view code, std::size_t end) {
    llvm::StringRef before = llvm::StringRef(code.substr(0, end)).rtrim();
    static const llvm::Regex arguments("<[A-Za-z0-9_, <>]*>$");
    constexpr std::size_t longest_arguments = 80;
    if (llvm::SmallVector<llvm::StringRef> found;
        arguments.match(before.take_back(longest_arguments), &found))
        before = before.drop_back(found.front().size()).rtrim();
    return word_at(before, before.size());
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

} // namespace

Word word_at(std::string_view text, std::size_t offset) {
    const std::size_t first = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    std::size_t begin = std::max(offset, first);
    if (text.substr(begin).starts_with('@')) ++begin;
    std::size_t end = begin;
    while (begin > first && is_letter(text[begin - 1])) --begin;
    while (end < text.size() && is_letter(text[end])) ++end;
    if (begin > 0 && text[begin - 1] == '@') --begin;
    return {begin, text.substr(begin, end - begin)};
}

std::optional<Word> included_name_at(std::string_view text, std::size_t offset) {
    static const llvm::Regex include("^[^A-Za-z/#]*#[ \t]*include[ \t]*[<\"]([^>\"]*)");
    const std::size_t start = text.substr(0, offset).find_last_of("\r\n") + 1;
    const std::string_view line = text.substr(start, text.find_first_of("\r\n", start) - start);
    llvm::SmallVector<llvm::StringRef> groups;
    if (!include.match(line, &groups)) return std::nullopt;
    return Word{start + groups[0].size() - groups[1].size(), groups[1]};
}

std::optional<OpenCall> call_at(std::string_view text, std::size_t offset) {
    struct Bracket {
        std::size_t at;
        int commas = 0;
    };
    const std::string code = code_of(text.substr(0, offset));
    std::vector<Bracket> open;
    for (std::size_t at = 0; at < code.size(); ++at) {
        const char byte = code[at];
        if (byte == '(' || byte == '[' || byte == '{') open.push_back({at});
        while ((byte == ';' || byte == '}') && !open.empty() && code[open.back().at] != '{')
            open.pop_back();
        if (open.empty()) continue;
        if (byte == ',') ++open.back().commas;
        if (byte == '}' || ((byte == ')' || byte == ']') && code[open.back().at] != '{'))
            open.pop_back();
    }
    for (; !open.empty(); open.pop_back()) {
        const auto [at, commas] = open.back();
        Word callee = word_before(code, at);
        const Word previous = word_before(code, callee.begin);
        if (is_among(previous.text, {"struct", "class", "enum", "namespace"}) ||
            is_among(callee.text, {"if", "for", "while", "switch", "else", "do", "const"}))
            break;
        if (code[at] == '[' || callee.text.empty() || callee.text == "return") continue;
        if (!previous.text.empty() && !is_among(previous.text, {"return", "else", "@reduce"})) {
            if (open.size() == 1 && code[at] == '(') break; // It declares a function.
            callee = previous;
        }
        return OpenCall{{callee.begin, text.substr(callee.begin, callee.text.size())}, commas};
    }
    return std::nullopt;
}

bool is_in_code(std::string_view text, std::size_t offset) {
    return code_of(std::string(text.substr(0, offset)) + "x").back() == 'x';
}

int unclosed_brackets(std::string_view text) {
    const std::string code = code_of(text);
    return static_cast<int>(std::ranges::count(code, '(') - std::ranges::count(code, ')'));
}

} // namespace bacon::lsp
