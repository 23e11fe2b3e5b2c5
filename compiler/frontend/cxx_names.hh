#pragma once

#include <string_view>

namespace bacon::frontend {

/// Whether a C++ host could use `name` for a method, a field or an enumerator: it is an
/// identifier, and neither a keyword nor a macro of the standard headers.
[[nodiscard]] bool cxx_can_carry(std::string_view name);
/// A type must also not hide a namespace that the generated code uses.
[[nodiscard]] bool cxx_can_name_type(std::string_view name);
[[nodiscard]] bool cxx_can_name_global_class(std::string_view name);

} // namespace bacon::frontend
