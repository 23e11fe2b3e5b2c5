#pragma once

#include "emit/cpu/processor.hh"
#include "ir/program.hh"
#include "options.hh"

namespace bacon::emit {

/// OpenCL C that needs no driver and no header.
struct CpuSource {
    static constexpr const char* entry = "enter"; ///< The function that the runtime calls.

    int launch; ///< Which of the program's.
    const Processor* processor;
    int lanes;
    bool has_lanes;          ///< If not, its instances run one at a time, in scalars.
    bool has_mask_registers; ///< Whether masks are to be kept in those.
    bool sums_distances;     ///< Whether x86's instruction may add up those between bytes.
    std::string text;
    std::string kernel_function; ///< Its name in `text`.
    std::string symbol;          ///< What profilers call that function. It is unique in a program.

    /// The name, in the host's program, of a function of `text`.
    [[nodiscard]] std::string symbol_of(std::string_view function) const;
};

/// Whether it shuffles bytes or counts bits, for which later AVX-512 has instructions.
[[nodiscard]] bool gains_from_extensions(const ir::CompiledLaunch& launch);

[[nodiscard]] CpuSource cpu_source(const ir::Program& program, int launch, const ir::Module& module,
                                   const Processor& processor, const Options& options);

} // namespace bacon::emit
