// A launch that has been asked for, and has not run yet.
#pragma once

#include "launch/launcher.hh"

#include <Bacon/detail/Reach.hh>

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {

/// Where a launch's accesses go, as a cluster is told.
struct Footprints {
    Reach accesses;
    bool is_uneven = false; ///< Whether its instances may differ widely in cost.
};

struct Stage {
    const KernelInfo* info;
    Recipe recipe;
    Shape shape;
    std::vector<Argument> arguments;
    std::optional<Grid> grid;
    bool has_parts; ///< Whether any part of its range can run by itself.
    Reach reach;
    std::optional<Footprints> footprints;

    [[nodiscard]] bool takes(const Buffer* array) const {
        return std::ranges::count(arguments, array, &Argument::buffer) > 0;
    }
    /// Whether it has said what it reads of an array, under each name that it has for it.
    [[nodiscard]] bool has_pitches_of(const Buffer* array) const {
        return std::ranges::count(arguments, array, &Argument::buffer) <=
               std::ranges::count(reach.all_reads, array, &Reach::Read::array);
    }
    [[nodiscard]] bool writes(const Buffer* array) const {
        return std::ranges::any_of(arguments, [&](const Argument& argument) {
            return argument.buffer == array && argument.access != Access::read;
        });
    }
};

} // namespace Bacon::inline BACON_ABI::detail
