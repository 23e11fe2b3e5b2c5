#pragma once

#include "messages/notes.hh"
#include "options.hh"

#include <iosfwd>

namespace bacon {

class Diagnostics;

/// What the passes are told about one kernel, and where they say things.
struct Context {
    const Options& options;
    Diagnostics& diagnostics;
    std::ostream& trace;       ///< For `--print-after`.
    bool is_explained = false; ///< Whether anyone reads `notes`, some of which take time to find.
    Notes notes;

    [[nodiscard]] bool allows(Optimisation optimisation) const {
        return !options.disabled.contains(optimisation);
    }
};

} // namespace bacon
