#include "driver/installation.hh"

namespace bacon::driver {
namespace {

namespace fs = std::filesystem;

fs::path prefix() { return own_program().parent_path().parent_path(); }

std::string escaped(const fs::path& path) {
    constexpr std::string_view special = " \t\"#$&'()*;<>?[\\]`{|}";
    std::string text;
    for (const char letter : path.string()) {
        if (special.find(letter) != std::string_view::npos) text += '\\';
        text += letter;
    }
    return text;
}

} // namespace

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

fs::path runtime_headers() { return prefix() / "include"; }

fs::path library_copy() { return prefix() / "share/bacon/library"; }

fs::path helper_program(const std::string& name) { return prefix() / "libexec/bacon" / name; }

std::string host_compile_flags() { return "-I" + escaped(runtime_headers()); }

std::string host_link_flags() {
    return escaped(prefix() / "lib/libbacon.a") + " " + RUNTIME_LINK_FLAGS;
}

} // namespace bacon::driver
