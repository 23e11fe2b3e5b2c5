// What the host passes for a kernel's `Mesh` and `Bvh<T>`. Neither changes once it is made; copies
// share one tree, which the first call that needs it builds.
#pragma once

#include <Bacon/detail/Tree.hh>
#include <Bacon/detail/TypeInfo.hh>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {
struct Surface;
struct Trees;
} // namespace detail

/// Indexed triangles. Their fronts are where their corners run anticlockwise.
class Mesh {
  public:
    Mesh();
    /// Both copy their arrays, and throw if a face's vertex is missing or a vertex is not finite.
    Mesh(const Array2D<float>& vertices, const Array2D<int>& faces);
    Mesh(const Array<float3>& vertices, const Array<int3>& faces);
    Mesh(const Mesh&) = default;
    Mesh& operator=(const Mesh&) = default;

    /// From an OBJ, PLY or STL file. Polygons become triangles, in the file's order.
    [[nodiscard]] static Mesh load(const std::string& path);
    void save(const std::string& path) const;

    /// Copies, which cost nothing until they are written. Writing leaves the mesh as it is.
    [[nodiscard]] const Array<float3> vertices() const;
    [[nodiscard]] const Array<int3> faces() const;
    /// What a kernel's `material(hit)` counts: the names after `usemtl`, as they first appear.
    [[nodiscard]] std::vector<std::string> material_names() const;

    // Each of these gives a new mesh, and copies its arguments.

    /// Keeps the shape of the tree, which is much quicker than building one. Normals are computed
    /// afresh, with the same creases.
    [[nodiscard]] Mesh with_vertices(const Array<float3>& moved) const;
    [[nodiscard]] Mesh with_vertices(const Array2D<float>& moved) const;
    /// One for each vertex, unless `corners` gives each face three indices of its own.
    [[nodiscard]] Mesh with_normals(const Array<float3>& normals) const;
    [[nodiscard]] Mesh with_normals(const Array<float3>& normals, const Array<int3>& corners) const;
    [[nodiscard]] Mesh with_uvs(const Array<float2>& uvs) const;
    [[nodiscard]] Mesh with_uvs(const Array<float2>& uvs, const Array<int3>& corners) const;
    /// For each face, an index into `names` or -1. With no names, they are "0", "1" and so on.
    [[nodiscard]] Mesh with_materials(const Array<int>& indices,
                                      const std::vector<std::string>& names = {}) const;

  private:
    friend detail::Surface;
    friend detail::Trees;
    explicit Mesh(const detail::Surface& surface);
    [[nodiscard]] Mesh restyled(const detail::Surface& surface) const;

    struct State;
    std::shared_ptr<State> state;
};

/// A copy of some shapes, and a tree over them that is built with a kernel's own `bounds`.
template <class T>
class Bvh {
  public:
    Bvh() = default;
    Bvh(const Array<T>& shapes) { state->view._shapes = shapes.clone(); }
    Bvh(const Bvh&) = default;
    Bvh& operator=(const Bvh&) = default;

  private:
    friend detail::Description<Bvh>;
    friend detail::Trees;

    struct State {
        std::mutex building;
        detail::BvhView<T> view;
    };
    std::shared_ptr<State> state = std::make_shared<State>();
};

namespace detail {

/// How generated code gets at what a kernel walks.
struct Trees {
    /// Builds the tree, if no earlier call has.
    [[nodiscard]] static const MeshView& view(const Mesh& mesh);

    /// Of the other classes that kernels take, and of those parts of a view that hold arrays.
    template <class T>
    [[nodiscard]] static auto view(const T& object) -> decltype(object.view()) {
        return object.view();
    }

    /// `measure(shapes, corners)` gives each shape's two corners.
    template <class T, class Measure>
    static void build(const Bvh<T>& bvh, Measure measure) {
        const std::lock_guard<std::mutex> lock(bvh.state->building);
        BvhView<T>& view = bvh.state->view;
        if (view._nodes.size() > 0) return;
        Array<float3> corners(2 * view._shapes.size());
        measure(std::as_const(view._shapes), corners);
        view.size = view._shapes.cols();
        view._nodes = build_shape_tree(corners);
    }

    template <class T>
    [[nodiscard]] static const BvhView<T>& view(const Bvh<T>& bvh) {
        return bvh.state->view;
    }
};

template <>
struct Description<Mesh> {
    static TypeInfo make() { return basic_type<Mesh>(TypeInfo::Kind::mesh, "Mesh"); }
};

/// In a file, a `Bvh` is the array of its shapes.
template <class T>
struct Description<Bvh<T>> {
    using Shapes = ArrayDescription<Array<T>>;

    static Array<T>* shapes_of(const void* bvh) {
        return &static_cast<const Bvh<T>*>(bvh)->state->view._shapes;
    }

    static TypeInfo make() {
        TypeInfo type = basic_type<Bvh<T>>(TypeInfo::Kind::array, "Bvh<" + type_of<T>().name + ">");
        type.element = &type_of<T>();
        type.rank = 1;
        type.extents = [](const void* bvh) { return Shapes::extents(shapes_of(bvh)); };
        type.elements = [](const void* bvh) { return Shapes::elements(shapes_of(bvh)); };
        type.resize = [](void* bvh, const ArrayExtents& extents) {
            *static_cast<Bvh<T>*>(bvh) = Bvh<T>();
            return Shapes::resize(shapes_of(bvh), extents);
        };
        return type;
    }
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
