// Building programs, and the device's limits.
#include "support.hh"

#include "device/limits.hh"
#include "launch/default_device.hh"

#include <Bacon/detail/Grid.hh>

#include <sys/resource.h>

using namespace Bacon;
using namespace Bacon::detail;
using namespace by_hand;

namespace {

int lanes_for(const KernelInfo& info) { return Call(Kernel(), info).device().lanes; }

const KernelInfo variants{
    "probe", "probe", prelude, {PROBE("1"), PROBE("4"), PROBE("8"), PROBE("16")}, nullptr, 1,
    false,   false,   false};

TEST(Variant, FollowsTheDeviceUnlessOneIsAskedFor) {
    const Setting no_variant("BACON_VARIANT", "");
    const Setting no_lanes("BACON_LANES", "");
    EXPECT_EQ(lanes_for(variants), default_device().is_cpu ? default_device().lanes : 1);
    const Setting simd("BACON_VARIANT", "simd");
    for (const int lanes : {4, 8, 16}) {
        const Setting asked("BACON_LANES", std::to_string(lanes));
        EXPECT_EQ(lanes_for(variants), lanes);
        EXPECT_EQ(probe(variants), lanes);
    }
    EXPECT_EQ(lanes_for(scale_info), 1);
    const Setting simt("BACON_VARIANT", "simt");
    EXPECT_EQ(lanes_for(variants), 1);
}

TEST(Variant, MustBeOneThatExists) {
    const Setting lanes("BACON_LANES", "5");
    EXPECT_ERROR(lanes_for(variants), "BACON_LANES is '5', but must be 4, 8 or 16");
    const Setting variant("BACON_VARIANT", "fast");
    EXPECT_ERROR(lanes_for(variants), "BACON_VARIANT is 'fast', but must be simd or simt");
}

TEST(Program, IsBuiltForEachSpecialisation) {
    const KernelInfo info = plain_kernel("probe", PROBE("BACON_CONSTANT_0 - BACON_CONSTANT_1"));
    EXPECT_EQ(probe(info, {}, {5, -3}), 8);
    EXPECT_EQ(probe(info, {}, {INT64_MIN, -1}), INT64_MIN + 1);
    EXPECT_EQ(probe(info, {}, {5, -3}), 8);
}

TEST(Program, IsNotMistakenForAnEarlierOneAtTheSameAddress) {
    for (const int variant : {1, 2})
        EXPECT_EQ(probe(plain_kernel("probe", variants.sources[variant])), 4 * variant);
}

TEST(Program, ThatTheDriverRefusesIsOurBug) {
    const KernelInfo info = plain_kernel("probe", PROBE("undeclared_name"));
    EXPECT_ERROR_WITH(probe(info), "This is a bug in Bacon, not in your kernel");
    EXPECT_ERROR_WITH(probe(info), "undeclared_name");
}

// PoCL compiles again for each size of group.
TEST(Program, HasOneSizeOfGroupWhateverTheRange) {
    for (const Tiling::Work work : {Tiling::instance, Tiling::block}) {
        const Tiling tiling{work, {1, 1, 1}, {1, 1, 1}, {0, 1, 2}, {}, 0, 10, false, false, false};
        const auto group_for = [&](int size) {
            Call call(Kernel(), scale_info);
            Grid grid(call, scale_info, &tiling);
            grid.open(size, 1, 1);
            grid.cut(true);
            return grid.shape(false).local;
        };
        for (const int size : {7, 4099, INT32_MAX}) EXPECT_EQ(group_for(size), group_for(1));
    }
}

const KernelInfo group_size =
    plain_kernel("probe", PROBE("get_local_size(0) * get_local_size(1)"), 2);

TEST(Limit, OfAGroupIsNamed) {
    const auto run = [](std::size_t rows, std::size_t cols, std::int64_t private_bytes = 0) {
        return probe(group_size, {{1 << 14, 64, 1}, {cols, rows, 1}, true}, {}, private_bytes);
    };
    const auto divide = [](int rows, int cols) {
        check_group(group_size, {8, 64, 1}, {cols, rows, 1});
    };
    EXPECT_ERROR(divide(3, 4), "in probe: @group [3, 4] does not divide @range [64, 8]");
    EXPECT_ERROR(divide(-1, 4), "in probe: @group [-1, 4] has an entry that is not positive");
    EXPECT_ERROR(divide(4, 0), "in probe: @group [4, 0] has an entry that is not positive");
    EXPECT_ERROR_WITH(run(1, 1 << 14),
                      "@group [1, 16384] has 16384 instances along $col, but the limit is");
    EXPECT_ERROR_WITH(run(64, 256), "@group [64, 256] has 16384 instances, but the limit is");
    if (default_device().is_cpu) {
        EXPECT_ERROR_WITH(run(4, 64, default_device().private_bytes / 64),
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
    const std::uint64_t limit = default_device().local_bytes;
    Call call(Kernel(), group_size);
    call.reserve(0, limit);
    EXPECT_ERROR(call.reserve(0, limit + 1), "in probe: a group has " + std::to_string(limit + 1) +
                                                 " bytes of local arrays, but the limit is " +
                                                 std::to_string(limit) + " on " +
                                                 default_device().name);
}

TEST(Limit, OfLocalMemoryIsAlsoAskedOfTheDriver) {
    const KernelInfo info = plain_kernel("probe", R"(
        kernel void probe(FAULT, global long* answer) {
            local volatile char hoard[BACON_CONSTANT_0];
            hoard[get_local_id(0)] = 1;
            *answer = hoard[0];
        })");
    // A GPU's driver may refuse to build it.
    if (!default_device().is_cpu) GTEST_SKIP();
    EXPECT_ERROR_WITH(
        probe(info, {}, {static_cast<std::int64_t>(2 * default_device().local_bytes)}),
        "bytes of local arrays, but the limit is");
}

TEST(Limit, OfABufferIsNamed) {
    const std::int64_t rows = default_device().max_buffer_bytes / (1 << 20) + 1;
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
    const std::int64_t rows = default_device().max_buffer_bytes / (1 << 20);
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
