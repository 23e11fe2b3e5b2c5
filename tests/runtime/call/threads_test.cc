#include "../helpers.hh"

#include <barrier>
#include <thread>

using namespace Bacon;
using namespace by_hand;

namespace {

constexpr int thread_count = 8;

template <class Work>
void on_every_thread(Work work) {
    std::barrier start(thread_count);
    std::vector<std::jthread> threads(thread_count);
    for (int id = 0; id < thread_count; ++id)
        threads[id] = std::jthread([&, id] {
            start.arrive_and_wait();
            work(id);
        });
}

void share_the_first_call() {
    const Array<int> shared = counting(100);
    on_every_thread([&](int id) { EXPECT_EQ(scale(shared, id).get(99), 100 * id); });
}

TEST(Threads, ShareTheVeryFirstCall) { EXPECT_IN_NEW_PROCESS(share_the_first_call); }

TEST(Threads, MakeTenThousandCallsOfChangingSizes) {
    on_every_thread([](int id) {
        for (int call = 0; call < 10'000 / thread_count; ++call) {
            const int size = (call * 37 + id * 101) % 100;
            Ints expected = values_of(counting(size));
            for (int& value : expected) value *= call;
            ASSERT_EQ(values_of(scale(counting(size), call)), expected);
        }
    });
}

TEST(Threads, ShareArraysThatTheyOnlyRead) {
    Ints memory{1, 2, 3};
    const auto view = Array<int>::view(memory.data(), 3);
    for (int round = 0; round < 50; ++round) {
        const Array<int> zeros(1000);
        const Array<int> from_device = scale(counting(1000), round);
        Array<int> from_host = counting(1000);
        on_every_thread([&](int id) {
            EXPECT_EQ(id % 2 ? zeros.get(999) : scale(zeros, 2).get(999), 0);
            EXPECT_EQ(id % 2 ? from_device.get(0) : scale(from_device, 1).get(0), round);
            EXPECT_EQ(id % 2 ? from_host.ptr()[999] : scale(from_host, 1).get(999), 1000);
            EXPECT_EQ(scale(view, id).get(2), 3 * id);
        });
    }
}

TEST(Threads, KeepTheirFaultsAndListsApart) {
    on_every_thread([](int id) {
        Array<int> marks(32);
        for (int call = 0; call < 100; ++call) {
            if (id % 2 == 0)
                EXPECT_ERROR_WITH(blur(marks, division_fault), "division by zero");
            else
                EXPECT_EQ(gather(Array<int>(2, {id, call}), marks).cols(), id + call);
        }
    });
}

} // namespace
