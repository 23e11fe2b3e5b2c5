// Turns Bacon's tokens into C++'s.
#pragma once

#include "syntax/tokens.hh"

#include <optional>

namespace bacon::syntax {

struct Sources {
    Tokens prelude;
    Tokens library;
    Tokens user;
};

struct Rewritten {
    std::vector<Token> tokens; ///< One translation unit.
    /// The `source` of each bare `return` and closing brace of a kernel: these need no value.
    std::vector<int> kernel_exits;
    /// The same for each bare `return` in the block of a step.
    std::vector<int> step_exits;
};

/// Gives nothing if an error leaves no text that is worth Clang's checking.
[[nodiscard]] std::optional<Rewritten> rewrite(Sources& sources, const Reporter& report);

} // namespace bacon::syntax
