#include "gen/SignedDistance.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace {

using namespace Bacon;

TEST(SignedDistance, IsThatOfABoxByItsFormula) {
    const float3 half{1, 0.5F, 0.75F};
    std::vector<float3> corners;
    for (const float z : {-half.z, half.z})
        for (const float y : {-half.y, half.y})
            for (const float x : {-half.x, half.x}) corners.push_back({x + 5, y, z});
    std::vector<int3> faces;
    for (const int4 side : {int4{0, 2, 3, 1}, int4{4, 5, 7, 6}, int4{0, 1, 5, 4}, int4{2, 6, 7, 3},
                            int4{0, 4, 6, 2}, int4{1, 3, 7, 5}})
        faces.insert(faces.end(), {{side.x, side.y, side.z}, {side.x, side.z, side.w}});

    constexpr int size = 17;
    const Array3D<float> field = SignedDistance().field({Array(corners), Array(faces)}, size);
    for (int i = 0; i < size * size * size; ++i) {
        const int3 cell{i % size, i / size % size, i / size / size};
        float3 past{};
        for (int axis = 0; axis < 3; ++axis)
            past[axis] = static_cast<float>(std::abs(cell[axis] - 8)) * 2.4F / size - half[axis];
        const float outside =
            std::hypot(std::max(past.x, 0.0F), std::max(past.y, 0.0F), std::max(past.z, 0.0F));
        ASSERT_NEAR(field.get(i), outside > 0 ? outside : std::max({past.x, past.y, past.z}), 1e-5);
    }
}

} // namespace
