#include "io/word_reader.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {

std::string in_lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

std::string_view WordReader::take(const char* wanted) {
    const std::string_view word = take_word(left);
    if (word.empty()) throw Problem{std::string("the file is cut short: expected ") + wanted};
    return word;
}

bool WordReader::accept(std::string_view keyword) {
    std::string_view after = left;
    const std::string_view word = take_word(after);
    if (word.size() != keyword.size() || in_lower_case(word) != keyword) return false;
    left = after;
    return true;
}

void WordReader::expect(std::string_view keyword) {
    if (accept(keyword)) return;
    const std::string wanted = excerpt(keyword);
    throw Problem{"expected " + wanted + ", not " + excerpt(take(wanted.c_str()))};
}

std::string_view WordReader::skip_line() {
    const std::string_view line = left.substr(0, left.find_first_of("\r\n"));
    left.remove_prefix(line.size());
    return line;
}

bool WordReader::is_at_end() const { return std::ranges::all_of(left, is_blank); }

void WordReader::blaming(const std::function<void()>& work) const {
    try {
        work();
    } catch (Problem& problem) {
        if (problem.line == 0) problem.line = line_at(text, text.size() - left.size());
        throw;
    }
}

} // namespace Bacon::inline BACON_ABI::detail
