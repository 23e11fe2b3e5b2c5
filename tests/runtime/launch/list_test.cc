#include "../helpers.hh"

#include "array/pooled_memory.hh"
#include "launch/record_sort.hh"
#include "opencl/device.hh"

#include <algorithm>
#include <random>

using namespace Bacon;
using namespace by_hand;

namespace {

/// What a serial loop over `gather`'s range pushes.
Ints pushed_in_order(const Array<int>& pushes) {
    Ints expected;
    for (int i = 0; i < pushes.cols(); ++i)
        for (int n = 0; n < pushes.get(i); ++n) expected.push_back(1000 * i + n);
    return expected;
}

void expect_gathered(const Array<int>& pushes, int words = 1, int launches = 1) {
    Array<int> visits(pushes.size());
    EXPECT_EQ(values_of(gather(pushes, visits, words, launches)), pushed_in_order(pushes));
    EXPECT_EQ(values_of(visits), Ints(pushes.size(), 1));
}

TEST(List, IsInSerialOrder) {
    expect_gathered(Array<int>());
    Array<int> pushes(3000);
    expect_gathered(pushes);
    for (int i = 0; i < 3000; i += 100) pushes.set(i, 1);
    expect_gathered(pushes);
    pushes.fill(40);
    expect_gathered(pushes);
}

TEST(List, CollectsFromSeveralLaunches) { expect_gathered(counting(90), 3, 3); }

// Elements of a megabyte fill the first capacity soon, and only their first pages are touched.
TEST(List, GrowsWithoutRepeatingOtherWrites) {
    constexpr int words = 1 << 18;
    const int fitting = detail::opencl_device().shares_memory ? 255 : 3;
    expect_gathered(Array<int>(4, {1, 0, fitting / 2, 1}), words); // Forgets earlier tests' counts.
    expect_gathered(Array<int>(4, {1, fitting, 0, 2}), words, 2);
}

TEST(List, NamesItselfWhenItIsTooLong) {
    Array<int> visits(1);
    EXPECT_ERROR(gather(Array<int>(1, {-1}), visits),
                 "Gather.bc:4: in gather: list found has more than 2147483647 elements");
    EXPECT_ERROR(gather(Array<int>(1, {4'000'000}), visits, (1 << 22) - 2),
                 "Gather.bc:4: in gather: list found needs 67108864000000 bytes for 4000000 "
                 "elements: out of memory");
}

TEST(Footprint, OfAListFollowsItsPushes) {
    if (!detail::opencl_device().shares_memory) GTEST_SKIP() << "the device has memory of its own";
    Array<int> pushes(4000);
    Array<int> visits(4000);
    gather(pushes, visits);
    detail::drain_pool();
    pushes.fill(1000);
    const long before = memory_in_use().resident;
    EXPECT_EQ(gather(pushes, visits).size(), 4'000'000U);
    // All that the call used is still in the pool.
    EXPECT_LT(memory_in_use().resident - before, 4'000'000 * 4 * (4 + 8));
}

/// Sorts records with these keys and random elements, and compares that with a stable sort.
void expect_stable_order(const std::vector<std::uint64_t>& keys, std::size_t bytes) {
    std::mt19937_64 random(1);
    const std::size_t count = keys.size();
    const std::size_t words = detail::record_bytes(bytes) / 8;
    std::vector<std::uint64_t> records(count * words);
    std::ranges::generate(records, [&] { return random(); });
    std::vector<const std::uint64_t*> order;
    for (std::size_t i = 0; i < count; ++i) {
        records[i * words] = keys[i];
        order.push_back(&records[i * words]);
    }
    std::ranges::stable_sort(order, {}, [](const std::uint64_t* key) { return *key; });
    std::string expected;
    for (const std::uint64_t* key : order)
        expected.append(reinterpret_cast<const char*>(key + 1), bytes);

    std::string spare(count * words * 8, 0);
    std::string sorted(count * bytes, 0);
    detail::sort_records(reinterpret_cast<char*>(records.data()), spare.data(), count, bytes,
                         sorted.data());
    EXPECT_EQ(sorted, expected) << bytes << " bytes, " << count << " records";
}

TEST(RecordSort, AgreesWithAStableSort) {
    std::mt19937_64 random(1);
    for (const std::size_t bytes : {1, 4, 8, 12, 16, 40}) {
        for (const int key_bits : {1, 10, 11, 27, 63}) {
            std::vector<std::uint64_t> keys(random() % 5000);
            std::ranges::generate(keys, [&] { return random() >> (64 - key_bits); });
            expect_stable_order(keys, bytes);
        }
    }
}

TEST(RecordSort, MergesTheRunsOfSeveralThreads) {
    std::mt19937_64 random(2);
    // Threads that start close together have runs that overlap, and equal keys in them.
    for (const std::uint64_t apart : {0, 300, 100000}) {
        for (const std::uint64_t repeats : {1, 50}) {
            std::array<std::uint64_t, 3> next{0, apart, 2 * apart};
            std::vector<std::uint64_t> keys;
            for (int batch = 0; batch < 40; ++batch) {
                std::uint64_t& own = next.at(random() % next.size());
                for (int i = 0; i < 85; ++i) keys.push_back(own++ / repeats);
            }
            expect_stable_order(keys, 4);
        }
    }
}

} // namespace
