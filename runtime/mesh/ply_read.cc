// PLY, as text or in either byte order.
#include "io/byte_order.hh"
#include "io/formats.hh"
#include "mesh/ply_header.hh"
#include "mesh/polygon.hh"
#include "mesh/surface.hh"

#include <algorithm>
#include <climits>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// The records that follow the header, one at a time.
class PlyRecords {
  public:
    PlyRecords(WordReader& words, std::optional<std::endian> order) : words(words), order(order) {
        if (!order) return;
        words.skip_line();
        bytes = words.rest();
        const bool has_two = bytes.starts_with("\r\n");
        bytes.remove_prefix(std::min<std::size_t>(bytes.size(), has_two ? 2 : 1));
    }

    void check_room(const PlyElement& element) const {
        if (element.count * element.properties.size() > (order ? bytes : words.rest()).size())
            throw Problem{"the file is cut short: its header says " +
                          std::to_string(element.count) + " of " + excerpt(element.name)};
    }

    void read(const PlyElement& element) {
        numbers.clear();
        starts.clear();
        for (const PlyProperty& property : element.properties) {
            starts.push_back(numbers.size());
            const double length = property.length ? take(*property.length) : 1;
            if (!(length >= 0 && length <= INT_MAX) || length != std::floor(length))
                throw Problem{"a list has a length that is no count"};
            for (int i = 0; i < length; ++i) numbers.push_back(take(property.scalar));
        }
        starts.push_back(numbers.size());
    }

    [[nodiscard]] std::span<const double> list(int property) const {
        return std::span(numbers).subspan(starts[property],
                                          starts[property + 1] - starts[property]);
    }
    [[nodiscard]] float number(int property) const {
        if (list(property).size() != 1) throw Problem{"a coordinate is a list"};
        return static_cast<float>(list(property).front());
    }

    void check_end() const {
        if (order ? !std::ranges::all_of(bytes, is_blank) : !words.is_at_end())
            throw Problem{"has more data than its header says"};
    }

  private:
    double take(Scalar scalar) {
        if (!order) {
            double number = 0;
            parse_number(words.take("a number"), Scalar::f64, &number);
            return number;
        }
        switch (scalar) {
        case Scalar::i8: return take_binary<std::int8_t>();
        case Scalar::i16: return take_binary<std::int16_t>();
        case Scalar::u16: return take_binary<std::uint16_t>();
        case Scalar::i32: return take_binary<std::int32_t>();
        case Scalar::u32: return take_binary<std::uint32_t>();
        case Scalar::i64: return take_binary<std::int64_t>();
        case Scalar::u64: return take_binary<std::uint64_t>();
        case Scalar::f32: return take_binary<float>();
        case Scalar::f64: return take_binary<double>();
        default: return take_binary<std::uint8_t>();
        }
    }

    template <class T>
    double take_binary() {
        if (bytes.size() < sizeof(T)) throw Problem{"the file is cut short"};
        const T number = number_at<T>(bytes.data(), order.value_or(std::endian::native));
        bytes.remove_prefix(sizeof(T));
        return static_cast<double>(number);
    }

    WordReader& words;
    std::optional<std::endian> order;
    std::string_view bytes;
    std::vector<double> numbers;
    std::vector<std::size_t> starts; ///< Of each property's numbers, and then their end.
};

class PlyReader {
  public:
    PlyReader(const PlyHeader& header, WordReader& words) : records(words, header.order) {
        for (const PlyElement& element : header.elements)
            if (element.name == "vertex") vertex_count += element.count;
        for (const PlyElement& element : header.elements) {
            records.check_room(element);
            if (element.name == "tristrips") throw Problem{"strips of triangles are not supported"};
            if (element.name == "vertex")
                read_vertices(element);
            else if (element.name == "face" && element.count > 0)
                read_faces(element);
            else if (!element.properties.empty())
                for_each_record(element, [] {});
        }
        records.check_end();
    }

