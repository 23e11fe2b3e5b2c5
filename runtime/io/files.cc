#include "io/files.hh"

#include "io/word_reader.hh"
#include "support/draft.hh"
#include "support/watching.hh"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace Bacon::inline BACON_ABI::detail {
namespace {

namespace fs = std::filesystem;

Problem cannot(const std::string& action, int error = errno) {
    return {"cannot " + action + ": " + std::generic_category().message(error)};
}

void write_through(std::ofstream out, const std::function<void(std::ostream&)>& write) {
    if (!out) throw cannot("write");
    write(out);
    out.close();
    if (!out) throw cannot("write");
}

} // namespace

std::string extension_of(const std::string& path) {
    return in_lower_case(fs::path(path).extension().string());
}

InputFile::InputFile(const std::string& path) : file(std::fopen(path.c_str(), "rbe"), std::fclose) {
    const int error = errno;
    tell_watcher(path);
    if (!file) throw cannot("open", error);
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

void replace_file(const std::string& path, const std::function<void(std::ostream&)>& write) try {
    require_writable(path);
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_through(std::ofstream(path, std::ios::binary), write);

    const fs::path target = exists ? fs::canonical(path) : fs::path(path);
    Draft draft(target.parent_path() / ".bacon-", DEFFILEMODE);
    write_through(std::ofstream(draft.path(), Draft::open_mode), [&](std::ostream& out) {
        if (exists) chmod(draft.path().c_str(), old.st_mode & ACCESSPERMS);
        write(out);
    });
    draft.rename_to(target);
} catch (const std::system_error& error) {
    throw cannot("write", error.code().value());
}

} // namespace Bacon::inline BACON_ABI::detail
