// Collects the messages of one compilation, and prints them with the lines that they point at.
#pragma once

#include "messages/location.hh"

#include <fmt/format.h>

#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace bacon {

enum class Severity { note, warning, error };

/// messages.def has the text of each.
enum class Message {
#define MESSAGE(name, severity, text) name,
#include "messages/messages.def"
};

/// Whether `where` is `first` or `last`, or lies between them in one file.
[[nodiscard]] bool is_within(Location where, Location first, Location last);

struct SourceFile {
    std::string name; ///< A path, as the user or an `#include` gave it.
    std::string text; ///< Without a byte-order mark.
    Location included_at;

    /// Without its line break. Empty past the end.
    [[nodiscard]] std::string_view line(int number) const;
};

/// A change to the user's text that cures a message. An editor can make it.
struct Fix {
    struct Replacement {
        Location begin;
        Location end; ///< Just after the last byte.
        std::string text;
    };

    std::string title;
    std::vector<Replacement> replacements;
};

class Diagnostics {
  public:
    struct Line {
        Location where;
        Severity severity;
        std::string text;
    };
    struct Entry : Line {
        std::vector<Line> notes;
        std::vector<Fix> fixes;
    };

    /// How many errors are printed, and how many warnings.
    static constexpr int limit = 20;

    /// A note belongs to the error or warning before it. A repeat is dropped, with its notes.
    template <class... Arguments>
    void report(Location where, Message message, const Arguments&... arguments) {
        add(where, message, fmt::make_format_args(arguments...));
    }

    /// Belongs to the last error or warning, as a note does.
    void offer(Fix fix);

    /// Drops later messages about this text, where they would only follow from an earlier error.
    void mute(Location first, Location last) { muted.emplace_back(first, last); }
    void mute_all() { is_deaf = true; }
    [[nodiscard]] bool is_muted(Location where) const;
    [[nodiscard]] bool is_all_muted() const { return is_deaf; }

    [[nodiscard]] bool has_errors() const { return errors > 0; }
    /// How often an error has been reported, repeats too.
    [[nodiscard]] int refusals() const { return error_reports; }
    /// Whether further errors would go unprinted, so that work may as well stop.
    [[nodiscard]] bool is_full() const { return errors > limit; }

    /// Gives the file's number for a `Location`.
    int add_file(SourceFile file);
    /// Each of the user's files that was read, the main one first. Bacon's own are not among them.
    [[nodiscard]] const std::vector<SourceFile>& files() const { return sources; }

    [[nodiscard]] std::vector<Location> places_of_errors() const;
    /// The errors and warnings in order of place.
    [[nodiscard]] std::vector<Entry> in_order() const;
    /// Each of those as `file:line:column: error: text`, the source line and a caret. One that has
    /// no place begins `bacon: `.
    [[nodiscard]] std::string render() const;

  private:
    void add(Location where, Message message, fmt::format_args arguments);
    [[nodiscard]] std::string render(const Line& line) const;

    std::vector<SourceFile> sources;
    std::vector<Entry> entries;
    std::set<std::tuple<int, int, int, std::string>> seen;
    std::vector<std::pair<Location, Location>> muted;
    bool is_deaf = false;
    bool takes_notes = false;
    int error_reports = 0;
    int errors = 0;
    int warnings = 0;
};

} // namespace bacon
