// What the processor that runs this program offers.
#pragma once

#include <Bacon/detail/Version.hh>

#include <filesystem>
#include <optional>
#include <string>

namespace Bacon::inline BACON_ABI::detail {

/// The lanes of the widest machine code that it runs: 16 for AVX-512, 8 for AVX2, 4 for NEON, or 0.
[[nodiscard]] int processor_lanes();

/// Whether its AVX-512 also shuffles bytes and counts bits.
[[nodiscard]] bool has_avx512_extensions();

/// How many cores the process may use, by its affinity and its cgroup.
[[nodiscard]] int usable_cores();

/// The cores' worth of time, rounded up, that the process's cgroups allow. `root` is for tests.
[[nodiscard]] std::optional<int> cgroup_cores(const std::filesystem::path& root = "/");

} // namespace Bacon::inline BACON_ABI::detail
