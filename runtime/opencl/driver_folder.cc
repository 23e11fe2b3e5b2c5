#include "opencl/driver_folder.hh"

#include "support/draft.hh"
#include "support/environment.hh"

#include <fcntl.h>
#include <filesystem>
#include <sys/resource.h>
#include <unistd.h>

namespace Bacon::inline BACON_ABI::detail {
namespace {

namespace fs = std::filesystem;

/// PoCL writes out each source with all of OpenCL's declarations.
constexpr std::size_t declarations_bytes = 1 << 20;
constexpr std::size_t ample_bytes = 8 << 20;

fs::path folder_of_pocl() {
    if (fs::path chosen = environment("POCL_CACHE_DIR"); !chosen.empty()) return chosen;
    const fs::path xdg = environment("XDG_CACHE_HOME");
    const fs::path home = environment("HOME");
    const fs::path base = !xdg.empty() ? xdg : !home.empty() ? home / ".cache" : "/tmp";
    return base / (environment("POCL_KERNEL_CACHE") == "0" ? "pocl/uncached" : "pocl/kcache");
}

/// Only a trial meets a quota. Gives an `errno`, or 0.
int try_to_write(const fs::path& folder, std::size_t bytes) try {
    rlimit largest_file{};
    if (getrlimit(RLIMIT_FSIZE, &largest_file) == 0 && largest_file.rlim_cur < bytes) return EFBIG;
    const Draft trial(folder / ".bacon-", S_IRUSR | S_IWUSR);
    const int file = ::open(trial.path().c_str(), O_WRONLY | O_CLOEXEC);
    if (file < 0) return errno;
    const int error = posix_fallocate(file, 0, static_cast<off_t>(bytes));
    close(file);
    return error;
} catch (const std::system_error& error) {
    return error.code().value();
}

std::optional<std::string> lack_of_room(const OpenClDevice& device, std::size_t bytes) {
    const fs::path temporary = environment("TMPDIR");
    const fs::path folder = device.is_pocl      ? folder_of_pocl()
                            : temporary.empty() ? "/tmp"
                                                : temporary;
    const int error = try_to_write(folder, bytes);
    if (error != ENOSPC && error != EDQUOT && error != EFBIG) return std::nullopt;
    return "the driver of " + device.name + " has no room to write in " + folder.string() + ": " +
           std::generic_category().message(error) +
           (error == EFBIG   ? "; raise the limit on a file's size (ulimit -f)"
            : device.is_pocl ? "; free some disk space, or set POCL_CACHE_DIR"
                             : "; free some disk space, or set TMPDIR");
}

/// Near its start, a binary of PoCL's names the folder that it unpacks to, as in `MN/OEGJ...`.
bool is_unpacked(std::string_view binary) {
    constexpr std::size_t name_length = 40;
    const std::string_view header = binary.substr(0, 128);
    for (std::size_t start = 0; start + name_length <= header.size(); ++start) {
        const std::string_view name = header.substr(start, name_length);
        if (name[2] != '/' || name.find_first_not_of("ABCDEFGHIJKLMNOP/") != name.npos) continue;
        return access((folder_of_pocl() / name / "program.bc").c_str(), R_OK) == 0;
    }
    return false;
}

} // namespace

std::optional<std::string> lack_of_room_to_compile(const OpenClDevice& device,
                                                   std::string_view source) {
    if (!device.is_pocl) return std::nullopt;
    return lack_of_room(device, declarations_bytes + 8 * source.size());
}

std::optional<std::string> lack_of_room_to_load(const OpenClDevice& device,
                                                std::string_view binary) {
    if (!device.is_pocl || is_unpacked(binary)) return std::nullopt;
    return lack_of_room(device, 2 * binary.size()); // Its many small files each take whole blocks.
}

std::optional<std::string> lack_of_ample_room(const OpenClDevice& device) {
    return lack_of_room(device, ample_bytes);
}

} // namespace Bacon::inline BACON_ABI::detail
