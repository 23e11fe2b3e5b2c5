// What a device cannot hold is refused, with the limit named.
#include "../helpers.hh"

#include "device/limits.hh"
#include "opencl/device.hh"

#include <Bacon/detail/Grid.hh>

#include <sys/resource.h>

using namespace Bacon;
using namespace Bacon::detail;
using namespace by_hand;

namespace {

const KernelInfo group_size =
    plain_kernel("probe", PROBE("get_local_size(0) * get_local_size(1)"), 2);

TEST(Limit, OfAGroupIsNamed) {
    const auto run = [](std::size_t rows, std::size_t cols, std::int64_t private_bytes = 0) {
        return probe(group_size, {{1 << 14, 64, 1}, {cols, rows, 1}, true}, {}, private_bytes);
    };
    const auto divide = [](int rows, int cols) {
        check_group(group_size, 2, {8, 64, 1}, {cols, rows, 1});
    };
    EXPECT_ERROR(divide(3, 4), "in probe: @group [3, 4] does not divide @range [64, 8]");
    EXPECT_ERROR(divide(-1, 4), "in probe: @group [-1, 4] has an entry that is not positive");
    EXPECT_ERROR(divide(4, 0), "in probe: @group [4, 0] has an entry that is not positive");
    EXPECT_ERROR_WITH(run(1, 1 << 14),
                      "@group [1, 16384] has 16384 instances along $col, but the limit is");
    EXPECT_ERROR_WITH(run(64, 256), "@group [64, 256] has 16384 instances, but the limit is");
    if (opencl_device().is_cpu) {
        EXPECT_ERROR_WITH(run(4, 64, opencl_device().private_bytes / 64),
                          "bytes of private arrays, but the limit is");
    }
}

TEST(Limit, ShrinksAGroupThatTheUserDidNotSet) {
    DeviceProperties device;
    device.is_cpu = true;
    device.max_group_extents = {1024, 1024, 64};
    device.private_bytes = 4 << 20;
    using Box = std::array<std::size_t, 3>;
    EXPECT_EQ(shrink_group(device, {64, 4, 1}, 256, 0), (Box{64, 4, 1}));
    EXPECT_EQ(shrink_group(device, {64, 4, 1}, 128, 0), (Box{64, 2, 1}));
    EXPECT_EQ(shrink_group(device, {1, 1, 256}, 256, 0), (Box{1, 1, 64}));
    EXPECT_EQ(shrink_group(device, {24, 3, 1}, 256, 100'000), (Box{6, 1, 1}));
    EXPECT_EQ(shrink_group(device, {64, 1, 1}, 256, 2 << 20), (Box{1, 1, 1}));
}

void keeps_private_arrays_within_a_stack() {
    const KernelInfo hoarder = plain_kernel("probe", R"(
        kernel void probe(FAULT, global long* answer) {
            volatile int hoard[16384];
            for (int i = 0; i < 16384; ++i) hoard[i] = i;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_global_id(0) == 7) *answer = hoard[get_global_id(0)];
        })");
    EXPECT_EQ(probe(hoarder, {{256, 1, 1}, {256, 1, 1}, false}, {}, 64 << 10), 7);
    EXPECT_ERROR_WITH(
        probe(hoarder, {}, {}, 1L << 32),
        "in probe: a work-item has 4294967296 bytes of private arrays, but the limit is");
}

TEST(Limit, KeepsPrivateArraysWithinAThreadsStack) {
    EXPECT_IN_NEW_PROCESS(keeps_private_arrays_within_a_stack);
    // With `ulimit -s unlimited`, a new process's threads get less stack than usual.
    rlimit usual{};
    getrlimit(RLIMIT_STACK, &usual);
    const rlimit highest{usual.rlim_max, usual.rlim_max};
    setrlimit(RLIMIT_STACK, &highest);
    EXPECT_IN_NEW_PROCESS(keeps_private_arrays_within_a_stack);
    setrlimit(RLIMIT_STACK, &usual);
}

TEST(Limit, OfLocalMemoryIsNamed) {
    const std::uint64_t limit = opencl_device().local_bytes;
    Call call(Kernel(), group_size);
    call.reserve(0, limit);
    EXPECT_ERROR(call.reserve(0, limit + 1), "in probe: a group has " + std::to_string(limit + 1) +
                                                 " bytes of local arrays, but the limit is " +
                                                 std::to_string(limit) + " on " +
                                                 opencl_device().name);
}

TEST(Limit, OfLocalMemoryIsAlsoAskedOfTheDriver) {
    const KernelInfo info = plain_kernel("probe", R"(
        kernel void probe(FAULT, global long* answer) {
            local volatile char hoard[BACON_CONSTANT_0];
            hoard[get_local_id(0)] = 1;
            *answer = hoard[0];
        })");
    // A GPU's driver may refuse to build it.
    if (!opencl_device().is_cpu) GTEST_SKIP();
    EXPECT_ERROR_WITH(probe(info, {}, {static_cast<std::int64_t>(2 * opencl_device().local_bytes)}),
                      "bytes of local arrays, but the limit is");
}

TEST(Limit, OfABufferIsNamed) {
    const std::int64_t rows = opencl_device().max_buffer_bytes / (1 << 20) + 1;
    const std::string message = error_of([&] {
        Call call(Kernel(), group_size);
        Buffer& huge = call.allocate("huge", {"Big.bc", 2}, 1, {rows, 1 << 20}, Contents::zero);
        call.launch({}, {{huge, Access::write}});
    });
    EXPECT_PRED_FORMAT2(testing::IsSubstring,
                        "Big.bc:2: in probe: huge[" + std::to_string(rows) + ", 1048576] needs " +
                            std::to_string(rows << 20) + " bytes",
                        message);
}

TEST(Limit, OfAllMemoryIsNamed) {
    const std::int64_t rows = opencl_device().max_buffer_bytes / (1 << 20);
    Call call(Kernel(), group_size);
    const Argument part(call.allocate("part", {}, 1, {rows, 1 << 20}, Contents::zero),
                        Access::read);
    EXPECT_ERROR_WITH(call.launch({}, {part, part, part, part, part, part, part, part, part}),
                      "in probe: the arrays need");
}

TEST(Limit, OfFeaturesIsNamed) {
    DeviceProperties modest;
    modest.name = "Modest";
    KernelInfo info = plain_kernel("probe", "");
    require_features(info, modest);
    info.uses_long_atomics = true;
    EXPECT_ERROR_WITH(require_features(info, modest),
                      "in probe: the kernel uses 64-bit atomics, which Modest lacks");
    info.uses_double = true;
    EXPECT_ERROR_WITH(require_features(info, modest),
                      "in probe: the kernel uses double, which Modest lacks");
}

} // namespace
