// Rays and points against an irregular mesh, beside the best of Embree's ways.
//
// The arguments are a contest, the number of triangles or else a mesh's file, the width of the
// picture, and perhaps a number of copies.
#include "examples/common/Meshes.hh"
#include "gen/NoPackets.hh"
#include "gen/NoSquares.hh"
#include "harness/contest.hh"
#include "peer.hh"

#include <cctype>

namespace {

using namespace Bacon;
using namespace bench;
using detail::Trees;

/// On a square grid, each turned and scaled in its own way.
std::vector<mat4> placements(const detail::MeshView& mesh, int count) {
    const int side = static_cast<int>(std::ceil(std::sqrt(count)));
    const float size = detail::length(mesh._high - mesh._low);
    std::vector<mat4> all;
    for (int i = 0; i < count; ++i) {
        const int row = i / side;
        const float3 axis{random_in(-1, 1), random_in(-1, 1), random_in(-1, 1)};
        const mat4 turn = rotation(axis, random_in(0, 6));
        all.push_back(
            translation({static_cast<float>(i % side), random_in(0, 1), static_cast<float>(row)}) *
            turn * scaling(random_in(1, 1.5F) / size) *
            translation((mesh._low + mesh._high) * -0.5F));
    }
    return all;
}

void contest_of_rays(const std::string& kind, const Mesh& mesh, int width, int copies) {
    const Rays kernels;
    const EmbreeScene one(Trees::view(mesh)), many;
    Scene scene;
    for (const mat4& transform : placements(Trees::view(mesh), copies)) {
        scene.add(mesh, transform);
        many.add(one, transform);
    }
    many.commit();
    if (copies == 0) scene.add(mesh);
    const EmbreeScene& embree = copies > 0 ? many : one;

    Array2D<Ray> rays =
        kernels.camera_rays({Trees::view(scene)._low, Trees::view(scene)._high}, width);
    if (kind != "camera") {
        const Array<Ray> next = kernels.second_rays(scene, rays, kind == "shadow");
        rays = Array2D<Ray>(1, next.size(), {next.begin(), next.end()});
    }
    const Query query = kind == "shadow" ? Query::occluded : Query::closest;
    Array<float> ours, theirs(rays.size());
    float* results = theirs.ptr();
    std::vector<Side> peers{[&] { trace_singly(embree, query, rays, results); }};
    const int cols = kind == "camera" ? width : 0;
    for (const auto hint :
         {RTC_INTERSECT_CONTEXT_FLAG_COHERENT, RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT}) {
        peers.emplace_back(
            [&, hint] { trace_in_packets<8>(embree, query, rays, results, hint, cols); });
        peers.emplace_back(
            [&, hint] { trace_in_packets<16>(embree, query, rays, results, hint, cols); });
    }
    serve({.work = 1.0 * rays.size(),
           .ours = into(ours,
                        [&] {
                            return query == Query::occluded ? kernels.shadows(mesh, rays)
                                   : copies > 0 ? kernels.distances_in_scene(scene, rays)
                                                : kernels.distances(mesh, rays);
                        }),
           .peers = peers,
           .difference = [&] { return difference(ours, theirs, Norm::mean); },
           .tolerance = 2e-3});
}

/// The peer is the same kernel without one optimisation.
template <class Without>
void contest_with_ourselves(const Mesh& mesh, int width) {
    const detail::MeshView& view = Trees::view(mesh);
    const Array2D<Ray> rays = Rays().camera_rays({view._low, view._high}, width);
    Array<float> ours, theirs;
    serve({.work = 1.0 * rays.size(),
           .ours = into(ours, [&] { return Rays().distances(mesh, rays); }),
           .peers = {into(theirs, [&] { return Without().distances(mesh, rays); })},
           .difference = [&] { return difference(ours, theirs); }});
}

void contest_of_points(const Mesh& mesh, int count) {
    const detail::MeshView& view = Trees::view(mesh);
    const EmbreeScene embree(view);
    Array<float3> points(count);
    for (float3& point : points)
        point = view._low + (view._high - view._low) *
                                float3{random_in(0, 1), random_in(0, 1), random_in(0, 1)};
    Array<float> ours, theirs(count);
    serve({.work = 1.0 * count,
           .ours = into(ours, [&] { return Rays().gaps(mesh, points); }),
           .peers = {[&, results = theirs.ptr()] { find_nearest(embree, view, points, results); }},
           .difference = [&] { return difference(ours, theirs); },
           .tolerance = 1e-5});
}

/// The peer is our own build.
void contest_of_refitting(const Mesh& mesh, int width) {
    Array<float3> moved = mesh.vertices();
    const detail::MeshView& view = Trees::view(mesh);
    for (float3& vertex : moved) vertex.x += 0.2F * vertex.y;
    const Array<int3> faces = mesh.faces();
    const Rays kernels;
    const Array2D<Ray> rays = kernels.camera_rays({view._low, view._high}, width);
    Mesh refitted, built;
    const auto with_tree = [](const Mesh& fresh) {
        static_cast<void>(Trees::view(fresh));
        return fresh;
    };
    serve({.work = 1.0 * faces.size(),
           .ours = into(refitted, [&] { return with_tree(mesh.with_vertices(moved)); }),
           .peers = {into(built,
                          [&] {
                              return with_tree({moved, faces});
                          })},
           .difference = [&] {
               return difference(kernels.distances(refitted, rays), kernels.distances(built, rays));
           }});
}

} // namespace

void bench::workload(const Arguments& arguments) {
    const std::string& kind = arguments.word(0);
    const Mesh mesh = std::isdigit(arguments.word(1).front()) != 0
                          ? examples::roughened(examples::knot(40, 7), arguments.number(1))
                          : Mesh::load(arguments.word(1));
    const int width = arguments.number(2);
    if (kind == "nearest") return contest_of_points(mesh, width * width);
    if (kind == "refit") return contest_of_refitting(mesh, width);
    if (kind == "packets") return contest_with_ourselves<NoPackets>(mesh, width);
    if (kind == "squares") return contest_with_ourselves<NoSquares>(mesh, width);
    contest_of_rays(kind, mesh, width, arguments.words.size() > 3 ? arguments.number(3) : 0);
}
