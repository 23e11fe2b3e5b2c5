// Text files, as lines and words.
#pragma once

#include "io/files.hh"

namespace Bacon::inline BACON_ABI::detail {

/// The lines of a text file, however they end, without a byte-order mark.
class Lines {
  public:
    explicit Lines(const std::string& path);

    /// Valid until the next call.
    [[nodiscard]] std::optional<std::string_view> next();
    [[nodiscard]] std::int64_t number() const { return line; }
    [[nodiscard]] bool is_empty_file() const { return line == 0 && buffer.empty(); }
    /// Runs `work`, and gives a `Problem` that has no line the latest one.
    void blaming(const std::function<void()>& work) const;

  private:
    bool read_more();

    InputFile file;
    std::string buffer;
    std::size_t start = 0; ///< Of the next line, in `buffer`.
    std::int64_t line = 0;
    bool after_return = false;
};

/// The line, from 1, of the last of the first `length` bytes.
[[nodiscard]] std::int64_t line_at(std::string_view text, std::size_t length);

/// Refuses what holds a zero byte, as binary files and UTF-16 do.
void require_text(std::string_view bytes);

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

[[nodiscard]] inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Without blanks at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Takes the first word off `text`. Empty when there is none.
[[nodiscard]] std::string_view take_word(std::string_view& text);

} // namespace Bacon::inline BACON_ABI::detail
