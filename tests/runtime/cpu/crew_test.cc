// A thread that fails to come makes these tests wait and then fail. None depends on how long
// anything takes.
#include "../helpers.hh"
#include "cpu/crew.hh"

#include <pthread.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>
#include <thread>

namespace {

template <class Test>
bool eventually(Test holds) {
    for (int tries = 0; tries < 20000 && !holds(); ++tries) usleep(1000);
    return holds();
}

void share_out(int items, int seats, const std::function<void(int item, int seat)>& action) {
    struct EachItem final : Bacon::detail::Job {
        const std::function<void(int, int)>* action = nullptr;
        void run(std::uint64_t first, std::uint64_t end, int seat) const noexcept override {
            for (auto item = first; item < end; ++item) (*action)(static_cast<int>(item), seat);
        }
    } job;
    job.action = &action;
    Bacon::detail::share(job, 0, items, seats);
}

/// Whether so many threads are all inside one job at once.
bool can_meet(
    int threads, const std::function<void(int seat)>& meanwhile = [](int) {}) {
    std::atomic<int> arrived = 0;
    std::atomic<bool> have_met = true;
    share_out(threads, threads, [&](int, int seat) {
        ++arrived;
        if (!eventually([&] { return arrived == threads; })) have_met = false;
        meanwhile(seat);
    });
    return have_met;
}

/// Each worker's state, as `ps` gives it.
std::string workers_states() {
    std::string states;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string number;
        std::string name;
        std::string state;
        std::ifstream(task.path() / "stat") >> number >> name >> state;
        if (name == "(bacon)") states += state;
    }
    return states;
}

void pin_to_one_core() {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
}

int cores_of_this_thread() {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    return CPU_COUNT(&allowed);
}

/// A process settles its number of threads once.
#define EXPECT_WITH_THREADS(count, check)                                                          \
    const Setting threads("BACON_THREADS", count);                                                 \
    EXPECT_IN_NEW_PROCESS(check)

TEST(Crew, RunsEachItemOnceAndGivesEachThreadASeatOfItsOwn) {
    const auto check = [] {
        for (const int items : {1, 3, 4, 5, 1023, 1024, 1025, 100003}) {
            for (int seats = 1; seats <= 4; ++seats) {
                Ints runs(items);
                Ints of_seats(seats);
                share_out(items, seats, [&](int item, int seat) {
                    ++runs[item];
                    ++of_seats.at(seat);
                });
                EXPECT_EQ(runs, Ints(items, 1));
                EXPECT_EQ(std::reduce(of_seats.begin(), of_seats.end()), items);
            }
        }
    };
    EXPECT_WITH_THREADS("4", check);
}

TEST(Crew, TakesOverTheItemsOfAThreadThatIsHeldUp) {
    const auto check = [] {
        for (const int slow : {0, 32}) {
            std::atomic<int> done = 0;
            share_out(64, 2, [&](int item, int) {
                if (item == slow) {
                    EXPECT_TRUE(eventually([&] { return done == 63; }));
                }
                ++done;
            });
        }
    };
    EXPECT_WITH_THREADS("2", check);
}

TEST(Crew, RunsCallersSideBySideThoughThereAreTooFewWorkers) {
    const auto check = [] {
        std::atomic<int> inside = 0;
        const auto call = [&] {
            std::atomic<bool> has_entered = false;
            share_out(8, 2, [&](int, int) {
                if (!has_entered.exchange(true)) ++inside;
                EXPECT_TRUE(eventually([&] { return inside == 4; }));
            });
            for (int round = 0; round < 500; ++round) {
                Ints runs(7);
                share_out(7, 2, [&](int item, int) { ++runs[item]; });
                ASSERT_EQ(runs, Ints(7, 1));
            }
        };
        const std::array callers{std::jthread(call), std::jthread(call), std::jthread(call),
                                 std::jthread(call)};
    };
    EXPECT_WITH_THREADS("2", check);
}

TEST(Crew, StartsOnlyWhenNeededAndSleepsWhenIdle) {
    const auto check = [] {
        share_out(10, 1, [](int, int) {});
        EXPECT_EQ(workers_states(), "");
        for (int round = 0; round < 2; ++round) {
            EXPECT_TRUE(can_meet(3));
            EXPECT_TRUE(eventually([] { return workers_states() == "SS"; })) << workers_states();
        }
    };
    EXPECT_WITH_THREADS("3", check);
}

TEST(Crew, TakesNoSignalsAndNoPinningFromTheThreadThatStartsIt) {
    const auto check = [] {
        const int cores = cores_of_this_thread();
        const std::jthread pinned([&] {
            pin_to_one_core();
            EXPECT_TRUE(can_meet(2, [&](int seat) {
                sigset_t blocked;
                pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
                EXPECT_EQ(sigismember(&blocked, SIGINT), seat);
                EXPECT_EQ(cores_of_this_thread(), seat == 0 ? 1 : cores);
            }));
        });
    };
    EXPECT_WITH_THREADS("2", check);
}

#ifndef __SANITIZE_THREAD__ // It allows no threads in a forked child.
TEST(Crew, HasWorkersAgainAfterAForkInTheMiddleOfAJob) {
    const auto check = [] {
        EXPECT_TRUE(can_meet(2, [](int seat) {
            if (seat != 0) return;
            const pid_t child = fork();
            if (child == 0) _exit(can_meet(2) ? 0 : 1);
            int status = -1;
            waitpid(child, &status, 0);
            EXPECT_EQ(status, 0);
        }));
    };
    EXPECT_WITH_THREADS("2", check);
}
#endif

TEST(Crew, HasAThreadForEachCoreThatTheProcessMayUse) {
    const auto check = [] {
        pin_to_one_core();
        EXPECT_EQ(Bacon::detail::thread_count(), 1);
    };
    EXPECT_WITH_THREADS("", check);
}

TEST(Crew, RefusesABadNumberOfThreads) {
    const auto check = [] {
        for (const std::string bad : {"0", "-1", "two", "2x", "1.5", "99999999999"}) {
            const Setting asked("BACON_THREADS", bad);
            EXPECT_ERROR((void)Bacon::detail::thread_count(),
                         "BACON_THREADS is '" + bad + "', but must be a number from 1 to 4096");
        }
        EXPECT_EQ(Bacon::detail::thread_count(), 7);
    };
    EXPECT_WITH_THREADS("7", check);
}

} // namespace
