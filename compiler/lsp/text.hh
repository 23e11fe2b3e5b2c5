// Between the compiler's bytes and the protocol's lines and characters.
#pragma once

#include "lsp/json.hh"
#include "messages/location.hh"

namespace bacon::lsp {

/// What the protocol counts along a line.
enum class Encoding { utf8, utf16, utf32 };

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

[[nodiscard]] std::size_t length_in(Encoding encoding, std::string_view text);

class Text {
  public:
    /// An editor drops the byte-order mark of a file that it opens, so with `is_on_disk` that is
    /// not counted.
    Text(std::string bytes, Encoding encoding, bool is_on_disk = false);

    [[nodiscard]] const std::string& bytes() const { return content; }

    /// A place past the end of its line, or of the text, stands for that end.
    [[nodiscard]] std::size_t offset_of(const Json& position) const;
    [[nodiscard]] std::size_t offset_of(Location where) const;
    /// Before the line break. The first line is 0.
    [[nodiscard]] std::size_t end_of_line(std::size_t line) const;

    [[nodiscard]] Json position_of(std::size_t offset) const;
    [[nodiscard]] Json range_of(std::size_t begin, std::size_t end) const;

  private:
    std::string content;
    Encoding encoding;
    std::vector<std::size_t> line_starts;
};

} // namespace bacon::lsp
