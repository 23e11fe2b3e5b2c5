// The runtime inside someone else's process.
#include "../helpers.hh"

#include "array/pooled_memory.hh"
#include "opencl/device.hh"
#include "opencl/device_choice.hh"

#include <Bacon/detail/Ranks.hh>

#include <csignal>
#include <filesystem>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>

using namespace Bacon;
using namespace Bacon::detail;
using namespace by_hand;

namespace {

void expect_a_call_works() { EXPECT_EQ(values_of(scale(counting(2), 2)), (Ints{2, 4})); }

volatile std::sig_atomic_t signals_caught = 0;

void keeps_signal_handlers() {
    const auto count = [](int) { signals_caught = signals_caught + 1; };
    for (const int number : {SIGUSR1, SIGINT, SIGTERM}) std::signal(number, +count);
    std::signal(SIGFPE, SIG_DFL);
    stack_t before{};
    sigaltstack(nullptr, &before);
    const Setting from_source("BACON_CACHE_DIR", "/dev/null");
    expect_a_call_works();
    for (const int number : {SIGUSR1, SIGINT, SIGTERM, SIGUSR1}) std::raise(number);
    EXPECT_EQ(signals_caught, 4);
    EXPECT_EQ(std::signal(SIGFPE, SIG_DFL), SIG_DFL);
    stack_t after{};
    sigaltstack(nullptr, &after);
    EXPECT_EQ(after.ss_sp, before.ss_sp);
}

TEST(Signals, KeepTheirHandlers) { EXPECT_IN_NEW_PROCESS(keeps_signal_handlers); }

void leaves_signals_to_the_host() {
    expect_a_call_works();
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
    kill(getpid(), SIGUSR2); // Fatal if a thread of the driver takes it.
    int number = 0;
    sigwait(&set, &number);
    EXPECT_EQ(number, SIGUSR2);
}

TEST(Signals, DoNotReachTheDriversThreads) { EXPECT_IN_NEW_PROCESS(leaves_signals_to_the_host); }

void ignores_its_children() {
    const Setting from_source("BACON_CACHE_DIR", "/dev/null");
    const Setting linked_again("POCL_KERNEL_CACHE", "0");
    std::signal(SIGCHLD, SIG_IGN);
    {
        Call another(Kernel(), scale_info);
        (void)another.device();
        const pid_t child = fork();
        if (child == 0) _exit(0);
        siginfo_t death{};
        EXPECT_EQ(waitid(P_PID, child, &death, WEXITED | WNOWAIT), 0);
        expect_a_call_works();
    }
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a zombie is left";
    EXPECT_EQ(std::signal(SIGCHLD, SIG_DFL), SIG_IGN);
}

TEST(Signals, OfChildrenMayBeIgnored) { EXPECT_IN_NEW_PROCESS(ignores_its_children); }

template <class Check>
void expect_in_forked_child(Check check) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        exit_with_outcome(check);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

void forks_before_and_after_use() {
    const Array<int> input = counting(2);
    expect_in_forked_child(expect_a_call_works);
    EXPECT_EQ(scale(input, 2).get(1), 4);
    expect_in_forked_child([&] {
        EXPECT_ERROR_WITH(scale(input, 2), "OpenCL cannot be used after fork()");
        EXPECT_EQ(input.clone().get(1), 2);
    });
    expect_a_call_works();
}

TEST(Fork, IsRefusedOnlyAfterUse) { EXPECT_IN_NEW_PROCESS(forks_before_and_after_use); }

void exits_during_a_first_launch() {
    static int answer = 0;
    // This runs after the handlers that the runtime adds.
    std::atexit([] { std::_Exit(answer == 7 ? 0 : 1); });
    const Setting from_source("BACON_CACHE_DIR", "/dev/null");
    const Setting in_place("BACON_TRANSFERS", "");
    const Setting cpu("BACON_DEVICE", "cpu");
    const KernelInfo info = plain_kernel("slow", R"(
        kernel void slow(FAULT, global int* answer) {
            for (volatile int i = 0; i < 30000000; ++i) {}
            *answer = 7;
        })");
    Call call(Kernel(), info);
    call.launch(
        {}, {{call.bind("answer", Array<int>::view(&answer, 1), Access::write), Access::write}});
    std::exit(1);
}

TEST(Exit, WaitsForALaunchInFlight) { EXPECT_IN_NEW_PROCESS(exits_during_a_first_launch); }

// A driver that brings another version of LLVM would crash.
void has_no_compiler_of_its_own() {
    const std::string mapped =
        (std::ostringstream() << std::ifstream("/proc/self/maps").rdbuf()).str();
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "libOpenCL", mapped);
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "libLLVM", mapped);
}

