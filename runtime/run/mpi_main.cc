// One rank of `bacon run --mpi`.
#include "run/command.hh"

#include <Bacon/Cluster.hh>
#include <Bacon/Timer.hh>

#include <climits>
#include <optional>
#include <unistd.h>

namespace {

constexpr int nobody = INT_MAX;
constexpr double patience_seconds = 3;

/// The lowest rank that failed. A rank that failed alone, while the others wait for it in a call,
/// soon gives up and gets nothing.
std::optional<int> first_failure(int rank, bool has_failed) {
    static int first = nobody; // MPI may still write to it after we give up.
    if (has_failed) first = rank;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    for (const Bacon::Timer timer; !has_failed || timer.time() < patience_seconds; usleep(1000)) {
        int is_done = 0;
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        if (is_done) return first;
    }
    return std::nullopt;
}

} // namespace

int main(int count, char** words) {
    int threading = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    std::optional<Bacon::Error> failure;
    const Bacon::Cluster cluster(MPI_COMM_WORLD);
    try {
        Bacon::run::execute({count, words}, Bacon::Kernel(cluster), rank == 0);
    } catch (const std::exception& error) {
        failure = error.what();
    }

    const std::optional<int> first = first_failure(rank, failure.has_value());
    if (!first) MPI_Abort(MPI_COMM_WORLD, Bacon::run::complain(*failure));
    if (first == rank) Bacon::run::complain(*failure);
    MPI_Finalize();
    return first == nobody ? 0 : 1;
}
