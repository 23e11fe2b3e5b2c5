#pragma once

#include "emit/cpu/source.hh"

namespace bacon::emit {

/// The code behind a module's class.
struct Implementation {
    std::string opencl;   ///< Foo.cl.
    std::string preamble; ///< C++ for the top of Foo.cc, after `#include "Foo.hh"`.
    /// For each kernel, the statements of its method. They read `argument0`, `argument1`, ... and
    /// assign to `result`, which the caller declares before them and returns after them.
    std::vector<std::string> bodies;
};

struct MachineCode {
    CpuSource source;
    std::string directives; ///< What an assembler makes the code from.
};

/// `code` has a list for each program. `files` are those that the programs' locations count.
[[nodiscard]] Implementation implement(const std::vector<ir::Program>& programs,
                                       const std::vector<std::vector<MachineCode>>& code,
                                       const std::vector<std::string>& files,
                                       const Options& options);

} // namespace bacon::emit
