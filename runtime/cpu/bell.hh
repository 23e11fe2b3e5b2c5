// How threads wait for each other: awake for a moment, and then asleep.
#pragma once

#include <Bacon/detail/Version.hh>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace Bacon::inline BACON_ABI::detail {

class Bell {
  public:
    /// `is_ready` reads atomics, and whoever makes it true then calls `ring`.
    template <class Test>
    void await(Test is_ready) {
        // What a thread was woken for may be gone, but then more is likely to follow.
        while (!spin(is_ready)) {
            std::unique_lock lock(mutex);
            has_sleepers = true;
            if (!is_ready()) sleepers.wait(lock);
        }
    }

    void ring() {
        if (!has_sleepers) return;
        {
            const std::lock_guard lock(mutex);
            has_sleepers = false;
        }
        sleepers.notify_all();
    }

  private:
    /// Waking costs ten times as much as a hand-over, so a loop of calls should find threads awake.
    template <class Test>
    static bool spin(Test is_ready) {
        constexpr std::chrono::microseconds patience(200);
        constexpr int looks_between_yields = 256;
        if (is_ready()) return true;
        const auto end = std::chrono::steady_clock::now() + patience;
        do {
            for (int look = 0; look < looks_between_yields; ++look) {
                if (is_ready()) return true;
                relax();
            }
            std::this_thread::yield();
        } while (std::chrono::steady_clock::now() < end);
        return false;
    }

    static void relax() {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        asm volatile("isb");
#endif
    }

    std::atomic<bool> has_sleepers = false;
    std::mutex mutex;
    std::condition_variable sleepers;
};

} // namespace Bacon::inline BACON_ABI::detail
