// Keeps each open file checked, and the editor told of the messages.
#pragma once

#include "file_stamps.hh"
#include "lsp/job.hh"
#include "lsp/workspace.hh"

#include <chrono>
#include <memory>

namespace bacon::lsp {

class Checks {
  public:
    using Clock = std::chrono::steady_clock;

    explicit Checks(const Workspace& workspace) : workspace(workspace) {}

    /// The file has been edited, opened or closed. All work that read it is dropped.
    void note_change(const std::string& path);

    /// Takes in reports, starts the checks that are due, and publishes what is new.
    void advance();
    /// `advance` has work when one of these can be read, or by `next_turn`.
    [[nodiscard]] std::vector<int> descriptors() const;
    [[nodiscard]] Clock::time_point next_turn() const;

    /// A header may not compile alone, so it is read through an open kernel file that includes it.
    [[nodiscard]] std::string root_of(const std::string& path) const;

    /// One of a report's lists for a file, from all checks that read it.
    [[nodiscard]] JsonArray list_for(const std::string& path, const char* name) const;
    enum class Progress { nothing, messages, all };
    /// How much of that is up to date.
    [[nodiscard]] Progress progress_of(const std::string& path) const;

  private:
    struct Check {
        Clock::time_point changed = Clock::now();
        Progress progress = Progress::nothing;
        std::unique_ptr<Job> job;
        std::map<std::string, Json> reports; ///< By path. Until there is progress, the old ones.
        FileStamps stamps;                   ///< Of the files that it read from the disk.
        FileStamps::Moment started;

        void restart();
        [[nodiscard]] bool is_waiting() const {
            return job == nullptr && progress != Progress::all;
        }
    };

    void start_due_checks();
    void collect(const std::string& path, Check& check);
    void publish();
    [[nodiscard]] bool is_worth_publishing(const std::string& path) const;

    const Workspace& workspace;
    std::map<std::string, Check> checks; ///< By the path of the file that is compiled.
    std::map<std::string, Json> published;
    Clock::time_point last_look_at_disk;
};

} // namespace bacon::lsp
