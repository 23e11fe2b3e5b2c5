#include "driver/interrupts.hh"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <system_error>

namespace bacon::driver {
namespace {

// The handler may run on another thread. Each side writes its own variable before it reads the
// other's, so at least one of them acts.
std::atomic<int> holders{0};
std::atomic<int> held_signal{0};
std::atomic<pid_t> child_group{0};

void end_if_interrupted() {
    const int number = held_signal;
    if (number == 0) return;
    std::signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(number);
    _exit(128 + number); // The first process of a container is deaf to its own signals.
}

void hold(int number) {
    held_signal = number;
    if (const pid_t group = child_group) kill(-group, SIGTERM);
    if (holders == 0) end_if_interrupted();
}

/// A signal that our parent ignores stays ignored.
void swap_handlers(void (*from)(int), void (*to)(int)) {
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
        struct sigaction now {};
        sigaction(number, nullptr, &now);
        if (now.sa_handler == from) std::signal(number, to);
    }
}

/// In a process group of its own, so that one signal reaches all of a compiler's parts.
pid_t start_shell(std::string& command) {
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGTERM);
    // Such a group may be stopped for writing to the terminal, unless it blocks this.
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTTOU);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &stopping);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    std::string shell = "/bin/sh";
    std::string option = "-c";
    char* words[] = {shell.data(), option.data(), command.data(), nullptr};
    pid_t child = 0;
    const int error = posix_spawn(&child, shell.c_str(), nullptr, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot start " + shell);
    return child;
}

} // namespace

HeldInterrupts::HeldInterrupts() {
    if (holders++ > 0) return;
    end_if_interrupted();
    swap_handlers(SIG_DFL, hold);
}

HeldInterrupts::~HeldInterrupts() {
    if (--holders > 0) return;
    swap_handlers(hold, SIG_DFL);
    end_if_interrupted();
}

bool run_interruptibly(std::string command) {
    const HeldInterrupts held;
    prctl(PR_SET_CHILD_SUBREAPER, 1); // So that the shell's children can be waited for too.
    const pid_t child = start_shell(command);
    child_group = child;
    if (held_signal != 0) kill(-child, SIGTERM);
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    // Until they have all ended, they may still make and remove files.
    while (held_signal != 0 && (waitpid(-child, nullptr, 0) > 0 || errno == EINTR)) {
    }
    child_group = 0;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return status == 0;
}

} // namespace bacon::driver
