// What the bytes around a place say by themselves, however broken the code is.
#pragma once

#include <optional>
#include <string_view>

namespace bacon::lsp {

struct Word {
    std::size_t begin;
    std::string_view text; ///< With its `$` or `@`.

    [[nodiscard]] std::size_t end() const { return begin + text.size(); }
};

/// The name or number that the offset is in, or touches. It may be empty.
[[nodiscard]] Word word_at(std::string_view text, std::size_t offset);

/// The file's name, if the offset is on a line that includes one.
[[nodiscard]] std::optional<Word> included_name_at(std::string_view text, std::size_t offset);

struct OpenCall {
    Word callee; ///< In `Ray ray(`, the type.
    int argument;
};

/// The innermost call whose bracket is open at the offset.
[[nodiscard]] std::optional<OpenCall> call_at(std::string_view text, std::size_t offset);

[[nodiscard]] bool is_in_code(std::string_view text, std::size_t offset);
/// How many more `(` than `)` the code has.
[[nodiscard]] int unclosed_brackets(std::string_view text);

} // namespace bacon::lsp
