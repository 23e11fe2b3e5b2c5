#pragma once

#include "common/Progress.hh"
#include "gen/MeshRender.hh"

#include <Bacon/IO.hh>

#include <algorithm>

inline void render_to_file(const Bacon::Mesh& mesh, int width, int samples,
                           const std::string& path) {
    constexpr int rows_at_once = 48;
    Bacon::Array2D<Bacon::float3> picture(width * 3L / 4, width);
    const int steps = (picture.rows() + rows_at_once - 1) / rows_at_once;
    MeshRender kernels;
    for (int step = 0; step < steps; ++step) {
        const int first = step * rows_at_once;
        kernels.render_rows(picture, mesh, first, std::min(first + rows_at_once, picture.rows()),
                            samples);
        examples::show_progress(step + 1, steps);
    }
    Bacon::save(picture, path);
    std::printf("Picture: %s\n", path.c_str());
}
