#pragma once

#include "ir/program.hh"
#include "options.hh"

namespace bacon::emit {

/// The code behind a module's class.
struct Implementation {
    std::string opencl;   ///< Foo.cl.
    std::string preamble; ///< C++ for the top of Foo.cc, after `#include "Foo.hh"`.
    /// For each kernel, the statements of its method. They read `argument0`, `argument1`, ... and
    /// assign to `result`, which the caller declares before them and returns after them.
    std::vector<std::string> bodies;
};

/// `files` are those that the programs' locations count.
[[nodiscard]] Implementation implement(const std::vector<ir::Program>& programs,
                                       const std::vector<std::string>& files,
                                       const Options& options);

} // namespace bacon::emit
