// A row is a kernel, its other spellings and its peer, with data that is made only when it runs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace everyday {

/// A result of any type, flattened for comparing.
struct Numbers {
    std::vector<double> values;
    bool whole = true; ///< Whether all came from integers.
};

struct Tolerance {
    double worst; ///< For the largest difference over the largest value.
    double mean;  ///< For the sum of the differences over the sum of the values.
};

constexpr double unlimited =
    1e30; // The tables are compiled with -ffast-math, which has no infinity.

/// For bytes that are rounded from floats: a few may fall on the other side.
constexpr Tolerance rarely_one_level{.worst = 1.5 / 255, .mean = 1e-4};
/// Where rounding can flip a decision, and so send a few results far off.
constexpr Tolerance rare_outliers{.worst = unlimited, .mean = 1e-3};

/// An `extra` row counts in no mean, and runs only when it is named.
enum class Part { tuning, held_out, extra };

enum class Role { usual, spelling, in_order, peer };

struct Side {
    Role role;
    std::string label;
    std::function<void()> run;
    std::function<Numbers()> result; ///< Of the latest run.
};

using Sizes = std::vector<int>;

struct Row {
    std::string name;
    std::string title;
    Sizes sizes;
    /// Makes the data. The usual spelling is the first side, and a peer is the last.
    std::function<std::vector<Side>(const Sizes&)> prepare;
    std::optional<Tolerance> tolerance = {}; ///< If none: exact for integers, and 1e-4 for floats.
    Sizes sizes_in_sweep = {};
    std::string family = {};
    Part part = Part::tuning;

    [[nodiscard]] Row within(Tolerance given) const;
    /// Enters the row in the sweep, where each axis in turn varies while the others stay at these.
    [[nodiscard]] Row swept_around(const Sizes& others) const;
};

/// A global of this type adds its rows to all_rows().
struct Family {
    Family(const char* name, Part part, std::initializer_list<Row> rows);
};

std::vector<Row>& all_rows();

} // namespace everyday
