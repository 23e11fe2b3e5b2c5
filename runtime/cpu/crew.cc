// Each seat has its own run of the items, so that a loop of calls finds its data in the same cores'
// caches. A thread that has finished its run takes from the others.
#include "cpu/crew.hh"

#include "cpu/bell.hh"
#include "support/environment.hh"
#include "support/processor.hh"
#include "support/signals.hh"

#include <Bacon/Error.hh>
#include <Bacon/Timer.hh>

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int most_threads = 4096;
/// Processors fetch cache lines in pairs.
constexpr std::size_t apart = 128;
/// So many that uneven work evens out, and so few that taking one costs nothing beside running it.
constexpr std::uint64_t chunks_per_seat = 256;

class Worker;

struct Seat {
    std::atomic<std::uint64_t> next;
    std::uint64_t end;
    std::uint64_t chunk;
    const Job* job;
    std::span<Seat> all;
    Worker* guest;
    char padding[apart];

    /// Calls `between` after each chunk, and returns how many items it ran.
    template <class Action>
    std::uint64_t work(Action between) {
        std::uint64_t done = 0;
        const std::size_t number = this - all.data();
        for (std::size_t turn = 0; turn < all.size(); ++turn) {
            Seat& owner = all[(number + turn) % all.size()];
            while (owner.next.load(std::memory_order_relaxed) < owner.end) {
                const std::uint64_t first = owner.next.fetch_add(chunk, std::memory_order_relaxed);
                if (first >= owner.end) break;
                const std::uint64_t count = std::min(chunk, owner.end - first);
                job->run(first, first + count, static_cast<int>(number));
                done += count;
                between();
            }
        }
        return done;
    }
};

class alignas(apart) Worker {
  public:
    /// False if another caller has it.
    bool offer(Seat& seat) {
        void* idle = nullptr;
        if (state.load(std::memory_order_relaxed) || !state.compare_exchange_strong(idle, &seat))
            return false;
        if (!has_started) start();
        offered.ring();
        return true;
    }

    /// Takes the offer back, or else waits until the worker has left the seat.
    void withdraw(Seat& seat) {
        void* untaken = &seat;
        if (state != untaken || !state.compare_exchange_strong(untaken, nullptr))
            left.await([&] { return state != taken(seat); });
    }

  private:
    /// An address that is odd, and so is no seat's.
    static void* taken(Seat& seat) { return reinterpret_cast<char*>(&seat) + 1; }

    /// If there is no thread to be had, offers go untaken, and callers do the work themselves.
    void start() noexcept try {
        has_started = true;
        const HostsSignalsBlocked blocked;
        std::thread([this] { serve(); }).detach();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
    }

    [[noreturn]] void serve() {
        pthread_setname_np(pthread_self(), "bacon");
        // The thread that started this one may be pinned to its own core.
        if (cpu_set_t cores; sched_getaffinity(getpid(), sizeof cores, &cores) == 0)
            sched_setaffinity(0, sizeof cores, &cores);
        for (;;) {
            void* offer = nullptr;
            offered.await([&] { return (offer = state) != nullptr; });
            Seat& seat = *static_cast<Seat*>(offer);
            if (!state.compare_exchange_strong(offer, taken(seat))) continue;
            seat.work([] {});
            state = nullptr;
            left.ring();
        }
    }

    std::atomic<void*> state = nullptr; ///< Null, a seat on offer, or one that is `taken`.
    std::atomic<bool> has_started = false;
    alignas(apart) Bell offered;
    Bell left;
};

int threads_wanted() {
    const std::string_view asked = environment("BACON_THREADS");
    if (asked.empty()) return std::min(usable_cores(), most_threads);
    int count = 0;
    const char* end = asked.data() + asked.size();
    if (std::from_chars(asked.data(), end, count).ptr != end || count < 1 || count > most_threads) {
        throw Error("BACON_THREADS is '" + std::string(asked) +
                    "', but must be a number from 1 to " + std::to_string(most_threads));
    }
    return count;
}

using Crew = std::vector<Worker>;

/// Never destroyed, since a kernel may be called until the process ends.
std::atomic<Crew*> current_crew = nullptr;

/// A forked child has none of the threads, so it starts afresh.
[[gnu::constructor]] void watch_for_forks() {
    pthread_atfork(nullptr, nullptr, [] { current_crew = nullptr; });
}

/// In a shared library, `dlclose` would take this code from under the workers.
void stay_loaded() {
    Dl_info own{};
    if (dladdr(&current_crew, &own) != 0)
        dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

Crew& crew() {
    Crew* existing = current_crew;
    if (existing) return *existing;
    auto fresh = std::make_unique<Crew>(threads_wanted() - 1);
    stay_loaded();
    return current_crew.compare_exchange_strong(existing, fresh.get()) ? *fresh.release()
                                                                       : *existing;
}

} // namespace

int thread_count() { return static_cast<int>(crew().size()) + 1; }

double share(const Job& job, std::uint64_t first, std::uint64_t end, int seat_count) {
    std::vector<Seat> seats(seat_count);
    const std::uint64_t count = end - first;
    const std::uint64_t chunk = count / seats.size() / chunks_per_seat + 1;
    for (std::uint64_t left = seats.size(); Seat & seat : seats) {
        seat.next.store(first, std::memory_order_relaxed);
        seat.end = first += (end - first) / left--;
        seat.chunk = chunk;
        seat.job = &job;
        seat.all = seats;
    }
    // Workers that are helping another caller may come free at any time.
    Crew& workers = crew();
    std::size_t filled = 1;
    const auto fill_seats = [&] {
        for (auto worker = workers.begin(); filled < seats.size() && worker != workers.end();
             ++worker) {
            if (worker->offer(seats[filled])) seats[filled++].guest = &*worker;
        }
    };
    fill_seats();
    const Timer timer;
    const std::uint64_t done = seats.front().work(fill_seats);
    const double own_seconds = timer.time();
    for (Seat& seat : std::span(seats).subspan(1, filled - 1)) seat.guest->withdraw(seat);
    // Where the work is uneven, the others' part may have been far longer.
    return std::max(timer.time(), own_seconds * static_cast<double>(count) /
                                      static_cast<double>(std::max<std::uint64_t>(done, 1)));
}

void share_all(const Job& job, std::uint64_t count) {
    const int seats = static_cast<int>(std::min<std::uint64_t>(thread_count(), count));
    if (seats == 1) return job.run(0, count, 0);
    share(job, 0, count, seats);
}

} // namespace Bacon::inline BACON_ABI::detail
