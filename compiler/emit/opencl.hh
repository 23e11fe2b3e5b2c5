#pragma once

#include "ir/program.hh"
#include "options.hh"

namespace bacon::emit {

/// The name of a kernel in OpenCL C, which promises only ASCII names.
[[nodiscard]] std::string entry_point(std::string name);

/// What every program starts with.
[[nodiscard]] std::string opencl_prelude(const Options& options);

/// How a kernel differs when it is to become machine code.
struct ForCpu {
    std::set<ir::MemoryId> given; ///< Variables that are extra parameters, and only need zeroing.
    Location defined_at;
};

/// One variant of a kernel's launch, in OpenCL C.
[[nodiscard]] std::string print_opencl(const std::string& kernel, const ir::CompiledLaunch& launch,
                                       const ir::Variant& variant,
                                       const std::vector<std::string>& files,
                                       const std::optional<ForCpu>& for_cpu = {});

/// Whether the op is a gather from a table that registers can hold.
[[nodiscard]] inline bool is_look_up(const ir::Op& op) {
    return op.code == ir::Opcode::load && op.rank > 0 && !op.offsets.empty();
}

} // namespace bacon::emit
