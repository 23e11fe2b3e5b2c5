#pragma once

#include "ir/program.hh"
#include "options.hh"

#include <functional>

namespace bacon::emit {

/// How host code names what it has from its caller.
struct Caller {
    static constexpr int result = -1;

    std::string object; ///< A `Bacon::Kernel`.
    /// Gives an expression for a part of a parameter, or of the `result`.
    std::function<std::string(int parameter, const ir::Path& path)> part;
    std::string before_step; ///< A statement, or nothing.
};

/// For a method with the parameters `argument0`, `argument1`, ... and a variable `result`.
[[nodiscard]] Caller caller_of_method();

/// The C++ statements that run a kernel. Its static data is in the namespace `tables`.
[[nodiscard]] std::string print_host(const ir::Program& program, const std::string& tables,
                                     const Caller& caller, const std::vector<std::string>& files,
                                     const Options& options);

/// A `Bacon::detail::Site`.
[[nodiscard]] std::string site_of(Location where, const std::vector<std::string>& files);

} // namespace bacon::emit
