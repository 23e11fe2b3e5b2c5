#include "io/problem.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {

void blaming(const std::string& path, const std::function<void()>& work) {
    try {
        work();
    } catch (const Problem& problem) {
        const std::string line = problem.line > 0 ? ":" + std::to_string(problem.line) : "";
        throw Error(path + line + ": " + problem.cause);
    } catch (const std::bad_alloc&) {
        throw Error(path + ": too large for the memory that is free");
    }
}

std::string excerpt(std::string_view text, std::size_t most_bytes) {
    std::size_t length = std::min(text.size(), most_bytes);
    const auto continues_character = [](char byte) { return (byte & 0xC0) == 0x80; };
    while (length > 0 && length < text.size() && continues_character(text[length])) --length;
    std::string shown(text.substr(0, length));
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    std::replace_if(shown.begin(), shown.end(), is_control, '?');
    return "'" + shown + (length < text.size() ? "...'" : "'");
}

std::string counted(std::int64_t count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

} // namespace Bacon::inline BACON_ABI::detail
