#include "driver/plugin.hh"

#include "driver/files.hh"
#include "driver/installation.hh"
#include "emit/quote.hh"
#include "emit/wrapper/makefile.hh"
#include "support/disk_cache.hh"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

namespace bacon::driver {
namespace {

namespace fs = std::filesystem;

constexpr off_t ample_bytes = 16 << 20;
/// What a kernel's machine code may call, beyond the runtime that loads it.
constexpr const char* maths_libraries = "-Wl,--as-needed -lsleef -lm";

std::string environment(const char* name, const std::string& otherwise = "") {
    const char* value = std::getenv(name);
    return value && *value ? value : otherwise;
}

/// As in make, `$CXX` and `$CXXFLAGS` are shell words.
std::string compiler_command() {
    const std::string flags =
        fmt::format("-shared -w -I{} {}", emit::shell_word(runtime_headers().string()),
                    environment("CXXFLAGS"));
    return environment("CXX", "c++") + " " + emit::compile_flags(flags);
}

std::string headers_text() {
    std::set<fs::path> headers;
    for (const auto& entry : fs::recursive_directory_iterator(runtime_headers())) {
        if (entry.is_regular_file()) headers.insert(entry.path());
    }
    std::string text;
    for (const fs::path& header : headers) text += read_file(header).value_or("");
    return text;
}

/// For after a compiler has failed, and has removed its own files.
void require_room_in(const fs::path& folder) {
    const int trial = open((folder / "trial").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IWUSR);
    const int error = trial < 0 ? errno : posix_fallocate(trial, 0, ample_bytes);
    if (trial >= 0) close(trial);
    if (error != ENOSPC && error != EDQUOT && error != EFBIG) return;
    throw std::system_error(error, std::generic_category(),
                            "there is no room to compile the kernel's wrapper in " +
                                folder.parent_path().string() + " (TMPDIR)");
}

std::string compile(const std::string& command, const std::string& source) {
    const HeldInterrupts held;
    const fs::path parent = environment("TMPDIR", "/tmp");
    std::string name = parent / "bacon-XXXXXX";
    if (!mkdtemp(name.data())) {
        throw std::system_error(errno, std::generic_category(),
                                "cannot make a folder in " + parent.string() + " (TMPDIR)");
    }
    const Removal folder(name);
    write_all_or_none({{folder.path / "plugin.cc", source}});
    // The compiler's own temporary files go there too, since it may be stopped.
    if (run_interruptibly(
            fmt::format("export TMPDIR={1}; {0} -o {1}/plugin.so {1}/plugin.cc {2} >&2", command,
                        emit::shell_word(name), maths_libraries))) {
        if (auto bytes = read_file(folder.path / "plugin.so")) return *bytes;
    }
    require_room_in(folder.path);
    throw std::runtime_error(
        fmt::format("'{}' did not compile the kernel's wrapper; CXX must name a C++17 compiler",
                    environment("CXX", "c++")));
}

} // namespace

std::string build_plugin(const std::string& source) {
    const std::string command = compiler_command();
    const Bacon::detail::CacheEntry entry("plugins", {command, headers_text(), source});
    if (auto cached = entry.load()) return *cached;
    std::string bytes = compile(command, source);
    entry.store([&] { return bytes; });
    return bytes;
}

} // namespace bacon::driver
