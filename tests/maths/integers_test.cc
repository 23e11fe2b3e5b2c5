// The integer built-ins give in machine code what they give on the host, at every type.
#include "gen/InLanes.hh"
#include "gen/InScalars.hh"
#include "gen/InVectors.hh"

#include <Bacon/detail/Builtins.hh>
#include <gtest/gtest.h>

#include <random>

namespace {

template <class T>
std::vector<T> telling_values() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{0, 1, 2, static_cast<T>(-1), Limits::min(), Limits::max()};
    std::mt19937_64 random(1);
    for (int i = 0; values.size() < 16; ++i)
        values.push_back(static_cast<T>(static_cast<T>(random()) >> i * Limits::digits / 12));
    return values;
}

template <class Kernels, class T, class... Arrays>
void expect_as_on_host(Bacon::Array2D<T> (Kernels::*kernel)(Arrays...) const) {
    using namespace Bacon::detail::builtin;
    const std::vector<T> values = telling_values<T>();
    std::vector<T> a, b, c;
    for (int i = 0; i < 16 * 16 * 16; ++i) {
        a.push_back(values[i % 16]);
        b.push_back(values[i / 16 % 16]);
        c.push_back(values[i / 256]);
    }
    const auto results =
        (Kernels().*kernel)(Bacon::Array<T>(a), Bacon::Array<T>(b), Bacon::Array<T>(c));
    for (int i = 0; i < results.cols(); ++i) {
        const std::array expected{clz(a[i]),           popcount(a[i]),
                                  add_sat(a[i], b[i]), sub_sat(a[i], b[i]),
                                  mul_hi(a[i], b[i]),  mad_sat(a[i], b[i], c[i])};
        for (int row = 0; row < results.rows(); ++row) {
            ASSERT_EQ(results.get(row, i), expected.at(row))
                << "row " << row << " of " << +a[i] << ", " << +b[i] << ", " << +c[i];
        }
    }
}

template <class Kernels>
void expect_every_type_as_on_host() {
    expect_as_on_host(&Kernels::chars);
    expect_as_on_host(&Kernels::uchars);
    expect_as_on_host(&Kernels::shorts);
    expect_as_on_host(&Kernels::ushorts);
    expect_as_on_host(&Kernels::ints);
    expect_as_on_host(&Kernels::uints);
    expect_as_on_host(&Kernels::longs);
    expect_as_on_host(&Kernels::ulongs);
}

TEST(Integers, InLanes) { expect_every_type_as_on_host<InLanes>(); }

TEST(Integers, InScalars) { expect_every_type_as_on_host<InScalars>(); }

TEST(Integers, InVectors) {
    expect_as_on_host(&InVectors::chars);
    expect_as_on_host(&InVectors::ulongs);
}

} // namespace