    /// Faces may come before vertices, so they are cut up only now.
    [[nodiscard]] Surface surface() const {
        std::vector<int3> faces, uv_corners;
        std::vector<float3> outline;
        int first = 0;
        for (const int size : face_sizes) {
            const int* face = &corners[first];
            outline.resize(size);
            for (int i = 0; i < size; ++i) outline[i] = vertices[face[i]];
            for (const int3& cut : triangulate(outline)) {
                faces.push_back({face[cut.x], face[cut.y], face[cut.z]});
                if (!corner_uvs.empty()) uv_corners.push_back(cut + first);
            }
            first += size;
        }
        Surface made;
        made.vertices = Array<float3>(vertices);
        made.faces = Array<int3>(faces);
        if (normals.size() == vertices.size()) {
            made.normals = Array<float3>(normals);
            made.normal_indices = made.faces;
        }
        if (corner_uvs.size() == corners.size()) {
            made.uvs = Array<float2>(corner_uvs);
            made.uv_indices = Array<int3>(uv_corners);
        } else if (uvs.size() == vertices.size()) {
            made.uvs = Array<float2>(uvs);
            made.uv_indices = made.faces;
        }
        return made;
    }

  private:
    template <class Use>
    void for_each_record(const PlyElement& element, Use use) {
        for (std::uint32_t i = 0; i < element.count; ++i) {
            try {
                records.read(element);
                use();
            } catch (const Problem& problem) {
                throw Problem{excerpt(element.name) + " " + std::to_string(i) + ": " +
                              problem.cause};
            }
        }
    }

    void read_vertices(const PlyElement& element) {
        const int x = element.find({"x"}), y = element.find({"y"}), z = element.find({"z"});
        const int nx = element.find({"nx"}), ny = element.find({"ny"}), nz = element.find({"nz"});
        const int u = element.find({"u", "s", "texture_u", "texture_s"});
        const int v = element.find({"v", "t", "texture_v", "texture_t"});
        if (std::min({x, y, z}) < 0) throw Problem{"its vertices lack an x, a y or a z"};
        for_each_record(element, [&] {
            vertices.push_back(
                {finite(records.number(x)), finite(records.number(y)), finite(records.number(z))});
            if (std::min({nx, ny, nz}) >= 0)
                normals.push_back({records.number(nx), records.number(ny), records.number(nz)});
            if (std::min(u, v) >= 0)
                uvs.push_back({finite(records.number(u)), finite(records.number(v))});
        });
    }

    void read_faces(const PlyElement& element) {
        const int indices = element.find({"vertex_indices", "vertex_index"});
        const int texcoord = element.find({"texcoord"});
        if (indices < 0) throw Problem{"its faces have no vertex_indices"};
        for_each_record(element, [&] {
            const std::span<const double> face = records.list(indices);
            if (face.size() < 3) return; // Exporters write lines and points so.
            if (corners.size() + face.size() > INT_MAX) throw Problem{"there are too many corners"};
            for (const double index : face) corners.push_back(vertex_at(index));
            face_sizes.push_back(static_cast<int>(face.size()));
            if (texcoord >= 0) add_corner_uvs(records.list(texcoord), face.size());
        });
    }

    void add_corner_uvs(std::span<const double> numbers, std::size_t count) {
        if (numbers.empty()) return corner_uvs.resize(corner_uvs.size() + count);
        if (numbers.size() != 2 * count) throw Problem{"its texcoord is not two for each corner"};
        for (std::size_t i = 0; i < numbers.size(); i += 2)
            corner_uvs.push_back({finite(static_cast<float>(numbers[i])),
                                  finite(static_cast<float>(numbers[i + 1]))});
    }

    [[nodiscard]] int vertex_at(double index) const {
        if (index >= 0 && index < std::min<double>(vertex_count, INT_MAX) &&
            index == std::floor(index))
            return static_cast<int>(index);
        std::string cause = "uses vertex ";
        append_number(cause, Scalar::f64, &index);
        throw Problem{cause + ", but there are only " +
                      std::to_string(static_cast<std::int64_t>(vertex_count)) + ", counted from 0"};
    }

    static float finite(float coordinate) {
        if (!std::isfinite(coordinate)) throw Problem{"a coordinate is not finite"};
        return coordinate;
    }

    PlyRecords records;
    double vertex_count = 0;
    std::vector<float3> vertices, normals;
    std::vector<float2> uvs, corner_uvs;
    std::vector<int> corners, face_sizes;
};

} // namespace

void read_ply(const TypeInfo&, void* mesh, const std::string& path) {
    const std::string file = InputFile(path).read_rest();
    if (file.empty()) throw Problem{"the file is empty"};
    WordReader words(without_byte_order_mark(file));
    PlyHeader header;
    std::optional<PlyReader> reader;
    words.blaming([&] {
        header = take_ply_header(words);
        if (!header.order) reader.emplace(header, words);
    });
    if (!reader) reader.emplace(header, words);
    *static_cast<Mesh*>(mesh) = reader->surface().as_mesh();
}

} // namespace Bacon::inline BACON_ABI::detail
