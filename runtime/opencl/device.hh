// The one OpenCL device that a process uses.
#pragma once

#include "device/device.hh"
#include "opencl/api.hh"

#include <Bacon/detail/Devices.hh>

namespace Bacon::inline BACON_ABI::detail {

struct OpenClDevice final : Device, DeviceMemory {
    [[nodiscard]] int choose_lanes(const KernelInfo& info) const override;
    [[nodiscard]] std::shared_ptr<Program> program(const KernelInfo& info,
                                                   const Recipe& recipe) const override;
    [[nodiscard]] std::unique_ptr<Queue> open_queue() const override;

    /// The variant for a kernel that has them all.
    [[nodiscard]] int preferred_lanes(bool has_groups) const;

    [[nodiscard]] bool is_shared() const override { return shares_memory; }
    [[nodiscard]] std::unique_ptr<DeviceBuffer> buffer_for(char* host,
                                                           std::size_t bytes) const override;

    cl_device_id id = nullptr;
    cl_context context = nullptr;
    /// In order, and shared by all threads: a command sees whatever was queued before it.
    cl_command_queue queue = nullptr;

    std::string fingerprint; ///< All that decides whether a saved binary fits.
    bool is_pocl = false;
    cl_device_fp_config float_abilities = 0;
};

/// Opens the device on first use, and never closes it. Throws in a forked child.
[[nodiscard]] const OpenClDevice& opencl_device();
[[nodiscard]] const OpenClDevice* opencl_device_if_open();
/// Throws if there are none.
[[nodiscard]] std::vector<DeviceSummary> list_opencl_devices();

/// Whether the host has taken OpenCL objects from <Bacon/OpenCL.hh>, and so expects kernels to run
/// in that queue.
[[nodiscard]] bool host_uses_opencl();
void note_that_host_uses_opencl();

} // namespace Bacon::inline BACON_ABI::detail
