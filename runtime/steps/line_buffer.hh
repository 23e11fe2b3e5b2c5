// The part of an array that one thread has made, and that it still needs.
#pragma once

#include "steps/chain.hh"

namespace Bacon::inline BACON_ABI::detail {

/// All boxes and positions are those of the instances that write the elements.
class LineBuffer {
  public:
    using Lengths = std::array<std::int64_t, 3>;

    /// With room for so many instances along each axis.
    LineBuffer(const Chain& chain, const Chain::Passage& passage, const Lengths& room);

    [[nodiscard]] std::size_t bytes() const;
    /// How far from its memory a body may read.
    [[nodiscard]] std::size_t margin() const;
    void use(char* memory) { start = memory; }

    /// Begins afresh, at the start of this box.
    void move_to(const Box& held);
    /// Drops what lies before `kept`, along the axis, and so makes room behind it.
    void slide(int axis, const Box& kept);
    /// Zeroes what these instances will not overwrite.
    void clear(const Box& instances);

    /// Where the array would begin, if it all lay as this part does.
    [[nodiscard]] char* array_start() const { return address_of({}); }
    [[nodiscard]] int pitch(int dimension) const {
        return static_cast<int>(sizes[3 - rank + dimension]);
    }
    [[nodiscard]] bool has_whole_rows() const { return sizes[2] == shape[2] && axes[2] < 0; }

  private:
    [[nodiscard]] Box elements_of(const Box& instances) const;
    [[nodiscard]] char* address_of(const Lengths& element) const;

    const ArrayBuffer* array;
    Reach::Fill fill;
    int rank;
    std::int64_t element_bytes;
    std::array<int, 3> shape;
    std::array<bool, 3> is_followed;     ///< By axis.
    std::array<int, 3> axes{-1, -1, -1}; ///< Of the dimensions that it holds only part of.
    std::int64_t first_fast_column;
    Lengths sizes;
    Lengths origin{};
    char* start = nullptr;
    std::int64_t lead = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
