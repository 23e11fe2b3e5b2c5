// `bacon run`, once `bacon` has compiled the file.
#pragma once

#include <Bacon/Kernel.hh>

#include <string>
#include <vector>

namespace Bacon::run {

struct Command {
    /// From `SOURCE PLUGIN OUTPUT TIME [KERNEL] NAME=VALUE ...`, where OUTPUT and TIME may be
    /// empty.
    Command(int count, char** program_words);

    std::string source;
    std::string plugin;
    std::string output;
    bool timed = false;
    std::vector<std::string> words;
};

/// Runs the kernel where those of `like` run. Of a cluster's ranks, only one `reports` the result.
void execute(const Command& command, const Kernel& like, bool reports);

/// Says what went wrong, and gives the exit status.
int complain(const std::exception& error);

} // namespace Bacon::run
