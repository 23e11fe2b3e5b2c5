#include "mesh/refit.hh"

#include "array/storage.hh"
#include "mesh/parallel.hh"
#include "mesh/tree.hh"

#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Whoever asks for it writes all of it.
template <class T>
Array<T> not_cleared(int size) {
    Array<T> array;
    if (size == 0) return array;
    const auto storage = Storage::allocate(size * sizeof(T), Contents::any);
    if (!storage) throw std::bad_alloc();
    storage->to_host(Access::write);
    Handles::attach(array, storage, Extents(Indices{size}, sizeof(T)));
    return array;
}

class Refitter {
  public:
    Refitter(MeshView& view, const MeshView& old)
        : vertices(std::as_const(view._vertices).ptr()), faces(std::as_const(view._faces).ptr()),
          old_nodes(old._nodes.ptr()), old_leaves(old._leaves.ptr()), nodes(view._nodes.ptr()),
          leaves(view._leaves.ptr()) {}

    /// Gives bounds without slack. `threads` says how many may share the work.
    Bounds fit_node(int index, std::size_t threads) const {
        const int8 children = old_nodes[index].children;
        int count = 0;
        while (count < tree_width && children[count] != 0) ++count;
        Bounds boxes[tree_width];
        const auto fit_child = [&](std::size_t place) {
            const int child = children[static_cast<int>(place)];
            boxes[place] = child < 0 ? fit_leaf(~child) : fit_node(child, threads / tree_width);
        };
        for_each_index_in_turn(count, threads, fit_child);

        Bounds all = Bounds::empty();
        for (int place = 0; place < tree_width; ++place) {
            if (place < count) all.add(boxes[place]);
            set_child(nodes[index], place,
                      place < count ? boxes[place].with_slack() : Bounds::empty(), children[place]);
        }
        return all;
    }

  private:
    [[nodiscard]] Bounds fit_leaf(int index) const {
        return fill_leaf(leaves[index], old_leaves[index].indices, vertices, faces);
    }

    const float3* vertices;
    const int3* faces;
    const TreeNode* old_nodes;
    const EightTriangles* old_leaves;
    TreeNode* nodes;
    EightTriangles* leaves;
};

} // namespace

void refit_tree(MeshView& view, const MeshView& old) {
    view._nodes = not_cleared<TreeNode>(old._nodes.cols());
    view._leaves = not_cleared<EightTriangles>(old._leaves.cols());
    const std::size_t threads = view.size / piece_size(view.size, 1, 16'384) + 1;
    const Bounds bounds = Refitter(view, old).fit_node(0, threads);
    view._low = view.size > 0 ? float3_of(bounds.low) : float3{};
    view._high = view.size > 0 ? float3_of(bounds.high) : float3{};
}

} // namespace Bacon::inline BACON_ABI::detail
