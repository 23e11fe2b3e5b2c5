#pragma once

#include "emit/cpu/source.hh"

namespace bacon::machine {

/// Has Clang compile the source to an ELF object with line tables. Threads may call it at once.
[[nodiscard]] std::string compile_object(const emit::CpuSource& source);

/// All that decides the object, other than the source's text.
[[nodiscard]] std::string describe_compiler(const emit::CpuSource& source);

} // namespace bacon::machine
