// What the runtime asks of MPI. <Bacon/Cluster.hh> answers, so that the library need not link it.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <mutex>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// The processes of a cluster. An operation that fails ends the job.
class Ranks {
  public:
    virtual ~Ranks() = default;

    // These are collective.
    virtual void broadcast(char* bytes, int count, int root) = 0;
    /// Gives every rank each rank's number.
    virtual void gather(std::int64_t mine, std::int64_t* all) = 0;
    /// Gives every rank each rank's bytes, which are in place at its offset beforehand.
    virtual void gather(char* all, const int* counts, const int* offsets) = 0;
    /// Replaces each number with the least that any rank has in its place.
    virtual void keep_least(std::int64_t* numbers, int count) = 0;

    // These two only begin. Messages between two ranks arrive in order.
    virtual void send(const char* bytes, int count, int to) = 0;
    virtual void receive(char* bytes, int count, int from) = 0;
    /// Whether all that were begun have ended. They move on only during this and `wait`.
    [[nodiscard]] virtual bool poll() = 0;
    virtual void wait() = 0;

    int rank = 0;
    int size = 1;
    std::mutex calling; ///< Held for a whole call, so that threads' messages do not mix.
};

/// Where several GPUs fit the choice of device, processes with different turns take different ones.
void set_device_turn(int turn);

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
