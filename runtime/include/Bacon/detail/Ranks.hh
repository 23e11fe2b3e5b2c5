// What the runtime asks of MPI. <Bacon/Cluster.hh> answers, so that the library need not link it.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <mutex>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// The processes of a cluster. Each operation is collective, and ends the job if it fails.
class Ranks {
  public:
    virtual ~Ranks() = default;

    virtual void broadcast(char* bytes, int count, int root) = 0;
    /// Gives every rank each rank's number.
    virtual void gather(std::int64_t mine, std::int64_t* all) = 0;
    /// Gives every rank each rank's bytes, which are in place at its offset beforehand.
    virtual void gather(char* all, const int* counts, const int* offsets) = 0;

    int rank = 0;
    int size = 1;
    std::mutex calling; ///< Held for a whole call, so that threads' messages do not mix.
};

/// Where several GPUs fit the choice of device, processes with different turns take different ones.
void set_device_turn(int turn);

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
