// What a language test states in its comments. docs/testing.md has the format.
#pragma once

#include "literal.hh"

#include <filesystem>
#include <map>
#include <optional>

namespace runner {

struct Case {
    int line = 0;
    std::string kernel;
    std::vector<Literal> arguments;
    std::optional<Literal> result;
    std::map<std::string, Literal> parameters_after;
    std::optional<std::string> thrown;
    std::optional<std::string> printed;
    double tolerance = 0;
};

struct ExpectedMessage {
    std::string file;
    int line = 0;
    std::string severity;
    std::string text;
};

/// Text that one of the compiler's outputs must hold, or must not.
struct Search {
    int line = 0;
    std::string extension; ///< Of the output.
    bool wanted = true;
    std::string text;
};

struct Expectations {
    std::vector<std::string> flags;
    std::vector<std::string> variants{"oracle", "simt", "simd"};
    std::vector<ExpectedMessage> messages;
    std::vector<Search> searches;
    std::vector<Case> cases; ///< Those that `widths` makes are among them.
};

[[nodiscard]] Expectations read_expectations(const std::filesystem::path& file);

} // namespace runner
