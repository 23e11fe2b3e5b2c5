// Arrays and vectors, with no device involved.
#include "../helpers.hh"

#include "array/pooled_memory.hh"

#include <cmath>
#include <iomanip>
#include <set>

using namespace Bacon;

namespace {

TEST(Array, StartsAsZerosEvenInReusedMemory) {
    for (const int size : {5, 100'000, 1'000'000}) {
        Array<int>(size).fill(7);
        EXPECT_EQ(values_of(Array<int>(size)), Ints(size));
    }
}

TEST(Array, KnowsItsExtents) {
    const Array<short> line(5);
    EXPECT_EQ(line.size(), 5U);
    EXPECT_EQ(line.cols(), 5);
    EXPECT_EQ(line.byte_size(), 10U);
    const Array3D<float3> box(2U, std::size_t{3}, 4);
    EXPECT_EQ((Ints{box.deep(), box.rows(), box.cols()}), (Ints{2, 3, 4}));
    EXPECT_EQ(box.size(), 24U);
    EXPECT_EQ(box.byte_size(), 24U * 16);
    static_assert(std::is_same_v<decltype(box.size()), std::size_t>);
}

TEST(Array, IsRowMajor) {
    const Array2D<int> grid(2, 3, {1, 2, 3, 4, 5, 6});
    EXPECT_EQ(grid.get(1, 0), 4);
    Array3D<int> box(2, 3, 4);
    box.set((1 * 3 + 2) * 4 + 1, 9);
    EXPECT_EQ(box.get(1, 2, 1), 9);
    box.set(0, 1, 2, 8);
    EXPECT_EQ(box.ptr()[6], 8);
}

TEST(Array, MayBeEmpty) {
    EXPECT_EQ(Array3D<int>().deep(), 0);
    Array2D<int> none(0, 3);
    none.fill(1);
    none.send_dev();
    none.recv_dev();
    EXPECT_EQ(none.begin(), none.end());
    EXPECT_EQ(none.clone().cols(), 3);
}

TEST(Array, MayHoldMoreThanFourBillionElements) {
    Array2D<uchar> huge(70'000, 62'000);
    huge.set(69'999, 61'999, 61);
    EXPECT_EQ(huge.size(), 4'340'000'000U);
    EXPECT_EQ(huge.get(4'339'999'999), 61);
}

TEST(Array, ChecksEachIndex) {
    Array2D<int> grid(2, 3);
    EXPECT_ERROR((void)grid.get(0, 3), "index [0, 3] is outside array[2, 3]");
    EXPECT_ERROR(grid.set(-1, 0, 1), "index [-1, 0] is outside array[2, 3]");
    EXPECT_ERROR((void)grid.get(6), "index [6] is outside array[6]");
    EXPECT_ERROR((void)Array<int>().get(0), "index [0] is outside array[0]");
}

TEST(Array, RefusesImpossibleExtents) {
    EXPECT_ERROR(Array2D<int>(-2, 512), "array[-2, 512] has a negative extent");
    EXPECT_ERROR(Array<char>(1L << 32), "array[4294967296] has an extent above 2147483647");
    EXPECT_ERROR(Array3D<int>(1 << 30, 1 << 30, 16),
                 "array[1073741824, 1073741824, 16] is too large for any memory");
    EXPECT_ERROR(Array2D<char>(1 << 30, 1 << 30),
                 "array[1073741824, 1073741824] needs 1152921504606846976 bytes: out of memory");
    EXPECT_ERROR(Array2D<int>(2, 2, {1, 2, 3}), "an array of 4 elements is given 3 values");
    EXPECT_ERROR((void)Array<int>::view(nullptr, 2), "array[2] is a view of a null pointer");
}

TEST(Array, CopiesShareElementsAndClonesDoNot) {
    Array<int> first = counting(2);
    Array<int> assigned;
    assigned = first;
    const Array<int> moved = std::move(assigned); // NOLINT(performance-move-const-arg)
    const Array<int> clone = first.clone();
    first.set(0, 9);
    EXPECT_EQ(values_of(moved), (Ints{9, 2}));
    EXPECT_EQ(values_of(assigned), (Ints{9, 2})); // NOLINT(bugprone-use-after-move)
    EXPECT_EQ(values_of(clone), (Ints{1, 2}));
}

TEST(Array, ReadAndReallocateDetachOneHandle) {
    const Array<int> original = counting(2);
    Array<int> resized = original;
    resized.reallocate(3);
    EXPECT_EQ(values_of(resized), Ints(3));
    Array<int> reread = original;
    std::istringstream text("2 7 8");
    reread.read(&text);
    EXPECT_EQ(values_of(reread), (Ints{7, 8}));
    EXPECT_EQ(values_of(original), (Ints{1, 2}));
}

TEST(Array, StaysConsistentWhenResizedThroughItsBase) {
    Array2D<int> grid(4, 4);
    grid.reallocate(3);
    EXPECT_EQ((Ints{grid.rows(), grid.cols()}), (Ints{1, 3}));
    static_cast<Array<int>&>(grid) = Array3D<int>(2, 3, 5);
    EXPECT_EQ((Ints{grid.rows(), grid.cols()}), (Ints{6, 5}));
}

TEST(Array, ViewsBorrowMemoryThatNeedNotBeAlignedForVectors) {
    alignas(16) float memory[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    auto view = Array2D<float4>::view(reinterpret_cast<float4*>(memory + 1), 2, 1);
    EXPECT_EQ(view.get(1, 0), (float4{5, 6, 7, 8}));
    const auto clone = view.clone();
    view.set(0, 0, {9, 9, 9, 9});
    EXPECT_EQ(memory[4], 9);
    EXPECT_EQ(clone.get(0, 0).w, 4);
}

TEST(Array, Fills) {
    Array2D<float> grid(2, 3);
    array_fill(grid, 4);
    EXPECT_EQ(values_of(grid), std::vector<float>(6, 4));
    grid.fill_identity_matrix();
    EXPECT_EQ(values_of(grid), (std::vector<float>{1, 0, 0, 0, 1, 0}));
}

TEST(Array, FillsWithWholeNumbersBelowAHundredAndNeverReseeds) {
    srandom(1);
    Array<float> first(5000);
    first.fill_random();
    const std::set<float> seen(first.begin(), first.end());
    EXPECT_EQ(seen.size(), 100U);
    EXPECT_EQ(*seen.begin(), 0);
    EXPECT_EQ(*seen.rbegin(), 99);
    srandom(1);
    Array<float> second(5000);
    second.fill_random();
    EXPECT_TRUE(first == second);
    srandom(1);
    Array<float>::init_random();
    second.fill_random();
    EXPECT_TRUE(first != second);
}

TEST(Array, ComparesShapeAndValues) {
    const Ints six{1, 2, 3, 4, 5, 6};
    EXPECT_TRUE(Array2D<int>(2, 3, six) == Array2D<int>(2, 3, six));
    EXPECT_TRUE(Array2D<int>(2, 3, six) != Array2D<int>(3, 2, six));
    EXPECT_TRUE(Array3D<int>(1, 2, 3, six) != Array3D<int>(2, 1, 3, six));
    EXPECT_TRUE(Array3D<int>(3, 2, 1, six) != Array3D<int>(3, 2, 1, {1, 2, 3, 4, 5, 7}));
    EXPECT_TRUE(Array2D<int>(0, 3) != Array2D<int>(3, 0));
}

TEST(Array, PrintsTheFirstMismatch) {
    const Array2D<uchar> grid(2, 2, {1, 2, 3, 4});
    testing::internal::CaptureStdout();
    EXPECT_TRUE(array_equals_debug(grid, grid.clone()));
    EXPECT_FALSE(array_equals_debug(grid, Array2D<uchar>(2, 2, {1, 2, 65, 66})));
    EXPECT_FALSE(array_equals_debug(grid, Array2D<uchar>(1, 4)));
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "3 != 65\n at 1 0\n2 x 2 != 1 x 4\n");
}

TEST(Pool, ReusesALargeResultAndIsBounded) {
    using namespace detail;
    drain_pool();
    const char* first = PooledMemory(400'000'000).host();
    const PooledMemory second(400'000'000);
    EXPECT_EQ(second.host(), first);
    EXPECT_FALSE(second.began_zeroed());
    for (std::size_t megabytes = 50; megabytes < 700; megabytes += 50)
        EXPECT_TRUE(PooledMemory(megabytes << 20));
    EXPECT_LE(pooled_bytes(), 1U << 30);
    EXPECT_TRUE(drain_pool());
    EXPECT_EQ(pooled_bytes(), 0U);
}

TEST(Pool, BeginsLargeArraysAtDifferentPlacesInTheirPages) {
    using namespace detail;
    drain_pool();
    std::vector<PooledMemory> arrays;
    std::set<std::uintptr_t> places;
    for (int i = 0; i < 8; ++i) {
        char* start = arrays.emplace_back(1 << 20).host();
        start[(1 << 20) - 1] = 1;
        places.insert(reinterpret_cast<std::uintptr_t>(start) % 4096);
    }
    EXPECT_EQ(places.size(), 8U);
    for (const std::uintptr_t place : places) EXPECT_EQ(place % sizeof(double16), 0U);
}

TEST(Vector, HasOpenCLsLayout) {
    static_assert(sizeof(float3) == 16 && sizeof(uchar3) == 4);
    static_assert(alignof(float3) == 16);
    static_assert(alignof(short2) == 4 && alignof(float8) == 32 && alignof(double16) == 128);
    static_assert(std::is_aggregate_v<long4> && std::is_trivial_v<long4>);
    const int8 digits{0, 1, 2, 3, 4, 5, 6, 7};
    EXPECT_EQ(digits[7] + digits.w, 10);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(Array<double16>(1).ptr()) % 128, 0U);
}

TEST(Vector, ComputesByComponent) {
    float3 v{1, 2, 3};
    EXPECT_EQ(2 * v + v * 0.5 - v / +v, (float3{1.5, 4, 6.5}));
    v *= v;
    v -= 1;
    v[0] = 5;
    EXPECT_EQ(-v, (float3{-5, -3, -8}));
    EXPECT_EQ((uchar2{200, 7} + 100) % 100, (uchar2{44, 7}));
}

template <class V>
void expect_every_component_to_count(int width) {
    V counts{};
    for (int i = 0; i < width; ++i) counts[i] = i + 1;
    V result = 100 - -counts * counts / counts + (counts - 1) * 0;
    result += result[0]; // The operand is a part of what changes.
    for (int i = 0; i < width; ++i) {
        EXPECT_EQ(result[i], 202 + i);
        V other = counts;
        other[i] = 0;
        EXPECT_TRUE(other != counts && !(other == counts));
    }
}

TEST(Vector, ComputesInEveryWidth) {
    expect_every_component_to_count<long2>(2);
    expect_every_component_to_count<double3>(3);
    expect_every_component_to_count<int4>(4);
    expect_every_component_to_count<float8>(8);
    expect_every_component_to_count<short16>(16);
}

template <class A>
std::string text_of(const A& array) {
    std::ostringstream out;
    array.write(&out);
    return out.str();
}

template <class A>
A parsed(const std::string& text) {
    std::istringstream in(text);
    A array;
    array.read(&in);
    return array;
}

TEST(Text, HasASpaceAfterEveryValueAndALineAfterEverySlice) {
    EXPECT_EQ(text_of(counting(3)), "3\n1 2 3 \n");
    EXPECT_EQ(text_of(Array2D<int>(2, 2, {1, 2, 3, 4})), "2 2\n1 2 \n3 4 \n");
    EXPECT_EQ(text_of(Array3D<uchar>(2, 1, 2, {65, 66, 67, 255})), "2 1 2\n65 66 \n\n67 255 \n\n");
    EXPECT_EQ(text_of(Array<int2>(2, {{1, 2}, {3, 4}})), "2\n1 2 3 4 \n");
}

TEST(Text, UsesTheStreamsFormatting) {
    const Array<double> third(1, {1.0 / 3});
    EXPECT_EQ(text_of(third), "1\n0.333333 \n");
    std::ostringstream out;
    third.write_items(&(out << std::setprecision(2)));
    EXPECT_EQ(out.str(), "0.33 \n");
}

TEST(Text, OfItemsLacksOnlyTheExtents) {
    Image3D<uchar> box(2, 1, 2);
    std::istringstream in("1 2 3 4");
    box.read_items(&in);
    std::ostringstream out;
    box.write_items(&out);
    Array2D<int>(2, 1, {5, 6}).write_items(&out);
    EXPECT_EQ(out.str(), "1 2 \n\n3 4 \n\n5 \n6 \n");
    EXPECT_TRUE(parsed<Image3D<uchar>>("2 1 2 1 2 3 4") == box);
}

TEST(Text, ReadsWhatItWrites) {
    Array3D<cl_char> box(2, 3, 4);
    std::iota(box.begin(), box.end(), -12);
    EXPECT_TRUE(parsed<Array3D<cl_char>>(text_of(box)) == box);
    const Image2D<cl_ulong> wide(1, 2, {1, UINT64_MAX});
    EXPECT_TRUE(parsed<Image2D<cl_ulong>>(text_of(wide)) == wide);
    const auto odd = parsed<Array<float>>(text_of(Array<float>(2, {NAN, -INFINITY})));
    EXPECT_TRUE(std::isnan(odd.get(0)));
    EXPECT_EQ(odd.get(1), -INFINITY);
}

TEST(Text, ReadsFilesAsPeopleSaveThem) {
    const std::vector<float> expected{1.5, 0, 200};
    EXPECT_EQ(values_of(parsed<Array2D<float>>("\xEF\xBB\xBF"
                                               "1\t3\r\n+1.5  1e-60\r\n\r\n2E2")),
              expected);
    EXPECT_EQ(parsed<Array<int>>("\xEF\xBB\xBF\n1 4").get(0), 4);
}

TEST(Text, ReadsOneArrayAfterAnother) {
    std::istringstream in("1 2  5 6\n7 8");
    Array2D<int> grid;
    grid.read(&in);
    EXPECT_EQ(values_of(grid), (Ints{5, 6}));
    grid.read_items(&in);
    EXPECT_EQ(values_of(grid), (Ints{7, 8}));
}

TEST(Text, NamesWhatIsWrongAndKeepsTheArray) {
    EXPECT_ERROR(parsed<Array2D<int>>("2"), "the text ends before extent 2");
    EXPECT_ERROR(parsed<Array<uchar>>("2 1 256"),
                 "value 2 is '256', which is not a whole number from 0 to 255");
    EXPECT_ERROR(parsed<Array<float>>("1 1,5"), "value 1 is '1,5', which is not a float");
    EXPECT_ERROR(parsed<Array<float>>("1 1e60"), "value 1 is '1e60', which is not a float");
    EXPECT_ERROR(parsed<Array<int>>("-1"), "array[-1] has a negative extent");
    EXPECT_ERROR_WITH(parsed<Array2D<int>>("2000000000 1000000000 1"), "out of memory");
    Array<int> array = counting(2);
    std::istringstream short_text("3 7 8");
    EXPECT_ERROR(array.read(&short_text), "the text ends before value 3");
    std::ifstream missing("no such file");
    EXPECT_ERROR(array.read(&missing), "the stream cannot be read at extent 1");
    EXPECT_EQ(values_of(array), (Ints{1, 2}));
}

} // namespace
