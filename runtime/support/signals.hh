#pragma once

#include <Bacon/detail/Version.hh>

#include <csignal>

namespace Bacon::inline BACON_ABI::detail {

/// Threads that start while one of these lives never take the signals that are meant for the host.
class HostsSignalsBlocked {
  public:
    HostsSignalsBlocked() {
        sigset_t asynchronous;
        sigfillset(&asynchronous);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF})
            sigdelset(&asynchronous, fault);
        pthread_sigmask(SIG_BLOCK, &asynchronous, &before);
    }
    ~HostsSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    HostsSignalsBlocked(const HostsSignalsBlocked&) = delete;
    HostsSignalsBlocked& operator=(const HostsSignalsBlocked&) = delete;

  private:
    sigset_t before{};
};

} // namespace Bacon::inline BACON_ABI::detail
