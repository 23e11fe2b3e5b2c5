// One variant and specialisation of a kernel, built for the device on first use.
#pragma once

#include "opencl/device.hh"
#include "support/disk_cache.hh"

#include <Bacon/detail/Call.hh>

#include <map>
#include <mutex>
#include <span>

namespace Bacon::inline BACON_ABI::detail {

/// 1 for simt; otherwise 4, 8 or 16, as `BACON_VARIANT`, `BACON_LANES` and the device say.
[[nodiscard]] int choose_lanes(const KernelInfo& info, const Device& device);

/// An argument as `clSetKernelArg` takes it: a scalar's bytes, or else a buffer.
struct DeviceArgument {
    DeviceArgument(cl_mem buffer) : buffer(buffer) {}
    DeviceArgument(const void* scalar, std::size_t bytes) : scalar(scalar), bytes(bytes) {}

    cl_mem buffer = nullptr;
    const void* scalar = nullptr;
    std::size_t bytes = sizeof(cl_mem);
};

/// What sets one of a kernel's programs apart from the others.
struct Recipe {
    int lanes = 0;
    std::string options;
    bool takes_share = false;
};

/// Which of a launch's groups one rank of a cluster runs.
struct RankShare {
    cl_ulong groups[3];
    cl_ulong rank;
    cl_ulong ranks;
};

struct Launch {
    std::array<std::size_t, 3> global;
    std::array<std::size_t, 3> local;
    std::optional<RankShare> share = {};
};

class Program {
  public:
    /// Threads that want the same program wait for one build.
    [[nodiscard]] static std::shared_ptr<Program> find(const KernelInfo& info, const Device& device,
                                                       Recipe recipe);

    [[nodiscard]] std::size_t max_group_size() const { return group_limit; }
    /// Sets `event` if it succeeds.
    [[nodiscard]] cl_int enqueue(const Device& device, const Launch& launch,
                                 std::span<const DeviceArgument> arguments, cl_event& event);
    /// To be called once a launch has ended: PoCL compiles as it launches, and a binary that was
    /// asked for earlier would lack that code.
    void note_finished();

    /// How many elements the kernel's n-th list held when it was last called.
    [[nodiscard]] std::size_t list_hint(int list);
    void set_list_hint(int list, std::size_t count);

  private:
    void build(const KernelInfo& info, const Device& device, const Recipe& recipe);

    std::mutex mutex; ///< Held while building, and from the first argument to the enqueue.
    OwnedProgram program;
    OwnedKernel kernel;
    std::size_t group_limit = 0;
    std::optional<CacheEntry> unsaved;
    std::atomic<bool> has_finished{false};
    std::map<int, std::size_t> list_hints;
};

} // namespace Bacon::inline BACON_ABI::detail
