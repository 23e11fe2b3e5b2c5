#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace bacon {

enum class Checks { report, skip, off };

enum class Optimisation {
#define OPTIMISATION(name) name,
#include "optimisations.def"
};

constexpr auto optimisation_names = std::to_array<std::string_view>({
#define OPTIMISATION(name) #name,
#include "optimisations.def"
});

/// What the command line asks of one compilation.
struct Options {
    std::vector<std::string> include_folders;
    std::vector<std::string> defines; ///< `NAME` or `NAME=VALUE`.
    Checks checks = Checks::report;
    bool exact = false;

    // For Bacon's own tests, and for finding its faults.
    bool oracle = false;             ///< Print the unoptimised IR as serial C++, and no OpenCL.
    bool verify = false;             ///< Verify the IR after every pass.
    std::string print_after;         ///< A pass, after which the IR goes to standard error.
    std::set<Optimisation> disabled; ///< Optimisations to leave out.
};

} // namespace bacon
