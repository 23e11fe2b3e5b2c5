// The built-in functions that LLVM, glibc or SLEEF supplies.
#pragma once

#include "emit/cpu/processor.hh"
#include "ir/ir.hh"

namespace bacon::emit {

struct Import {
    std::string symbol; ///< Empty if builtins.cl computes the function from others.
    /// A test of `a`, `b` and `result` for the lanes that it may get wrong, if there are any. The
    /// function of scalars is right for those.
    std::string_view failure;
};

[[nodiscard]] int arity_of(ir::Builtin function);

/// Such a function takes only scalars and whole registers.
[[nodiscard]] bool is_from_library(ir::Builtin function);

[[nodiscard]] Import import_of(ir::Builtin function, ir::Type type, const Processor& processor);

} // namespace bacon::emit
