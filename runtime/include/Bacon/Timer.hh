#pragma once

#include <Bacon/detail/Version.hh>

namespace Bacon {
inline namespace BACON_ABI {

/// A stopwatch that starts when it is made.
class Timer {
  public:
    Timer() { reset(); }
    void reset();
    [[nodiscard]] double time() const; ///< In seconds.

  private:
    double start = 0;
};

/// Seconds since the epoch.
[[nodiscard]] double time_nowf();

} // namespace BACON_ABI
} // namespace Bacon
