// Steps keep their arrays in slabs, and the ranks send each other only halos.
#include "../runtime/helpers.hh"
#include "traffic.hh"

#include "gen/Slabs.hh"

#include <Bacon/Cluster.hh>

#include <unistd.h>

using namespace Bacon;

namespace {

class InSlabs : public testing::Test {
  protected:
    InSlabs() {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }

    /// What this rank sends in each round beyond the first few.
    static Traffic in_each_round(const std::function<void(int rounds)>& call) {
        constexpr int rounds = 8;
        traffic = {};
        call(rounds);
        const Traffic few = std::exchange(traffic, {});
        call(2 * rounds);
        return {(traffic.direct - few.direct) / rounds,
                (traffic.collective - few.collective) / rounds};
    }

    [[nodiscard]] std::size_t neighbours() const { return (rank > 0) + (rank + 1 < ranks); }

    static constexpr std::size_t bytes_of_meetings = 200;
    const Cluster cluster{MPI_COMM_WORLD};
    const Slabs slabs{cluster};
    int rank = 0;
    int ranks = 0;
};

TEST_F(InSlabs, HeatHasTheBitsOfOneProcess) {
    for (const auto [rows, cols] : {int2{1, 1}, {3, 2}, {37, 5}, {700, 333}}) {
        for (const float power : {0.0F, 5.0F, -5.0F})
            EXPECT_EQ(slabs.heat(rows, cols, 5, power), Slabs().heat(rows, cols, 5, power)) << rows;
    }
}

TEST_F(InSlabs, AStepSendsOneRowToEachNeighbour) {
    constexpr int cols = 500;
    const Traffic sent = in_each_round([&](int rounds) { slabs.heat(400, cols, rounds, 0); });
    EXPECT_EQ(sent.direct, neighbours() * cols * sizeof(float));
    EXPECT_LT(sent.collective, bytes_of_meetings);
}

TEST_F(InSlabs, SetupFetchesOnlyTheElementThatItUses) {
    constexpr int cols = 500;
    const Traffic sent = in_each_round([&](int rounds) { slabs.heat(400, cols, rounds, 1); });
    EXPECT_LE(sent.direct, neighbours() * cols * sizeof(float) + std::size_t{64} * ranks);
}

TEST_F(InSlabs, SetupStoresWithoutSendingAnything) {
    constexpr int cols = 500;
    const Traffic sent = in_each_round([&](int rounds) { slabs.heat(400, cols, rounds, -1); });
    EXPECT_EQ(sent.direct, neighbours() * cols * sizeof(float));
}

TEST_F(InSlabs, LineBuffersTradeTheHalosOfManyStepsAtOnce) {
    constexpr int rows = 4000, cols = 600;
    constexpr int rounds = 20;
    traffic = {};
    EXPECT_EQ(slabs.heat(rows, cols, rounds, 0), Slabs().heat(rows, cols, rounds, 0));
    EXPECT_LE(traffic.messages, neighbours() * rounds / 4);
    // The blocks of the sum may begin some tens of rows away from the slabs.
    constexpr int rows_for_the_sum = 32;
    EXPECT_LE(traffic.direct, neighbours() * (rounds + rows_for_the_sum) * cols * sizeof(float));
}

TEST_F(InSlabs, AWrappedEdgeSendsOnlyItsHalo) {
    constexpr int radius = 30;
    Array<int> ring = counting(100'000);
    const Traffic sent =
        in_each_round([&](int rounds) { slabs.windows(ring, radius, rounds, -1); });
    EXPECT_EQ(sent.direct, ranks == 1 ? 0 : sizeof(int) * 2 * radius);
}

TEST_F(InSlabs, AHaloMayBeDeeperThanASlab) {
    for (const auto [size, radius] : {int2{2, 1}, {1000, 450}, {1000, 2500}}) {
        Array<int> ring = counting(size);
        Array<int> expected = counting(size);
        slabs.windows(ring, radius, 3, -1);
        Slabs().windows(expected, radius, 3, -1);
        EXPECT_TRUE(ring == expected) << size << ' ' << radius;
    }
}

TEST_F(InSlabs, AFaultInAnyStepIsThrownOnAllAndLeavesWholeArguments) {
    constexpr int size = 3000;
    for (const int place : {0, size / 2, size - 1}) {
        for (const int round : {0, 3}) {
            Array<int> ring = counting(size);
            ring.set(place, -50);
            Array<int> expected = ring.clone();
            const int forbidden = -49 + round;
            EXPECT_ERROR(slabs.windows(ring, 0, 5, forbidden),
                         "forbidden (data = " + std::to_string(round) + ")");
            EXPECT_THROW(Slabs().windows(expected, 0, 5, forbidden), Error);
            EXPECT_TRUE(ring == expected) << place << ' ' << round;
        }
    }
}

TEST_F(InSlabs, AnArrayMayBeLargerThanOneMachinesMemory) {
    if (ranks == 1) return;
    constexpr int cols = 1 << 20;
    const auto rows =
        static_cast<int>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / cols * 5 / 4);
    EXPECT_EQ(slabs.needle(rows, cols), 63);
}

} // namespace
