// Reading and replacing files, and errors that say where.
#pragma once

#include <Bacon/Error.hh>
#include <Bacon/detail/Version.hh>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// What readers and writers throw. Whoever knows the file makes an `Error` of it.
struct Problem {
    std::string cause;
    std::int64_t line = 0; ///< From 1, if it is known.
};

/// Runs `work`, and reports a `Problem` or a lack of memory as `path:line: cause`.
void blaming(const std::string& path, const std::function<void()>& work);

/// A file's text, fit for a message: in quotes, short, and without control characters.
[[nodiscard]] std::string excerpt(std::string_view text);

/// `1 row`, `2 rows`.
[[nodiscard]] std::string counted(std::int64_t count, const std::string& noun);

/// With its dot, in lower case.
[[nodiscard]] std::string extension_of(const std::string& path);

class InputFile {
  public:
    explicit InputFile(const std::string& path);

    /// Gives fewer than `bytes` only at the end of the file.
    [[nodiscard]] std::size_t read(void* into, std::size_t bytes);
    [[nodiscard]] std::string read_rest();
    /// Nothing for a pipe.
    [[nodiscard]] std::optional<std::uint64_t> bytes_left() const;

  private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file;
};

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

void require_writable(const std::string& path);

/// Gives `path` what `write` writes. If that fails, the old file is as it was.
void replace_file(const std::string& path, const std::function<void(std::ostream&)>& write);

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
