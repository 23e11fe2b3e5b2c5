// Loads a table, or builds a mesh or a scene, and prints the seconds that it took and the bytes
// that it keeps.
#include "examples/common/Meshes.hh"
#include "harness/contest.hh"

#include <Bacon/IO.hh>
#include <Bacon/Scene.hh>
#include <Bacon/Timer.hh>

#include <fstream>
#include <malloc.h>
#include <unistd.h>

namespace {

long resident_bytes() {
    malloc_trim(0);
    long mapped = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * sysconf(_SC_PAGESIZE);
}

void place_copies(int count) {
    const Bacon::Mesh mesh = examples::bumpy_ball(20, 40);
    const long before = resident_bytes();
    Bacon::Timer timer;
    Bacon::Scene scene;
    for (int i = 0; i < count; ++i) {
        const int col = i % 100, row = i / 100 % 100, layer = i / 10'000;
        const Bacon::float3 place(col, row, layer);
        scene.add(mesh, Bacon::translation(3 * place) * Bacon::rotation({1, 2, 3}, float(i)));
    }
    std::ignore = Bacon::detail::Trees::view(scene);
    std::cout << timer.time() << ' ' << resident_bytes() - before << '\n';
}

} // namespace

void bench::workload(const Arguments& arguments) {
    if (arguments.word(0) == "copies") return place_copies(arguments.number(1));
    if (arguments.word(0) == "table") {
        Bacon::Timer timer;
        const auto table = Bacon::load<Bacon::Array2D<float>>(arguments.word(1));
        std::cout << timer.time() << ' ' << table.byte_size() << '\n';
        return;
    }
    const Bacon::Mesh mesh = examples::bumpy_ball(arguments.number(1), 2 * arguments.number(1));
    Bacon::Timer timer;
    const Bacon::detail::MeshView& view = Bacon::detail::Trees::view(mesh);
    std::cout << timer.time() << ' '
              << view._nodes.byte_size() + view._leaves.byte_size() + view._vertices.byte_size() +
                     view._faces.byte_size() + view._normals.view().directions.byte_size()
              << '\n';
}
