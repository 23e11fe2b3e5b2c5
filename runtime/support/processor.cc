#include "support/processor.hh"

#include <sched.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <climits>
#include <fstream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

#ifdef __x86_64__
/// Not every compiler's `__builtin_cpu_supports` knows these parts of x86-64-v3.
bool has_small_extensions() {
    const auto has = [](unsigned leaf, unsigned bits) {
        unsigned ignored = 0;
        unsigned features = 0;
        __get_cpuid(leaf, &ignored, &ignored, &features, &ignored);
        return (features & bits) == bits;
    };
    return has(1, bit_MOVBE | bit_F16C) && has(0x80000001, bit_LZCNT);
}
#endif

/// Version 2 of cgroups has both numbers in one file, and version 1 has a file for each.
std::optional<int> quota_in(const std::filesystem::path& folder) {
    long long quota = 0;
    long long period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
        std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
        std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) return std::nullopt;
    return static_cast<int>(std::min<long long>((quota - 1) / period + 1, INT_MAX));
}

} // namespace

int processor_lanes() {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") ||
        !has_small_extensions())
        return 0;
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl");
    return has_avx512 ? 16 : 8;
#elif defined(__aarch64__)
    return 4;
#else
    return 0;
#endif
}

bool has_avx512_extensions() {
#if defined(__x86_64__)
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vpopcntdq") &&
           __builtin_cpu_supports("avx512bitalg");
#else
    return false;
#endif
}

std::optional<int> cgroup_cores(const std::filesystem::path& root) {
    std::optional<int> least;
    std::ifstream groups(root / "proc/self/cgroup");
    std::string number;
    std::string controllers;
    std::string path;
    while (getline(groups, number, ':') && getline(groups, controllers, ':') &&
           getline(groups, path)) {
        if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
            continue;
        const auto mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
        // Each parent's limit holds too. A container may see its own group as the topmost.
        for (auto group = std::filesystem::path(path).relative_path();;
             group = group.parent_path()) {
            if (const auto cores = quota_in(mount / group))
                least = std::min(*cores, least.value_or(INT_MAX));
            if (group.empty()) break;
        }
    }
    return least;
}

int usable_cores() {
    // The first thread's, since the caller may be a thread that its pool has pinned to one core.
    cpu_set_t allowed;
    const int cores = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    return std::clamp(cores, 1, cgroup_cores().value_or(INT_MAX));
}

} // namespace Bacon::inline BACON_ABI::detail
