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
    /// Says whether it has left a store of SETUP to the rank that holds its place.
    [[nodiscard]] virtual bool store(ArrayBuffer& array, std::size_t first,
                                     std::span<const char> value) = 0;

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

    /// Null unless the host may run ahead of a device that has been chosen.
    [[nodiscard]] AsyncQueue* async() const { return ahead; }
    /// Whether its launches merge their own `@reduce`s, and can take numbers from cells.
    [[nodiscard]] bool finishes_on_device() const { return is_simt; }
    /// For a call whose ranks meet after each step. Requires: no device has been chosen.
    void keep_in_step() { may_run_ahead = false; }

    /// Between launches, moves to another device if this one lacks that variant.
    void require_lanes(const KernelInfo& launch, int lanes);

    /// Waits for whatever has been queued, and ends the queue.
    void close() noexcept {
        ahead = nullptr;
        commands.reset();
    }
    /// Waits for whatever has been queued.
    void wait();
    /// The same, and then borrowed memory holds its results.
    void finish();
    /// Gives the host the storage's contents, and waits only if that takes it.
    [[nodiscard]] char* wait_for(const std::shared_ptr<Storage>& storage, Access access);
    /// Null if no instance had faulted by the last wait.
    [[nodiscard]] const FaultRecord* fault() const;

    /// Waits for the steps that have ended unseen, and throws if one faulted.
    void check_steps();
    /// Whether there are such steps. While one has launched and not ended, faults are left to it.
    bool has_unchecked_steps = false;

    /// Programs that the runtime has launched by itself, to be saved when the call finishes.
    std::vector<std::shared_ptr<Program>> helpers;

    /// As `Storage::allocate`, but a loop of steps gets the same few again and again.
    [[nodiscard]] std::shared_ptr<Storage> allocate(std::size_t bytes, Contents contents,
                                                    Occupancy occupancy);
    void keep_spare(std::shared_ptr<Storage> storage);

    std::function<void()> run_backlog; ///< Runs the launches that have been held back.
    Keeper* keeper = nullptr;

    /// Runs `action`, putting the kernel's name to any failure of the driver. A fault of an
    /// earlier step comes before any failure.
    template <class Action>
    decltype(auto) attributed(Action action) {
        try {
            return action();
        } catch (const Error& error) {
            check_steps();
            throw attributed_error(info, error);
        }
    }

  private:
    void open();

    const Device* chosen = nullptr;
    AsyncQueue* ahead = nullptr;
    bool may_run_ahead = true;
    bool is_simt = false;
    std::array<std::shared_ptr<Storage>, 12> spares;
    std::size_t next_spare = 0;
    std::optional<PrintBuffer> printed;
    std::unique_ptr<Queue> commands; ///< After the buffer, so that it waits before that is freed.
};

} // namespace Bacon::inline BACON_ABI::detail
