// Runs with BACON_TRANSFERS=copy, which has a GPU's smaller buffers.
#include "gen/Printing.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace {

struct Printed {
    std::string out;
    std::string err;
};

template <class Action>
Printed printed_by(Action action) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    action();
    return {testing::internal::GetCapturedStdout(), testing::internal::GetCapturedStderr()};
}

TEST(Printing, KeepsEveryLineOfManyInstances) {
    constexpr int lines = 300'000;
    const Printed printed = printed_by([] { Printing().count(lines); });
    std::istringstream words(printed.out);
    std::vector<int> numbers{std::istream_iterator<int>(words), {}};
    std::ranges::sort(numbers);
    std::vector<int> all(lines);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(numbers == all);
    EXPECT_EQ(printed.err, "");
}

TEST(Printing, SaysWhenLinesAreLost) {
    const Printed printed = printed_by([] { Printing().flood(140'000); });
    const auto lines = std::ranges::count(printed.out, '\n');
    EXPECT_EQ(lines, (32 << 20) / 260);
    EXPECT_PRED_FORMAT2(testing::IsSubstring,
                        "in flood: the lines of printf were lost after its first " +
                            std::to_string(lines) + " calls",
                        printed.err);
    EXPECT_EQ(printed_by([] { Printing().flood(1); }).out, std::string(30, ',') + '\n');
}

TEST(Printing, DoesNotRepeatWhenAListGrows) {
    EXPECT_EQ(printed_by([] { (void)Printing().push_and_print(100'000); }).out, "once\n");
}

TEST(Printing, ComesBeforeAFault) {
    EXPECT_EQ(printed_by([] { EXPECT_THROW(Printing().print_and_fail(), Bacon::Error); }).out,
              "last words\n");
}

} // namespace
