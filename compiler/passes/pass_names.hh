#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

namespace bacon::passes {

/// What `--print-after` takes, in the order of first running. docs/architecture.md describes them.
constexpr auto pass_names = std::to_array<std::string_view>(
    {"lower",       "own_reductions", "scalarise",  "promote",     "contract",    "arguments",
     "fold",        "hoist",          "pointers",   "prune",       "unroll",      "int_counters",
     "views",       "equal_results",  "slices",     "privatise",   "derive",      "gathers",
     "fusion",      "batches",        "lifetimes",  "zeroing",     "combine",     "few_slots",
     "unflatten",   "reductions",     "capture",    "specialise",  "powers",      "members",
     "loop_tests",  "inductions",     "thread",     "interior",    "diagonals",   "prove",
     "plain_loops", "lift",           "carry",      "forward",     "recurrences", "nests",
     "counts",      "channels",       "accumulate", "choose",      "unfuse",      "barriers",
     "packets",     "narrow",         "isolate",    "refill",      "split_loops", "counters",
     "spans",       "ends",           "mask",       "reciprocals", "shorten",     "coalesce",
     "jam",         "interleave",     "widen",      "prefetch",    "work_item",   "spread",
     "maths",       "addresses",      "guard",      "functions",   "merge",       "grid",
     "rows",        "deferred",       "numbers",    "serialise"});

/// One of `pass_names`. Any other text does not compile.
struct PassName {
    consteval PassName(const char* name) : text(name) {
        if (std::ranges::count(pass_names, text) == 0) throw std::logic_error("not in pass_names");
    }

    std::string_view text;
};

} // namespace bacon::passes
