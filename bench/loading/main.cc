// Loads a table or builds a mesh, and prints the seconds that it took and the bytes that it keeps.
#include "examples/common/Meshes.hh"
#include "harness/contest.hh"

#include <Bacon/IO.hh>
#include <Bacon/Timer.hh>

void bench::workload(const Arguments& arguments) {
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
