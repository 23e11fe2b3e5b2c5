// Choosing a variant, and building its program.
#include "../helpers.hh"

#include "opencl/device.hh"

#include <Bacon/detail/Grid.hh>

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
    EXPECT_EQ(lanes_for(variants), opencl_device().is_cpu ? opencl_device().lanes : 1);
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
        const Tiling tiling{work, {1, 1, 1}, {1, 1, 1}, {0, 1, 2}, {},    0,    0,
                            10,   false,     false,     false,     false, false};
        const auto group_for = [&](int size) {
            Call call(Kernel(), scale_info);
            Grid grid(call);
            grid.use(scale_info, &tiling);
            grid.open(size, 1, 1);
            grid.cut(true);
            return grid.shape(false).local;
        };
        for (const int size : {7, 4099, INT32_MAX}) EXPECT_EQ(group_for(size), group_for(1));
    }
}

} // namespace
