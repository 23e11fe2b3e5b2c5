#pragma once

#include "syntax/fixes.hh"
#include "syntax/rewrite.hh"

#include <set>

namespace bacon::syntax {

/// What is needed to put one of Clang's errors in terms of what the user wrote.
struct UsersText {
    const Tokens& tokens;
    const Rewritten& rewritten;
    const std::set<std::string>& library_files; ///< Those that are included.
    const Reporter& report;

    [[nodiscard]] FixWriter fix() const { return {tokens, report}; }
};

} // namespace bacon::syntax
