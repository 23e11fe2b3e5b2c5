#include "lsp/text.hh"

#include <algorithm>

namespace bacon::lsp {
namespace {

/// A character is counted at its first byte.
int units_of(Encoding encoding, unsigned char byte) {
    if (encoding == Encoding::utf8) return 1;
    if ((byte & 0xC0) == 0x80) return 0;
    return encoding == Encoding::utf16 && byte >= 0xF0 ? 2 : 1;
}

} // namespace

std::size_t length_in(Encoding encoding, std::string_view text) {
    std::size_t length = 0;
    for (const char byte : text) length += units_of(encoding, byte);
    return length;
}

Text::Text(std::string bytes, Encoding encoding, bool is_on_disk)
    : content(std::move(bytes)), encoding(encoding) {
    line_starts.push_back(
        is_on_disk && content.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    for (std::size_t i = 0; i < content.size(); ++i)
        if (content[i] == '\n' || (content[i] == '\r' && content[i + 1] != '\n'))
            line_starts.push_back(i + 1);
}

std::size_t Text::end_of_line(std::size_t line) const {
    if (line >= line_starts.size()) return content.size();
    return std::min(content.find_first_of("\r\n", line_starts[line]), content.size());
}

std::size_t Text::offset_of(const Json& position) const {
    const std::size_t line = std::max<std::int64_t>(number_field(position, "line"), 0);
    std::int64_t units = number_field(position, "character");
    if (line >= line_starts.size()) return content.size();
    std::size_t offset = line_starts[line];
    for (const std::size_t end = end_of_line(line); offset < end; ++offset) {
        units -= units_of(encoding, content[offset]);
        if (units < 0) break;
    }
    return offset;
}

std::size_t Text::offset_of(Location where) const {
    const std::size_t line = std::max(where.line, 1) - 1;
    if (line >= line_starts.size()) return content.size();
    const bool follows_mark = line == 0 && content.starts_with(byte_order_mark);
    const std::size_t start = follows_mark ? byte_order_mark.size() : line_starts[line];
    return std::min(start + std::max(where.column, 1) - 1, end_of_line(line));
}

Json Text::position_of(std::size_t offset) const {
    offset = std::clamp(offset, line_starts.front(), content.size());
    const auto start = std::ranges::upper_bound(line_starts, offset) - 1;
    const std::string_view before = std::string_view(content).substr(*start, offset - *start);
    return JsonObject{{"line", start - line_starts.begin()},
                      {"character", static_cast<std::int64_t>(length_in(encoding, before))}};
}

Json Text::range_of(std::size_t begin, std::size_t end) const {
    return JsonObject{{"start", position_of(begin)}, {"end", position_of(end)}};
}

} // namespace bacon::lsp
