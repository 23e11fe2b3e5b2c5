// Calls, from binding their arguments to reporting their faults.
#include "../helpers.hh"

#include "array/pooled_memory.hh"
#include "opencl/device.hh"

#include <sys/mman.h>

using namespace Bacon;
using namespace Bacon::detail;
using namespace by_hand;

namespace {

TEST(Transfers, FollowWritesOnEitherSideThroughAnyHandle) {
    Array<int> x = counting(3);
    x = scale(x, 2);
    x = scale(x, 2);
    Array<int> other = x;
    other.set(0, 1);
    EXPECT_EQ(values_of(scale(x, 1)), (Ints{1, 8, 12}));
    flip(counting(3), other);
    EXPECT_EQ(x.get(0), 3);
    x.ptr()[1] = 7;
    EXPECT_EQ(values_of(scale(other, 1)), (Ints{3, 7, 1}));
}

TEST(Transfers, KeepTheElementsThatAKernelDoesNotWrite) {
    Array<int> target = counting(4);
    flip(counting(2), target);
    EXPECT_EQ(values_of(target.clone()), (Ints{2, 1, 3, 4}));
}

TEST(Transfers, CanBeForced) {
    Array<int> array(2);
    array.send_dev();
    array.recv_dev();
    int* elements = array.ptr();
    array.send_dev();
    elements[1] = 5;
    array.send_dev();
    EXPECT_EQ(values_of(scale(array, 1)), (Ints{0, 5}));
    array.recv_dev();
    EXPECT_EQ(values_of(array), (Ints{0, 5}));
}

TEST(Transfers, AreNotCausedByReadingAConstArray) {
    const Array<int> result = scale(counting(2), 1);
    EXPECT_EQ(result.ptr()[1], 2);
    // Only an upload, which must not happen, could carry this to a device with memory of its own.
    const_cast<int*>(result.ptr())[1] = 9;
    EXPECT_EQ(scale(result, 1).get(1), opencl_device().shares_memory ? 9 : 2);
}

TEST(Call, ZeroesANewArrayInReusedMemory) {
    for (const int size : {3, 4, 1 << 20}) {
        scale(counting(size), 3);
        Ints expected(size);
        expected[0] = 5;
        EXPECT_EQ(values_of(scale(counting(size), 5, 1)), expected);
    }
}

TEST(Call, TakesAndGivesEmptyArrays) {
    EXPECT_EQ(scale(Array<int>(), 2).size(), 0U);
    Call call(Kernel(), scale_info);
    Buffer& none = call.bind("none", Array2D<int>(0, 3), Access::read);
    Buffer& one = call.allocate("one", {}, sizeof(int), {1}, Contents::any);
    call.launch({}, {{none, Access::read}, {one, Access::write}, 2});
    EXPECT_EQ(*reinterpret_cast<const int*>(one.read()), 0);
    Array2D<int> returned(1, 1);
    none.share_with(returned);
    EXPECT_TRUE(returned == Array2D<int>(0, 3));
}

TEST(Call, SeesAnArrayAtTheRankOfTheParameter) {
    EXPECT_EQ(values_of(scale(Array2D<int>(2, 2, {1, 2, 3, 4}), 2)), (Ints{2, 4, 6, 8}));
}

TEST(Call, LetsHostCodeWorkBetweenLaunches) {
    Call call(Kernel(), scale_info);
    Buffer& a = call.allocate("a", {}, sizeof(int), {1}, Contents::zero);
    Buffer& b = call.allocate("b", {}, sizeof(int), {1}, Contents::any);
    *reinterpret_cast<int*>(a.write()) += 2;
    call.launch({}, {{a, Access::read}, {b, Access::write}, 3});
    *reinterpret_cast<int*>(b.write()) += 1;
    call.launch({}, {{b, Access::read}, {a, Access::write}, 5});
    call.launch({}, {{a, Access::read}, {b, Access::write}, 2});
    EXPECT_EQ(*reinterpret_cast<const int*>(b.read()), 70);
}

TEST(View, HoldsTheResultAndSeesItsOwnersWrites) {
    alignas(64) int memory[4] = {};
    auto view = Array<int>::view(memory + 1, 3);
    flip(counting(3), view);
    EXPECT_EQ(Ints(memory, memory + 4), (Ints{0, 3, 2, 1}));
    EXPECT_EQ(scale(view, 1).get(1), 2);
    memory[2] = 8;
    EXPECT_EQ(values_of(scale(view, 1)), (Ints{3, 8, 1}));
}

TEST(View, MayBeReadOnlyAndEndAtAGuardPage) {
    const long page = getpagesize();
    auto* pages = static_cast<char*>(
        mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    int* last = reinterpret_cast<int*>(pages + page) - 3;
    std::iota(last, last + 3, 1);
    mprotect(pages, page, PROT_READ);
    mprotect(pages + page, page, PROT_NONE);
    const auto view = Array<int>::view(last, 3);
    EXPECT_EQ(values_of(scale(view, 2)), (Ints{2, 4, 6}));
    munmap(pages, 2 * page); // While the handle lives.
}

TEST(Aliasing, ReadsAnArrayAsItWasBeforeTheCall) {
    Array<int> v = counting(4);
    flip(v, v);
    flip(v, v); // Now from the device's side.
    flip(v, v);
    EXPECT_EQ(values_of(v), (Ints{4, 3, 2, 1}));
    flip(Array<int>::view(v.ptr(), 4), v);
    EXPECT_EQ(values_of(v), (Ints{1, 2, 3, 4}));
}

TEST(Aliasing, CoversViewsThatOverlapInPart) {
    Ints memory{1, 2, 3, 4, 5};
    auto target = Array<int>::view(memory.data() + 1, 4);
    flip(Array<int>::view(memory.data(), 4), target);
    EXPECT_EQ(memory, (Ints{1, 4, 3, 2, 1}));
}

TEST(Aliasing, NeverGivesALaunchTwoBuffersOverOneMemory) {
    Array<int> whole = counting(4);
    Call call(Kernel(), scale_info);
    const auto bound = [&](const Array<int>& array) {
        return reinterpret_cast<const int*>(call.bind("read", array, Access::read).read());
    };
    int* memory = whole.ptr();
    EXPECT_EQ(bound(Array<int>::view(memory, 4)), memory);
    EXPECT_EQ(bound(whole), memory) << "the very same memory needs no copy";
    const int* tail = bound(Array<int>::view(memory + 1, 3));
    EXPECT_NE(tail, memory + 1);
    EXPECT_EQ(Ints(tail, tail + 3), (Ints{2, 3, 4}));
}

TEST(Aliasing, RefusesTwoWrittenArguments) {
    int memory[4] = {};
    Call call(Kernel(), scale_info);
    call.bind("low", Array<int>::view(memory, 2), Access::write);
    call.bind("high", Array<int>::view(memory + 2, 2), Access::write);
    EXPECT_ERROR(call.bind("middle", Array<int>::view(memory + 1, 2), Access::read_write),
                 "in scale: low and middle are both written, but are the same array or overlap");
}

TEST(Fault, NamesTheLineTheCauseAndTheInstance) {
    Array<int> marks(32);
    EXPECT_ERROR(
        blur(marks, index_fault),
        "Blur.bc:14: in blur: index [-4, 512] is outside source[510, 511] at $row = 3, $col = 5");
    EXPECT_ERROR(blur(marks, pointer_fault),
                 "Blur.bc:15: in blur: pointer p reaches outside its array at $row = 3, $col = 5");
    EXPECT_ERROR_WITH(blur(marks, unnamed_pointer_fault), "in blur: a pointer reaches outside");
    EXPECT_ERROR(blur(marks, division_fault),
                 "Blur.bc:17: in blur: division by zero at $row = 3, $col = 5");
    EXPECT_EQ(scale(counting(1), 2).get(0), 2);
}

TEST(Fault, OfTheUserKeepsItsTextAndTheOtherInstancesWrites) {
    Ints memory(32);
    auto marks = Array<int>::view(memory.data(), 32);
    try {
        blur(marks, user_fault);
        ADD_FAILURE();
    } catch (const Error& error) {
        EXPECT_STREQ(error.what(), "100%s \"wrong\" (data = -4)");
        EXPECT_EQ(error.where(), "checks.bch:2");
    }
    EXPECT_EQ(std::accumulate(memory.begin(), memory.end(), 0), 31);
}

TEST(Fault, OfHostCodeHasAPositionOnlyInAnInstance) {
    Call call(Kernel(), blur_info);
    EXPECT_ERROR(call.fail(index_fault, {1, 2, 3, 2}),
                 "Blur.bc:14: in blur: index [1, 2] is outside source[3, 2]");
    const std::int32_t position[] = {7, 6, 0};
    EXPECT_ERROR(call.fail(division_fault, {}, position, 2),
                 "Blur.bc:17: in blur: division by zero at $row = 6, $col = 7");
}

TEST(Fault, OfAnExtentNamesTheArray) {
    Call call(Kernel(), blur_info);
    const auto allocate = [&](std::int64_t rows, std::int64_t cols) {
        call.allocate("canvas", {"Blur.bc", 3}, 4, {rows, cols}, Contents::zero);
    };
    EXPECT_ERROR(allocate(-2, 512), "Blur.bc:3: in blur: canvas[-2, 512] has a negative extent");
    EXPECT_ERROR_WITH(allocate(1L << 31, 1), "canvas[2147483648, 1] has an extent above");
    EXPECT_ERROR_WITH(allocate(INT32_MAX, INT32_MAX),
                      "canvas[2147483647, 2147483647] is too large");
    EXPECT_ERROR_WITH(allocate(1 << 30, 1 << 20),
                      "canvas[1073741824, 1048576] needs 4503599627370496 bytes: out of memory");
}

TEST(Fault, OfTheDriverNamesTheKernelAndTheStatus) {
    Call call(Kernel(), scale_info);
    EXPECT_ERROR(call.launch({}, {'x'}), "OpenCL Error (kernel scale): CL_INVALID_ARG_SIZE");
}

TEST(Timing, IsPrintedWhenAskedFor) {
    testing::internal::CaptureStdout();
    Kernel::show_timing = true;
    scale(counting(1), 1);
    Kernel::show_timing = false;
    scale(counting(1), 1);
    const std::string lines = testing::internal::GetCapturedStdout();
    EXPECT_TRUE(testing::internal::RE::FullMatch(
        lines, "Kernel scale spec: [0-9][-.e0-9]*\nKernel scale time: [0-9][-.e0-9]*\n"))
        << lines;
}

TEST(Footprint, OfACallOnACpuIsItsResult) {
    if (!opencl_device().shares_memory) GTEST_SKIP() << "the device has memory of its own";
    constexpr long bytes = 64 << 20;
    const Array<int> input = counting(bytes / sizeof(int));
    scale(input, 1); // The driver compiles once more for a large range.
    drain_pool();
    const long before = memory_in_use().resident;
    const Array<int> result = scale(input, 2);
    EXPECT_EQ(result.get(1000), 2002);
    EXPECT_LT(memory_in_use().resident - before, bytes + bytes / 4);
}

} // namespace
