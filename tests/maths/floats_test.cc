// Every maths built-in keeps to OpenCL's bound in machine code, and prints its worst error.
// MATHS_ROUNDS sets how many times random arguments are drawn from each range.
#include "gen/InExactLanes.hh"
#include "gen/InLanes.hh"
#include "gen/InScalars.hh"
#include "gen/InVectors.hh"
#include "truth.hh"
#include "ulps.hh"

#include <gtest/gtest.h>

#include <bit>
#include <numeric>
#include <random>
#include <set>

namespace {

template <class T>
struct Function {
    std::string name;
    double bound;
    long double (*truth)(T x, T y, T z, int n);
};

/// The bound 0 is checked in the type itself, since rounding twice could miss the nearest.
template <class T>
const std::vector<Function<T>> functions{
#define FUNCTION(name, arguments, bound)                                                           \
    {#name, bound, [](T a, T b, T c, [[maybe_unused]] int n) -> long double {                      \
         using Precise = std::conditional_t<(bound) == 0, T, long double>;                         \
         [[maybe_unused]] const Precise x = a, y = b, z = c;                                       \
         return static_cast<Precise>(truth::name arguments); /* NOLINT(*-macro-parentheses) */     \
     }},
#include "functions.def"
#undef FUNCTION
};

template <class T>
struct Arguments {
    std::vector<T> x, y, z;
    std::vector<int> n;

    void add(T a, T b, T c, int whole) {
        x.push_back(a);
        y.push_back(b);
        z.push_back(c);
        n.push_back(whole);
    }

    template <class Kernel>
    [[nodiscard]] Bacon::Array2D<T> given_to() const {
        const Bacon::Array<T> a(x), b(y), c(z);
        if constexpr (std::is_same_v<T, float>)
            return Kernel().floats(a, b, c, Bacon::Array<int>(n));
        else
            return Kernel().doubles(a, b, c, Bacon::Array<int>(n));
    }
};

template <class T>
void add_special_values(Arguments<T>& arguments) {
    using Limits = std::numeric_limits<T>;
    const T last_half = 1 / Limits::epsilon() - T(0.5);
    std::vector<T> values{0, 0.25, std::nextafter(T(0.5), T(0)), 0.5, 1 - Limits::epsilon() / 2, 1};
    values.insert(values.end(), {1 + Limits::epsilon(), 1.5, 2, 3, 1e10, 1e25, INFINITY, NAN});
    values.insert(values.end(), {Limits::denorm_min(), Limits::min() / 3, Limits::min()});
    values.insert(values.end(), {last_half, 2 * last_half, Limits::max() / 3, Limits::max()});
    // Just short of where the exponentials overflow.
    const long double most = Limits::max();
    for (const auto limit : {std::log(most), std::log(2 * most), std::log2(most), std::log10(most)})
        values.push_back(std::nextafter(static_cast<T>(limit), T(0)));
    values.push_back(
        static_cast<T>(sizeof(T) == 4 ? 4.08e36 : 2.559e305)); // And where lgamma does.
    for (const T value : std::vector(values)) values.push_back(-value);
    std::vector wholes{0, INT_MIN};
    for (const int whole : {1, 2, 3, 127, 150, 276, 1023, 1075, 2097, (1 << 29) + 31, INT_MAX})
        wholes.insert(wholes.end(), {whole, -whole});
    for (std::size_t j = 0; j < values.size(); ++j) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            arguments.add(values[i], values[j], values[(i + j) % values.size()],
                          wholes[j % wholes.size()]);
        }
    }
}

template <class T>
void add_random_values(Arguments<T>& arguments, int rounds) {
    std::mt19937_64 random(1);
    const auto within = [&](double limit) {
        return static_cast<T>(std::uniform_real_distribution(-limit, limit)(random));
    };
    const auto any = [&] {
        using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        const T value = std::bit_cast<T>(static_cast<Bits>(random()));
        return std::isnan(value) ? T(0) : value;
    };
    const auto add = [&](T x, double other_limit) {
        const T y = within(other_limit);
        arguments.add(x, y, -x * y, static_cast<int>(within(other_limit)));
    };
    const double exponents = std::numeric_limits<T>::max_exponent;
    for (int round = 0; round < rounds; ++round) {
        const std::array three{any(), any(), any()};
        arguments.add(three[0], three[1], three[2], static_cast<int>(within(2 * exponents)));
        add(any(), 4);
        add(std::exp2(within(30)), 8);
        for (const double limit : {1.0, 4.0, 40.0, 1.2 * exponents})
            add(within(limit), 100 / limit);
        add(1 + within(0.01), 10000);
        add(std::round(within(2000)) / 4, 10);
        add(static_cast<T>(std::round(within(20000)) * truth::pi / 2), 10);
    }
}

template <class T>
Arguments<T> test_arguments() {
    const char* rounds = std::getenv("MATHS_ROUNDS");
    Arguments<T> arguments;
    add_special_values(arguments);
    add_random_values(arguments, rounds ? std::stoi(rounds) : 2000);
    while (arguments.x.size() % 16 != 0) arguments.add(0, 0, 0, 0);
    return arguments;
}

template <class T>
double error_of(const Function<T>& function, T got, long double truth) {
    // Either zero is the larger.
    static const std::set<std::string> choosers{"fmax", "fmin", "maxmag", "minmag"};
    if (got == 0 && truth == 0 && choosers.contains(function.name)) return 0;
    if (std::isnan(truth) && function.name == "lgamma_r_sign") return 0;
    // Near its zeros, only the absolute error is small.
    if (std::abs(truth) < 1 && function.name == "lgamma")
        return static_cast<double>(std::abs(got - truth)) / std::numeric_limits<T>::epsilon();
    return ulps(got, truth);
}

