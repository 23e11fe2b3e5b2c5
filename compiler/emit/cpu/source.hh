#pragma once

#include "emit/cpu/processor.hh"
#include "ir/program.hh"
#include "options.hh"

namespace bacon::emit {

/// OpenCL C that needs no driver and no header.
struct CpuSource {
    static constexpr const char* entry = "enter"; ///< The function that the runtime calls.

    const Processor* processor;
    int lanes;
    std::string text;
    std::string kernel_function; ///< Its name in `text`.
    std::string symbol;          ///< What profilers call that function. It is unique in a program.

    /// The name, in the host's program, of a function of `text`.
    [[nodiscard]] std::string symbol_of(std::string_view function) const;
};

/// The program has a launch.
[[nodiscard]] CpuSource cpu_source(const ir::Program& program, const ir::Module& module,
                                   const Processor& processor, const Options& options);

} // namespace bacon::emit
