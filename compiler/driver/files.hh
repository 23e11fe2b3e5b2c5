#pragma once

#include "driver/interrupts.hh"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bacon::driver {

struct OutputFile {
    std::filesystem::path path;
    std::string contents;
};

/// Nothing, if it cannot be read.
[[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& path);

/// Makes folders as needed. If any file cannot be written, throws and changes none. Each is
/// replaced in one step, and none is newer than those after it.
void write_all_or_none(const std::vector<OutputFile>& files);

/// Goes on after a short write, to learn its cause. Gives an `errno`, or 0.
[[nodiscard]] int write_in_full(int file, std::string_view bytes);

/// Removes a file or a folder on leaving the scope, which an interrupt waits for.
struct Removal {
    HeldInterrupts held;
    std::filesystem::path path;

    explicit Removal(std::filesystem::path path) : path(std::move(path)) {}
    Removal(const Removal&) = delete;
    Removal& operator=(const Removal&) = delete;
    ~Removal() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

} // namespace bacon::driver
