#pragma once

#include <sys/stat.h>

#include <ctime>
#include <map>
#include <string>
#include <utility>

namespace bacon {

/// Notices when files change, appear or vanish. It goes by their names, so it also sees an editor
/// put a new file in place of the old, and works on any file system.
class FileStamps {
  public:
    using Moment = std::pair<std::time_t, long>; ///< Seconds and nanoseconds.

    [[nodiscard]] static Moment now() {
        timespec time{};
        clock_gettime(CLOCK_REALTIME, &time);
        return {time.tv_sec, time.tv_nsec};
    }

    /// A new file counts as changed if that has happened since it may have been read.
    void add(const std::string& path, Moment read_after = now()) {
        const Stamp stamp = stamp_of(path);
        const bool is_stale = read_after < stamp.changed && stamp.changed <= now();
        stamps.try_emplace(path, is_stale ? Stamp() : stamp);
    }

    /// Since they were added, or since the last call.
    [[nodiscard]] bool have_changed() {
        bool differ = false;
        for (auto& [path, stamp] : stamps) {
            const Stamp before = std::exchange(stamp, stamp_of(path));
            differ |= stamp != before;
        }
        return differ;
    }

  private:
    struct Stamp {
        ino_t identity = 0;
        off_t bytes = 0;
        Moment changed;

        friend bool operator==(const Stamp&, const Stamp&) = default;
    };

    /// Of a folder or a pipe, only that it is there.
    static Stamp stamp_of(const std::string& path) {
        struct stat file {};
        if (stat(path.c_str(), &file) != 0) return {};
        if (!S_ISREG(file.st_mode)) return {file.st_ino};
        return {file.st_ino, file.st_size, {file.st_ctim.tv_sec, file.st_ctim.tv_nsec}};
    }

    std::map<std::string, Stamp> stamps;
};

} // namespace bacon