template <class T, class... Kernels>
void expect_within_bounds() {
    const Arguments<T> given = test_arguments<T>();
    const std::size_t count = given.x.size();
    const std::array results{given.template given_to<Kernels>()...};
    for (std::size_t row = 0; row < functions<T>.size(); ++row) {
        const Function<T>& function = functions<T>[row];
        std::vector<long double> truths;
        truths.reserve(count);
        for (std::size_t i = 0; i < count; ++i)
            truths.push_back(function.truth(given.x[i], given.y[i], given.z[i], given.n[i]));
        std::printf("%-16s", function.name.c_str());
        for (std::size_t kernel = 0; kernel < results.size(); ++kernel) {
            const T* got = results[kernel].ptr() + row * count;
            double worst = 0;
            std::size_t at = 0;
            for (std::size_t i = 0; i < count; ++i) {
                const double error = error_of(function, got[i], truths[i]);
                if (error > worst) worst = error, at = i;
            }
            std::printf(" %5.2f", worst);
            EXPECT_LE(worst, function.bound)
                << std::setprecision(17) << function.name << " in kernel " << kernel << " gives "
                << got[at] << " for x = " << given.x[at] << ", y = " << given.y[at]
                << ", z = " << given.z[at] << ", n = " << given.n[at];
        }
        std::puts("");
    }
}

template <class T, class Kernel>
void expect_independent_lanes() {
    const Arguments<T> given = test_arguments<T>();
    const std::size_t count = given.x.size();
    // Sorting them gives each lane neighbours like itself, where it had wildly different ones.
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::fmax(std::abs(given.x[i]), 0); });
    Arguments<T> sorted;
    for (const std::size_t i : order) sorted.add(given.x[i], given.y[i], given.z[i], given.n[i]);
    const auto among_strangers = given.template given_to<Kernel>();
    const auto among_peers = sorted.template given_to<Kernel>();
    for (std::size_t row = 0; row < functions<T>.size(); ++row) {
        const T* first = among_strangers.ptr() + row * count;
        const T* second = among_peers.ptr() + row * count;
        int differences = 0;
        for (std::size_t i = 0; i < count; ++i)
            differences += first[order[i]] != second[i] && ulps(first[order[i]], second[i]) != 0;
        EXPECT_EQ(differences, 0) << functions<T>[row].name;
    }
}

/// OpenCL does not ask for this, but `floor(log10(x))` and its like depend on it.
template <class T>
void expect_whole_results(const std::string& name, int count, T (*argument_for)(int)) {
    Arguments<T> given;
    for (int n = 0; n < count; ++n) given.add(argument_for(n), 0, 0, 0);
    const auto row = std::ranges::find(functions<T>, name, &Function<T>::name);
    for (const auto& results :
         {given.template given_to<InLanes>(), given.template given_to<InScalars>()}) {
        for (int n = 0; n < count; ++n)
            ASSERT_EQ(results.get(static_cast<int>(row - functions<T>.begin()), n), n) << name;
    }
}

template <class T>
void expect_whole_roots_and_logarithms() {
    using Limits = std::numeric_limits<T>;
    expect_whole_results<T>("cbrt", 256, [](int n) { return static_cast<T>(n * n * n); });
    expect_whole_results<T>("log2", Limits::max_exponent,
                            [](int n) { return std::ldexp(T(1), n); });
    expect_whole_results<T>("log10", Limits::max_exponent10 + 1,
                            [](int n) { return static_cast<T>(std::pow(10.0L, n)); });
}

TEST(Floats, HaveWholeRootsAndLogarithms) { expect_whole_roots_and_logarithms<float>(); }

TEST(Doubles, HaveWholeRootsAndLogarithms) { expect_whole_roots_and_logarithms<double>(); }

TEST(Floats, StayWithinOpenClsBounds) {
    expect_within_bounds<float, InLanes, InScalars, InVectors, InExactLanes>();
}

TEST(Doubles, StayWithinOpenClsBounds) {
    expect_within_bounds<double, InLanes, InScalars, InVectors, InExactLanes>();
}

TEST(Floats, DoNotDependOnOtherLanes) {
    expect_independent_lanes<float, InLanes>();
    expect_independent_lanes<float, InExactLanes>();
}

TEST(Doubles, DoNotDependOnOtherLanes) {
    expect_independent_lanes<double, InLanes>();
    expect_independent_lanes<double, InExactLanes>();
}

TEST(Floats, AreTestedInEveryFunctionOfTheDevice) {
    const auto expect_tested = [](const std::string& name, const std::string& kind) {
        if (kind != "floating device") return;
        EXPECT_EQ(std::ranges::count(functions<float>, name, &Function<float>::name), 1) << name;
    };
#define BUILTIN(name, arity, domain, source) expect_tested(#name, #domain " " #source);
#include "../../grammar/builtins.def"
}

TEST(Floats, AreTheSameAloneAsInAVector) {
    constexpr int count = 100;
    Bacon::Array<float> scalars(8 * count);
    for (int i = 0; i < 8 * count; ++i) scalars.set(i, static_cast<float>(i) / count);
    Bacon::Array<Bacon::float8> vectors(count);
    std::memcpy(vectors.ptr(), scalars.ptr(), scalars.byte_size());
    InVectors().cosh_twice(vectors, scalars);
    EXPECT_EQ(scalars.get(0), 1);
    EXPECT_EQ(std::memcmp(vectors.ptr(), scalars.ptr(), scalars.byte_size()), 0);
}

} // namespace
