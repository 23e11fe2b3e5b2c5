#include "syntax/watchdog.hh"

#include "syntax/limits.hh"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>

namespace bacon::syntax {
namespace {

constexpr std::chrono::milliseconds nap{50};

/// Unlike the wall's time, this does not depend on how busy the machine is.
double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// 0 where the system does not say.
std::size_t resident_bytes() {
    std::size_t mapped_pages = 0;
    std::size_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    return resident_pages * sysconf(_SC_PAGESIZE);
}

[[noreturn]] void exit_with(const char* text) {
    std::fputs(text, stderr);
    std::_Exit(EXIT_FAILURE);
}

} // namespace

Watchdog::Watchdog(const std::vector<SourceFile>& files)
    : files(files), allowance(limits::reading_seconds), start(processor_seconds()),
      first_resident_bytes(resident_bytes()),
      thread([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::finish_reading() {
    const std::lock_guard lock(mutex);
    place = {};
    allowance = limits::seconds;
    start = processor_seconds();
}

void Watchdog::reach(Location where) {
    const std::lock_guard lock(mutex);
    place = where;
}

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
    const auto has_time = [&] { return processor_seconds() < start + allowance; };
    const std::size_t most_bytes =
        first_resident_bytes + (std::size_t{limits::memory_gibibytes} << 30);
    while (has_time() && resident_bytes() <= most_bytes)
        if (sleeper.wait_for(lock, stop, nap, [&] { return stop.stop_requested(); })) return;

    Diagnostics own; // The other thread may be in the middle of a report.
    for (const SourceFile& file : files) own.add_file(file);
    if (has_time())
        own.report(place, Message::too_much_memory, limits::memory_gibibytes);
    else
        own.report(place, Message::too_slow, static_cast<int>(allowance));
    exit_with(own.render().c_str());
}

void exit_for_lack_of_memory() { exit_with("bacon: error: out of memory\n"); }

} // namespace bacon::syntax
