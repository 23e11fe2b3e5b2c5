// PLY and STL.
#include "files.hh"

#include <Bacon/Mesh.hh>

#include <algorithm>

using namespace Bacon;

namespace {

using Scans = Files;

const Array<float3> square_corners({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0.5}});
const Array<int3> square_faces({{0, 1, 2}, {0, 2, 3}});

template <class T>
std::string bytes_of(T number, bool is_big_endian = false) {
    std::string bytes(reinterpret_cast<const char*>(&number), sizeof number);
    if (is_big_endian) std::ranges::reverse(bytes);
    return bytes;
}

std::string ply_header(const std::string& format) {
    return "ply\nformat " + format +
           " 1.0\ncomment end_header\nelement vertex 4\nproperty double x\nproperty float y\n"
           "property float32 z\nproperty uchar red\nelement face 1\n"
           "property list uchar short vertex_index\nelement edge 1\nproperty int a\nend_header\n";
}

const std::string text_ply =
    ply_header("ascii") + "0 0 0 9\n1 0 0 9\n1 1 0 9\n0 1 .5 9\n4 0 1 2 3\n7\n";

std::string binary_ply(bool is_big) {
    std::string bytes = ply_header(is_big ? "binary_big_endian" : "binary_little_endian");
    for (const float3& v : square_corners)
        bytes +=
            bytes_of<double>(v.x, is_big) + bytes_of(v.y, is_big) + bytes_of(v.z, is_big) + '\n';
    bytes += '\4';
    for (const short index : {0, 1, 2, 3}) bytes += bytes_of(index, is_big);
    return bytes + bytes_of(7);
}

const std::string text_stl =
    "solid my square\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 "
    "0\nendloop\n"
    "endfacet\nendsolid my square\n\nSOLID\n FACET NORMAL nan nan nan\n OUTER LOOP\n VERTEX -0 0 "
    "0\n"
    " VERTEX 1e0 1 0\n VERTEX 0 1 5.0E-01\n ENDLOOP\n ENDFACET\nENDSOLID\n";

std::string binary_stl() {
    std::string bytes = "solid, as many binary files say";
    bytes.resize(80, ' ');
    bytes += bytes_of(2);
    for (const int3& face : square_faces) {
        bytes.append(12, '\0');
        for (int i = 0; i < 9; ++i) bytes += bytes_of(square_corners.get(face[i / 3])[i % 3]);
        bytes.append(2, '\0');
    }
    return bytes;
}

std::string as_on_windows(const std::string& text) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
    return saved;
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
    return text.replace(text.find(old), old.size(), fresh);
}

TEST_F(Scans, LoadInEveryEncoding) {
    const std::pair<const char*, std::string> files[] = {
        {"a.ply", text_ply},          {"a.PLY", as_on_windows(text_ply)},
        {"a.ply", binary_ply(false)}, {"a.ply", binary_ply(true)},
        {"a.stl", text_stl},          {"a.STL", as_on_windows(text_stl)},
        {"a.stl", binary_stl()}};
    for (const auto& [name, bytes] : files) {
        const Mesh mesh = Mesh::load(file(name, bytes));
        EXPECT_EQ(mesh.vertices(), square_corners) << bytes;
        EXPECT_EQ(mesh.faces(), square_faces) << bytes;
    }
}

TEST_F(Scans, PlyKeepsNormalsAndTextureCoordinates) {
    std::string header = "ply\nformat ascii 1.0\nelement vertex 3\n";
    for (const char* name : {"x", "y", "z", "nx", "ny", "nz", "s", "t"})
        (header += "property float ") += std::string(name) + "\n";
    header += "element face 1\nproperty list uchar int vertex_indices\n";
    const std::string body =
        "end_header\n0 0 0 2 0 0 1 2\n1 0 0 2 0 0 3 4\n0 1 0 2 0 0 5 6\n3 2 0 1";
    const Mesh by_vertex = Mesh::load(file("a.ply", header + body));
    const detail::MeshView& view = detail::Trees::view(by_vertex);
    EXPECT_EQ(view._normals.view().directions.get(1), (float3{1, 0, 0}));
    EXPECT_EQ(view._uvs.get(view._uv_indices.get(0).x), (float2{5, 6}));

    const Mesh by_corner = Mesh::load(
        file("a.ply", header + "property list uchar float texcoord\n" + body + " 6 7 8 0 0 0 0"));
    const detail::MeshView& other = detail::Trees::view(by_corner);
    EXPECT_EQ(other._uvs.get(other._uv_indices.get(0).x), (float2{7, 8}));
}

TEST_F(Scans, DamageIsNamed) {
    EXPECT_EQ(refusal<Mesh>("a.ply", replaced(text_ply, "2 3\n7", "2 4\n7")),
              "a.ply:18: 'face' 0: uses vertex 4, but there are only 4, counted from 0");
    EXPECT_EQ(refusal<Mesh>("a.ply", replaced(text_ply, "1 0 0", "1 nan 0")),
              "a.ply:15: 'vertex' 1: a coordinate is not finite");
    EXPECT_EQ(refusal<Mesh>("a.ply", replaced(binary_ply(false), "vertex 4", "vertex 4000000000")),
              "a.ply: the file is cut short: its header says 4000000000 of 'vertex'");
    EXPECT_EQ(refusal<Mesh>("a.ply", text_ply + "8"),
              "a.ply:19: has more data than its header says");
    EXPECT_EQ(refusal<Mesh>("a.stl", replaced(text_stl, "endloop", "vertex 0 1 0")),
              "a.stl:7: expected 'endloop', not 'vertex'");
    EXPECT_EQ(refusal<Mesh>("a.stl", binary_stl().substr(0, 150)),
              "a.stl: its header says 2 triangles, but the file holds 1");
    EXPECT_EQ(error_of([] { Mesh().save("a.stl"); }), "a.stl: a file for Mesh must end in .obj");
    for (std::size_t size = 0; size < binary_ply(true).size(); ++size)
        EXPECT_NE(refusal<Mesh>("a.ply", binary_ply(true).substr(0, size)), "no error") << size;
}

} // namespace
