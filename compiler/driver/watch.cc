#include "driver/watch.hh"

#include "driver/run.hh"
#include "file_stamps.hh"
#include "support/watching.hh"

#include <fmt/format.h>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

namespace bacon::driver {
namespace {

constexpr std::chrono::milliseconds between_looks{50};

/// One `bacon run`, in a process of its own.
class WatchedRun {
  public:
    explicit WatchedRun(const Request& request) : output(request.output) {
        std::array<int, 2> ends{};
        process = pipe(ends.data()) == 0 ? fork() : -1;
        if (process < 0)
            throw std::system_error(errno, std::generic_category(), "cannot start a process");
        if (process == 0) run_and_exit(request, ends[1]);
        close(ends[1]);
        paths = ends[0];
    }
    WatchedRun(const WatchedRun&) = delete;
    WatchedRun& operator=(const WatchedRun&) = delete;

    /// On this signal it takes away the result's draft.
    ~WatchedRun() {
        if (process != 0 && kill(process, SIGTERM) == 0) waitpid(process, nullptr, 0);
        close(paths);
    }

    /// Waits a moment, and gives the files that it has named meanwhile.
    [[nodiscard]] std::vector<std::string> listen() {
        pollfd source{process == 0 ? -1 : paths, POLLIN};
        if (poll(&source, 1, between_looks.count()) <= 0) return {};
        std::array<char, 4096> block;
        const ssize_t count = read(paths, block.data(), block.size());
        if (count == 0) finish();
        if (count > 0) unread.append(block.data(), count);
        std::vector<std::string> named;
        for (std::size_t end = 0; (end = unread.find('\0')) != unread.npos;
             unread.erase(0, end + 1))
            named.push_back(unread.substr(0, end));
        return named;
    }

  private:
    [[noreturn]] static void run_and_exit(const Request& request, int pipe) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        std::signal(SIGTERM, SIG_DFL);
        setenv(Bacon::detail::watcher_variable, std::to_string(pipe).c_str(), 1);
        try {
            run_kernel(request);
        } catch (const std::exception& error) {
            fmt::print(stderr, "bacon: error: {}\n", error.what());
        }
        std::_Exit(EXIT_FAILURE);
    }

    void finish() {
        int status = 0;
        waitpid(std::exchange(process, 0), &status, 0);
        // As in `bacon run --watch ... | head`.
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) std::raise(SIGPIPE);
        const std::string outcome = WIFSIGNALED(status)        ? strsignal(WTERMSIG(status))
                                    : WEXITSTATUS(status) != 0 ? "failed"
                                    : output.empty()           ? "done"
                                                               : "saved " + output;
        fmt::print(stderr, "bacon: {}; waiting for a change\n", outcome);
    }

    std::string output;
    pid_t process;
    int paths;
    std::string unread;
};

} // namespace

void run_on_each_change(const Request& request) {
    if (request.mpi) throw std::runtime_error("--watch cannot be used with --mpi");
    FileStamps stamps;
    stamps.add(request.sources.front());
    for (;;) {
        const FileStamps::Moment start = FileStamps::now();
        for (WatchedRun run(request); !stamps.have_changed();) {
            for (const std::string& path : run.listen()) {
                // A kernel may read the file that it replaces, and must not start itself again.
                if (std::error_code ignored;
                    !std::filesystem::equivalent(path, request.output, ignored))
                    stamps.add(path, start);
            }
        }
        // A file may be saved in several steps.
        do std::this_thread::sleep_for(between_looks);
        while (stamps.have_changed());
    }
}

} // namespace bacon::driver
