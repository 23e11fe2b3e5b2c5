#include "traffic.hh"

#include <mpi.h>

Traffic traffic;

namespace {

std::size_t bytes_of(int count, MPI_Datatype type) {
    int size = 0;
    PMPI_Type_size(type, &size);
    return static_cast<std::size_t>(count) * size;
}

int rank_in(MPI_Comm group) {
    int rank = 0;
    PMPI_Comm_rank(group, &rank);
    return rank;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int MPI_Isend(const void* from, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
              MPI_Request* request) {
    ++traffic.messages;
    traffic.direct += bytes_of(count, type);
    return PMPI_Isend(from, count, type, to, tag, group, request);
}

int MPI_Bcast(void* place, int count, MPI_Datatype type, int root, MPI_Comm group) {
    if (rank_in(group) == root) traffic.collective += bytes_of(count, type);
    return PMPI_Bcast(place, count, type, root, group);
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm group) {
    traffic.collective += bytes_of(count, type);
    return PMPI_Allreduce(from, to, count, type, operation, group);
}

int MPI_Allgather(const void* from, int count, MPI_Datatype type, void* to, int each,
                  MPI_Datatype as, MPI_Comm group) {
    traffic.collective += bytes_of(each, as);
    return PMPI_Allgather(from, count, type, to, each, as, group);
}

int MPI_Allgatherv(const void* from, int count, MPI_Datatype type, void* to, const int* counts,
                   const int* offsets, MPI_Datatype as, MPI_Comm group) {
    traffic.collective += bytes_of(counts[rank_in(group)], as);
    return PMPI_Allgatherv(from, count, type, to, counts, offsets, as, group);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
