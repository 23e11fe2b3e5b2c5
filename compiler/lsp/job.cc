#include "lsp/job.hh"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace bacon::lsp {
namespace {

/// Starts each line that is a result. The compiler's own output comes the same way.
constexpr char result_mark = '\x1E';

[[noreturn]] void work_and_exit(const std::function<void(const Job::Send&)>& work, int output) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    try {
        work([](const Json& result) {
            fmt::print("{}{}\n", result_mark, to_text(result));
            std::fflush(stdout);
        });
    } catch (const std::exception& error) {
        fmt::print(stderr, "bacon: error: {}\n", error.what());
        std::_Exit(EXIT_FAILURE);
    }
    std::_Exit(EXIT_SUCCESS);
}

} // namespace

Job::Job(const std::function<void(const Send&)>& work) {
    std::array<int, 2> ends{};
    process = pipe(ends.data()) == 0 ? fork() : -1;
    if (process < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (process == 0) work_and_exit(work, ends[1]);
    close(ends[1]);
    output = ends[0];
    fcntl(output, F_SETFL, O_NONBLOCK);
}

Job::~Job() {
    if (!has_ended()) {
        kill(process, SIGKILL);
        waitpid(process, nullptr, 0);
    }
    close(output);
}

Json Job::receive() {
    std::array<char, 1 << 16> block;
    ssize_t count = 0;
    while ((count = read(output, block.data(), block.size())) > 0)
        unread.append(block.data(), count);
    Json latest = nullptr;
    for (std::size_t end = 0; (end = unread.find('\n')) != unread.npos; unread.erase(0, end + 1)) {
        if (unread.front() == result_mark)
            latest = parse_json({unread.data() + 1, end - 1});
        else if (cause.empty())
            cause = unread.substr(0, end);
    }
    if (count == 0 && !has_ended()) finish();
    return latest;
}

void Job::finish() {
    int status = 0;
    waitpid(std::exchange(process, 0), &status, 0);
    if (WIFSIGNALED(status))
        cause =
            fmt::format("bacon: error: the compiler ended on this text with '{}'; this is a bug "
                        "in Bacon",
                        strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) == EXIT_SUCCESS)
        cause.clear();
}

} // namespace bacon::lsp
