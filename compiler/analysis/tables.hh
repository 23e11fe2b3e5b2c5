// Gathers from so few bytes that registers can hold them all, from which lanes then pick.
#pragma once

#include "analysis/linear.hh"

namespace bacon::analysis {

inline constexpr int most_table_entries = 256;

/// How many bytes the table has in which a load's lanes look their values up, or else 0. With no
/// indices, the table is the array that the offset stays in. Otherwise it is a row.
[[nodiscard]] int table_bytes(const ir::Symbols& symbols, const Strides& strides,
                              const ir::Op& load, int lane_axis);

/// Part of a row, in which the lanes of a scaled position, as in `a[(int)($col * scale)]`, mostly
/// lie.
struct Window {
    int index = 0; ///< Which of the load's indices moves.
    int step = 0;  ///< In bytes, from one value of that to the next.
};
[[nodiscard]] std::optional<Window> window_of(const ir::Symbols& symbols, const Strides& strides,
                                              const ir::Op& load, int lane_axis);

/// Whether lanes pick single bytes from it, and not words.
[[nodiscard]] bool picks_bytes(const ir::Symbols& symbols, const ir::Op& load);

} // namespace bacon::analysis