TEST(Runtime, LoadsNoLlvm) { EXPECT_IN_NEW_PROCESS(has_no_compiler_of_its_own); }

void has_no_driver() {
    const Setting none("OCL_ICD_VENDORS", "no such driver.icd");
    EXPECT_EQ(scale(Array<int>(), 2).size(), 0U); // Launches nothing.
    EXPECT_ERROR_WITH(scale(counting(1), 2), "no OpenCL driver is installed, or it failed to load");
    EXPECT_ERROR_WITH((void)list_opencl_devices(), "apt install pocl-opencl-icd");
}

TEST(Device, ThatIsMissingSaysWhatToInstall) { EXPECT_IN_NEW_PROCESS(has_no_driver); }

void pocl_has_no_cache() {
    const Setting only_pocl("OCL_ICD_VENDORS", "libpocl.so.2");
    const Setting impossible("POCL_CACHE_DIR", "/dev/null/cache");
    EXPECT_ERROR_WITH(scale(counting(1), 2), "POCL_CACHE_DIR");
}

TEST(Device, OfPoclWithoutACacheNamesTheCache) { EXPECT_IN_NEW_PROCESS(pocl_has_no_cache); }

void asks_for_a_missing_device() {
    {
        const Setting wrong("BACON_DEVICE", "abacus");
        EXPECT_ERROR_WITH(scale(counting(1), 2),
                          "BACON_DEVICE=abacus matches none of the devices:\n  0: ");
    }
    expect_a_call_works();
    std::vector<DeviceSummary> defaults = list_opencl_devices();
    std::erase_if(defaults, [](const DeviceSummary& device) { return !device.is_default; });
    ASSERT_EQ(defaults.size(), 1U);
    EXPECT_EQ(defaults[0].name, opencl_device().name);
}

TEST(Device, CanBeChosenAgainAfterABadChoice) { EXPECT_IN_NEW_PROCESS(asks_for_a_missing_device); }

TEST(Device, IsChosenByKindIndexOrName) {
    const std::vector<Candidate> machine{
        {nullptr, nullptr, {"Old Xeon", "Portable", "cpu", false}},
        {nullptr, nullptr, {"GeForce 3060", "CUDA", "gpu", false}},
        {nullptr, nullptr, {"GeForce 4090", "CUDA", "gpu", false}}};
    const auto choice = [&](const char* wanted) {
        const Setting setting("BACON_DEVICE", wanted);
        const Candidate* found = find_wanted(machine);
        return found ? static_cast<int>(found - machine.data()) : -1;
    };
    EXPECT_EQ((Ints{choice(""), choice("cpu"), choice("GPU"), choice("2"), choice("3")}),
              (Ints{1, 0, 1, 2, -1}));
    EXPECT_EQ((Ints{choice("xeon"), choice("4090"), choice("cuda"), choice("radeon")}),
              (Ints{0, 2, 1, -1}));
    use_opencl_cpu = true;
    EXPECT_EQ((Ints{choice(""), choice("gpu")}), (Ints{0, 1}));
    use_opencl_cpu = false;
    set_device_turn(3);
    EXPECT_EQ((Ints{choice(""), choice("1"), choice("cpu")}), (Ints{2, 1, 0}));
    set_device_turn(0);
}

