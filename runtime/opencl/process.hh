// Keeps the OpenCL driver from harming the process that it runs in, and the other way round.
#pragma once

#include "support/signals.hh"

#include <array>
#include <csignal>

namespace Bacon::inline BACON_ABI::detail {

/// While one lives, the driver may be set up. Drivers replace the host's signal handlers, which
/// are put back, and start threads, which are made deaf to signals meant for the host.
class DriverSetUp {
  public:
    DriverSetUp();
    ~DriverSetUp();
    DriverSetUp(const DriverSetUp&) = delete;
    DriverSetUp& operator=(const DriverSetUp&) = delete;

  private:
    std::array<struct sigaction, 32> handlers{}; ///< Of the standard signals, by number.
    HostsSignalsBlocked blocked;
    stack_t signal_stack{};
};

/// A thread that began during a set-up blocks signals that a host's would block only with the rest.
[[nodiscard]] bool is_mask_of_a_drivers_thread(const sigset_t& mask);

/// PoCL runs a linker during a call, and aborts if it cannot wait for it. So while any of these
/// lives, a host that ignores SIGCHLD keeps its dead children; they are collected afterwards.
class WaitableChildren {
  public:
    WaitableChildren();
    ~WaitableChildren();
    WaitableChildren(const WaitableChildren&) = delete;
    WaitableChildren& operator=(const WaitableChildren&) = delete;
};

/// Notes the end of `main` before any static object that the driver has made so far is destroyed.
/// A driver makes more as it compiles, so this is called again after each program's first run.
void watch_for_exit();

/// Whether this is the child of a process that had set the driver up.
[[nodiscard]] bool is_forked();
[[nodiscard]] bool is_exiting();

void require_not_forked();
void require_not_exiting();

} // namespace Bacon::inline BACON_ABI::detail
