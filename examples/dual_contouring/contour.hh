#pragma once

#include "gen/DualContouring.hh"

#include <Bacon/Mesh.hh>

/// `all` does the costly work for every edge and voxel, which changes no triangle.
inline Bacon::Mesh contour(const DualContouring::Field& field, bool all = false) {
    const DualContouring kernels;
    const auto inside = kernels.sample(field);
    const auto edges = kernels.list_edges(inside, all);
    const auto voxels = kernels.list_voxels(inside, all);

    Bacon::Array3D<int> edge_numbers(field.size, field.size, 3L * field.size);
    Bacon::Array3D<int> vertex_numbers(field.size, field.size, field.size);
    const auto crossings = kernels.find_crossings(field, edges, edge_numbers);
    const auto vertices =
        kernels.place_vertices(field, inside, voxels, crossings, edge_numbers, vertex_numbers);
    return {vertices, kernels.join_vertices(inside, edges, vertex_numbers)};
}