void leaves_the_driver_no_room() {
    const std::filesystem::path folder =
        testing::TempDir() + "bacon_cramped_" + std::to_string(getpid());
    const Setting only_pocl("OCL_ICD_VENDORS", "libpocl.so.2");
    const Setting ours("BACON_CACHE_DIR", folder / "bacon");
    const Setting drivers("POCL_CACHE_DIR", folder / "pocl");
    const auto outcome_with_room = [](rlim_t bytes) {
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit limit{std::min(bytes, usual.rlim_max), usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
        std::string outcome = error_of([] { probe(plain_kernel("probe", PROBE("4"))); });
        setrlimit(RLIMIT_FSIZE, &usual); // Standard error is a file here.
        return outcome;
    };
    const std::string lack = "no room to write in " + (folder / "pocl: File too large").string();
    EXPECT_PRED_FORMAT2(testing::IsSubstring, lack, outcome_with_room(0));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, lack, outcome_with_room(100'000));
    EXPECT_EQ(outcome_with_room(RLIM_INFINITY), "no error");
    EXPECT_EQ(outcome_with_room(0), "no error") << "both caches are warm";
    std::filesystem::remove_all(folder / "pocl");
    std::filesystem::create_directory(folder / "pocl");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, lack, outcome_with_room(0));
    std::filesystem::remove_all(folder);
}

TEST(FullDisk, IsNamedBeforeTheDriverMeetsIt) { EXPECT_IN_NEW_PROCESS(leaves_the_driver_no_room); }

TEST(Error, ThatIsNotCaughtShowsItsPlainName) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_DEATH(std::thread([] { (void)counting(1).get(1); }).join(), "'Bacon::Error'");
    EXPECT_DEATH(std::thread([] { check(CL_INVALID_VALUE); }).join(), "'Bacon::Error'");
}

void runs_out_of_address_space() {
    if (!opencl_device().shares_memory) return;
    Array<int> visits(2);
    gather(counting(2), visits);
    expect_a_call_works();
    drain_pool();
    const Array<int> input(40 << 20);
    const rlim_t cap = memory_in_use().mapped + (100 << 20);
    const rlimit limit{cap, cap};
    setrlimit(RLIMIT_AS, &limit);
    EXPECT_ERROR(scale(input, 2),
                 "Scale.bc:3: in scale: scaled[41943040] needs 167772160 bytes: out of memory");
    EXPECT_EQ(values_of(gather(counting(2), visits)), (Ints{0, 1000, 1001}));
    EXPECT_ERROR_WITH(gather(Array<int>(2, {200, 0}), visits, 1 << 18), "list found needs");
    EXPECT_TRUE(PooledMemory(80 << 20));
    EXPECT_TRUE(PooledMemory(50 << 20)) << "the pool must give way";
}

TEST(Footprint, AboveACapIsAnError) { EXPECT_IN_NEW_PROCESS(runs_out_of_address_space); }

template <class Action>
void expect_flat_memory(int repeats, Action action) {
    for (int i = 0; i < 1000; ++i) action(i);
    const long heap = static_cast<long>(mallinfo2().uordblks);
    const long resident = memory_in_use().resident;
    for (int i = 0; i < repeats; ++i) action(i);
    EXPECT_LT(static_cast<long>(mallinfo2().uordblks) - heap, 100'000);
    EXPECT_LT(memory_in_use().resident - resident, 2'000'000);
}

TEST(Footprint, IsFlatOverManyCalls) {
    expect_flat_memory(100'000, [](int i) { scale(counting(1 + i % 100), 2); });
}

TEST(Footprint, IsFlatOverManyFaults) {
    Array<int> marks(32);
    expect_flat_memory(10'000,
                       [&](int) { EXPECT_ERROR_WITH(blur(marks, index_fault), "outside"); });
}

} // namespace
