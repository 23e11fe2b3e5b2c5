// What a call asks of whatever runs its launches. `Queue` and `Program` are the rest of it.
#pragma once

#include "device/program.hh"
#include "device/queue.hh"

#include <string>

namespace Bacon::inline BACON_ABI::detail {

struct DeviceProperties {
    std::string name;
    bool is_cpu = false;
    bool shares_memory = false; ///< Whether it uses the host's memory in place.
    bool steals_work = false;   ///< Whether a core that is through takes blocks from the others.
    bool has_double = false;
    bool has_long_atomics = false;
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

/// It lasts as long as the process, and all threads share it.
class Device : public DeviceProperties {
  public:
    /// The variant to run: 1 for simt, and otherwise 4, 8 or 16.
    [[nodiscard]] virtual int choose_lanes(const KernelInfo& info) const = 0;
    /// Builds it on first use. The caller has a queue open.
    [[nodiscard]] virtual std::shared_ptr<Program> program(const KernelInfo& info,
                                                           const Recipe& recipe) const = 0;
    [[nodiscard]] virtual std::unique_ptr<Queue> open_queue() const = 0;

  protected:
    ~Device() = default;
};

} // namespace Bacon::inline BACON_ABI::detail
