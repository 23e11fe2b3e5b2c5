#pragma once

#include "syntax/parse.hh"

namespace bacon::frontend {

/// Reports each part of C++ that Bacon leaves out, such as recursion, `virtual` and mutable
/// globals, whether or not a kernel uses the code that has it.
/// Gives the functions that assign to a handle, or call one that does.
[[nodiscard]] std::set<const clang::FunctionDecl*> check_rules(const syntax::Program& program,
                                                               Diagnostics& diagnostics);

} // namespace bacon::frontend
