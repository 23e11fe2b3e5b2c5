// What is wrong with a file, and errors that say where.
#pragma once

#include <Bacon/Error.hh>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

/// What readers and writers throw. Whoever knows the file makes an `Error` of it.
struct Problem {
    std::string cause;
    std::int64_t line = 0; ///< From 1, if it is known.
};

/// Runs `work`, and reports a `Problem` or a lack of memory as `path:line: cause`.
void blaming(const std::string& path, const std::function<void()>& work);

/// A file's text, fit for a message: in quotes, short, and without control characters.
[[nodiscard]] std::string excerpt(std::string_view text, std::size_t most_bytes = 40);

/// `1 row`, `2 rows`.
[[nodiscard]] std::string counted(std::int64_t count, const std::string& noun);

} // namespace Bacon::inline BACON_ABI::detail
