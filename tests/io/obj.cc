#include "files.hh"

#include <Bacon/Mesh.hh>

#include <cmath>
#include <random>

using namespace Bacon;
using Obj = Files;

namespace {

const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

/// Of each triangle, seen from +z.
std::vector<double> areas(const Mesh& mesh) {
    std::vector<double> result;
    for (const int3& face : mesh.faces()) {
        const float3 a = mesh.vertices().get(face.x);
        const float3 u = mesh.vertices().get(face.y) - a, v = mesh.vertices().get(face.z) - a;
        result.push_back((u.x * v.y - u.y * v.x) / 2);
    }
    return result;
}

/// Two triangles at a right angle, which share their first corner.
const std::string fold = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
const std::string floor_face = "f 1 2 3\n", wall_face = "f 1 3 4\n";

/// In tenths, at a triangle's first corner, as kernels see it. Zero where the triangle is flat.
float3 first_normal(const Mesh& mesh, int face) {
    const detail::MeshView& view = detail::Trees::view(mesh);
    const int index = view._normals.view().indices.get(face).x;
    const float3 normal = index < 0 ? float3{} : view._normals.view().directions.get(index);
    return {std::round(10 * normal.x), std::round(10 * normal.y), std::round(10 * normal.z)};
}

constexpr float3 flat{}, up{0, 0, 10}, sideways{10, 0, 0}, between{7, 0, 7};

} // namespace

TEST_F(Obj, ReadsEveryExportersDialect) {
    const Array<float3> vertices({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}});
    const Array<int3> faces({{0, 1, 2}, {0, 2, 3}});
    for (const std::string& text : std::vector<std::string>{
             square + "f 1 2 3 4",
             "v 0 0 0 \nv 1 0 0 \nv 1 1 0 \nv 0 1 0 \nvn 0 0 1 \nf -4//1 -3//1 -2//1 -1//1 \n",
             "\uFEFFv\t0\t0\t0\r\n v 1. 0 0 1\r\nv 1e0 +1 0 .5 .5 .5\r\nv 0 1 0\r\nf\t1 2 3 4",
             "mtllib missing.mtl\no thing\n" + square +
                 "g\ns off\nl 1 2\np 1\nusemtl red\nf 1 2 3 4\n",
             square + "vt 0.5\nf 1/1 2/1 3/1 # first\nf 1// \\\n3// 4//\n",
             "f 1 2 3 4\n" + square,
             square + "f 1/1/1 2/2/2 3/0/0 4//-1\n",
         }) {
        const Mesh mesh = Mesh::load(file("m.OBJ", text));
        EXPECT_EQ(mesh.vertices(), vertices) << text;
        EXPECT_EQ(mesh.faces(), faces) << text;
    }
}

TEST_F(Obj, NamesTheLineAndTheCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"f 1 2 9\nf 1 2 3", "a face uses vertex 9, but the file has only 4"},
        {"f 1 2 -5", "a face uses vertex -5, but only 4 come before it"},
        {"vn 0 1", "a normal needs 3 numbers, not 2"},
        {"f", "a face needs 3 vertices or more, not 0"},
        {"f 0 1 2", "'0' is not a face's corner; its indices count from 1, or back from -1"},
        {"f 1 2 4294967299",
         "'4294967299' is not a face's corner; its indices count from 1, or back from -1"},
        {"v 1 2", "a vertex needs 3 numbers, not 2"},
        {"v 1,5 2 3", "'1,5' is not a number"},
        {"v 1 nan 3", "a vertex is not finite: 'nan'"},
        {"surf 0 1 0 1 1 2 3 4", "'surf' starts no statement of a polygon OBJ file"},
    };
    for (const auto& [line, cause] : cases)
        EXPECT_EQ(refusal<Mesh>("m.obj", square + line), "m.obj:5: " + std::string(cause));
}

