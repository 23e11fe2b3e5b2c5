// What the parts of one call share: its kernel, and the device that runs it.
#pragma once

#include "device/device.hh"
#include "device/errors.hh"
#include "launch/print_buffer.hh"

namespace Bacon::inline BACON_ABI::detail {

class ArrayBuffer;

/// On a cluster, knows which rank holds each part of an array.
class Keeper {
  public:
    /// Gives every rank these bytes, and says whether they now have all the others too. Every rank
    /// asks for the same.
    virtual bool bring(ArrayBuffer& array, std::size_t first, std::size_t count) = 0;

  protected:
    ~Keeper() = default;
};

class CallContext {
  public:
    explicit CallContext(const KernelInfo& info) : info(info) {}

    const KernelInfo& info;

    // The first use of any of these three chooses the device.
    [[nodiscard]] const Device& device();
    [[nodiscard]] Queue& queue();
    [[nodiscard]] PrintBuffer& print_buffer();

    /// Between launches, moves to another device if this one lacks that variant.
    void require_lanes(const KernelInfo& launch, int lanes);

    /// Waits for whatever has been queued, and ends the queue.
    void close() noexcept { commands.reset(); }
    /// Waits for whatever has been queued.
    void wait();
    /// The same, and then the host has the storage's contents.
    [[nodiscard]] char* wait_for(const std::shared_ptr<Storage>& storage, Access access);
    /// Null if no instance had faulted by the last wait.
    [[nodiscard]] const FaultRecord* fault() const;

    /// As `Storage::allocate`, but a loop of steps gets the same few again and again.
    [[nodiscard]] std::shared_ptr<Storage> allocate(std::size_t bytes, Contents contents,
                                                    Occupancy occupancy);
    void keep_spare(std::shared_ptr<Storage> storage);

    std::function<void()> run_backlog; ///< Runs the launches that have been held back.
    Keeper* keeper = nullptr;

    /// Runs `action`, putting the kernel's name to any failure of the driver.
    template <class Action>
    decltype(auto) attributed(Action action) {
        try {
            return action();
        } catch (const Error& error) {
            throw attributed_error(info, error);
        }
    }

  private:
    void open();

    const Device* chosen = nullptr;
    std::array<std::shared_ptr<Storage>, 12> spares;
    std::size_t next_spare = 0;
    std::optional<PrintBuffer> printed;
    std::unique_ptr<Queue> commands; ///< After the buffer, so that it waits before that is freed.
};

} // namespace Bacon::inline BACON_ABI::detail
