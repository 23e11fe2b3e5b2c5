#pragma once

#include "emit/cpu/source.hh"

namespace bacon::machine {

/// Spells out the object of `source` for an assembler, which need not know its instructions. Its
/// line tables stay apart from those that the host's compiler adds to the same file.
[[nodiscard]] std::string as_directives(std::string_view object, const emit::CpuSource& source);

} // namespace bacon::machine
