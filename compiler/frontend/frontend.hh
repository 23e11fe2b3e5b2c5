// The front end: a .bc file becomes an IR module. This header needs no Clang.
#pragma once

#include "ir/ir.hh"
#include "options.hh"
#include "syntax/unsaved_files.hh"

#include <functional>

namespace bacon {
class Diagnostics;
}

namespace bacon::frontend {

struct Translation {
    /// After an error it has only the kernels that are sound, for the passes to find their errors.
    std::optional<ir::Module> module;
    std::vector<std::string> files_read; ///< Those on disk, for a depfile. The .bc file is first.
    std::map<std::string, bool> paths_tried; ///< All that were looked for, with whether they exist.
};

/// Parses, checks and lowers the file at `path`. The module is named after its base name.
[[nodiscard]] Translation translate(
    const std::string& path, const Options& options, Diagnostics& diagnostics,
    const UnsavedFiles& unsaved = {}, const std::function<void()>& before_lowering = [] {});

} // namespace bacon::frontend
