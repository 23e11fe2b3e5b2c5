// What happens to the caller's arrays, through compiled kernels.
#include "gen/Calls.hh"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

using Bacon::Array2D;

static std::vector<int> elements(const Bacon::Array<int>& array) {
    return {array.begin(), array.end()};
}

static_assert(std::is_same_v<decltype(&Calls::mark),
                             void (Calls::*)(Bacon::Array<cl_int>&, cl_int, cl_long) const>);
static_assert(
    std::is_same_v<decltype(&Calls::fill), void (Calls::*)(Bacon::Image2D<cl_ulong>&) const>);

TEST(Calls, AnArrayPassedTwiceIsReadAsItWas) {
    for (const int width : {4, 17, 33, 100'000}) {
        Array2D<int> v(1, width);
        std::iota(v.begin(), v.end(), 1);
        std::vector<int> reversed = elements(v);
        std::reverse(reversed.begin(), reversed.end());
        EXPECT_EQ(elements(Calls().flip(v, v)), reversed);
        EXPECT_EQ(elements(v), reversed);
    }
}

// Sanitizers cannot see inside a kernel, but the processor can.
TEST(Calls, TheTailReadsNothingPastAView) {
    const std::size_t page = sysconf(_SC_PAGESIZE);
    void* pages =
        mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(pages, MAP_FAILED);
    const std::size_t ints_per_page = page / sizeof(int);
    int* end = static_cast<int*>(pages) + ints_per_page;
    ASSERT_EQ(mprotect(end, page, PROT_NONE), 0);
    for (const int rows : {1, 3, 32}) {
        for (const int cols : {1, 7, 9, 17, 31}) {
            int* first = end - rows * cols;
            std::iota(first, end, 1);
            std::vector<int> expected(first, end);
            for (int& x : expected) x = 2 * x + 1;
            EXPECT_EQ(elements(Calls().odd(Array2D<int>::view(first, rows, cols))), expected);
        }
    }
    munmap(pages, 2 * page);
}

TEST(Calls, AFailureEndsOneInstanceAndKeepsEveryWrite) {
    for (const std::int64_t data : {0L, -5'000'000'000L}) {
        Bacon::Array<int> marks(33);
        try {
            Calls().mark(marks, 20, data);
            FAIL();
        } catch (const Bacon::Error& error) {
            EXPECT_EQ(error.what(), "chosen (data = " + std::to_string(data) + ")");
        }
        std::vector<int> expected(33, 2);
        expected[20] = 1;
        EXPECT_EQ(elements(marks), expected);
    }
}

TEST(Calls, AnUnfilledImageMayBeSentFirst) {
    Bacon::Image2D<cl_ulong> image(2, 3);
    image.send_dev();
    Calls().fill(image);
    EXPECT_EQ(image.get(1, 2), 0x100000002U);
}
