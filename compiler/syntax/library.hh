// What the `<bacon/...>` files declare, found by reading them.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace bacon::syntax {

/// Where `<bacon/...>` is found.
constexpr std::string_view library_folder = "/<bacon>/library";

/// The name of a made-up file that includes one of those, when an editor asks about it.
constexpr std::string_view library_reader = "/<bacon>/Reader.bc";

struct LibraryName {
    std::string_view name;
    std::string_view kind; ///< "function", "type" or "constant".
    std::string_view file; ///< The one to include, as in `bacon/ray.bch`.
};

/// Those that a user may include.
[[nodiscard]] std::vector<std::string_view> public_library_files();

/// The public names that the included files do not bring, each with the smallest file that does.
[[nodiscard]] std::vector<LibraryName> names_not_included(const std::set<std::string>& included);
[[nodiscard]] std::optional<LibraryName> name_not_included(std::string_view name,
                                                           const std::set<std::string>& included);

} // namespace bacon::syntax
