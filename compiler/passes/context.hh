#pragma once

#include "messages/location.hh"
#include "options.hh"

#include <string_view>

namespace bacon {
class Diagnostics;
}

namespace bacon::passes {

/// One line of `--explain`.
struct Note {
    Location where;
    std::string topic; ///< An optimisation's name as `--disable` takes it, or "slow".
    std::string text;
};

struct Context {
    const Options& options;
    Diagnostics& diagnostics;
    std::vector<Note> notes;

    [[nodiscard]] bool allows(const char* optimisation) const {
        return !options.disabled.contains(optimisation);
    }

    /// Says a thing once, however many copies inlining and the variants make of its cause.
    void note(Location where, const std::string& topic, const std::string& text) {
        for (const Note& old : notes) {
            if (old.where.line == where.line && old.topic == topic && old.text == text) return;
        }
        notes.push_back({where, topic, text});
    }
};

} // namespace bacon::passes
