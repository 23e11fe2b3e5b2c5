// What one call has queued on the device, and the single wait for all of it.
#pragma once

#include "array/storage.hh"
#include "launch/print_buffer.hh"

#include <optional>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

class Stream {
  public:
    explicit Stream(const KernelInfo& info) : info(info) {}
    ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    const KernelInfo& info;

    /// The device, for a caller that is about to queue something on it.
    [[nodiscard]] const Device& begin();
    /// The storage is kept until the next wait. If it is written, and the host is sure to want it
    /// or can have it for nothing, that wait brings it back.
    cl_mem use(const std::shared_ptr<Storage>& storage, Access access);
    void copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to);
    /// Makes the next wait bring the storage back in any case.
    void want(const std::shared_ptr<Storage>& storage);

    /// Makes the next wait throw if the device gave up on this launch.
    void watch(OwnedEvent launch) { launches.push_back(std::move(launch)); }

    /// Where a launch records a fault.
    [[nodiscard]] cl_mem fault_buffer();
    /// As of the last wait.
    [[nodiscard]] const FaultRecord& fault() const { return record; }

    /// Where a launch records what it prints.
    [[nodiscard]] PrintBuffer& print_buffer();

    void wait();

    /// Runs `action`, putting the kernel's name to any failure of the driver.
    template <class Action>
    decltype(auto) attributed(Action action) {
        try {
            return action();
        } catch (const Error& error) {
            throw attributed_error(error);
        }
    }

  private:
    struct Use {
        std::shared_ptr<Storage> storage;
        bool is_wanted = false;
    };
    [[nodiscard]] Error attributed_error(const Error& error) const;
    Use& use_of(const std::shared_ptr<Storage>& storage);

    const Device* device = nullptr;
    bool is_busy = false;
    std::vector<Use> uses;
    std::vector<OwnedEvent> launches;
    OwnedBuffer faults;
    FaultRecord record{};
    std::optional<PrintBuffer> printed;
};

} // namespace Bacon::inline BACON_ABI::detail
