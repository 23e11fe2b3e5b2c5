#include "cpu/trials.hh"

#include <gtest/gtest.h>

namespace {

/// How many of a thousand calls share their work.
int shared_calls(Bacon::detail::Trials& trials, double alone, double shared) {
    int count = 0;
    for (int call = 0; call < 1000; ++call) {
        const auto turn = trials.next();
        if (turn.is_trial) trials.report(turn, turn.shares ? shared : alone);
        count += turn.shares ? 1 : 0;
    }
    return count;
}

TEST(Trials, FollowWhicheverIsFasterAsThatChanges) {
    Bacon::detail::Trials trials;
    EXPECT_GT(shared_calls(trials, 3, 2), 950);
    EXPECT_LT(shared_calls(trials, 3, 4), 170);
    EXPECT_GT(shared_calls(trials, 3, 2), 830);
}

} // namespace
