// Builds a binary tree on all cores, and then gathers its nodes eight at a time.
#include "mesh/tree.hh"

#include "mesh/parallel.hh"

#include <array>
#include <atomic>
#include <bit>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int forks_per_level = std::countr_zero(unsigned{tree_width});

struct Fork {
    Bounds bounds;
    const Item* first_item;
    Fork* children; ///< Two, unless this is a leaf.
    int item_count;
    int height;
    /// `costs[i]` is the least area of all the nodes below, if it may take i + 1 places in a node.
    std::array<float, tree_width - 1> costs;

    /// How many of `places` its first child should take, and what they then cost.
    [[nodiscard]] std::pair<int, float> best_share(int places) const {
        std::pair<int, float> best{1, INFINITY};
        for (int first = 1; first < places; ++first) {
            const float cost = children[0].costs[first - 1] + children[1].costs[places - first - 1];
            if (cost < best.second) best = {first, cost};
        }
        return best;
    }

    /// As Ylitie, Karras and Laine do (2017).
    void find_costs() {
        costs[0] = bounds.half_area() + best_share(tree_width).second;
        for (int places = 2; places < tree_width; ++places)
            costs[places - 1] = std::min(costs[0], best_share(places).second);
    }
};

class BinaryTree {
  public:
    BinaryTree(std::span<Item> items, int most_height)
        : forks(std::make_unique_for_overwrite<Fork[]>(2 * items.size() + 1)),
          piece(piece_size(items.size(), 4)) {
        grow(forks[0], items, most_height);
    }

    [[nodiscard]] const Fork& root() const { return forks[0]; }

  private:
    void grow(Fork& fork, std::span<Item> items, int most_height) {
        const Group group(items);
        fork = {group.bounds, items.data(), nullptr, static_cast<int>(items.size()), 0, {}};
        if (items.size() <= tree_width) return;

        const int even_height = static_cast<int>(std::bit_width((items.size() - 1) / tree_width));
        const std::size_t middle =
            even_height < most_height ? split_cheaply(group) : split_evenly(group);
        Fork* children = fork.children = &forks[used.fetch_add(2, std::memory_order_relaxed)];
        const auto first = [&] { grow(children[0], items.first(middle), most_height - 1); };
        const auto second = [&] { grow(children[1], items.subspan(middle), most_height - 1); };
        if (items.size() > piece) {
            in_parallel(first, second);
        } else {
            first();
            second();
        }
        fork.height = 1 + std::max(children[0].height, children[1].height);
        fork.find_costs();
    }

    std::unique_ptr<Fork[]> forks;
    std::size_t piece;
    std::atomic<std::size_t> used = 1;
};

int add_empty_node(std::vector<TreeNode>& nodes) {
    TreeNode& node = nodes.emplace_back();
    for (int place = 0; place < tree_width; ++place) set_child(node, place, Bounds::empty(), 0);
    return static_cast<int>(nodes.size() - 1);
}

void gather_cheapest(const Fork& fork, int places, std::vector<const Fork*>& forks) {
    const int first = fork.best_share(places).first;
    for (const int side : {0, 1}) {
        const Fork& child = fork.children[side];
        const int own = side == 0 ? first : places - first;
        if (child.children && child.costs[own - 1] < child.costs[0])
            gather_cheapest(child, own, forks);
        else
            forks.push_back(&child);
    }
}

/// Opens the largest forks, but first any too tall for the levels that are left below.
std::vector<const Fork*> gather_tallest(const Fork& top, int levels_below) {
    const auto urgency = [&](const Fork* fork) {
        return std::tuple(fork->height > levels_below * forks_per_level, fork->height > 0,
                          fork->bounds.half_area());
    };
    std::vector<const Fork*> forks{&top};
    forks.reserve(tree_width);
    while (forks.size() < tree_width) {
        const auto chosen = std::ranges::max_element(forks, {}, urgency);
        const Fork* children = (*chosen)->children;
        if (!children) break;
        *chosen = &children[0];
        forks.push_back(&children[1]);
    }
    return forks;
}

std::vector<const Fork*> gather_children(const Fork& top, int levels_below) {
    if (!top.children || top.height > levels_below * forks_per_level ||
        !std::isfinite(top.costs[0]))
        return gather_tallest(top, levels_below);
    std::vector<const Fork*> forks;
    forks.reserve(tree_width);
    gather_cheapest(top, tree_width, forks);
    return forks;
}

int add_node(Tree& tree, const Fork& top, int levels_below) {
    const int node = add_empty_node(tree.nodes);
    if (top.item_count == 0) return node;
    int place = 0;
    for (const Fork* fork : gather_children(top, levels_below)) {
        int child = ~static_cast<int>(tree.leaves.size());
        if (fork->children)
            child = add_node(tree, *fork, levels_below - 1);
        else
            tree.leaves.emplace_back(fork->first_item, fork->item_count);
        set_child(tree.nodes[node], place++, fork->bounds, child);
    }
    return node;
}

Item item_of(const float3* corners, int index) {
    Bounds bounds = Bounds::empty();
    for (const float3& corner : {corners[2 * index], corners[2 * index + 1]}) {
        if (std::isnan(corner.x) || std::isnan(corner.y) || std::isnan(corner.z))
            throw Error("Bvh: the bounds of shape " + std::to_string(index) + " hold a NaN");
        // Bounds that are wholly at infinity would have no size but NaN.
        const Point limit = Point{} + std::numeric_limits<float>::max();
        bounds.add(lower_of(higher_of(point_of(corner), -limit), limit));
    }
    return {bounds.with_slack(), index};
}

} // namespace

Tree build_tree(std::span<Item> items) {
    constexpr int levels = deepest_tree - 1;
    const BinaryTree binary(items, levels * forks_per_level);
    Tree tree;
    tree.nodes.reserve(items.size() / (2 * tree_width));
    add_node(tree, binary.root(), levels - 1);
    return tree;
}

Array<TreeNode> build_shape_tree(const Array<float3>& corners) {
    std::vector<Item> items(corners.size() / 2);
    const float3* corner = corners.ptr();
    for_each_index(items.size(), [&](int index) { items[index] = item_of(corner, index); });
    auto [nodes, leaves] = build_tree(items);

    // Shapes are tested one by one, so the boxes of a leaf's shapes make one more node.
    const std::size_t inner_nodes = nodes.size();
    for (std::size_t parent = 0; parent < inner_nodes; ++parent) {
        for (int place = 0; place < tree_width; ++place) {
            if (nodes[parent].children[place] >= 0) continue;
            const std::span<const Item> leaf = leaves[~nodes[parent].children[place]];
            const int child = leaf.size() == 1 ? ~leaf[0].index() : add_empty_node(nodes);
            for (int i = 0; child >= 0 && i < std::ssize(leaf); ++i)
                set_child(nodes[child], i, leaf[i].bounds(), ~leaf[i].index());
            nodes[parent].children[place] = child;
        }
    }
    return Array<TreeNode>(nodes);
}

} // namespace Bacon::inline BACON_ABI::detail
