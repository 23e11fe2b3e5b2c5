// A C++17 host with the habits of 2012: it includes one header and leans on what that leaks, and
// it has arrays and kernel objects that live before and after `main`.
#include "../kernels.hh"
#include "Bacon.hh"
#include "cl_perror.hh"

using namespace Bacon;

int min = 1;
int rank = 2;
int v1 = 3;
struct vector {}; // Ambiguous if namespace std were exported.

bool works_with_one_header();

namespace {

void require(bool holds, const char* claim) {
    if (holds) return;
    printf("not so: %s\n", claim);
    fflush(stdout);
    _Exit(1);
}
#define REQUIRE(claim) require(claim, #claim)

template <class Action>
bool throws(Action action, const std::string& text) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what() == text;
    }
    return false;
}

/// Made before the driver is set up, and so destroyed after it.
struct Outermost {
    Array<int> result;
    Kernel kernels;
    ~Outermost() {
        REQUIRE(result.get(1) == 30);
        REQUIRE(throws([&] { by_hand::scale(result, 2); },
                       "a kernel cannot be called after main() has ended"));
        cout << "read after main" << endl;
    }
} outermost;

const Array<int> made_before_main = by_hand::scale(Array<int>(2, {1, 2}), 3);

template <class T>
int width(Array2D<T>& array) {
    return array.cols();
}

void check_types() {
    Array<cl_ulong> wide(1);
    uint64_t* plain = wide.ptr();
    Image2D<cl_uchar> image(2, 3);
    Array2D deduced = image.clone();
    REQUIRE(*plain == 0 && width(image) == v1 && deduced.rows() == rank);
    static_assert(std::is_base_of_v<Array<cl_int>, Array3D<cl_int>>);
    static_assert(std::is_base_of_v<Array3D<cl_int>, Image3D<cl_int>>);
    assert(sizeof(vector) == 1);
    REQUIRE(std::ofstream().good() && std::stringstream("x").get() == 'x' && atoi("1") == min);
}

void check_errors() {
    REQUIRE(throws([] { throw Error(); }, "BaconError: Generic Error"));
    REQUIRE(throws([] { throw Error("text"); }, "text"));
    REQUIRE(throws([] { throw Error(std::string("text")); }, "text"));
    REQUIRE(throws([] { throw Error("text", cl_long{-5000000000}); }, "text (data = -5000000000)"));
    REQUIRE(cl_strerror(-54) == std::string("CL_INVALID_WORK_GROUP_SIZE"));
}

void check_clocks() {
    Timer timer;
    const double start = time_nowf();
    REQUIRE(std::abs(start - static_cast<double>(std::time(nullptr))) < 60);
    while (time_nowf() < start + 0.002) {
    }
    const Timer later;
    REQUIRE(timer.time() > 0.001);
    timer.reset();
    const double since_reset = timer.time();
    REQUIRE(since_reset <= later.time());
}

} // namespace

int main() {
    outermost.result = by_hand::scale(made_before_main, 5);
    check_types();
    REQUIRE(works_with_one_header());
    check_errors();
    check_clocks();
    outermost.kernels.show_timing = true;
    REQUIRE(Kernel::show_timing);
    Kernel::show_timing = false;
}
