// STL, in binary or as text. Its normals are the faces' own, so they are not read.
#include "io/byte_order.hh"
#include "io/formats.hh"
#include "io/word_reader.hh"
#include "mesh/surface.hh"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// The file repeats a vertex for each face that has it. This joins them.
class Welder {
  public:
    void add_corner(float3 corner) {
        if (!std::isfinite(corner.x) || !std::isfinite(corner.y) || !std::isfinite(corner.z))
            throw Problem{"triangle " + std::to_string(corners / 3 + 1) +
                          " has a vertex that is not finite"};
        corner += 0; // So that -0 has the bits of 0.
        const auto [known, is_new] = numbers.try_emplace(corner, vertices.size());
        if (is_new) vertices.push_back(corner);
        if (corners % 3 == 0) faces.emplace_back();
        faces.back()[static_cast<int>(corners++ % 3)] = known->second;
    }

    [[nodiscard]] Mesh mesh() const {
        Surface surface;
        surface.vertices = Array<float3>(vertices);
        surface.faces = Array<int3>(faces);
        surface.smoothing_groups = Array<int>(faces.size());
        surface.smoothing_groups.fill(Surface::no_smoothing);
        return surface.as_mesh();
    }

  private:
    struct Hash {
        std::size_t operator()(const float3& v) const {
            return std::hash<std::string_view>()(
                {reinterpret_cast<const char*>(&v), 3 * sizeof(float)});
        }
    };

    std::unordered_map<float3, int, Hash> numbers;
    std::vector<float3> vertices;
    std::vector<int3> faces;
    std::int64_t corners = 0;
};

constexpr std::size_t stl_header_bytes = 84, facet_bytes = 50;

std::uint64_t claimed_facets(std::string_view file) {
    return number_at<std::uint32_t>(&file[stl_header_bytes - 4], std::endian::little);
}

void read_binary_facets(std::string_view file, Welder& welder) {
    if (file.size() < stl_header_bytes) throw Problem{"not an STL file, or one that is cut short"};
    const std::uint64_t count = claimed_facets(file);
    const std::uint64_t room = (file.size() - stl_header_bytes) / facet_bytes;
    if (count != room)
        throw Problem{"its header says " + counted(count, "triangle") + ", but the file holds " +
                      std::to_string(room)};
    for (std::uint64_t facet = 0; facet < count; ++facet) {
        const char* next = &file[stl_header_bytes + facet * facet_bytes + 3 * sizeof(float)];
        for (int which = 0; which < 3; ++which) {
            float3 corner{};
            for (int axis = 0; axis < 3; ++axis, next += sizeof(float))
                corner[axis] = number_at<float>(next, std::endian::little);
            welder.add_corner(corner);
        }
    }
}

void read_text_facet(WordReader& words, Welder& welder) {
    if (words.accept("normal"))
        for (int axis = 0; axis < 3; ++axis) static_cast<void>(words.take("a normal"));
    words.expect("outer");
    words.expect("loop");
    for (int which = 0; which < 3; ++which) {
        words.expect("vertex");
        float3 corner{};
        for (int axis = 0; axis < 3; ++axis)
            parse_number(words.take("a number"), Scalar::f32, &corner[axis]);
        welder.add_corner(corner);
    }
    words.expect("endloop");
    words.expect("endfacet");
}

void read_text_solids(std::string_view text, Welder& welder) {
    WordReader words(text);
    words.blaming([&] {
        do {
            words.expect("solid");
            words.skip_line();
            while (words.accept("facet")) read_text_facet(words, welder);
            words.expect("endsolid");
            words.skip_line();
        } while (!words.is_at_end());
    });
}

/// Many binary files start with "solid" too. Their count of triangles has a zero byte, or fits.
bool is_text_stl(std::string_view file) {
    const bool fits = file.size() >= stl_header_bytes &&
                      file.size() == stl_header_bytes + claimed_facets(file) * facet_bytes;
    return !fits && file.substr(0, 4096).find('\0') == file.npos &&
           WordReader(without_byte_order_mark(file)).accept("solid");
}

} // namespace

void read_stl(const TypeInfo&, void* mesh, const std::string& path) {
    const std::string file = InputFile(path).read_rest();
    if (file.empty()) throw Problem{"the file is empty"};
    Welder welder;
    if (is_text_stl(file))
        read_text_solids(without_byte_order_mark(file), welder);
    else
        read_binary_facets(file, welder);
    *static_cast<Mesh*>(mesh) = welder.mesh();
}

} // namespace Bacon::inline BACON_ABI::detail
