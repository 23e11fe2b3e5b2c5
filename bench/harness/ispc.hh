// A workload's peer.ispc exports one function, `peer`, whose first parameter numbers a task. It is
// compiled for 8 and for 16 lanes, as `peer_8` and `peer_16`.
#pragma once

#include "harness/contest.hh"

namespace bench {

/// What ISPC takes for an argument: an array's elements, or else the value.
template <class T>
auto plain(const T& argument) {
    if constexpr (requires { argument.ptr(); })
        return argument.ptr();
    else
        return argument;
}

/// Sides that share `tasks` among all cores.
template <class Peer, class... Rest>
std::vector<Side> ispc(Peer* narrow, Peer* wide, int tasks, const Rest&... arguments) {
    const auto on_all_cores = [tasks](Peer* peer, auto... values) {
#pragma omp parallel for schedule(dynamic)
        for (int task = 0; task < tasks; ++task) peer(task, values...);
    };
    return {[=] { on_all_cores(narrow, plain(arguments)...); },
            [=] { on_all_cores(wide, plain(arguments)...); }};
}

/// How many tasks cover `count` elements, for a peer that takes `ELEMENTS_PER_TASK` in each.
constexpr int tasks_for(int count) { return (count + ELEMENTS_PER_TASK - 1) / ELEMENTS_PER_TASK; }

} // namespace bench
