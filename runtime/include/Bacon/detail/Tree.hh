// What kernels walk. Each struct has a twin with the same fields under kernels/bacon/detail.
#pragma once

#include <Bacon/Array.hh>
#include <Bacon/detail/Lazy.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// Eight boxes. A child is a node's index, or the complement of a leaf's. The root is node 0.
struct TreeNode {
    float8 planes[3][2]; ///< By axis, the low side and then the high.
    int8 children;
};

/// A mesh's leaf. Places that it does not use have NaN for their corners.
struct EightTriangles {
    float8 corners[3][3]; ///< By axis, and then by corner.
    int8 indices;
};

struct Normals {
    Array<float3> directions; ///< Unit vectors, or zero.
    Array<int3> indices;      ///< For each triangle; -1 where it has none.
};

/// What stands for each child of a node in a winding number, from far away.
struct EightPatches {
    float8 centres[3];
    float8 areas[3]; ///< Along the normal.
    float8 reaches;  ///< The squared distance within which it is too rough a guess.
};

struct Patches {
    Array<EightPatches> of_nodes;
};

struct MeshView {
    int size = 0;
    float3 _low{}, _high{};
    Array<TreeNode> _nodes;
    Array<EightTriangles> _leaves;
    /// If not empty: for each triangle, the next identical one or -1. Leaves hold only the first.
    Array<int> _next_twins;
    Array<float3> _vertices;
    Array<int3> _faces;
    Array<float2> _uvs;
    Array<int3> _uv_indices; ///< For each triangle, with -1 where it has none; or else empty.
    Array<int> _materials;   ///< Likewise.
    Lazy<Normals> _normals;
    Lazy<Patches> _patches;
};

template <class T>
struct BvhView {
    int size = 0;
    Array<TreeNode> _nodes;
    Array<T> _shapes;
};

/// Shape i has its low corner at 2i and its high one at 2i + 1, and becomes leaf i.
[[nodiscard]] Array<TreeNode> build_shape_tree(const Array<float3>& corners);

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
