#include "driver/shared_library.hh"

#include "driver/files.hh"
#include "driver/installation.hh"
#include "emit/quote.hh"
#include "emit/wrapper/makefile.hh"
#include "support/environment.hh"

#include <fmt/format.h>

#include <cstdlib>

namespace bacon::driver {
namespace {

std::string_view host_compiler() {
    const std::string_view chosen = Bacon::detail::environment("CXX");
    return chosen.empty() ? "c++" : chosen;
}

} // namespace

std::string library_command() {
    const std::string flags =
        fmt::format("-shared -w -I{} {}", emit::shell_word(runtime_headers().string()),
                    Bacon::detail::environment("CXXFLAGS"));
    return fmt::format("{} {}", host_compiler(), emit::compile_flags(flags));
}

std::string compile_library(const std::string& source) {
    std::string name = std::filesystem::temp_directory_path() / "bacon-XXXXXX";
    if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), name);
    const Removal folder(name);
    write_all_or_none({{folder.path / "plugin.cc", source}});
    const std::string command = fmt::format("{0} -o {1}/plugin.so {1}/plugin.cc >&2",
                                            library_command(), emit::shell_word(name));
    if (std::system(command.c_str()) == 0) {
        if (auto bytes = read_file(folder.path / "plugin.so")) return *bytes;
    }
    throw std::runtime_error(fmt::format("'{}' did not compile SETUP; on a processor other than "
                                         "x86-64 and AArch64, CXX must name a C++17 compiler",
                                         host_compiler()));
}

} // namespace bacon::driver
