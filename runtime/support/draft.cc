#include "support/draft.hh"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <pthread.h>
#include <random>
#include <sched.h>
#include <system_error>
#include <unistd.h>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

Draft* newest_draft = nullptr;
std::atomic_flag drafts_are_held;

/// Guards the list of drafts. A signal handler may take it, since its holder takes no signals.
class DraftsLock {
  public:
    DraftsLock() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &mask);
        while (drafts_are_held.test_and_set()) sched_yield();
    }
    ~DraftsLock() {
        drafts_are_held.clear();
        pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    }
    DraftsLock(const DraftsLock&) = delete;
    DraftsLock& operator=(const DraftsLock&) = delete;

  private:
    sigset_t mask{};
};

/// They are its parent's, as is the thread that may hold the lock.
void forget_drafts_in_child() {
    newest_draft = nullptr;
    drafts_are_held.clear();
}

void swap_handlers(void (*from)(int), void (*to)(int)) {
    for (const int number : ending_signals) {
        struct sigaction now {};
        sigaction(number, nullptr, &now);
        if (now.sa_handler == from) std::signal(number, to);
    }
}

} // namespace

Draft::Draft(const std::string& prefix, mode_t permissions)
    : name(prefix + std::to_string(getpid()) + '-' + std::to_string(std::random_device()())) {
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, forget_drafts_in_child);
    const DraftsLock lock;
    if (!newest_draft) swap_handlers(SIG_DFL, remove_all_and_end);
    const int file = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (file < 0) {
        const int error = errno;
        if (!newest_draft) swap_handlers(remove_all_and_end, SIG_DFL);
        throw std::system_error(error, std::generic_category());
    }
    close(file);
    older = newest_draft;
    newest_draft = this;
}

Draft::~Draft() {
    unlink(name.c_str());
    const DraftsLock lock;
    Draft** link = &newest_draft;
    while (*link && *link != this) link = &(*link)->older;
    if (*link) *link = older;
    if (!newest_draft) swap_handlers(remove_all_and_end, SIG_DFL);
}

void Draft::rename_to(const std::string& target) const {
    const DraftsLock lock; // If a signal has removed the file, this waits for the end in silence.
    if (std::rename(name.c_str(), target.c_str()) != 0)
        throw std::system_error(errno, std::generic_category());
}

void Draft::remove_all_and_end(int signal) {
    const DraftsLock lock;
    for (const Draft* draft = newest_draft; draft; draft = draft->older)
        unlink(draft->name.c_str());
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
    _exit(128 + signal); // The first process of a container is deaf to its own signals.
}

} // namespace Bacon::inline BACON_ABI::detail
