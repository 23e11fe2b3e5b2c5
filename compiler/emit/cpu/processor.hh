// The kinds of processor that kernels are compiled for.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace bacon::emit {

enum class Architecture : std::uint8_t { x86_64, aarch64 };

struct Processor {
    std::string_view name;
    Architecture architecture;
    int lanes; ///< The runtime tells an architecture's processors apart by these.
    const char* triple;
    const char* llvm_name;
    /// If there are any, only the kernels that gain from them have this kind of code as well.
    std::array<const char*, 3> extensions{};

    [[nodiscard]] bool is_extended() const { return extensions.front() != nullptr; }
};

/// Within an architecture, each runs the code of those before it.
inline constexpr std::array processors{
    Processor{"avx2", Architecture::x86_64, 8, "x86_64-unknown-linux-gnu", "x86-64-v3"},
    Processor{"avx512", Architecture::x86_64, 16, "x86_64-unknown-linux-gnu", "x86-64-v4"},
    Processor{"avx512vbmi",
              Architecture::x86_64,
              16,
              "x86_64-unknown-linux-gnu",
              "x86-64-v4",
              {"+avx512vbmi", "+avx512vpopcntdq", "+avx512bitalg"}},
    Processor{"neon", Architecture::aarch64, 4, "aarch64-unknown-linux-gnu", "generic"}};

} // namespace bacon::emit
