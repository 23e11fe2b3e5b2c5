// What one call has asked a device to do, and the single wait for all of it.
#pragma once

#include "array/storage.hh"
#include "device/program.hh"

#include <optional>
#include <span>

namespace Bacon::inline BACON_ABI::detail {

/// What stands for some memory among a launch's arguments. Only its device knows what it points to.
using BufferHandle = void*;

/// Which of a box of a launch's groups one rank of a cluster runs. Its n-th is the box's
/// `n * ranks + (rank + n) % ranks`, counted along axis 0 first, and must see itself as that one.
/// Who goes first rotates, so that no rank keeps to the same columns.
struct RankShare {
    std::uint64_t groups[3]; ///< Of the whole launch.
    std::uint64_t first[3];  ///< Where the box begins.
    std::uint64_t counts[3];
    std::uint64_t rank;
    std::uint64_t ranks;
};

struct Launch {
    std::array<std::size_t, 3> global;
    std::array<std::size_t, 3> local;
    std::optional<RankShare> share = {};
    Workload work = {};
};

class AsyncQueue;

/// Commands run in order, at once or as late as the next wait.
class Queue {
  public:
    /// Waits, so that nothing still uses the call's memory.
    virtual ~Queue() = default;

    /// Brings an array to the device. If it is borrowed and written, `finish` brings it back.
    virtual BufferHandle use(const std::shared_ptr<Storage>& storage, Access access) = 0;
    /// Makes the next wait bring it back in any case, which saves `to_host` a wait of its own.
    virtual void want(const std::shared_ptr<Storage>& storage) = 0;
    virtual void copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) = 0;

    // For lists and `printf`, which fill a small part of a large buffer, and know which part.
    virtual BufferHandle send(PooledMemory& memory, std::size_t first_bytes) = 0;
    virtual void fetch(PooledMemory& memory, std::size_t offset, std::size_t bytes, Wait wait) = 0;

    /// `program` is this device's. The kernel gets the share and the fault record, then
    /// `arguments`.
    virtual void launch(const KernelInfo& info, Program& program, const Recipe& recipe,
                        const Launch& launch, std::span<const DeviceArgument> arguments) = 0;
    /// Throws if the device gave up on a launch.
    virtual void wait() = 0;
    /// The last wait of a call.
    virtual void finish() { wait(); }
    /// As of the last wait.
    [[nodiscard]] virtual const FaultRecord& fault() const = 0;

    /// Null if commands run at once.
    [[nodiscard]] virtual AsyncQueue* as_async() { return nullptr; }
};

/// One that the host can run ahead of.
class AsyncQueue : public Queue {
  public:
    [[nodiscard]] AsyncQueue* as_async() final { return this; }
    /// Whether a kernel without groups runs as simt.
    [[nodiscard]] virtual bool runs_simt() const = 0;

    /// Later launches do nothing if one so far has faulted. It waits only if the host is so far
    /// ahead that the queue holds too much.
    virtual void end_step() = 0;

    /// Whether a command that has not been waited for may use it.
    [[nodiscard]] virtual bool holds(const Storage& storage) const = 0;
    /// An array of this size that only the queue still has, as a new one on the device. Or null.
    [[nodiscard]] virtual std::shared_ptr<Storage> recycle(std::size_t bytes,
                                                           Contents contents) = 0;

    /// Some bytes of an array.
    struct Part {
        const std::shared_ptr<Storage>& storage;
        std::size_t offset = 0;
    };
    virtual void copy_part(Part from, Part to, std::size_t bytes) = 0;
    /// Keeps a copy of `value` for as long as it needs one.
    virtual void write_part(Part to, std::span<const char> value) = 0;
    /// Makes the next wait put them in their place on the host's side, which still counts as stale.
    virtual void read_part(Part from, std::size_t bytes) = 0;
    virtual void zero(const std::shared_ptr<Storage>& storage) = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
