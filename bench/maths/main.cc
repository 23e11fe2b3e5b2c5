// bench_maths [FUNCTION...]
//
// Times each maths function in a kernel on one thread, against a loop over glibc's vector version.
// A line gives the function, the type, and the seconds that each side takes for one element.
#include "gen/Maths.hh"

#include <Bacon/Timer.hh>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <random>
#include <set>
#include <stdexcept>

// The names that GCC calls when it vectorises a loop for this processor.
#ifdef __AVX512F__
constexpr int register_bytes = 64;
#define OF_FLOATS "_ZGVeN16"
#define OF_DOUBLES "_ZGVeN8"
#else
constexpr int register_bytes = 32;
#define OF_FLOATS "_ZGVdN8"
#define OF_DOUBLES "_ZGVdN4"
#endif

using Floats [[gnu::vector_size(register_bytes)]] = float;
using Doubles [[gnu::vector_size(register_bytes)]] = double;
using Addresses [[gnu::vector_size(register_bytes)]] = std::uintptr_t;

namespace glibc {
#define UNARY(name, low, high)                                                                     \
    Floats name(Floats) asm(OF_FLOATS "v_" #name "f");                                             \
    Doubles name(Doubles) asm(OF_DOUBLES "v_" #name);
#define BINARY(name, low, high)                                                                    \
    Floats name(Floats, Floats) asm(OF_FLOATS "vv_" #name "f");                                    \
    Doubles name(Doubles, Doubles) asm(OF_DOUBLES "vv_" #name);
#include "functions.def"
void sincos(Floats, Addresses, Addresses, Addresses, Addresses) asm(OF_FLOATS "vvv_sincosf");
void sincos(Doubles, Addresses, Addresses) asm(OF_DOUBLES "vvv_sincos");
} // namespace glibc

namespace {

constexpr int count = 1 << 17; // Enough to hide the cost of a call, and few enough for the cache.
constexpr int rounds = 15;
constexpr int turns = 10;

struct Function {
    std::string name;
    double low, high;
};

template <class T>
using Vector = std::conditional_t<std::is_same_v<T, float>, Floats, Doubles>;

template <class T>
Vector<T> load(const T* first) {
    Vector<T> vector;
    std::memcpy(&vector, first, sizeof vector);
    return vector;
}

template <class T>
void store(T* first, Vector<T> vector) {
    std::memcpy(first, &vector, sizeof vector);
}

template <class T>
Addresses addresses_from(T* first) {
    Addresses offsets{};
    for (int i = 0; i < register_bytes / 8; ++i) offsets[i] = i * sizeof(T);
    return offsets + reinterpret_cast<std::uintptr_t>(first);
}

template <class T>
void sincos_of_vector(const T* x, T* cosines, T* sines) {
    if constexpr (std::is_same_v<T, float>) {
        constexpr int half = register_bytes / 8;
        glibc::sincos(load(x), addresses_from(sines), addresses_from(sines + half),
                      addresses_from(cosines), addresses_from(cosines + half));
    } else {
        glibc::sincos(load(x), addresses_from(sines), addresses_from(cosines));
    }
}

template <class T, class Peer>
[[gnu::noinline]] void loop_over(Peer peer, const T* x, T* y, T* results) {
    for (int i = 0; i < count; i += register_bytes / sizeof(T)) peer(x + i, y + i, results + i);
}

struct Side {
    std::function<void()> run;
    double best_seconds = INFINITY;

    void time() {
        const Bacon::Timer timer;
        run();
        best_seconds = std::min(best_seconds, timer.time() / count);
    }
};

struct Contest {
    std::string title;
    Side ours, theirs;
};

template <class T>
struct Arrays {
    Bacon::Array<T> x = Bacon::Array<T>(count), y = Bacon::Array<T>(count);
    Bacon::Array<T> results = Bacon::Array<T>(count);

    std::vector<T> outputs_of(const Side& side) {
        std::fill(results.begin(), results.end(), NAN);
        side.run();
        std::vector<T> outputs(results.begin(), results.end());
        outputs.insert(outputs.end(), y.begin(), y.end());
        return outputs;
    }
};

template <class T, class Kernel, class Peer>
Contest checked_contest(const Function& function, const char* type, Kernel kernel, Peer peer) {
    const auto at = std::make_shared<Arrays<T>>();
    std::mt19937 random(1);
    std::uniform_real_distribution<T> argument(function.low, function.high);
    for (Bacon::Array<T>* array : {&at->x, &at->y})
        std::generate(array->begin(), array->end(), [&] { return argument(random); });
    Contest contest{function.name + " " + type,
                    {[=, maths = Maths()] { (maths.*kernel)(at->x, at->y, at->results); }},
                    {[=] { loop_over(peer, at->x.ptr(), at->y.ptr(), at->results.ptr()); }}};

    const auto agree = [](T a, T b) {
        return a == b || std::abs(a - b) <= 32 * std::numeric_limits<T>::epsilon() * std::abs(b);
    };
    const std::vector<T> ours = at->outputs_of(contest.ours);
    if (!std::ranges::equal(ours, at->outputs_of(contest.theirs), agree))
        throw std::runtime_error("the results of " + contest.title + " differ");
    return contest;
}

/// Each contest has many short rounds, so that a busy moment cannot spoil all its turns.
void run(std::vector<Contest>& contests) {
    for (int round = 0; round < rounds; ++round) {
        for (Contest& contest : contests) {
            for (int turn = 0; turn < turns; ++turn) {
                contest.ours.time();
                contest.theirs.time();
            }
        }
    }
    for (const auto& [title, ours, theirs] : contests)
        std::printf("%s %g %g\n", title.c_str(), ours.best_seconds, theirs.best_seconds);
}

} // namespace

int main(int argc, char** argv) {
    setenv("BACON_DEVICE", "cpu", 1);
    setenv("BACON_THREADS", "1", 1);
    const std::set<std::string> chosen(argv + 1, argv + argc);
    std::vector<Contest> contests;
    const auto add = [&](const Function& function, auto of_floats, auto of_doubles, auto peer) {
        if (!chosen.empty() && !chosen.contains(function.name)) return;
        contests.push_back(checked_contest<float>(function, "float", of_floats, peer));
        contests.push_back(checked_contest<double>(function, "double", of_doubles, peer));
    };
#define ADD(name, low, high, call)                                                                 \
    add({#name, low, high}, &Maths::name##_floats, &Maths::name##_doubles,                         \
        [](auto* x, [[maybe_unused]] auto* y, auto* results) { call; });
#define UNARY(name, low, high) ADD(name, low, high, store(results, glibc::name(load(x))))
#define BINARY(name, low, high) ADD(name, low, high, store(results, glibc::name(load(x), load(y))))
#include "functions.def"
    ADD(sincos, -10, 10, sincos_of_vector(x, y, results))
    run(contests);
}
