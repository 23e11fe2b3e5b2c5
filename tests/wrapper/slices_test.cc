// Slices, four dimensions and halves, on the host and through calls.
#include "gen/Slices.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace {

using Bacon::Array;
using Bacon::Array2D;
using Bacon::Array3D;
using Bacon::Array4D;
using Bacon::half;
using Ints = std::vector<int>;

// `a.slice(0) = b` must not compile, since it would copy nothing.
template <class Part, class Plain>
constexpr bool only_a_named_one_is_assigned =
    !std::is_assignable_v<Part, Plain> && !std::is_assignable_v<Part, Part> &&
    std::is_assignable_v<Part&, Plain> && std::is_assignable_v<Part&, Part>;
static_assert(only_a_named_one_is_assigned<decltype(Array2D<int>().flat()), Array<int>>);
static_assert(only_a_named_one_is_assigned<decltype(Array2D<int>().slice(0)), Array<int>>);
static_assert(only_a_named_one_is_assigned<decltype(Array3D<int>().slice(0)), Array2D<int>>);
static_assert(only_a_named_one_is_assigned<decltype(Array4D<int>().slice(0)), Array3D<int>>);
static_assert(only_a_named_one_is_assigned<decltype(Bacon::Image3D<int>().slice(0)), Array2D<int>>);

Ints elements_of(const Array<int>& array) { return {array.begin(), array.end()}; }

TEST(Slices, ShareTheirArraysElementsAndOutliveIt) {
    Array4D<int> whole(2, 1, 2, 2, {1, 2, 3, 4, 5, 6, 7, 8});
    Array<int> row = whole.slice(1).slice(0).slice(1);
    const Array<int> copy = row.clone();
    row.set(0, 0);
    whole.slice(1).flat().set(3, 9);
    EXPECT_EQ(whole.get(1, 0, 1, 0), 0);
    EXPECT_THROW((void)row.get(2), Bacon::Error);
    EXPECT_THROW((void)whole.slice(2), Bacon::Error);
    EXPECT_THROW((void)whole.slice(-1), Bacon::Error);
    whole = {};
    EXPECT_EQ(elements_of(row), (Ints{0, 9}));
    EXPECT_EQ(elements_of(copy), (Ints{7, 8}));
    EXPECT_EQ(Array3D<int>(2, 0, 3).slice(1).cols(), 3);
}

TEST(Slices, ThatHaveNamesAreHandlesLikeAnyArray) {
    const Array3D<int> whole(2, 1, 2, {1, 2, 3, 4});
    auto plane = whole.slice(0);
    plane = whole.slice(1);
    const Array2D deduced = whole.slice(1);
    EXPECT_TRUE(plane == deduced);
    plane = Array2D<int>(3, 3);
    EXPECT_EQ(plane.rows(), 3);
    EXPECT_EQ(elements_of(whole), (Ints{1, 2, 3, 4}));
    EXPECT_EQ(Bacon::detail::type_of<decltype(plane)>().name, "Array2D<int>"); // For `save`.
}

TEST(Slices, AreArgumentsWhereverTheirArrayWasLast) {
    Slices kernels;
    Array2D<int> a(3, 2);
    kernels.reverse(Array<int>({6, 5, 4, 3, 2, 1}), a);
    Array<int> top = a.slice(0);
    Array<int> middle = a.slice(1);
    kernels.trade(top, middle);
    kernels.reverse(middle, middle);
    kernels.reverse(a, top);
    EXPECT_EQ(elements_of(a), (Ints{6, 5, 2, 1, 5, 6}));
    Array<int> all = a.flat();
    kernels.reverse(a.slice(1), top);
    kernels.reverse(a, all);
    EXPECT_EQ(elements_of(top), (Ints{6, 5}));
    EXPECT_EQ(elements_of(a), (Ints{6, 5, 1, 2, 2, 1}));
    EXPECT_THROW(kernels.trade(middle, all), Bacon::Error);
}

TEST(Slices, AreResultsThatShareWithAnArgument) {
    Array4D<int> whole(2, 2, 1, 1, {1, 2, 3, 4});
    Slices().last_of(whole.slice(1)).fill(7);
    EXPECT_EQ(elements_of(whole), (Ints{1, 2, 3, 7}));
}

TEST(FourDimensions, HaveATextForm) {
    const Array4D<half> written(2, 1, 1, 2, {0.5, 1, -2, 65504});
    std::stringstream text;
    written.write(&text);
    EXPECT_EQ(text.str(), "2 1 1 2\n0.5 1 \n\n-2 65504 \n\n");
    Array4D<half> read;
    read.read(&text);
    EXPECT_TRUE(read == written);
    EXPECT_TRUE(read != Array4D<half>(1, 2, 1, 2, {0.5, 1, -2, 65504}));
}

TEST(FourDimensions, AFaultStopsNoOtherBatch) {
    Array4D<int> a(3, 3, 300, 300);
    Array4D<int> quotients(3, 2, 300, 300);
    a.fill(2);
    a.set(1, 2, 5, 7, 0);
    EXPECT_THROW(Slices().divide_next(a, quotients), Bacon::Error);
    EXPECT_EQ(std::count(quotients.begin(), quotients.end(), 3), quotients.size() - 1);
}

// Every half, the ties between them, and the floats beside those.
TEST(Halves, ConvertAlikeOnTheHostAndInKernels) {
    Array4D<half> halves(2, 2, 128, 128);
    for (int bits = 0; bits < 65536; ++bits) halves.set(bits, half::from_bits(bits));
    std::vector<float> floats;
    std::vector<int> nearest;
    for (int bits = 0; bits < 65536; ++bits) {
        if ((bits & 0x7C00) == 0x7C00) continue;
        const float own = halves.get(bits);
        const float next =
            (bits & 0x7FFF) == 0x7BFF ? std::copysign(65536.0F, own) : +halves.get(bits + 1);
        const float tie = (own + next) / 2;
        floats.insert(floats.end(),
                      {own, std::nextafter(tie, own), tie, std::nextafter(tie, next)});
        nearest.insert(nearest.end(), {bits, bits, bits + bits % 2, bits + 1});
    }
    const Slices::Both both = Slices().convert(Array<float>(floats), halves);
    for (std::size_t i = 0; i < floats.size(); ++i) {
        ASSERT_EQ(half(floats[i]).bits(), nearest[i]) << floats[i];
        ASSERT_EQ(both.rounded.get(i).bits(), nearest[i]) << floats[i];
    }
    for (int bits = 0; bits < 65536; ++bits) {
        const float widened = both.widened.get(bits);
        ASSERT_TRUE((bits & 0x7FFF) > 0x7C00 ? std::isnan(widened) : widened == halves.get(bits))
            << bits;
    }
}

} // namespace
