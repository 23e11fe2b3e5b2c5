#pragma once

#include "io/json_tree.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Refuses another version of glTF, and a required extension that we lack. Also refuses a value of
/// the wrong type, for which tinygltf would silently take a default.
void check_gltf(const JsonValue& document);

/// Null if there is none.
[[nodiscard]] const JsonValue* member_of(const JsonValue& object, std::string_view key);

} // namespace Bacon::inline BACON_ABI::detail
