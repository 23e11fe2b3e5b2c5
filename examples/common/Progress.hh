#pragma once

#include <cstdio>
#include <string>
#include <unistd.h>

namespace examples {

/// Shows on standard error that `done` of `total` steps are over. In a log, each tenth gets a line.
inline void show_progress(int done, int total) {
    const bool redraws = isatty(STDERR_FILENO) != 0;
    if (!redraws && 10L * done / total == 10L * (done - 1) / total) return;
    constexpr long width = 40;
    const std::string bar(width * done / total, '#');
    std::fprintf(stderr, "[%-*s] %3ld%%%c", int{width}, bar.c_str(), 100L * done / total,
                 redraws && done < total ? '\r' : '\n');
}

} // namespace examples
