// Counts what this process hands to MPI, through its profiling interface.
#pragma once

#include <cstddef>

struct Traffic {
    std::size_t direct = 0;     ///< Bytes sent to one rank.
    std::size_t collective = 0; ///< Bytes given to all.
    std::size_t messages = 0;   ///< To one rank.

    [[nodiscard]] std::size_t all() const { return direct + collective; }
};

extern Traffic traffic;
