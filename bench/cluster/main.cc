// Times a call on every rank of an MPI job, and prints its best seconds and a rank's peak bytes.
#include "gen/Products.hh"
#include "path_tracer/scene.hh"

#include <Bacon/Cluster.hh>

#include <sys/resource.h>

namespace bench {
namespace {

double best_seconds(const Side& call) {
    call();
    double best = INFINITY;
    for (int round = 0; round < 3; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
        const Bacon::Timer timer;
        call();
        best = std::min(best, timer.time());
    }
    return best;
}

double time_product(const Bacon::Cluster& cluster, int size) {
    const auto left = randomised(Bacon::Array2D<float>(size, size));
    const auto right = randomised(Bacon::Array2D<float>(size, size));
    return best_seconds([&] { (void)Products(cluster).multiply(left, right); });
}

double time_path_tracer(const Bacon::Cluster& cluster, int size) {
    const auto spheres = scene(100);
    return best_seconds([&] { (void)PathTracer(cluster).render(spheres, scene_camera, size, 24); });
}

} // namespace

void workload(const Arguments& arguments) {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    const auto time = arguments.word(0) == "product" ? time_product : time_path_tracer;
    const double seconds = time(Bacon::Cluster(MPI_COMM_WORLD), arguments.number(1));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::cout << std::to_string(seconds) + ' ' + std::to_string(usage.ru_maxrss * 1024) + '\n'
              << std::flush;
    MPI_Finalize();
}

} // namespace bench
