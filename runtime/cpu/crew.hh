// The threads that help callers with large launches. This is not oneTBB because a forked child
// gets none of that library's workers back.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>

namespace Bacon::inline BACON_ABI::detail {

/// Numbered items that may run in any order, and at once.
class Job {
  public:
    /// No two threads have the same `seat`. The caller of `share` has seat 0.
    virtual void run(std::uint64_t first, std::uint64_t end, int seat) const noexcept = 0;

  protected:
    ~Job() = default;
};

/// `BACON_THREADS`, or else the cores that the process may use. A caller counts as one.
[[nodiscard]] int thread_count();

/// Runs the items on this thread and on as many idle others as there are seats for, which is at
/// most `thread_count()`. It never waits for a thread that has not begun.
///
/// Returns how many seconds this thread would have taken alone, going by its own part.
double share(const Job& job, std::uint64_t first, std::uint64_t end, int seats);

/// For items that are each worth a thread: runs them on as many as there are.
void share_all(const Job& job, std::uint64_t count);

} // namespace Bacon::inline BACON_ABI::detail
