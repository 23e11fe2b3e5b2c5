// Runs each call of a kernel across the ranks of an MPI communicator.
#pragma once

#include <Bacon/Error.hh>
#include <Bacon/Kernel.hh>
#include <Bacon/detail/Ranks.hh>

#include <mpi.h>

#include <vector>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

class MpiRanks final : public Ranks {
  public:
    explicit MpiRanks(MPI_Comm communicator) {
        int has_started = 0;
        MPI_Initialized(&has_started);
        if (!has_started || has_ended())
            throw Error("a Cluster must be made between MPI_Init and MPI_Finalize");
        if (communicator == MPI_COMM_NULL || MPI_Comm_dup(communicator, &own) != MPI_SUCCESS)
            throw Error("a Cluster needs a valid communicator");
        MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
        MPI_Comm_rank(own, &rank);
        MPI_Comm_size(own, &size);
        set_device_turn(rank_on_host());
    }

    ~MpiRanks() override {
        if (!has_ended()) MPI_Comm_free(&own);
    }

    void broadcast(char* bytes, int count, int root) override {
        MPI_Bcast(bytes, count, MPI_BYTE, root, own);
    }
    void gather(std::int64_t mine, std::int64_t* all) override {
        MPI_Allgather(&mine, 1, MPI_INT64_T, all, 1, MPI_INT64_T, own);
    }
    void gather(char* all, const int* counts, const int* offsets) override {
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, counts, offsets, MPI_BYTE, own);
    }
    void keep_least(std::int64_t* numbers, int count) override {
        MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_INT64_T, MPI_MIN, own);
    }

    void send(const char* bytes, int count, int to) override {
        MPI_Isend(bytes, count, MPI_BYTE, to, 0, own, &requests.emplace_back());
    }
    void receive(char* bytes, int count, int from) override {
        MPI_Irecv(bytes, count, MPI_BYTE, from, 0, own, &requests.emplace_back());
    }
    bool poll() override {
        int have_ended = 0;
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &have_ended,
                    MPI_STATUSES_IGNORE);
        return have_ended != 0;
    }
    void wait() override {
        MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
        requests.clear();
    }

  private:
    static bool has_ended() {
        int answer = 0;
        MPI_Finalized(&answer);
        return answer != 0;
    }

    [[nodiscard]] int rank_on_host() const {
        MPI_Comm host = MPI_COMM_NULL;
        MPI_Comm_split_type(own, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
        int answer = 0;
        MPI_Comm_rank(host, &answer);
        MPI_Comm_free(&host);
        return answer;
    }

    MPI_Comm own = MPI_COMM_NULL;
    std::vector<MPI_Request> requests;
};

} // namespace detail

/// Making one is collective, and so is each call of a kernel object that was made from it. Such
/// objects may outlive it.
class Cluster : public detail::ClusterBase {
  public:
    explicit Cluster(MPI_Comm communicator) {
        ranks = std::make_shared<detail::MpiRanks>(communicator);
    }
};

} // namespace BACON_ABI
} // namespace Bacon
