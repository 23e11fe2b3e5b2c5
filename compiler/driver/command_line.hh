#pragma once

#include "options.hh"

namespace bacon::driver {

/// What the user typed.
struct Request {
    enum class Action { compile, plugin, run, devices, lsp, flags, version, help, usage };
    Action action = Action::compile;
    Options options;
    std::vector<std::string> sources;
    std::string output; ///< A folder; for `run`, a file or nothing.
    std::string depfile;
    std::string cpu = "all"; ///< Which processors get machine code.
    bool check_only = false;
    bool explain = false;
    bool plugin = false; ///< Also write Foo.plugin. For Bacon's own tests.

    bool compile_flags = false;
    bool link_flags = false;

    std::vector<std::string> run_words; ///< `[KERNEL] NAME=VALUE ...`
    bool time = false;
    bool mpi = false;
    bool watch = false;

    /// The `KERNEL` of those words, or nothing.
    [[nodiscard]] std::string named_kernel() const {
        const bool is_named =
            !run_words.empty() && run_words.front().find('=') == std::string::npos;
        return is_named ? run_words.front() : "";
    }
};

/// Throws if the words make no sense.
[[nodiscard]] Request parse_command_line(std::vector<std::string> words);

/// The words that compile `source` again as `request` does.
[[nodiscard]] std::vector<std::string> words_to_repeat(const Request& request,
                                                       const std::string& source);

[[nodiscard]] std::string_view help_text();

} // namespace bacon::driver
