#pragma once

#include "io/word_reader.hh"

#include <bit>

namespace Bacon::inline BACON_ABI::detail {

struct PlyProperty {
    std::string name;
    Scalar scalar = Scalar::f32;
    std::optional<Scalar> length; ///< Of a list: what its length is stored as.
};

struct PlyElement {
    std::string name;
    std::uint32_t count = 0;
    std::vector<PlyProperty> properties;

    /// The position of the first property that has one of these names, or else -1.
    [[nodiscard]] int find(std::initializer_list<std::string_view> names) const;
};

struct PlyHeader {
    std::optional<std::endian> order; ///< None for text.
    std::vector<PlyElement> elements;
};

/// Stops before the line end that follows `end_header`. Names are put in lower case.
[[nodiscard]] PlyHeader take_ply_header(WordReader& words);

} // namespace Bacon::inline BACON_ABI::detail
