#include "mesh/split.hh"

#include <algorithm>
#include <optional>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int most_bins = 16;
/// A sample of about this many items finds as good a plane as all of them do.
constexpr std::size_t sample_size = 1024;

using BinNumbers = int __attribute__((vector_size(16)));

/// Equal slices of the space that a group's centres take, along each axis.
class Slicing {
  public:
    explicit Slicing(const Group& group)
        : bins(static_cast<int>(std::min<std::size_t>(most_bins, 4 + group.items.size() / 4))),
          start(group.centres.low), last(Point{} + static_cast<float>(bins - 1)) {
        const Point size = group.centres.size();
        scale = size > 1e-30F ? static_cast<float>(bins) / size : Point{};
    }

    [[nodiscard]] BinNumbers bins_of(const Item& item) const {
        return __builtin_convertvector(lower_of((item.centre() - start) * scale, last), BinNumbers);
    }

    int bins;

  private:
    Point start, last, scale;
};

struct Bin {
    Bounds bounds = Bounds::empty();
    std::size_t count = 0;

    void add(const Bounds& more, std::size_t how_many) {
        bounds.add(more);
        count += how_many;
    }
    /// A leaf that is not full takes as long to test as a full one.
    [[nodiscard]] float cost() const {
        const int leaves = static_cast<int>((count + tree_width - 1) / tree_width);
        return bounds.half_area() * static_cast<float>(leaves);
    }
};

struct Plane {
    int axis;
    int first_bin_above;
};

std::optional<Plane> cheapest_plane(const Group& group, const Slicing& slicing, std::size_t step) {
    Bin bins[3][most_bins];
    for (std::size_t i = 0; i < group.items.size(); i += step) {
        const Item& item = group.items[i];
        const BinNumbers numbers = slicing.bins_of(item);
        for (int axis = 0; axis < 3; ++axis) bins[axis][numbers[axis]].add(item.bounds(), step);
    }

    std::optional<Plane> best;
    float least = std::numeric_limits<float>::infinity();
    for (int axis = 0; axis < 3; ++axis) {
        float cost_above[most_bins];
        Bin above, below;
        for (int bin = slicing.bins - 1; bin > 0; --bin) {
            above.add(bins[axis][bin].bounds, bins[axis][bin].count);
            cost_above[bin] = above.cost();
        }
        for (int bin = 1; bin < slicing.bins; ++bin) {
            below.add(bins[axis][bin - 1].bounds, bins[axis][bin - 1].count);
            // An empty side costs infinity times zero, which is never the least.
            const float cost = below.cost() + cost_above[bin];
            if (!(cost < least)) continue;
            least = cost;
            best = {axis, bin};
        }
    }
    return best;
}

/// Swaps every item, which is quicker than a branch that cannot be predicted.
std::size_t partition(std::span<Item> items, const Slicing slicing, Plane plane) {
    Item* first_above = items.data();
    for (Item& item : items) {
        const bool below = slicing.bins_of(item)[plane.axis] < plane.first_bin_above;
        std::swap(item, *first_above);
        first_above += below;
    }
    return first_above - items.data();
}

} // namespace

Group::Group(std::span<Item> items) : items(items) {
    Bounds around_items = bounds, around_centres = centres; // Members might alias the items.
    for (const Item& item : items) {
        around_items.add(item.bounds());
        around_centres.add(item.centre());
    }
    bounds = around_items;
    centres = around_centres;
}

std::size_t split_cheaply(const Group& group) {
    const Slicing slicing(group);
    const std::size_t step = group.items.size() / sample_size | 1;
    std::optional<Plane> plane = cheapest_plane(group, slicing, step);
    if (!plane && step > 1) plane = cheapest_plane(group, slicing, 1);
    return plane ? partition(group.items, slicing, *plane) : split_evenly(group);
}

std::size_t split_evenly(const Group& group) {
    const int axis = group.centres.longest_axis();
    const std::size_t leaves = (group.items.size() + tree_width - 1) / tree_width;
    const std::size_t middle = leaves / 2 * tree_width;
    if (group.centres.size()[axis] > 0)
        std::ranges::nth_element(group.items, group.items.begin() + middle, {},
                                 [&](const Item& item) { return item.centre()[axis]; });
    return middle;
}

} // namespace Bacon::inline BACON_ABI::detail
