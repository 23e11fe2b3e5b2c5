// Counts what a call moves between the host and a device with memory of its own, and how often it
// waits. The functions here stand before OpenCL's.
#include "gen/Queued.hh"

#include "../helpers.hh"

#include <CL/cl.h>
#include <algorithm>
#include <dlfcn.h>
#include <utility>

namespace {

struct Traffic {
    std::size_t bytes = 0; ///< In either direction.
    int waits = 0;
    int buffers = 0; ///< That were made.
} traffic;

/// Oclgrind runs its commands by calling `clFinish` itself.
bool is_in_driver = false;

template <class Function, class... Arguments>
cl_int in_driver(Function function, Arguments... arguments) {
    const bool was_in_driver = std::exchange(is_in_driver, true);
    const cl_int status = function(arguments...);
    is_in_driver = was_in_driver;
    return status;
}

} // namespace

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void* host, cl_uint count, const cl_event* after,
                           cl_event* event) {
    traffic.bytes += bytes;
    traffic.waits += blocks == CL_TRUE;
    return in_driver(REAL(clEnqueueReadBuffer), queue, buffer, blocks, offset, bytes, host, count,
                     after, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* host, cl_uint count, const cl_event* after,
                            cl_event* event) {
    traffic.bytes += bytes;
    traffic.waits += blocks == CL_TRUE;
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, host, count, after,
                                      event);
}

cl_int clFlush(cl_command_queue queue) { return in_driver(REAL(clFlush), queue); }

cl_int clFinish(cl_command_queue queue) {
    traffic.waits += !is_in_driver;
    return REAL(clFinish)(queue);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
    ++traffic.buffers;
    return REAL(clCreateBuffer)(context, flags, bytes, host, status);
}

