// The words of `bacon run`: `[KERNEL] NAME=VALUE ...`
#pragma once

#include "plugin/kernel_table.hh"

#include <map>
#include <span>
#include <string>

namespace Bacon::run {

struct Invocation {
    const detail::KernelEntry& kernel;
    std::map<std::size_t, std::string> values; ///< By the parameter's position.
};

/// Reads no file. Where the words do not fit, the error shows the kernel's signature.
[[nodiscard]] Invocation match_words(const detail::KernelTable& kernels, const std::string& source,
                                     std::span<const std::string> words);

/// An object of the type `kernel.arguments`.
[[nodiscard]] std::shared_ptr<void> read_arguments(const Invocation& invocation);

} // namespace Bacon::run
