#pragma once

#include "syntax/parse.hh"

namespace bacon::frontend {

/// The functions that do a thing with arrays, or call one that does.
struct HandleUsers {
    std::set<const clang::FunctionDecl*> rebinding; ///< Assign to a handle.
    std::set<const clang::FunctionDecl*> slicing;   ///< Call `slice` or `flat`.
};

/// Reports each part of C++ that Bacon leaves out, such as recursion, `virtual` and mutable
/// globals, whether or not a kernel uses the code that has it. Only the sound kernels are looked
/// at.
[[nodiscard]] HandleUsers check_rules(const syntax::Program& program,
                                      const std::vector<const clang::FunctionDecl*>& sound_kernels,
                                      Diagnostics& diagnostics);

} // namespace bacon::frontend
