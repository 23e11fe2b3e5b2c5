// A kernel's OpenCL C, built by the driver on first use, and cached.
#pragma once

#include "opencl/device.hh"
#include "support/disk_cache.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Null if the kernel has no such variant.
[[nodiscard]] const char* source_for(const KernelInfo& info, int lanes);

class OpenClProgram final : public Program {
  public:
    /// Threads that want the same program wait for one build.
    [[nodiscard]] static std::shared_ptr<OpenClProgram>
    find(const KernelInfo& info, const OpenClDevice& device, const Recipe& recipe);

    [[nodiscard]] std::size_t max_group_size() const override { return group_limit; }
    /// Saves a new binary only now: PoCL compiles as it launches, and a binary that was asked for
    /// earlier would lack that code.
    void note_finished() override;

    /// Sets `event` if it succeeds.
    [[nodiscard]] cl_int enqueue(const OpenClDevice& device, const Launch& launch,
                                 std::span<const cl_mem> faults,
                                 std::span<const DeviceArgument> arguments, cl_event& event);

  private:
    void build(const KernelInfo& info, const OpenClDevice& device, const Recipe& recipe,
               const std::string& extra_options);

    std::mutex mutex; ///< Held while building, and from the first argument to the enqueue.
    OwnedProgram program;
    OwnedKernel kernel;
    std::size_t group_limit = 0;
    std::optional<CacheEntry> unsaved;
    std::atomic<bool> has_finished{false};
};

} // namespace Bacon::inline BACON_ABI::detail
