#pragma once

#include "emit/cpu/source.hh"

namespace bacon::machine {

/// A source, and how Clang is to compile it.
struct Unit {
    std::string subject; ///< What a failure is blamed on.
    std::vector<std::string> flags;
    std::string_view text; ///< A null must follow it.
    bool has_mask_registers = false;
    bool sums_distances = false;
};

[[nodiscard]] Unit kernel_unit(const emit::CpuSource& source, bool has_line_tables);

/// For a plugin's C++, which is to run on any processor of this one's architecture.
[[nodiscard]] Unit host_unit(const std::string& text, const emit::Processor& processor,
                             const std::string& runtime_headers);

/// Gives an ELF object. Threads may call it at once.
[[nodiscard]] std::string compile_object(const Unit& unit);

[[nodiscard]] std::string compiler_version();

} // namespace bacon::machine
