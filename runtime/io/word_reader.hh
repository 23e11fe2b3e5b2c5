// Text that is already in memory, word by word. Keywords may be in any letter case.
#pragma once

#include "io/lines.hh"
#include "io/numbers.hh"

namespace Bacon::inline BACON_ABI::detail {

[[nodiscard]] std::string in_lower_case(std::string_view text);

class WordReader {
  public:
    explicit WordReader(std::string_view text) : text(text), left(text) {}

    /// `wanted` names it, for the error if the text has ended.
    [[nodiscard]] std::string_view take(const char* wanted);
    /// Takes the next word, if it is this one.
    bool accept(std::string_view keyword);
    void expect(std::string_view keyword);

    /// Gives what is left of the line, and stops before its end.
    std::string_view skip_line();
    [[nodiscard]] bool is_at_end() const;
    [[nodiscard]] std::string_view rest() const { return left; }

    /// Runs `work`, and gives a `Problem` the line of the latest word.
    void blaming(const std::function<void()>& work) const;

  private:
    std::string_view text, left;
};

} // namespace Bacon::inline BACON_ABI::detail
