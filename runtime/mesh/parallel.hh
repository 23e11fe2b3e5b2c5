#pragma once

#include <Bacon/detail/Version.hh>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>

namespace Bacon::inline BACON_ABI::detail {

/// Runs both, at once if a thread can be had.
template <class First, class Second>
void in_parallel(First first, Second second) {
    std::future<void> other = std::async(std::launch::async | std::launch::deferred, first);
    second();
    other.get();
}

/// How many of `total` items deserve a thread, so that each core has `per_core` pieces.
inline std::size_t piece_size(std::size_t total, unsigned per_core, std::size_t least = 4096) {
    const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
    return std::max(least, total / (cores * per_core) + 1);
}

template <class Work>
void for_each_index(std::size_t begin, std::size_t end, std::size_t piece, const Work& work) {
    if (end - begin <= piece) {
        for (std::size_t i = begin; i < end; ++i) work(i);
        return;
    }
    const std::size_t middle = begin + (end - begin) / 2;
    in_parallel([&] { for_each_index(begin, middle, piece, work); },
                [&] { for_each_index(middle, end, piece, work); });
}

/// Calls `work` with each number below `count`, on all cores.
template <class Work>
void for_each_index(std::size_t count, const Work& work) {
    for_each_index(0, count, piece_size(count, 1), work);
}

/// The same for a few large tasks of unequal sizes, which up to `threads` take in turn.
template <class Work>
void for_each_index_in_turn(std::size_t count, std::size_t threads, const Work& work) {
    if (threads <= 1) return for_each_index(0, count, count, work);
    std::atomic<std::size_t> next = 0;
    for_each_index(0, std::min(threads, count), 1, [&](std::size_t) {
        for (std::size_t i = next++; i < count; i = next++) work(i);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
