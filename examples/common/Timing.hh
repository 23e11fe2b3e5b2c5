#pragma once

#include <Bacon/Timer.hh>

#include <algorithm>

namespace examples {

/// The least time that `work` takes. Its first run may include building a kernel or a tree.
template <class Work>
double best_seconds(Work work, int runs = 3) {
    double best = 0;
    for (int run = 0; run < runs; ++run) {
        Bacon::Timer timer;
        work();
        best = run == 0 ? timer.time() : std::min(best, timer.time());
    }
    return best;
}

} // namespace examples
