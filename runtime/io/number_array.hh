// An array of scalars or vectors, seen as files see it: a run of numbers without padding.
#pragma once

#include "io/numbers.hh"

#include <cstdint>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

/// Slowest first. The components of a vector are one more dimension.
using Dimensions = std::vector<std::uint64_t>;

/// `3 x 4`.
[[nodiscard]] std::string describe(const Dimensions& dimensions);

/// Throws a `Problem` if an extent is more than an `int`, or the product more than any memory.
[[nodiscard]] std::uint64_t count_of(const Dimensions& dimensions);

/// Whether it is a number or an enum, a C array of those, or an array of any of them.
[[nodiscard]] bool has_only_numbers(const TypeInfo& type);

class NumberLayout {
  public:
    /// Requires: `has_only_numbers`. The extents are those of an array, if it is one.
    NumberLayout(const TypeInfo& type, const ArrayExtents& extents);

    [[nodiscard]] bool is_padded() const { return width == 3; }
    /// Of the `index`-th number, in bytes.
    [[nodiscard]] std::size_t offset(std::size_t index) const {
        return (is_padded() ? index + index / 3 : index) * number_bytes;
    }

    Scalar scalar;
    std::size_t number_bytes;
    int width;
    Dimensions dimensions;
    std::size_t count;
};

struct NumbersToSave : NumberLayout {
    NumbersToSave(const TypeInfo& type, const void* object);

    [[nodiscard]] const std::byte* at(std::size_t index) const { return data + offset(index); }

    const std::byte* data;
};

struct NumbersToLoad : NumberLayout {
    /// Resizes an array, or throws a `Problem` if the type cannot have these dimensions.
    NumbersToLoad(const TypeInfo& type, void* object, const Dimensions& dimensions);

    [[nodiscard]] std::byte* at(std::size_t index) const { return data + offset(index); }
    /// Copies packed numbers in, from the `first`-th on.
    void put(std::size_t first, std::span<const std::byte> packed) const;

    std::byte* data;

  private:
    NumbersToLoad(const TypeInfo& type, void* object, const ArrayExtents& extents);
};

/// Collects numbers whose count is not known, or not to be trusted, before they are read.
class NumberList {
  public:
    explicit NumberList(Scalar scalar) : scalar(scalar), number_bytes(bytes_of(scalar)) {}

    void parse_and_add(std::string_view text);
    [[nodiscard]] std::uint64_t size() const { return count; }
    /// Frees each block as it is copied, so that the numbers are never in memory twice.
    void move_to(const NumbersToLoad& numbers);

  private:
    Scalar scalar;
    std::size_t number_bytes;
    std::vector<std::vector<std::byte>> blocks;
    std::uint64_t count = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
