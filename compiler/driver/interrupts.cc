#include "driver/interrupts.hh"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace bacon::driver {
namespace {

// The handler may run on another thread. Each side writes its own variable before it reads the
// other's, so at least one of them acts.
std::atomic<int> holders{0};
std::atomic<int> held_signal{0};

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

} // namespace bacon::driver
