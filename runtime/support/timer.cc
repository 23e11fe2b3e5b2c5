#include <Bacon/Timer.hh>

#include <chrono>

namespace Bacon::inline BACON_ABI {
namespace {

template <class Clock>
double seconds_on() {
    return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

} // namespace

void Timer::reset() { start = seconds_on<std::chrono::steady_clock>(); }
double Timer::time() const { return seconds_on<std::chrono::steady_clock>() - start; }
double time_nowf() { return seconds_on<std::chrono::system_clock>(); }

} // namespace Bacon::inline BACON_ABI
