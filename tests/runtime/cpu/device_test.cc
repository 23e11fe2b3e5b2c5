// Generated kernels as machine code, in hosts that do awkward things.
#include "../helpers.hh"
#include "gen/OnCpu.hh"

#include <pthread.h>
#include <sys/wait.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <cfenv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <sstream>
#include <thread>

namespace {

Ints collatz_steps(int count) {
    Ints steps(count);
    for (int i = 0; i < count; ++i) {
        for (long n = i + 1; n > 1; ++steps[i]) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    return steps;
}

bool collatz_is_right(int count) {
    return values_of(OnCpu().collatz(counting(count))) == collatz_steps(count);
}

long threads_of_process() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// The exit status of a forked child that runs `passes`.
int in_forked_child(const std::function<bool()>& passes) {
    const pid_t child = fork();
    if (child == 0) _exit(passes() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

TEST(CpuDevice, LoadsNoDriverAndStartsThreadsOnlyForALargeLaunch) {
    const auto check = [] {
        EXPECT_EQ(OnCpu().total(Bacon::Array<float>(3, {1, 2, 3})), 6);
        EXPECT_EQ(threads_of_process(), 1);
        EXPECT_TRUE(collatz_is_right(20000));
        EXPECT_EQ(threads_of_process(), 3);
        std::ostringstream maps;
        maps << std::ifstream("/proc/self/maps").rdbuf();
        EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "pocl", maps.str());
    };
    EXPECT_IN_NEW_PROCESS(check);
}

TEST(CpuDevice, ServesAHostsOwnThreads) {
    std::vector<std::jthread> pool;
    pool.reserve(6);
    for (int i = 0; i < 6; ++i) {
        pool.emplace_back([i] {
            for (int round = 0; round < 20; ++round) EXPECT_TRUE(collatz_is_right(1 + i * 400));
        });
    }
}

TEST(CpuDevice, WorksInAChildForkedWhileAnotherThreadCalls) {
    const std::jthread busy([](const std::stop_token& stop) {
        while (!stop.stop_requested()) (void)OnCpu().collatz(counting(3000));
    });
    for (int round = 0; round < 20; ++round)
        EXPECT_EQ(in_forked_child([] { return collatz_is_right(3000); }), 0);
}

TEST(CpuDevice, SumsAlikeOnAnyNumberOfThreads) {
    Bacon::Array<float> values(3'000'001);
    for (int i = 0; float& value : values) value = 1.0F / static_cast<float>(++i % 977 + 1);
    const float sum = OnCpu().total(values);
    for (const char* count : {"1", "2", "7"}) {
        const Setting threads("BACON_THREADS", count);
        EXPECT_EQ(in_forked_child([&] { return OnCpu().total(values) == sum; }), 0) << count;
    }
}

TEST(CpuDevice, IgnoresTheHostsFloatingPointModeAndLeavesItAlone) {
    const auto check = [] {
        Bacon::Array<float> tops(1'000'000);
        for (int i = 0; float& top : tops) top = ++i % 2 == 0 ? 1e-39F : static_cast<float>(i);
        std::vector<float> expected;
        for (const float top : tops) expected.push_back(top / 7 + top * (1.0F / 21));

        // Before the first call, so that the workers are started in this mode.
        fesetround(FE_UPWARD);
        feenableexcept(FE_DIVBYZERO | FE_INVALID);
#ifdef __x86_64__
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
        _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
        const int traps = fegetexcept();
        const Bacon::Array ratios = OnCpu().ratios(tops, 7);
        const Bacon::Array infinities = OnCpu().ratios(tops, 0);
        EXPECT_EQ(fegetround(), FE_UPWARD);
        EXPECT_EQ(fegetexcept(), traps);
#ifdef __x86_64__
        EXPECT_EQ(_MM_GET_FLUSH_ZERO_MODE(), _MM_FLUSH_ZERO_ON);
#endif
        fesetenv(FE_DFL_ENV);
        EXPECT_TRUE(values_of(ratios) == expected);
        EXPECT_TRUE(values_of(infinities) == std::vector<float>(tops.size(), INFINITY));
    };
    EXPECT_IN_NEW_PROCESS(check);
}

TEST(CpuDevice, KeepsLargePrivateArraysOffASmallStack) {
    const auto check = [](void*) -> void* {
        for (const int length : {1, 13, 100'003}) {
            const Bacon::Array sums = OnCpu().private_sums(100, length);
            for (long i = 0; i < 100; ++i) EXPECT_EQ(sums.get(i), i * (length + 40000));
        }
        return nullptr;
    };
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &small, check, nullptr), 0);
    pthread_join(thread, nullptr);
    EXPECT_ERROR_WITH((void)OnCpu().private_sums(1, 1 << 30), "bytes of private arrays");
}

} // namespace
