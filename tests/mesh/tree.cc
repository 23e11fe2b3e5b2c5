// What kernels assume of a tree, checked on the host.
#include <Bacon/Mesh.hh>

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

using namespace Bacon;

namespace {

constexpr int stack_levels = 18;

using Holds = std::function<bool(const float3&)>;

/// Visits each leaf, with a test of whether a point is inside every box above it.
void walk(
    const Array<detail::TreeNode>& nodes, const std::function<void(int, const Holds&)>& visit,
    int index = 0, int level = 1, const Holds& above = [](const float3&) { return true; }) {
    ASSERT_LE(level, stack_levels);
    const detail::TreeNode node = nodes.get(index);
    for (int place = 0; place < 8 && node.children[place] != 0; ++place) {
        const Holds holds = [&](const float3& point) {
            for (int axis = 0; axis < 3; ++axis)
                if (point[axis] < node.planes[axis][0][place] ||
                    point[axis] > node.planes[axis][1][place])
                    return false;
            return above(point);
        };
        if (node.children[place] < 0)
            visit(~node.children[place], holds);
        else
            walk(nodes, visit, node.children[place], level + 1, holds);
    }
}

void expect_each_shape_once(const std::vector<float3>& corners) {
    std::vector<int> visits(corners.size() / 2);
    walk(detail::build_shape_tree(Array<float3>(corners)), [&](int shape, const Holds& holds) {
        visits.at(shape) += holds(corners[2 * shape]) && holds(corners[2 * shape + 1]) ? 1 : 2;
    });
    EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
}

std::string refusal(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

} // namespace

TEST(Tree, HoldsEachTriangleOnce) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> anywhere(-1, 1);
    for (const int count : {0, 1, 8, 9, 65, 20000}) {
        Array<float3> vertices(count + 2);
        for (float3& vertex : vertices)
            vertex = {anywhere(random), anywhere(random), anywhere(random)};
        Array<int3> faces(count);
        for (int i = 0; i < count; ++i) faces.set(i, {i, i + 1, i + 2});

        const Mesh mesh(vertices, faces);
        std::vector<int> visits(count);
        walk(detail::Trees::view(mesh)._nodes, [&](int index, const Holds& holds) {
            const detail::EightTriangles leaf = detail::Trees::view(mesh)._leaves.get(index);
            for (int place = 0; place < 8 && leaf.indices[place] >= 0; ++place) {
                const int face = leaf.indices[place];
                ++visits.at(face);
                for (int corner = 0; corner < 3; ++corner) {
                    const float3 vertex = vertices.get(face + corner);
                    ASSERT_EQ(leaf.corners[1][corner][place], vertex.y);
                    ASSERT_TRUE(holds(vertex));
                }
            }
        });
        EXPECT_EQ(visits, std::vector<int>(count, 1));
    }
}

TEST(Tree, StaysShallowWhenEachShapeDwarfsTheLast) {
    std::vector<float3> corners;
    for (float size = 1e-18F; size < 1e17F; size *= 1.01F) {
        const int axis = static_cast<int>(corners.size() / 2 % 3);
        float3 low{};
        low[axis] = size;
        corners.insert(corners.end(), {low, low + size / 4});
    }
    expect_each_shape_once(corners);
}

TEST(Tree, TakesIdenticalAndUnboundedShapes) {
    std::vector<float3> corners(20000, {1, 2, 3});
    expect_each_shape_once(corners);
    corners.insert(corners.end(), {{-INFINITY, 0, -INFINITY}, {INFINITY, 0, INFINITY}});
    expect_each_shape_once(corners);
    corners.back().y = NAN;
    EXPECT_EQ(refusal([&] { expect_each_shape_once(corners); }),
              "Bvh: the bounds of shape 10000 hold a NaN");
}

TEST(Mesh, NamesWhatIsWrongWithItsArrays) {
    Array2D<float> vertices(3, 3);
    const auto with_faces = [&](const Array2D<int>& faces) {
        return refusal([&] { const Mesh mesh(vertices, faces); });
    };
    EXPECT_EQ(with_faces({2, 3, {0, 1, 2, 0, 1, 3}}),
              "Mesh: face 1 uses vertex 3, but there are only 3, counted from 0");
    EXPECT_EQ(with_faces({1, 3, {0, -1, 2}}),
              "Mesh: face 0 uses vertex -1, but there are only 3, counted from 0");
    EXPECT_EQ(with_faces({1, 4}), "Mesh: faces must have 3 columns, not 4");
    vertices.set(2, 1, INFINITY);
    EXPECT_EQ(with_faces({0, 3}), "Mesh: vertex 2 is not finite");
}

TEST(Mesh, CopiesItsArrays) {
    Array<float3> vertices(3);
    const Mesh mesh(vertices, Array<int3>(1));
    vertices.set(0, {1, 1, 1});
    EXPECT_EQ(mesh.vertices().get(0), float3{});
}

TEST(Mesh, HandsOutCopiesThatCostNothingToRead) {
    const Mesh mesh(Array<float3>(3), Array<int3>(1));
    Array<float3> vertices = mesh.vertices();
    const Array<float3> same = vertices;
    EXPECT_EQ(same.ptr(), mesh.vertices().ptr());

    vertices.set(0, {1, 1, 1});
    Array<int3>(mesh.faces()).fill({9, 9, 9});
    EXPECT_EQ(same.get(0), (float3{1, 1, 1}));
    EXPECT_EQ(mesh.vertices(), Array<float3>(3));
    EXPECT_EQ(mesh.faces(), Array<int3>(1));
    EXPECT_EQ(Mesh().vertices().size(), 0U);
}
