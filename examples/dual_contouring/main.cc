#include "common/CommandLine.hh"
#include "common/Timing.hh"
#include "contour.hh"
#include "mesh_render/render.hh"

namespace {

Bacon::Mesh timed_contour(const DualContouring::Field& field, bool compare) {
    Bacon::Mesh mesh;
    const double seconds = examples::best_seconds([&] { mesh = contour(field); }, 2);
    std::printf("Surface: %zu quads in %.0f ms\n", mesh.faces().size() / 2, 1e3 * seconds);
    if (compare) {
        const double for_all = examples::best_seconds([&] { (void)contour(field, true); }, 1);
        std::printf("Gain:    %.1fx, from working only where the surface is\n", for_all / seconds);
    }
    return mesh;
}

} // namespace

int main(int argc, char** argv) {
    DualContouring::Field field;
    int width = 800, samples = 32;
    bool compare = false;
    std::string model = "asteroid.obj", path = "asteroid.png";
    return examples::run(argc, argv, "Turns a field of Perlin noise into a mesh, and renders it.",
                         {{"size", &field.size, "points along each side of the grid", 2},
                          {"compare", &compare, "time the work on every edge and voxel too"},
                          {"mesh", &model, "the OBJ file to write"},
                          {"width", &width, "of the picture, in pixels", 2},
                          {"samples", &samples, "for each pixel"},
                          {"output,o", &path, "the picture's file"}},
                         [&] {
                             const Bacon::Mesh mesh = timed_contour(field, compare);
                             mesh.save(model);
                             std::printf("Mesh:    %s\n", model.c_str());
                             render_to_file(mesh, width, samples, path);
                         });
}
