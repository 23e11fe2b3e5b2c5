// The limits behind all the others. C++ has endless ways to make a short text exponential work, and
// Clang cannot be interrupted, so past these limits the process ends. Nothing has been written yet.
#pragma once

#include "messages/diagnostics.hh"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace bacon::syntax {

class Watchdog {
  public:
    /// `files` may change only during a `pause`.
    explicit Watchdog(const std::vector<SourceFile>& files);

    [[nodiscard]] std::unique_lock<std::mutex> pause() { return std::unique_lock(mutex); }
    /// Ends the time for reading, and starts that for checking.
    void finish_reading();
    void reach(Location where);
    /// Allows the whole time limit afresh, for work on what is at `where`.
    void start_task(Location where);
    /// Allows a little more, now and in later tasks, if the token is the user's.
    void reach_token(Location where);

  private:
    void watch(const std::stop_token& stop);

    const std::vector<SourceFile>& files;
    std::mutex mutex;
    std::condition_variable_any sleeper;
    Location place;
    double allowance; ///< In seconds of processor time, as is `start`.
    double start;
    std::size_t first_resident_bytes;
    std::jthread thread;
};

/// For when an allocation fails, from which Clang cannot recover.
[[noreturn]] void exit_for_lack_of_memory();

} // namespace bacon::syntax
