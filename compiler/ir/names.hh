// The names of the IR's enumerators, for its text form and for the printers.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace bacon::ir {

/// Each enumeration that has names specialises this, as an array in the order of its enumerators.
template <class Enum>
inline constexpr std::nullptr_t names{};

template <class Enum>
concept Named = requires { names<Enum>.size(); };

template <Named Enum>
[[nodiscard]] constexpr const char* name_of(Enum enumerator) {
    return names<Enum>[static_cast<std::size_t>(enumerator)];
}

template <Named Enum>
[[nodiscard]] constexpr std::optional<Enum> named(std::string_view name) {
    for (std::size_t number = 0; number < names<Enum>.size(); ++number) {
        if (names<Enum>[number] == name) return static_cast<Enum>(number);
    }
    return std::nullopt;
}

} // namespace bacon::ir
