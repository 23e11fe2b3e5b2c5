#pragma once

#include "ir/program.hh"
#include "options.hh"

namespace bacon::emit {

/// The statements of a kernel's C++ method. Its static data is in the namespace `tables`.
[[nodiscard]] std::string print_host(const ir::Program& program, const std::string& tables,
                                     const std::vector<std::string>& files, const Options& options);

/// A `Bacon::detail::Site`.
[[nodiscard]] std::string site_of(Location where, const std::vector<std::string>& files);

} // namespace bacon::emit
