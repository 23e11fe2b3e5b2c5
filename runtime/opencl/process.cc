#include "opencl/process.hh"

#include "opencl/device.hh"
#include "opencl/division_trap.hh"

#include <Bacon/Error.hh>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <sys/wait.h>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::atomic<bool> forked{false};
std::atomic<bool> exiting{false};

struct {
    std::mutex mutex;
    int users = 0;
    struct sigaction hosts_action {};
} children;

bool discards_children(const struct sigaction& action) {
    return action.sa_handler == SIG_IGN || (action.sa_flags & SA_NOCLDWAIT) != 0;
}

/// Otherwise PoCL 7 puts barriers of its own in our loops, and then compiles them wrongly. This
/// runs before `main`, since the environment cannot safely change once there are threads.
[[gnu::constructor(101)]] void keep_pocl_from_adding_barriers() {
    setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "0", 1);
}

bool has_open_queue() {
    const std::lock_guard lock(children.mutex);
    return children.users > 0;
}

void note_fork() { forked = true; }

void note_exit() {
    if (exiting.exchange(true) || forked) return;
    // Oclgrind has already freed what any call of it writes to, so none is made without need.
    if (!has_open_queue() && !host_uses_opencl()) return;
    // Another thread's launch would otherwise go on compiling while the driver is taken apart.
    if (const OpenClDevice* device = opencl_device_if_open()) clFinish(device->queue);
}

} // namespace

DriverSetUp::DriverSetUp() {
    require_not_forked();
    require_not_exiting();
    [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, note_fork);

    sigaltstack(nullptr, &signal_stack);
    for (std::size_t number = 1; number < handlers.size(); ++number)
        sigaction(static_cast<int>(number), nullptr, &handlers[number]);
}

DriverSetUp::~DriverSetUp() {
    for (std::size_t number = 1; number < handlers.size(); ++number) {
        struct sigaction now {};
        sigaction(static_cast<int>(number), nullptr, &now);
        if (now.sa_handler == handlers[number].sa_handler) continue;
        if (number == SIGFPE) keep_drivers_division_handler(now);
        sigaction(static_cast<int>(number), &handlers[number], nullptr);
    }
    sigaltstack(&signal_stack, nullptr);
    watch_for_exit();
}

bool is_mask_of_a_drivers_thread(const sigset_t& mask) {
    return sigismember(&mask, SIGURG) && sigismember(&mask, SIGRTMAX) &&
           !sigismember(&mask, SIGPROF);
}

WaitableChildren::WaitableChildren() {
    if (forked) return;
    const std::lock_guard lock(children.mutex);
    if (children.users++ > 0) return;
    sigaction(SIGCHLD, nullptr, &children.hosts_action);
    if (!discards_children(children.hosts_action)) return;
    struct sigaction keeping = children.hosts_action;
    if (keeping.sa_handler == SIG_IGN) keeping.sa_handler = SIG_DFL;
    keeping.sa_flags &= ~SA_NOCLDWAIT;
    sigaction(SIGCHLD, &keeping, nullptr);
}

WaitableChildren::~WaitableChildren() {
    if (forked) return;
    const std::lock_guard lock(children.mutex);
    if (--children.users > 0 || !discards_children(children.hosts_action)) return;
    sigaction(SIGCHLD, &children.hosts_action, nullptr);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
}

void watch_for_exit() { std::atexit(note_exit); }

bool is_forked() { return forked; }
bool is_exiting() { return exiting; }

void require_not_forked() {
    if (forked)
        throw Error("OpenCL cannot be used after fork() by the child of a process that has used "
                    "it: fork before the first kernel call, or exec");
}

void require_not_exiting() {
    if (exiting) throw Error("a kernel cannot be called after main() has ended");
}

} // namespace Bacon::inline BACON_ABI::detail
