// The extents that someone has asked an array to have.
#pragma once

#include <Bacon/detail/Version.hh>

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace Bacon::inline BACON_ABI::detail {

/// As in "[3, 512]".
[[nodiscard]] std::string bracketed(std::span<const std::int64_t> numbers);

class Extents {
  public:
    Extents(std::span<const std::int64_t> slowest_first, std::size_t element_bytes);

    /// Why no array can have them, as in "has a negative extent"; null if one can.
    [[nodiscard]] const char* flaw() const;
    [[nodiscard]] std::span<const std::int64_t> list() const {
        return std::span(padded).last(rank);
    }
    [[nodiscard]] std::string text() const { return bracketed(list()); }
    /// As in "needs 4096 bytes".
    [[nodiscard]] std::string need() const { return "needs " + std::to_string(bytes()) + " bytes"; }

    // These require that there is no flaw.
    [[nodiscard]] int operator[](int dimension) const {
        return static_cast<int>(list()[dimension]);
    }
    /// With 1s in front, for the dimensions that it lacks.
    [[nodiscard]] std::array<int, 4> shape() const;
    /// The same as planes, rows and columns.
    [[nodiscard]] std::array<int, 3> padded_shape() const {
        return {static_cast<int>(padded[0] * padded[1]), static_cast<int>(padded[2]),
                static_cast<int>(padded[3])};
    }
    [[nodiscard]] int dimensions() const { return static_cast<int>(rank); }
    [[nodiscard]] std::size_t bytes() const {
        return element * padded[0] * padded[1] * padded[2] * padded[3];
    }
    [[nodiscard]] std::size_t element_bytes() const { return element; }

  private:
    std::array<std::int64_t, 4> padded{1, 1, 1, 1};
    std::size_t rank;
    std::size_t element;
};

} // namespace Bacon::inline BACON_ABI::detail
