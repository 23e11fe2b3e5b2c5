// Where Bacon's other parts are. They are found from the running program, so a prefix may be moved,
// and the build tree is laid out like one.
#pragma once

#include <filesystem>
#include <string>

namespace bacon::driver {

[[nodiscard]] std::filesystem::path own_program();
[[nodiscard]] std::filesystem::path runtime_headers();
/// The `<bacon/...>` files, for people to read. The compiler has its own inside it.
[[nodiscard]] std::filesystem::path library_copy();
[[nodiscard]] std::filesystem::path helper_program(const std::string& name);

/// As pkg-config prints them: a backslash goes before whatever a shell would act on.
[[nodiscard]] std::string host_compile_flags();
[[nodiscard]] std::string host_link_flags();

} // namespace bacon::driver
