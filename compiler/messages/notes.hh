// What the passes did to a kernel, and why: the lines of `--explain`.
#pragma once

#include "messages/location.hh"

#include <string>
#include <vector>

namespace bacon {

/// notes.def has the text of each.
enum class Note {
#define NOTE(name, topic, text) name,
#include "messages/notes.def"
};

class Notes {
  public:
    struct Remark {
        Location where;
        std::string topic;
        std::string text;
    };

    /// Says a thing once, however many copies inlining and the variants make of its cause.
    void add(Location where, Note note, std::string subject = {}, std::string detail = {});

    /// The kernel's own first, and the rest in order of place.
    [[nodiscard]] std::vector<Remark> in_order() const;
    /// Each of those as `file:line: topic: text`.
    [[nodiscard]] std::string render(const std::vector<std::string>& files) const;

  private:
    struct Entry {
        Location where;
        Note note;
        std::string subject;
        std::string detail;
    };

    std::vector<Entry> entries;
};

} // namespace bacon
