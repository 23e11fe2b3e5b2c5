// The one device that a process runs its kernels on.
#pragma once

#include "opencl/api.hh"

#include <array>
#include <cstdint>

namespace Bacon::inline BACON_ABI::detail {

struct Device {
    cl_device_id id = nullptr;
    cl_context context = nullptr;
    /// In order, and shared by all threads: a command sees whatever was queued before it.
    cl_command_queue queue = nullptr;

    std::string name;
    std::string fingerprint; ///< All that decides whether a saved binary fits.
    bool is_cpu = false;
    bool is_pocl = false;
    bool shares_memory = false; ///< Whether its buffers are the host's memory, used in place.
    bool has_double = false;
    bool has_long_atomics = false;
    cl_device_fp_config float_abilities = 0;
    int lanes = 0;
    int compute_units = 0;

    std::size_t max_group_size = 0;
    std::array<std::size_t, 3> max_group_extents{};
    std::size_t max_argument_bytes = 0;
    std::uint64_t max_buffer_bytes = 0;
    std::uint64_t global_bytes = 0;
    std::uint64_t local_bytes = 0;
    std::uint64_t constant_bytes = 0;
    std::uint64_t private_bytes = 0; ///< Of a whole group on a CPU; elsewhere of one work-item.
};

/// Opens the device on first use, and never closes it. Throws in a forked child.
[[nodiscard]] const Device& the_device();
[[nodiscard]] const Device* device_if_open();

} // namespace Bacon::inline BACON_ABI::detail
