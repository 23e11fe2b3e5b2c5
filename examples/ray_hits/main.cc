#include "common/CommandLine.hh"
#include "common/Meshes.hh"
#include "common/Timing.hh"
#include "gen/RayHits.hh"

#include <Bacon/IO.hh>

#include <cstdio>
#include <numeric>

namespace {

void count(int ray_count, int detail, int width, const std::string& path) {
    RayHits kernels;
    const Bacon::Mesh mesh = examples::knot(65 * detail, 6 * detail);
    const auto rays = kernels.make_beam(ray_count);
    const auto triangles = kernels.triangles_of(mesh);
    const auto boxes = kernels.boxes_of(triangles);
    std::printf("%d rays and %zu triangles\n", ray_count, triangles.size());

    Bacon::Array<int> hits;
    const auto report = [&](const char* way, auto call) {
        const double seconds = examples::best_seconds([&] { hits = call(); }, 2);
        std::printf("%-15s %10.3f ms, %ld hits\n", way, 1e3 * seconds,
                    std::accumulate(hits.begin(), hits.end(), 0L));
        std::fflush(stdout);
    };
    report("all pairs:", [&] { return kernels.count_all_pairs(rays, triangles); });
    report("boxes first:", [&] { return kernels.count_with_boxes(rays, triangles, boxes); });
    report("through a Mesh:", [&] { return kernels.count_through_mesh(rays, mesh); });

    const int most = std::max(1, *std::max_element(hits.begin(), hits.end()));
    Bacon::save(kernels.paint(mesh, hits, most, int(width * 3L / 4), width), path);
    std::printf("Picture: %s\n", path.c_str());
}

} // namespace

int main(int argc, char** argv) {
    int rays = 1000, detail = 1, width = 640;
    std::string path = "ray_hits.png";
    return examples::run(argc, argv,
                         "Counts the rays of a beam that cross each triangle of a knot.",
                         {{"rays", &rays, "how many there are"},
                          {"detail", &detail, "the knot has 780 triangles times its square"},
                          {"width", &width, "of the picture, in pixels", 2},
                          {"output,o", &path, "the picture's file"}},
                         [&] { count(rays, detail, width, path); });
}
