// The example's path tracer, against the same in C++. The arguments are `terrace` or `room`, the
// picture's width, and the samples for each pixel.
#include "examples/scene_tracer/terrace.hh"
#include "gen/SceneTracer.hh"
#include "harness/contest.hh"
#include "peer.hh"

namespace {

using namespace Bacon;

/// Closed and lit by one lamp, so that paths are long. It holds two irregular models.
Scene room() {
    const Mesh wall(Array<float3>({{-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1}}),
                    Array<int3>({{0, 1, 2}, {0, 2, 3}}));
    Scene scene;
    for (int side = 0; side < 6; ++side) {
        const float3 color = side == 1 ? float3{0.6, 0.1, 0.1} : float3{0.7, 0.7, 0.7};
        const mat4 turn = side < 4 ? rotation({0, 1, 0}, side * terrace::pi / 2)
                                   : rotation({1, 0, 0}, (side - 4.5F) * terrace::pi);
        scene.add(wall, scaling({4, 3, 8}) * turn, {color});
    }
    scene.add(wall, translation({0, 1.95, 0}) * rotation({1, 0, 0}, terrace::pi / 2),
              {.emission = {9, 9, 9}});
    const Mesh model = examples::roughened(examples::knot(40, 7), 60'000);
    scene.add(model, translation({-1.8, -1.3, -1}) * scaling(0.5),
              {.color = {0.2, 0.4, 0.7}, .roughness = 0.3});
    scene.add(model, translation({1.8, -1.3, 0}) * scaling(0.5), {.metallic = 1, .roughness = 0.3});
    return scene;
}

/// The two draw other random numbers, so only the sums of bands of rows can agree.
Array<float3> bands_of(const Array2D<float3>& light) {
    Array<float3> sums(6);
    for (int row = 0; row < light.rows(); ++row)
        for (int col = 0; col < light.cols(); ++col)
            sums.ptr()[6 * row / light.rows()] += light.get(row, col);
    return sums;
}

} // namespace

void bench::workload(const Arguments& arguments) {
    const bool is_room = arguments.word(0) == "room";
    const Scene scene = is_room ? room() : terrace::scene();
    const Environment sky = is_room ? Environment() : terrace::sky();
    Camera camera = is_room ? Camera{{0, 0, 7.5}, {0, -0.5, 0}} : terrace::camera();
    camera.cols = arguments.number(1);
    camera.rows = camera.cols * 9 / 16;
    const int samples = arguments.number(2);

    const tracer::Tracer peer(scene, sky);
    Array2D<float3> ours, theirs(camera.rows, camera.cols);
    serve({.work = 1.0 * theirs.size() * samples,
           .ours = into(ours, [&] { return SceneTracer().render(scene, sky, camera, samples); }),
           .peers = {[&] { peer.render(theirs, camera, samples); }},
           .difference = [&] { return difference(bands_of(ours), bands_of(theirs), Norm::mean); },
           .tolerance = 0.02});
}
