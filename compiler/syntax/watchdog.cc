#include "syntax/watchdog.hh"

#include "syntax/limits.hh"

#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace bacon::syntax {
namespace {

constexpr std::chrono::milliseconds nap{50};

/// Unlike the wall's time, this does not depend on how busy the machine is.
double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

[[noreturn]] void exit_with(const char* text) {
    std::fputs(text, stderr);
    std::_Exit(EXIT_FAILURE);
}

} // namespace

Watchdog::Watchdog(const std::vector<SourceFile>& files)
    : files(files), allowance(limits::seconds), start(processor_seconds()),
      thread([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::start_task(Location where) {
    const std::lock_guard lock(mutex);
    place = where;
    start = processor_seconds();
}

void Watchdog::reach_token(Location where) {
    if (where.line == 0) return;
    const std::lock_guard lock(mutex);
    place = where;
    allowance += 1.0 / limits::tokens_per_extra_second;
}

void Watchdog::watch(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    while (processor_seconds() < start + allowance)
        if (sleeper.wait_for(lock, stop, nap, [&] { return stop.stop_requested(); })) return;

    Diagnostics own; // The other thread may be in the middle of a report.
    for (const SourceFile& file : files) own.add_file(file);
    own.report(place, Message::too_slow, static_cast<int>(allowance));
    exit_with(own.render().c_str());
}

void exit_for_lack_of_memory() { exit_with("bacon: error: out of memory\n"); }

} // namespace bacon::syntax
