#include "driver/plugin.hh"

#include "driver/files.hh"
#include "driver/installation.hh"
#include "emit/quote.hh"
#include "emit/wrapper/makefile.hh"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <map>
#include <set>

namespace bacon::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_cached_bytes = 200 << 20;
constexpr off_t ample_bytes = 16 << 20;
constexpr std::size_t digest_length = 32;

std::string environment(const char* name, const std::string& otherwise = "") {
    const char* value = std::getenv(name);
    return value && *value ? value : otherwise;
}

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// Empty if there is nowhere to cache.
fs::path cache_folder() {
    if (const fs::path chosen = environment("BACON_CACHE_DIR"); !chosen.empty())
        return chosen / "plugins";
    fs::path base = environment("XDG_CACHE_HOME");
    if (!base.is_absolute()) base = fs::path(environment("HOME")) / ".cache";
    return base.is_absolute() ? base / "bacon/plugins" : "";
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
    if (run_interruptibly(fmt::format("export TMPDIR={1}; {0} -o {1}/plugin.so {1}/plugin.cc >&2",
                                      command, emit::shell_word(name)))) {
        if (auto bytes = read_file(folder.path / "plugin.so")) return *bytes;
    }
    require_room_in(folder.path);
    throw std::runtime_error(
        fmt::format("'{}' did not compile the kernel's wrapper; CXX must name a C++17 compiler",
                    environment("CXX", "c++")));
}

/// An entry is a digest and then the bytes, since a damaged library would crash whoever loads it.
std::optional<std::string> fetch(const fs::path& entry) {
    const std::string stored = read_file(entry).value_or("");
    if (stored.size() < digest_length) return std::nullopt;
    std::string bytes = stored.substr(digest_length);
    if (!stored.starts_with(digest(bytes))) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
    return bytes;
}

void drop_least_recent(const fs::path& folder) {
    std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
    for (const auto& entry : fs::directory_iterator(folder)) {
        if (entry.path().extension() == ".plugin")
            newest_first.emplace(entry.last_write_time(), entry);
    }
    std::uintmax_t bytes = 0;
    for (const auto& [time, entry] : newest_first) {
        bytes += entry.file_size();
        if (bytes > most_cached_bytes) fs::remove(entry);
    }
}

void store(const fs::path& entry, const std::string& bytes) {
    try {
        write_all_or_none({{entry, digest(bytes) + bytes}});
        drop_least_recent(entry.parent_path());
    } catch (const std::runtime_error&) {
        // The next run compiles again.
    }
}

} // namespace

std::string build_plugin(const std::string& source) {
    const std::string command = compiler_command();
    const fs::path folder = cache_folder();
    if (folder.empty()) return compile(command, source);

    const fs::path entry = folder / (digest(command + headers_text() + source) + ".plugin");
    if (auto cached = fetch(entry)) return *cached;
    std::string bytes = compile(command, source);
    store(entry, bytes);
    return bytes;
}

} // namespace bacon::driver
