// gen/Makefile, the rule that keeps each class up to date, and --depfile.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bacon::emit {

/// The compiler's arguments for generated code, around the user's `flags`. Those for floating point
/// come last, so that SETUP computes what the kernel says.
[[nodiscard]] std::string compile_flags(std::string_view flags);

/// The same for every class, so that any number share a folder. It includes each `Foo.rule`.
[[nodiscard]] std::string makefile(const std::filesystem::path& runtime_headers);

/// How a class was made.
struct Recipe {
    std::string class_name;
    std::filesystem::path working_folder; ///< As seen from the output folder.
    std::vector<std::string> command;
    std::vector<std::string> files_read; ///< The .bc file first.
};

/// Foo.rule.
[[nodiscard]] std::string regeneration_rule(const Recipe& recipe);

/// What `gcc -MD -MP` would write.
[[nodiscard]] std::string dependency_rule(const std::string& target,
                                          const std::vector<std::string>& files_read);

} // namespace bacon::emit
