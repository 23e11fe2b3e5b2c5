// One call's part of the OpenCL device's queue.
#pragma once

#include "opencl/device.hh"

#include <vector>

namespace Bacon::inline BACON_ABI::detail {

class OpenClQueue final : public Queue {
  public:
    explicit OpenClQueue(const OpenClDevice& device) : device(device) { require_not_exiting(); }
    ~OpenClQueue() override;

    BufferHandle use(const std::shared_ptr<Storage>& storage, Access access) override;
    void want(const std::shared_ptr<Storage>& storage) override;
    void copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) override;
    BufferHandle send(PooledMemory& memory, std::size_t first_bytes) override;
    void fetch(PooledMemory& memory, std::size_t offset, std::size_t bytes, Wait wait) override;
    void launch(const KernelInfo& info, Program& program, const Recipe& recipe,
                const Launch& launch, std::span<const DeviceArgument> arguments) override;
    void wait() override;
    [[nodiscard]] const FaultRecord& fault() const override { return record; }

  private:
    /// Keeps a storage until the next wait.
    struct Use {
        std::shared_ptr<Storage> storage;
        bool is_wanted = false;
    };
    Use& use_of(const std::shared_ptr<Storage>& storage);
    /// Goes before whatever is queued.
    void begin();

    WaitableChildren children;
    const OpenClDevice& device;
    bool is_busy = false;
    std::vector<Use> uses;
    std::vector<OwnedEvent> launches;
    OwnedBuffer faults;
    FaultRecord record{};
};

} // namespace Bacon::inline BACON_ABI::detail
