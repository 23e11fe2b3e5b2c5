#pragma once

#include "ir/ir.hh"
#include "options.hh"

namespace bacon {
class Diagnostics;
}

namespace bacon::emit {

/// The code behind a module's class.
struct Implementation {
    std::string opencl;   ///< Foo.cl.
    std::string preamble; ///< C++ for the top of Foo.cc, after `#include "Foo.hh"`.
    /// For each kernel, the statements of its method. They read `argument0`, `argument1`, ... and
    /// assign to `result`, which the caller declares before them and returns after them.
    std::vector<std::string> bodies;
    std::string explanation; ///< What `--explain` prints.
};

/// Runs the passes, which may report errors and warnings, and prints what they make.
/// Sets `Field::written` in the module's signatures.
[[nodiscard]] Implementation implement(ir::Module& module, const Options& options,
                                       Diagnostics& diagnostics);

} // namespace bacon::emit
