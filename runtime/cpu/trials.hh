// Whether a launch of a few microseconds gains from a second core depends on how far apart the
// cores are, and so only a trial can tell.
#pragma once

#include <Bacon/detail/Version.hh>

#include <array>
#include <atomic>
#include <cstdint>

namespace Bacon::inline BACON_ABI::detail {

/// Callers may race: that costs only a worse choice.
class Trials {
  public:
    struct Turn {
        bool shares;
        bool is_trial; ///< Whether to `report` its time.
    };

    [[nodiscard]] Turn next() {
        const std::uint32_t call = calls.load(std::memory_order_relaxed) % period;
        calls.store(call + 1, std::memory_order_relaxed);
        // The first calls of each kind only move the data between the caches.
        if (call < 2 * length) return {call < length, call % length == length - 1};
        return {paces[1].load(std::memory_order_relaxed) < paces[0].load(std::memory_order_relaxed),
                false};
    }

    void report(Turn turn, double seconds_per_work) {
        paces[turn.shares ? 1 : 0].store(seconds_per_work, std::memory_order_relaxed);
    }

  private:
    static constexpr std::uint32_t length = 4;
    static constexpr std::uint32_t period = 128;

    std::atomic<std::uint32_t> calls = 0;
    std::array<std::atomic<double>, 2> paces{}; ///< Alone, and shared.
};

} // namespace Bacon::inline BACON_ABI::detail
