// How the runtime calls the machine code that `bacon` puts in a generated file.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <cstring>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// A scalar, or what stands for a buffer, as any device takes it.
struct DeviceArgument {
    DeviceArgument() = default;
    template <class T>
    explicit DeviceArgument(T value) : bytes(sizeof(T)) {
        static_assert(sizeof(T) <= sizeof word);
        std::memcpy(&word, &value, sizeof(T));
    }

    std::uint64_t word = 0; ///< Starts with its bytes.
    std::uint64_t bytes = 0;
};

struct FaultRecord;

struct WorkItem {
    FaultRecord* fault;
    const DeviceArgument* arguments; ///< The OpenCL kernel's others. Null to run nothing.
    const std::int64_t* constants;   ///< Those given to `Call::specialise`.
    char* scratch; ///< The thread's own, for private arrays. It starts a cache line.
    std::uint64_t id[3];
    std::uint64_t size[3]; ///< Of the launch.
};

/// Runs one work-item, and returns how many bytes of scratch memory that takes.
using MachineEntry = std::uint64_t(const WorkItem*);

/// One kernel's code for one kind of processor. A list of them ends with one that is all zero.
struct MachineCode {
    int processor_lanes; ///< 4 for NEON, 8 for AVX2 and 16 for AVX-512.
    int lanes;           ///< Of its variant: as many, or more where they are narrow.
    MachineEntry* enter;
    bool is_extended = false; ///< Whether it also needs VBMI, VPOPCNTDQ and BITALG.
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
