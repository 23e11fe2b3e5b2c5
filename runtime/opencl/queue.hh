// One call's part of the OpenCL device's queue.
#pragma once

#include "opencl/device.hh"

#include <list>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

class OpenClQueue final : public AsyncQueue {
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
    void finish() override;
    [[nodiscard]] const FaultRecord& fault() const override { return record; }

    [[nodiscard]] bool runs_simt() const override { return device.preferred_lanes(false) == 1; }
    void end_step() override;
    [[nodiscard]] bool holds(const Storage& storage) const override;
    [[nodiscard]] std::shared_ptr<Storage> recycle(std::size_t bytes, Contents contents) override;
    void copy_part(Part from, Part to, std::size_t bytes) override;
    void write_part(Part to, std::span<const char> value) override;
    void read_part(Part from, std::size_t bytes) override;
    void zero(const std::shared_ptr<Storage>& storage) override;

  private:
    /// Keeps a storage until the next wait.
    struct Use {
        std::shared_ptr<Storage> storage;
        bool is_wanted = false;

        [[nodiscard]] bool is_abandoned() const {
            return storage.use_count() == 1 && storage->can_be_renewed();
        }
    };
    Use& use_of(const std::shared_ptr<Storage>& storage);
    /// Goes before whatever is queued.
    void begin();
    [[nodiscard]] DeviceBuffer& buffer_of(const std::shared_ptr<Storage>& storage, Access access);
    [[nodiscard]] bool holds_too_much();

    WaitableChildren children;
    const OpenClDevice& device;
    bool is_busy = false;
    std::vector<Use> uses;
    std::vector<OwnedEvent> launches;
    std::list<std::vector<char>> values_to_write;
    std::vector<std::shared_ptr<Storage>> to_give_back; ///< Borrowed, and written.
    std::size_t most_bytes_in_use = 0;                  ///< At the end of any step.
    /// Steps take turns at two fault records, so that none reads a word that it may also write.
    OwnedBuffer faults, earlier_faults;
    bool has_ended_step = false;
    FaultRecord record{};
};

} // namespace Bacon::inline BACON_ABI::detail
