// What stands for an `Array<T>` and a `Bvh<T>` where `T` is known only at run time.
#pragma once

#include <Bacon/detail/Tree.hh>
#include <Bacon/detail/TypeInfo.hh>

#include <mutex>

namespace Bacon::inline BACON_ABI::detail {

class AnyArray : public ArrayBase {
  public:
    AnyArray(std::size_t element_bytes, int rank) : ArrayBase(element_bytes), rank(rank) {}

    [[nodiscard]] ArrayExtents extents() const;
    /// Gives it new elements, all zero.
    void resize(const ArrayExtents& extents);
    /// As `Array::view` does.
    void view(void* memory, const ArrayExtents& extents);

    using ArrayBase::readable;
    using ArrayBase::unshare;
    using ArrayBase::writable;

  private:
    int rank;
};

/// Copies share one tree.
struct AnyTree {
    struct View {
        AnyArray _shapes;
        Array<TreeNode> _nodes{};
        int size = 0;
        std::mutex building{};
    };

    /// The shapes must never change.
    explicit AnyTree(const AnyArray& shapes) : state(new View{shapes}) {}

    [[nodiscard]] View& view() const { return *state; }

    std::shared_ptr<View> state;
};

} // namespace Bacon::inline BACON_ABI::detail