namespace {

using Bacon::Array;

constexpr int size = 600;
/// Each wait brings this back.
constexpr std::size_t record = sizeof(Bacon::detail::FaultRecord);

template <class Action>
Traffic traffic_of(Action action) {
    traffic = {};
    action();
    return traffic;
}

template <class A>
A sent(A array) {
    array.send_dev();
    return array;
}

TEST(Queued, TotalGoesToTheNextStepWithoutTheHost) {
    constexpr int steps = 8;
    const Array<int> start = sent(counting(size));
    Array<int> result;
    const Traffic used = traffic_of([&] { result = Queued().lift(start, steps); });
    EXPECT_EQ(used.waits, 1);
    EXPECT_EQ(used.bytes, steps * sizeof(int) + record + 4 + 8); // First values, and two cells.

    Ints expected = values_of(start);
    for (int i = 0; i < steps; ++i) {
        const int shift = 9 * std::ranges::min(expected) + i;
        for (int& value : expected) value = value < shift ? 9 : (value + shift) & 255;
    }
    EXPECT_EQ(values_of(result), expected);
}

TEST(Queued, TargetsStayOnTheDevice) {
    constexpr int rows = 3, cols = 200, steps = 4;
    Bacon::Array2D<int> u(rows, cols);
    Array<float> history(steps);
    Array<std::int64_t> sums(rows);
    std::int64_t all = 0;
    const Traffic used = traffic_of([&] { all = Queued().count_up(u, history, sums); });
    EXPECT_EQ(used.waits, 1);
    EXPECT_EQ(used.bytes, 2 * sizeof all + record);
    EXPECT_EQ(all, 5 + 10 * rows * cols);
    EXPECT_EQ(values_of(history), (std::vector<float>{600, 1200, 1800, 2400}));
    EXPECT_EQ(values_of(sums), std::vector<std::int64_t>(rows, 10L * cols));
}

TEST(Queued, SetupWaitsOnceForSeveralTotalsAndAViewComesBackOnce) {
    Ints memory = values_of(counting(size));
    auto view = Array<int>::view(memory.data(), size);
    int steps = 0;
    const Traffic used = traffic_of([&] { steps = Queued().halve_until(view, 20); });
    EXPECT_EQ(steps, 5);
    EXPECT_EQ(used.waits, steps + 1);
    EXPECT_EQ(used.bytes, 2 * view.byte_size() + used.waits * record + 4 * sizeof(int) * steps);
    EXPECT_EQ(memory.back(), size / 32);
}

using Pairs = std::vector<std::pair<short, int>>;

Pairs pairs_of(const Array<Queued::Tagged>& list) {
    Pairs pairs;
    for (const Queued::Tagged& one : list) pairs.emplace_back(one.value, one.round);
    return pairs;
}

Pairs sieved(Ints left, int rounds) {
    Pairs dropped;
    for (int round = 0; round < rounds; ++round) {
        const auto gone =
            std::ranges::stable_partition(left, [&](int n) { return n % (round + 2) != 0; });
        for (const int value : gone) dropped.emplace_back(value, round);
        left.erase(gone.begin(), gone.end());
    }
    return dropped;
}

TEST(Queued, ListsTellTheHostOnlyTheirLengths) {
    constexpr int rounds = 4;
    const Array<int> start = sent(counting(size));
    Array<Queued::Tagged> dropped;
    const Traffic used = traffic_of([&] { dropped = Queued().sieve(start, rounds); });
    EXPECT_EQ(used.waits, rounds + 1);
    EXPECT_EQ(used.bytes, used.waits * record + rounds * 2UL * 2 * 8); // Counters, there and back.
    EXPECT_EQ(pairs_of(dropped), sieved(values_of(start), rounds));
}

TEST(Queued, ScansAndSortsNeedNothingOfTheHost) {
    constexpr int rounds = 2;
    Array<unsigned char> start(2100);
    std::iota(start.begin(), start.end(), 0);
    start.send_dev();
    Array<unsigned char> result;
    const Traffic used = traffic_of([&] { result = Queued().shuffle(start, rounds); });
    EXPECT_EQ(used.waits, 1);
    EXPECT_EQ(used.bytes, record);

    std::vector<unsigned char> expected = values_of(start);
    for (int round = 0; round < rounds; ++round) {
        std::ranges::sort(expected);
        std::partial_sum(expected.begin(), expected.end(), expected.begin());
    }
    EXPECT_EQ(values_of(result), expected);
}

TEST(Queued, SetupMovesOnlyTheElementsThatItTouches) {
    constexpr int steps = 6;
    const Array<int> start = sent(counting(size));
    int answer = 0;
    const Traffic used = traffic_of([&] { answer = Queued().prod(start, steps); });
    EXPECT_EQ(answer, (steps - 2) + (steps - 3));
    EXPECT_EQ(used.waits, 1);
    EXPECT_EQ(used.bytes, steps * sizeof(int) + 256 + record);
}

void expect_stumble(int bad, int then) {
    SCOPED_TRACE(testing::Message() << "bad = " << bad << ", then = " << then);
    Ints marks(3);
    auto view = Array<int>::view(marks.data(), 3);
    Array<int> notes(2);
    testing::internal::CaptureStdout();
    EXPECT_ERROR_WITH(Queued().stumble(view, notes, bad, then),
                      "in stumble: index [3] is outside marks[3] at $col = 2");
    EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "went on", testing::internal::GetCapturedStdout());
    EXPECT_EQ(marks, (Ints{bad, bad + 1, bad + 1}));
    EXPECT_EQ(values_of(notes), (Ints{1, 0}));
}

TEST(Queued, FaultEndsTheCallBeforeAnythingLaterShows) {
    for (int then = 0; then <= 4; ++then) expect_stumble(then % 2 * 3, then);
}

TEST(QueuedForLong, FaultEndsALoopThatHasNoOtherEnd) { expect_stumble(2, 5); }

TEST(QueuedForLong, LoopRunsInConstantMemory) {
    const Array<int> start = sent(counting(size));
    const Traffic used = traffic_of([&] { static_cast<void>(Queued().lift(start, 1000)); });
    EXPECT_LE(used.waits, 2);
    EXPECT_LT(used.buffers, 20);
}

TEST(QueuedForLong, ListsOutgrowTheirBuffersOnTheDevice) {
    constexpr int count = 700'000; // The first has room for 262,144.
    const Array<int> start = sent(counting(count));
    Array<Queued::Tagged> dropped;
    const Traffic used = traffic_of([&] { dropped = Queued().sieve(start, 3); });
    EXPECT_LT(used.bytes, 2000U);
    EXPECT_EQ(pairs_of(dropped), sieved(values_of(start), 3));
}

} // namespace
