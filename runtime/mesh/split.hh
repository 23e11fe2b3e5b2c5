// Divides items in two by the surface area heuristic.
#pragma once

#include "mesh/bounds.hh"

#include <span>

namespace Bacon::inline BACON_ABI::detail {

/// As many boxes, or triangles, as a kernel tests at once.
inline constexpr int tree_width = 8;

/// A shape's bounds, with its index in their spare places.
class Item {
  public:
    Item() = default;
    /// Two halves, as whole floats: the bits of an index could be a denormal, which is slow.
    Item(const Bounds& bounds, int index) : box(bounds) {
        box.low[3] = static_cast<float>(index & 0xFFFF);
        box.high[3] = static_cast<float>(index >> 16);
    }

    [[nodiscard]] const Bounds& bounds() const { return box; }
    [[nodiscard]] int index() const {
        return static_cast<int>(box.low[3]) | static_cast<int>(box.high[3]) << 16;
    }
    /// Finite, even if the bounds are not.
    [[nodiscard]] Point centre() const {
        const Point limit = Point{} + 1e37F;
        return lower_of(higher_of(box.low + box.high, -limit), limit) * 0.5F;
    }

  private:
    Bounds box;
};

struct Group {
    explicit Group(std::span<Item> items);

    std::span<Item> items;
    Bounds bounds = Bounds::empty();
    Bounds centres = Bounds::empty();
};

// Both reorder the items, and give the size of the first part. Neither part is empty.
[[nodiscard]] std::size_t split_cheaply(const Group& group);
[[nodiscard]] std::size_t split_evenly(const Group& group);

} // namespace Bacon::inline BACON_ABI::detail
