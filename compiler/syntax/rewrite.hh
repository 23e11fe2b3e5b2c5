// Turns Bacon's tokens into C++'s.
#pragma once

#include "syntax/names.hh"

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
    Vocabulary vocabulary;
    Words hiding_functions; ///< The user's, which hide any of ours that have their names.
};

/// Gives nothing if the text is over a limit. After other errors it mutes what they have spoiled.
[[nodiscard]] std::optional<Rewritten> rewrite(Sources& sources, const Reporter& report);

} // namespace bacon::syntax
