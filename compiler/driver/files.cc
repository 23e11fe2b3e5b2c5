#include "driver/files.hh"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <list>
#include <sstream>

namespace bacon::driver {
namespace {

namespace fs = std::filesystem;

std::runtime_error cannot_write(const fs::path& path, std::string_view cause) {
    return std::runtime_error(fmt::format("cannot write {}: {}", path.string(), cause));
}

/// Writes `file` under another name in the same folder.
void stage(const OutputFile& file, std::list<Removal>& staged) {
    std::error_code error;
    if (fs::exists(file.path, error) && !fs::is_regular_file(file.path, error)) {
        throw cannot_write(file.path, "it is not a plain file");
    }
    // Renaming onto a symbolic link would replace the link.
    const fs::path target = fs::weakly_canonical(fs::absolute(file.path), error);
    if (!error) fs::create_directories(target.parent_path(), error);
    if (error) throw cannot_write(file.path, error.message());

    staged.emplace_back(fmt::format("{}.{}-{}", target.string(), getpid(), staged.size()));
    const int draft =
        open(staged.back().path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    int cause = draft < 0 ? errno : write_in_full(draft, file.contents);
    if (draft >= 0 && close(draft) != 0 && cause == 0) cause = errno;
    if (cause != 0) throw cannot_write(file.path, std::strerror(cause));
}

} // namespace

std::optional<std::string> read_file(const fs::path& path) {
    const std::ifstream stream(path, std::ios::binary);
    if (!stream) return std::nullopt;
    std::ostringstream contents;
    contents << stream.rdbuf();
    return std::move(contents).str();
}

int write_in_full(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return errno;
        if (written > 0) bytes.remove_prefix(written);
    }
    return 0;
}

void write_all_or_none(const std::vector<OutputFile>& files) {
    std::list<Removal> staged;
    for (const OutputFile& file : files) stage(file, staged);
    for (const Removal& file : staged)
        fs::rename(file.path, fs::path(file.path).replace_extension());
}

} // namespace bacon::driver
