// In C++ a function or a variable hides a class of the same name. So the class of `random.bc` is
// `class random`, and plain `random kernels;` needs help.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bacon::emit {

struct CHeader {
    std::string_view name; ///< As `#include` takes it.
    std::string_view guard;
};

/// The header of the C library that has a function or a variable named `name`.
[[nodiscard]] std::optional<CHeader> header_that_hides(std::string_view name);

/// Makes `name` a macro for `real_class`, except before a bracket, where it stays a call. That is
/// done only if the host has included `header`; if not, the text is `otherwise`.
[[nodiscard]] std::string reveal_class(const std::string& name, const std::string& real_class,
                                       const CHeader& header, const std::string& otherwise);

} // namespace bacon::emit
