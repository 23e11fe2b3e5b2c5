#pragma once

#include "gen/DualContouring.hh"

#include <Bacon/Mesh.hh>

inline Bacon::Mesh contour(const DualContouring::Field& field, bool all = false) {
    const auto [vertices, faces] = DualContouring().contour(field, all);
    return {vertices, faces};
}
