// Keeps users' text as text, in each language that we write.
#pragma once

#include <string>
#include <string_view>

namespace bacon::emit {

/// A string literal of exactly these bytes, in C++ and in OpenCL C. It is ASCII, on one line.
/// Call it as `emit::quoted`: given a `std::string`, a bare `quoted` finds `std::quoted`.
[[nodiscard]] inline std::string quoted(std::string_view text) {
    std::string literal = "\"";
    for (const unsigned char byte : text) {
        const bool may_start_trigraph = byte == '?' && literal.back() == '?';
        if (byte == '"' || byte == '\\' || may_start_trigraph) {
            literal += {'\\', static_cast<char>(byte)};
        } else if (byte == '\n') {
            literal += "\\n";
        } else if (byte < ' ' || byte > '~') {
            // Always three digits, so that a digit which follows stays out of the escape.
            literal += '\\';
            for (const int shift : {6, 3, 0})
                literal += static_cast<char>('0' + (byte >> shift & 7));
        } else {
            literal += static_cast<char>(byte);
        }
    }
    return literal + '"';
}

/// One word of a POSIX shell's command.
[[nodiscard]] inline std::string shell_word(std::string_view text) {
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
    return word + '\'';
}

} // namespace bacon::emit
