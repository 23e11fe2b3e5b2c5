// Times a call on every rank of an MPI job. Each prints its best seconds, its peak bytes, the bytes
// that it sent in a call, and a number that stands for the result.
//
//     bench_cluster product|path_tracer SIZE
//     bench_cluster insulated|fixed_border|solid ROWS COLS STEPS [apart]
//
// Ranks that are `apart` each make the call by themselves.
#include "gen/Heat.hh"
#include "gen/Products.hh"
#include "path_tracer/scene.hh"
#include "tests/cluster/traffic.hh"

#include <Bacon/Cluster.hh>

#include <sys/resource.h>

#include <sstream>

namespace bench {
namespace {

using Call = std::function<float()>;

Call call_for(const Arguments& arguments, const Bacon::Cluster& cluster) {
    const std::string& name = arguments.word(0);
    const int size = arguments.number(1);
    if (name == "product") {
        return [kernels = Products(cluster), left = randomised(Bacon::Array2D<float>(size, size)),
                right = randomised(Bacon::Array2D<float>(size, size))] {
            return kernels.multiply(left, right).get(0, 0);
        };
    }
    if (name == "path_tracer") {
        return [kernels = PathTracer(cluster), spheres = scene(100), size] {
            return kernels.render(spheres, scene_camera, size, 24).get(0, 0).x;
        };
    }
    const auto kernel = name == "insulated"      ? &Heat::insulated
                        : name == "fixed_border" ? &Heat::fixed_border
                                                 : &Heat::solid;
    return [=, kernels = Heat(cluster)] {
        return (kernels.*kernel)(size, arguments.number(2), arguments.number(3));
    };
}

void report(const Call& call) {
    traffic = {};
    const float result = call();
    const std::size_t sent = traffic.all();
    double best = INFINITY;
    for (int round = 0; round < 3; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
        const Bacon::Timer timer;
        call();
        // A call has ended when the last rank's has.
        MPI_Barrier(MPI_COMM_WORLD);
        best = std::min(best, timer.time());
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::ostringstream line;
    line.precision(9);
    line << best << ' ' << usage.ru_maxrss * 1024 << ' ' << sent << ' ' << result << '\n';
    std::cout << line.str() << std::flush;
}

} // namespace

void workload(const Arguments& arguments) {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    const bool is_apart = arguments.words.back() == "apart";
    report(call_for(arguments, Bacon::Cluster(is_apart ? MPI_COMM_SELF : MPI_COMM_WORLD)));
    MPI_Finalize();
}

} // namespace bench
