#include "mesh/leaf.hh"

#include <cmath>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Stores four points, axis by axis.
void store_transposed(const Point (&p)[4], EightTriangles& leaf, int which, int first_place) {
    const Point xy01 = __builtin_shufflevector(p[0], p[1], 0, 4, 1, 5);
    const Point xy23 = __builtin_shufflevector(p[2], p[3], 0, 4, 1, 5);
    const Point z01 = __builtin_shufflevector(p[0], p[1], 2, 6, 3, 7);
    const Point z23 = __builtin_shufflevector(p[2], p[3], 2, 6, 3, 7);
    const Point axes[] = {__builtin_shufflevector(xy01, xy23, 0, 1, 4, 5),
                          __builtin_shufflevector(xy01, xy23, 2, 3, 6, 7),
                          __builtin_shufflevector(z01, z23, 0, 1, 4, 5)};
    for (int axis = 0; axis < 3; ++axis)
        std::memcpy(&leaf.corners[axis][which][first_place], &axes[axis], sizeof(Point));
}

} // namespace

Bounds fill_leaf(EightTriangles& leaf, const int8& indices, const float3* vertices,
                 const int3* faces) {
    static constexpr float3 nowhere{NAN, NAN, NAN};
    Bounds bounds = Bounds::empty();
    leaf.indices = indices;
    for (int first = 0; first < 8; first += 4) {
        Point corners[3][4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            const int index = indices[first + i];
            const int3& face = faces[index < 0 ? indices.x : index];
#pragma GCC unroll 3
            for (int which = 0; which < 3; ++which) {
                // Both are read, since a branch on how full a leaf is cannot be predicted.
                const float3* sources[] = {&vertices[face[which]], &nowhere};
                Point& corner = corners[which][i];
                std::memcpy(&corner, sources[index < 0], sizeof corner);
                bounds = {lower_of(corner, bounds.low), higher_of(corner, bounds.high)};
            }
        }
        for (int which = 0; which < 3; ++which)
            store_transposed(corners[which], leaf, which, first);
    }
    bounds.low[3] = bounds.high[3] = 0; // It was padding.
    return bounds;
}

} // namespace Bacon::inline BACON_ABI::detail