TEST_F(Obj, FacesAreSmoothOnlyWithinTheirGroup) {
    const std::tuple<std::string, std::string, float3, float3> cases[] = {
        {"", "", between, between},
        {"s 1\n", "", between, between},
        {"s 7\n", "s off\ns 7\n", between, between},
        {"s off\n", "", flat, flat},
        {"s 0\n", "s 1\n", flat, sideways},
        {"s 1\n", "s 2\n", up, sideways},
        {"", "s off\n", up, flat},
    };
    for (const auto& [first, second, on_floor, on_wall] : cases) {
        const Mesh mesh = Mesh::load(
            file("m.obj", std::string(fold).append(first + floor_face).append(second + wall_face)));
        for (const Mesh& each : {mesh, round_trip(mesh, "copy.obj")}) {
            EXPECT_EQ(first_normal(each, 0), on_floor) << first << second;
            EXPECT_EQ(first_normal(each, 1), on_wall) << first << second;
        }
    }
}

TEST_F(Obj, UnusableNormalsAreComputed) {
    const std::pair<const char*, float3> cases[] = {
        {"f 1//1 2//2 3//3\n", between},
        {"vn nan nan nan\nvn 0 1 0\nf 1//1 2//2 3//2\n", between},
        {"vn -1.#IND00 -1.#IND00 1.#QNAN0\nvn 0 1 0\nf 1//1 2//2 3//2\n", between},
        {"vn -nan(ind) 0 inf\nf 1//1 2//1 3//1\n", between},
        {"vn 0 0 0\nvn 0 1 0\nf 1//1 2//2 3//2\n", between},
        {"vn 0 1 0\nf 1//9 2//1 3//-9\n", between},
        {"vn 0 1 0\ns off\nf 1//9 2//1 3//1\n", flat},
        {"vn 0 1 0\ns 1\nf 1 2 3\nf 2//1 3//1 3//1\n", between},
        {"vn 0 1 0\ns off\nf 1//1 2//1 3//1\n", {0, 10, 0}},
    };
    for (const auto& [text, normal] : cases) {
        const Mesh mesh = Mesh::load(file("m.obj", (fold + text).append(wall_face)));
        EXPECT_EQ(first_normal(mesh, 0), normal) << text;
        EXPECT_EQ(first_normal(round_trip(mesh, "copy.obj"), 0), normal) << text;
    }
}

// A triangle outside the polygon would have to be made up for by one that winds backwards.
TEST_F(Obj, ConcavePolygonsAreCoveredExactly) {
    std::mt19937 random(1);
    for (int corners = 4; corners < 200; ++corners) {
        const int winding = corners % 2 ? 1 : -1;
        std::string text, face = "f";
        for (int i = 0; i < corners; ++i) {
            const double angle = winding * 2 * M_PI * i / corners, radius = 10 + random() % 90;
            text += "v " + std::to_string(std::lround(radius * std::cos(angle) * 10)) + " " +
                    std::to_string(std::lround(radius * std::sin(angle) * 10)) + " 0\n";
            face += " " + std::to_string(i + 1);
        }
        const std::vector<double> parts = areas(Mesh::load(file("m.obj", text + face)));
        ASSERT_EQ(parts.size(), corners - 2U);
        for (const double area : parts) ASSERT_GE(area * winding, 0) << corners;
    }
}

TEST_F(Obj, APolygonMayHaveAHoleOrStraightCorners) {
    const std::string frame =
        "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n"
        "v 1 0 0\nv 2 0 0\n";
    for (const auto& [face, expected] :
         {std::pair{"f 1 2 3 4 1 5 6 7 8 5", 8.0}, {"f 1 9 10 2 3 3 7 4", 7.5}}) {
        double covered = 0;
        for (const double area : areas(Mesh::load(file("m.obj", frame + face))))
            covered += std::abs(area);
        EXPECT_NEAR(covered, expected, 1e-6) << face;
    }
}

TEST_F(Obj, SavingKeepsEverything) {
    const std::string saved =
        "# 3 triangles\nv 0.1 0 1e-20\nv 1 0 0\nv 0 1 0\nvt 0.25 1\nvn 0 0 1\n"
        "usemtl Material #2\nusemtl b\nusemtl\nf 1 2 3\n"
        "usemtl Material #2\nf 1/1 2/1 3/1\nusemtl b\nf 3//1 2//1 1//1\n";
    const Mesh mesh = Mesh::load(file("m.obj", saved));
    EXPECT_EQ(mesh.material_names(), (std::vector<std::string>{"Material #2", "b"}));
    mesh.save("copy.obj");
    EXPECT_EQ(contents("copy.obj"), saved);
    EXPECT_EQ(round_trip(Mesh(), "empty.obj").faces().size(), 0U);
}
