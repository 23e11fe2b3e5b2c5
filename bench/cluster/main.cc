// Times a call on every rank of an MPI job. Each prints its best seconds, its peak bytes, and the
// bytes that it sent in a call.
//
//     bench_cluster product|path_tracer SIZE
//     bench_cluster insulated|fixed_border|solid ROWS COLS STEPS [apart | among RANKS | once]
//
// Ranks that are `apart` each make the call by themselves. A process `among` ranks does the work
// of the middle one, and drops its messages. A call that is made only `once` is not timed.
#include "gen/Heat.hh"
#include "gen/Products.hh"
#include "path_tracer/scene.hh"
#include "tests/cluster/traffic.hh"

#include <Bacon/Cluster.hh>

#include <sys/resource.h>

#include <sstream>

namespace bench {
namespace {

/// Every other rank says what this one does.
struct Echoes final : Bacon::detail::Ranks {
    void broadcast(char* /*bytes*/, int /*count*/, int /*root*/) override {}
    void gather(std::int64_t mine, std::int64_t* all) override { std::fill_n(all, size, mine); }
    void gather(char* /*all*/, const int* /*counts*/, const int* /*offsets*/) override {}
    void keep_least(std::int64_t* /*numbers*/, int /*count*/) override {}
    void send(const char* /*bytes*/, int count, int /*to*/) override { traffic.direct += count; }
    void receive(char* bytes, int count, int /*from*/) override { std::fill_n(bytes, count, 0); }
    bool poll() override { return true; }
    void wait() override {}
};

struct PretendCluster : Bacon::detail::ClusterBase {
    explicit PretendCluster(int size) {
        ranks = std::make_shared<Echoes>();
        ranks->size = size;
        ranks->rank = size / 2;
    }
};

Side call_for(const Arguments& arguments, const Bacon::detail::ClusterBase& cluster) {
    const std::string& name = arguments.word(0);
    const int size = arguments.number(1);
    if (name == "product") {
        return [kernels = Products(cluster), left = randomised(Bacon::Array2D<float>(size, size)),
                right = randomised(Bacon::Array2D<float>(size, size))] {
            (void)kernels.multiply(left, right);
        };
    }
    if (name == "path_tracer") {
        return [kernels = PathTracer(cluster), spheres = scene(100), size] {
            (void)kernels.render(spheres, scene_camera, size, 24);
        };
    }
    const auto kernel = name == "insulated"      ? &Heat::insulated
                        : name == "fixed_border" ? &Heat::fixed_border
                                                 : &Heat::solid;
    return [=, kernels = Heat(cluster)] {
        (void)(kernels.*kernel)(size, arguments.number(2), arguments.number(3));
    };
}

void report(const Side& call, int rounds) {
    traffic = {};
    call();
    const std::size_t sent = traffic.all();
    double best = INFINITY;
    for (int round = 0; round < rounds; ++round) {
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
    line << best << ' ' << usage.ru_maxrss * 1024 << ' ' << sent << '\n';
    std::cout << line.str() << std::flush;
}

} // namespace

void workload(const Arguments& arguments) {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    const std::string company = arguments.words.size() > 4 ? arguments.word(4) : "";
    const int rounds = company == "once" ? 0 : 3;
    report(company == "among"
               ? call_for(arguments, PretendCluster(arguments.number(5)))
               : call_for(arguments,
                          Bacon::Cluster(company == "apart" ? MPI_COMM_SELF : MPI_COMM_WORLD)),
           rounds);
    MPI_Finalize();
}

} // namespace bench
