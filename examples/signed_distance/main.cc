#include "common/CommandLine.hh"
#include "common/Meshes.hh"
#include "gen/SignedDistance.hh"

#include <Bacon/IO.hh>

#include <algorithm>

int main(int argc, char** argv) {
    int size = 128, width = 600;
    std::string model, field_path, path = "distances.png";
    return examples::run(
        argc, argv, "Finds the signed distance to a mesh on a grid, and draws the middle slice.",
        {{"mesh", &model, "an OBJ, PLY or STL file; without one, a knot"},
         {"size", &size, "cells along each side of the grid"},
         {"field", &field_path, "a .npy file, for the whole grid"},
         {"width", &width, "of the picture, in pixels"},
         {"output,o", &path, "the picture's file"}},
        [&] {
            const Bacon::Mesh mesh =
                model.empty() ? examples::knot(300, 24) : Bacon::Mesh::load(model);
            const SignedDistance kernels;
            const Bacon::Timer timer;
            const Bacon::Array3D<float> field = kernels.field(mesh, size);
            std::printf("Field:   %zu cells in %.2f s\n", field.size(), timer.time());
            if (!field_path.empty()) Bacon::save(field, field_path);

            Bacon::Image3D<float> slices(size, size, size);
            std::ranges::copy(field, slices.begin());
            Bacon::save(kernels.draw(slices, size / 2, std::ranges::max(field) / 28, width), path);
            std::printf("Picture: %s\n", path.c_str());
        });
}
