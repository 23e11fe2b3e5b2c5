#pragma once

#include "emit/cpu/source.hh"
#include "support/linked_code.hh"

namespace bacon::machine {

struct KernelObject {
    const emit::CpuSource* source;
    std::string bytes;
};

/// Joins a plugin's host code, which defines `root`, with its kernels. This is no general linker:
/// it knows the relocations that Clang makes under our flags.
[[nodiscard]] Bacon::detail::LinkedCode
link(std::string_view host, const std::vector<KernelObject>& kernels, const std::string& root);

} // namespace bacon::machine
