#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

/// A JSON value that knows its line, and keeps a number's digits until its type is known.
struct JsonValue {
    enum class Kind { null, boolean, number, string, list, object };
    Kind kind = Kind::null;
    std::int64_t line = 0;
    std::string key; ///< In an object.
    std::string text;
    std::vector<JsonValue> members;
};

/// Allows comments. Throws a `Problem` with a line.
[[nodiscard]] JsonValue parse_json(std::string_view text);

} // namespace Bacon::inline BACON_ABI::detail
