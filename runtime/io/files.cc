#include "io/files.hh"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

namespace Bacon::inline BACON_ABI::detail {
namespace {

namespace fs = std::filesystem;

Problem cannot(const std::string& action, int error = errno) {
    return {"cannot " + action + ": " + std::generic_category().message(error)};
}

void write_directly(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    std::ofstream out(path, std::ios::binary);
    if (!out) throw cannot("write");
    write(out);
    out.close();
    if (!out) throw cannot("write");
}

/// A name beside a target, so that renaming is atomic. Whatever is left under it is removed.
struct Draft {
    explicit Draft(const fs::path& target)
        : path(target.parent_path() / (".bacon-" + std::to_string(getpid()) + "-" +
                                       std::to_string(std::random_device()()))) {}
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { unlink(path.c_str()); }

    fs::path path;
};

} // namespace

std::string extension_of(const std::string& path) {
    std::string extension = fs::path(path).extension();
    for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return extension;
}

InputFile::InputFile(const std::string& path) : file(std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (!file) throw cannot("open");
}

std::size_t InputFile::read(void* into, std::size_t bytes) {
    const std::size_t got = bytes == 0 ? 0 : std::fread(into, 1, bytes, file.get());
    if (std::ferror(file.get())) throw cannot("read");
    return got;
}

std::string InputFile::read_rest() {
    std::string bytes;
    for (std::size_t wanted = bytes_left().value_or(0) + 1;; wanted = chunk_bytes) {
        const std::size_t had = bytes.size();
        bytes.resize(had + wanted);
        bytes.resize(had + read(&bytes[had], wanted));
        if (bytes.size() < had + wanted) return bytes;
    }
}

std::optional<std::uint64_t> InputFile::bytes_left() const {
    struct stat status {};
    if (fstat(fileno(file.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return std::max<std::int64_t>(0, status.st_size - ftello(file.get()));
}

void require_writable(const std::string& path) {
    if (access(path.c_str(), W_OK) == 0) return;
    const fs::path folder = fs::path(path).parent_path() / ".";
    if (errno != ENOENT || access(folder.c_str(), W_OK) != 0) throw cannot("write");
}

void replace_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
    require_writable(path);
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) return write_directly(path, write);

    std::error_code error;
    const fs::path target = exists ? fs::canonical(path, error) : fs::path(path);
    if (error) throw cannot("write", error.value());
    const Draft draft(target);
    write_directly(draft.path, [&](std::ostream& out) {
        if (exists) chmod(draft.path.c_str(), old.st_mode & ACCESSPERMS);
        write(out);
    });
    if (std::rename(draft.path.c_str(), target.c_str()) != 0) throw cannot("write");
}

} // namespace Bacon::inline BACON_ABI::detail
