#pragma once

#include "big_stack.hh"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace bacon {

/// Starts the jobs in order, on as many cores as pay, and throws on what one of them throws.
inline void run_side_by_side(const std::vector<std::function<void()>>& jobs) {
    constexpr unsigned most_threads = 4; // More would cost more memory than they save time.
    std::atomic<std::size_t> next = 0;
    const std::function<void()> work = [&] {
        for (std::size_t job = next++; job < jobs.size(); job = next++) jobs[job]();
    };
    const auto threads = std::min<std::size_t>(
        jobs.size(), std::min(most_threads, std::thread::hardware_concurrency()));
    const auto help = [&] {
        bool has_stack = false;
        try {
            run_on_big_stack([&] {
                has_stack = true;
                work();
            });
        } catch (const std::system_error&) {
            if (has_stack) throw; // Under a limit on memory, the others do its share.
        }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t i = 1; i < threads; ++i)
        helpers.push_back(std::async(std::launch::async, help));
    work();
    for (std::future<void>& helper : helpers) helper.get();
}

} // namespace bacon
