#include "gen/FirstRays.hh"
#include "serial.hh"

#include <gtest/gtest.h>

namespace {

using Bacon::uchar3;
using Step = FirstRays::Step;

TEST(FirstRays, GivesTheBytesOfSerialCode) {
    for (int step = 0; step < 4; ++step)
        EXPECT_TRUE(FirstRays().render(Step(step), 181, 323) == serial::render(step, 181, 323));
}

TEST(FirstRays, TheMiddlePixelShowsEachStep) {
    const auto middle = [](Step step) { return FirstRays().render(step, 3, 5).get(1, 2); };
    EXPECT_EQ(middle(Step::gradient), (uchar3{127, 127, 63}));
    EXPECT_EQ(middle(Step::sky), (uchar3{191, 217, 255}));
    EXPECT_EQ(middle(Step::red_sphere), (uchar3{255, 0, 0}));
    EXPECT_EQ(middle(Step::normals), (uchar3{127, 127, 255}));
}

} // namespace
