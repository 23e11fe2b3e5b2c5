#pragma once

#include "emit/cpu/source.hh"
#include "emit/host.hh"

namespace bacon::emit {

/// The code behind a module's class, or its plugin.
struct Implementation {
    std::string opencl;              ///< Foo.cl.
    std::string preamble;            ///< C++ for the top of Foo.cc, after `#include "Foo.hh"`.
    std::vector<std::string> bodies; ///< For each kernel, the statements of its method.
};

struct MachineCode {
    CpuSource source;
    std::string directives; ///< What an assembler makes the code from, unless it is linked in.
};

/// `code` has a list for each program. `files` are those that the programs' locations count.
[[nodiscard]] Implementation implement(const std::vector<ir::Program>& programs,
                                       const std::vector<std::vector<MachineCode>>& code,
                                       const std::vector<std::string>& files,
                                       const Options& options,
                                       const std::function<Caller(std::size_t program)>& caller_of);

} // namespace bacon::emit
