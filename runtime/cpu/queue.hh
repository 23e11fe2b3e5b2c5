// Runs each launch at once, on the host's own memory.
#pragma once

#include "cpu/trials.hh"
#include "device/queue.hh"

namespace Bacon::inline BACON_ABI::detail {

/// There is nothing to build, so one serves all of a kernel's recipes.
struct CpuProgram final : Program {
    [[nodiscard]] std::size_t max_group_size() const override { return 1; }
    void note_finished() override {}

    /// What one thread took for a unit of `Launch::work`, when that was last measured.
    std::atomic<double> seconds_per_work = 0;
    Trials trials;
};

class CpuQueue final : public Queue {
  public:
    BufferHandle use(const std::shared_ptr<Storage>& storage, Access access) override;
    void want(const std::shared_ptr<Storage>& /*storage*/) override {}
    void copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) override;

    BufferHandle send(PooledMemory& memory, std::size_t /*first_bytes*/) override {
        return memory.host();
    }
    void fetch(PooledMemory& /*memory*/, std::size_t /*offset*/, std::size_t /*bytes*/,
               Wait /*wait*/) override {}

    void launch(const KernelInfo& info, Program& program, const Recipe& recipe,
                const Launch& launch, std::span<const DeviceArgument> arguments) override;
    void wait() override {}
    [[nodiscard]] const FaultRecord& fault() const override { return record; }

    FaultRecord record{};

  private:
    PooledMemory scratch; ///< Kept for the next launch.
    std::size_t scratch_bytes = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
