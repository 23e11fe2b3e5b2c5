// A value as a test writes it: `7`, `{1, 2, 3}`, `[[1], [2]]`, `empty(0, 3)`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace runner {

struct Literal {
    std::string word;
    char bracket = 0; ///< What opens `items`: `[`, `{`, or `(` after the word `empty`.
    std::vector<Literal> items;
};

/// These skip white space, and take what they read from the front of `text`.
[[nodiscard]] bool take(std::string_view& text, std::string_view expected);
[[nodiscard]] Literal take_literal(std::string_view& text);

[[nodiscard]] std::string to_text(const Literal& literal);

/// With the last axis of each array repeated or cut to `width`.
[[nodiscard]] Literal widened(Literal literal, int width);

/// Numbers may differ by `tolerance` times the expected one's size, or times 1 if that is more.
[[nodiscard]] bool matches(const Literal& actual, const Literal& expected, double tolerance);

} // namespace runner
