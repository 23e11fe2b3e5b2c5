#include "support/disk_cache.hh"

#include "support/digest.hh"
#include "support/draft.hh"
#include "support/environment.hh"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <unistd.h>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "Bacon binary 1\n";
constexpr std::size_t header_bytes = magic.size() + digest_length;
constexpr std::uint64_t largest_entry = 256 << 20;

fs::path cache_folder() {
    if (fs::path chosen = environment("BACON_CACHE_DIR"); !chosen.empty()) return chosen;
    if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "bacon";
    if (const fs::path home = environment("HOME"); home.is_absolute()) return home / ".cache/bacon";
    return {};
}

/// An entry of any release, or the draft of one. Whatever else is in the folder is left alone.
bool is_ours(const std::string& name) {
    return name.find_first_not_of("0123456789abcdef") == digest_length &&
           name[digest_length] == '.';
}

void trim(const fs::path& folder, std::uint64_t limit) {
    struct File {
        fs::file_time_type used;
        std::uint64_t bytes;
        fs::path path;
    };
    std::vector<File> files;
    std::error_code error;
    for (fs::directory_iterator file(folder, error), end; file != end; file.increment(error)) {
        const std::uint64_t bytes = file->file_size(error);
        if (!error && is_ours(file->path().filename()))
            files.push_back({file->last_write_time(error), bytes, file->path()});
    }
    std::ranges::sort(files, std::greater(), &File::used);
    std::uint64_t total = 0;
    for (const File& file : files) {
        total += file.bytes;
        if (total > limit) fs::remove(file.path, error);
    }
}

/// By way of a draft, so that no reader sees half of it.
bool replace_entry(const std::string& path, std::string_view contents) try {
    Draft draft(path + '.', S_IRUSR | S_IWUSR);
    std::ofstream out(draft.path(), Draft::open_mode);
    out << contents;
    out.close();
    if (out) draft.rename_to(path);
    return out.good();
} catch (const std::system_error&) {
    return false;
}

} // namespace

CacheEntry::CacheEntry(std::string_view subfolder, std::initializer_list<std::string_view> key)
    : name(digest(key)) {
    const fs::path folder = cache_folder();
    if (!folder.empty()) file = folder / subfolder / (name + ".bin");
}

/// The checksum covers the length, and the key too, so that a renamed entry is not trusted.
std::string CacheEntry::header(std::string_view binary) const {
    return std::string(magic) + digest({name, binary});
}

std::optional<std::string> CacheEntry::load() const {
    std::error_code error;
    const std::uint64_t bytes = fs::file_size(file, error); // Fails for all but regular files.
    if (error || bytes <= header_bytes || bytes > largest_entry) return std::nullopt;
    std::string contents(bytes, '\0');
    if (!std::ifstream(file, std::ios::binary).read(contents.data(), std::ssize(contents)))
        return std::nullopt;
    std::string binary = contents.substr(header_bytes);
    if (!contents.starts_with(header(binary))) return std::nullopt;
    fs::last_write_time(file, fs::file_time_type::clock::now(), error);
    return binary;
}

void CacheEntry::store(const std::function<std::string()>& binary, std::uint64_t limit) const {
    const fs::path folder = fs::path(file).parent_path();
    std::error_code error;
    fs::create_directories(folder, error);
    if (error || access(folder.c_str(), W_OK) != 0) return;
    const std::string bytes = binary();
    if (!bytes.empty() && replace_entry(file, header(bytes) + bytes)) trim(folder, limit);
}

} // namespace Bacon::inline BACON_ABI::detail
