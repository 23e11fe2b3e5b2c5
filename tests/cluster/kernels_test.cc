// Compiled kernels give on a cluster what they give in one process.
#include "../runtime/helpers.hh"

#include "gen/PathTracer.hh"
#include "gen/Product.hh"
#include "gen/Shared.hh"

#include <Bacon/Cluster.hh>

#include <algorithm>

using namespace Bacon;

namespace {

class OnACluster : public testing::Test {
  protected:
    OnACluster() {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        srandom(1);
    }

    template <class A>
    static A randomised(A array) {
        array.fill_random();
        return array;
    }

    const Cluster cluster{MPI_COMM_WORLD};
    const Shared shared{cluster};
    int rank = 0;
    int ranks = 0;
};

TEST_F(OnACluster, TheProductIsTheSame) {
    for (const auto [rows, inner, cols] : {int3{1, 1, 1}, {2, 0, 2}, {2, 9, 3}, {301, 70, 610}}) {
        const auto left = randomised(Array2D<float>(rows, inner));
        const auto right = randomised(Array2D<float>(inner, cols));
        EXPECT_TRUE(Product(cluster).multiply(left, right) == Product().multiply(left, right))
            << rows;
    }
}

TEST_F(OnACluster, ThePathTracerIsTheSame) {
    using Surface = PathTracer::Surface;
    const Array<PathTracer::Sphere> spheres(
        3, {{{0, -100, 0}, {0.5, 0.5, 0.5}, 100, Surface::diffuse, 0},
            {{0, 1, 1}, {0.9, 0.7, 0.3}, 1, Surface::metal, 0.1},
            {{0, 1, -1}, {1, 1, 1}, 1, Surface::glass, 0}});
    const PathTracer::Camera camera{{6, 2, 0}, {0, 1, 0}, 40};
    for (const int size : {2, 75}) {
        const Array2D picture = PathTracer(cluster).render(spheres, camera, size, 3);
        EXPECT_TRUE(picture == PathTracer().render(spheres, camera, size, 3));
        EXPECT_GT(picture.get(0, 0).z, 0);
    }
}

TEST_F(OnACluster, HitsAreCountedOnceOnTopOfTheirStart) {
    Array<Ray> rays(5000);
    for (int i = 0; i < 5000; ++i)
        rays.set(i, {{static_cast<float>(i) + 0.25F, 0.25, 1}, {0, 0, -1}});
    for (const int count : {2, 150}) {
        // The n-th triangle covers 30 n of the rays.
        Array<Triangle> triangles(count);
        Ints expected;
        for (int n = 0; n < count; ++n) {
            const auto width = static_cast<float>(30 * n);
            triangles.set(n, {{0, 0, 0}, {width, 0, 0}, {0, 4 * width, 0}});
            expected.push_back(7 + 30 * n);
        }
        EXPECT_EQ(values_of(shared.count_hits(rays, triangles, 7)), expected);
    }
}

TEST_F(OnACluster, ASumAndAHistogramAreRight) {
    const auto values = randomised(Array<int>(200'000));
    for (const int size : {100, 1'200'000}) { // Combined from copies, and by atomics.
        Array<int> bins = counting(size);
        Ints expected = values_of(bins);
        for (const int value : values) ++expected[value];
        EXPECT_EQ(shared.sum(values, bins, 8), std::accumulate(values.begin(), values.end(), 8));
        EXPECT_TRUE(values_of(bins) == expected) << size;
    }
}

TEST_F(OnACluster, AScatterKeepsEveryWrite) {
    constexpr int half = 10'000;
    // With no gap, different ranks write the two fields of one element.
    for (const int gap : {half, 0}) {
        Array<int> places(2 * half);
        for (int i = 0; i < 2 * half; ++i)
            places.set(i, i < half ? i * 7 % half : gap + i * 3 % half);
        std::vector<Shared::Pair> memory(2 * half, {-1, -1});
        auto pairs = Array<Shared::Pair>::view(memory.data(), memory.size());
        shared.scatter(places, pairs);
        int wrong = 0;
        for (int i = 0; i < 2 * half; ++i)
            wrong += i != (i < half ? memory[places.get(i)].first : memory[places.get(i)].second);
        EXPECT_EQ(wrong, 0);
        EXPECT_EQ(memory.back().first, -1);
    }
}

TEST_F(OnACluster, TwoArraysAreUpdatedInPlace) {
    auto picture = randomised(Array2D<uchar3>(403, 301));
    auto marks = randomised(Array2D<short>(301, 403));
    auto expected_picture = picture.clone();
    auto expected_marks = marks.clone();
    for (int step = 0; step < 2; ++step) {
        shared.fade(picture, marks);
        Shared().fade(expected_picture, expected_marks);
    }
    EXPECT_TRUE(picture == expected_picture);
    EXPECT_TRUE(marks == expected_marks);
}

TEST_F(OnACluster, ATreeMayHaveBeenBuiltOnOneRankOnly) {
    const Bvh<Sphere> balls(Array<Sphere>(2, {{{3, 0, 0}, 1}, {{0, 0, 0}, 1}}));
    if (rank == 0) Shared().first_balls(balls);
    EXPECT_EQ(values_of(shared.first_balls(balls)), (Ints{1, 0}));
}

TEST_F(OnACluster, AListIsInSerialOrder) {
    for (const int count : {0, 2, 100'000}) {
        std::vector<int2> expected;
        for (int n = 0; n < count; ++n)
            for (int divisor = 1; divisor <= 20; ++divisor)
                if (n % divisor == 0) expected.push_back({n, divisor});
        EXPECT_TRUE(values_of(shared.divisors(count)) == expected) << count;
    }
}

TEST_F(OnACluster, AtomicsSeeEveryInstance) {
    Array<int> counter = counting(1);
    Array<int> tickets = shared.take_tickets(counter, 30'000);
    std::ranges::sort(tickets);
    EXPECT_TRUE(tickets == counting(30'000));
    EXPECT_EQ(counter.get(0), 30'001);
}

TEST_F(OnACluster, StepsSeeAllThatTheLastHasWritten) {
    constexpr int count = 300'000;
    Ints now = values_of(counting(count));
    int total = 0;
    for (int round = 0; round < 3; ++round) {
        const int last = now.back();
        std::ranges::reverse(now);
        for (int& value : now) total += (value += last) & 1023;
    }
    EXPECT_EQ(shared.spread(counting(count), 3), total);
}

TEST_F(OnACluster, WritingASliceLeavesTheRestOfItsArray) {
    const auto pictures = randomised(Array3D<uchar3>(3, 403, 301));
    auto marks = randomised(Array2D<short>(301, 403));
    const auto expected = pictures.clone();
    auto expected_marks = marks.clone();
    auto picture = pictures.slice(1);
    auto expected_picture = expected.slice(1);
    shared.fade(picture, marks);
    Shared().fade(expected_picture, expected_marks);
    EXPECT_TRUE(pictures == expected);
}

TEST_F(OnACluster, GroupsKeepTheirNumbers) {
    EXPECT_EQ(values_of(shared.mirror_groups(2, 8)),
              (Ints{203, 202, 201, 200, 207, 206, 205, 204, 1203, 1202, 1201, 1200, 1207, 1206,
                    1205, 1204}));
    EXPECT_ERROR_WITH(shared.mirror_groups(2, 6), "does not divide");
}

TEST_F(OnACluster, AFaultOnOneRankIsThrownOnAll) {
    Array<int> bins(1);
    for (const int place : {0, 77'777, 199'999}) {
        Array<int> values(200'000);
        values.set(place, -1);
        EXPECT_ERROR(shared.sum(values, bins, 0),
                     "negative (data = " + std::to_string(place) + ")");
    }
    EXPECT_EQ(shared.sum(Array<int>(5), bins, 3), 3);
}

TEST_F(OnACluster, UnequalArgumentsAreAnErrorOnAll) {
    if (ranks == 1) return;
    const int odd_one_out = rank == ranks - 1;
    const std::string differ = "ranks 0 and " + std::to_string(ranks - 1) + " differ in ";
    Array<int> bins(1);
    EXPECT_ERROR_WITH(shared.sum(Array<int>(5), bins, odd_one_out), differ + "start");
    EXPECT_ERROR_WITH(shared.sum(Array<int>(odd_one_out), bins, 0),
                      differ + "the extents of values");
    EXPECT_ERROR_WITH(shared.take_tickets(bins, -odd_one_out), "tickets[-1] has a negative extent");
    EXPECT_EQ(shared.divisors(1).size(), 20U);
}

} // namespace
