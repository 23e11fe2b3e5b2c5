// A workload is a program that sets up one contest between a kernel and its peer, and then times
// either side whenever bench/run asks.
#pragma once

#include <Bacon/Array.hh>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// The words that a row of rows.py gives to its workload.
struct Arguments {
    std::vector<std::string> words;

    [[nodiscard]] const std::string& word(int index) const { return words.at(index); }
    [[nodiscard]] int number(int index) const { return std::stoi(word(index)); }
};

/// Each workload defines this.
void workload(const Arguments& arguments);

using Side = std::function<void()>;

struct Contest {
    double work; ///< In any unit that is proportional to the operations.
    Side ours;
    std::vector<Side> peers; ///< The fastest one counts.
    /// Between the results, after our side and then each peer has run once.
    std::function<double()> difference;
    double tolerance = 0;
    std::string note = {}; ///< What the report should say about the peer.
};

void serve(const Contest& contest);

/// The next of a fixed sequence, in [low, high).
float random_in(float low, float high);

template <class Array>
Array randomised(Array array, float low = -1, float high = 1) {
    for (auto& element : array) element = random_in(low, high);
    return array;
}

/// A side that drops its last result before it makes the next, as a caller's loop would.
template <class Result, class Call>
Side into(Result& result, Call call) {
    return [&result, call] {
        result = {};
        result = call();
    };
}

enum class Norm {
    worst, ///< The largest difference over the largest value.
    mean,  ///< The same for sums: for chaotic work, where rounding sends a few results far off.
};

/// Between arrays of scalars or of vectors. Infinite where either has a NaN.
template <class T>
double difference(const Bacon::Array<T>& ours, const Bacon::Array<T>& theirs,
                  Norm norm = Norm::worst) {
    using Parts = Bacon::detail::Components<T>;
    if (ours.size() != theirs.size()) return INFINITY;
    const auto combine = [norm](double a, double b) {
        return norm == Norm::worst ? std::max(a, b) : a + b;
    };
    double error = 0;
    double scale = 0;
    const T* counterpart = theirs.begin();
    for (T found : ours) {
        T expected = *counterpart++;
        for (int i = 0; i < Parts::count; ++i) {
            const double value = Parts::at(expected, i);
            const double gap = std::abs(Parts::at(found, i) - value);
            if (std::isnan(gap)) return INFINITY;
            error = combine(error, gap);
            scale = combine(scale, std::abs(value));
        }
    }
    return error / scale;
}

} // namespace bench
