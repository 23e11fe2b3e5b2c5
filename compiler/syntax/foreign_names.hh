// What to say of a name that is not declared: it may be the library's, or another language's.
#pragma once

#include "syntax/library.hh"
#include "syntax/users_text.hh"

namespace bacon::syntax {

struct MissingName : LibraryName {
    Location where;
};

/// If the token is used as one of the library's names would be, whose file is not included.
[[nodiscard]] std::optional<MissingName> missing_name(const UsersText& text, int index);
void report_missing(const MissingName& name, Diagnostics& diagnostics);

/// Whether habits.def has a row for it.
[[nodiscard]] bool is_foreign_name(std::string_view name);
/// Says what to write instead of the token, if it comes from another language.
[[nodiscard]] bool report_foreign_name(const UsersText& text, int index);
/// The start of the line, if that is a directive which other languages need and Bacon does not.
[[nodiscard]] std::string foreign_directive(std::string_view line);

} // namespace bacon::syntax
