#include "common/CommandLine.hh"
#include "common/Meshes.hh"
#include "render.hh"

int main(int argc, char** argv) {
    int width = 800, samples = 48;
    std::string model, path = "mesh.png";
    return examples::run(argc, argv, "Renders a mesh with soft shadows and ambient occlusion.",
                         {{"mesh", &model, "an OBJ file, with y up; without one, a knot"},
                          {"width", &width, "of the picture, in pixels", 2},
                          {"samples", &samples, "for each pixel"},
                          {"output,o", &path, "the picture's file"}},
                         [&] {
                             const Bacon::Mesh mesh =
                                 model.empty() ? examples::knot(600, 48) : Bacon::Mesh::load(model);
                             std::printf("Mesh:    %zu triangles\n", mesh.faces().size());
                             render_to_file(mesh, width, samples, path);
                         });
}
