#include "io/lines.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {

Lines::Lines(const std::string& path) : file(path) {
    read_more();
    start = buffer.size() - without_byte_order_mark(buffer).size();
}

bool Lines::read_more() {
    buffer.erase(0, start);
    start = 0;
    const std::size_t had = buffer.size();
    buffer.resize(had + InputFile::chunk_bytes);
    buffer.resize(had + file.read(&buffer[had], InputFile::chunk_bytes));
    require_text(std::string_view(buffer).substr(had));
    return buffer.size() > had;
}

std::optional<std::string_view> Lines::next() {
    const auto has = [&](std::size_t bytes) {
        return start + bytes <= buffer.size() || read_more();
    };
    if (after_return && has(1) && buffer[start] == '\n') ++start;
    if (!has(1)) return std::nullopt;

    std::size_t length = 0;
    do {
        const char* first = buffer.data() + start;
        const char* last = buffer.data() + buffer.size();
        length = std::find_if(first + length, last, [](char c) { return c == '\n' || c == '\r'; }) -
                 first;
    } while (start + length == buffer.size() && read_more());

    const std::string_view text(buffer.data() + start, length);
    after_return = buffer[start + length] == '\r';
    start = std::min(buffer.size(), start + length + 1);
    ++line;
    return text;
}

void Lines::blaming(const std::function<void()>& work) const {
    try {
        work();
    } catch (Problem& problem) {
        if (problem.line == 0) problem.line = line;
        throw;
    }
}

std::int64_t line_at(std::string_view text, std::size_t length) {
    std::int64_t line = 1;
    for (std::size_t i = 1; i < length; ++i)
        line += text[i - 1] == '\n' || (text[i - 1] == '\r' && text[i] != '\n');
    return line;
}

void require_text(std::string_view bytes) {
    if (bytes.find('\0') != std::string_view::npos)
        throw Problem{"not UTF-8 text: it holds a zero byte, as binary and UTF-16 files do"};
}

std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view take_word(std::string_view& text) {
    const auto first = std::find_if_not(text.begin(), text.end(), is_blank);
    const auto last = std::find_if(first, text.end(), is_blank);
    text = {last, text.end()};
    return {first, last};
}

} // namespace Bacon::inline BACON_ABI::detail
