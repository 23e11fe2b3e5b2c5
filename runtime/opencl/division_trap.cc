#include "opencl/division_trap.hh"

#include "opencl/process.hh"

#include <dlfcn.h>
#include <mutex>
#include <string_view>
#include <ucontext.h>

namespace Bacon::inline BACON_ABI::detail {
namespace {

struct sigaction drivers_trap {};
struct sigaction hosts_trap {};

bool has_handler(const struct sigaction& action) {
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

bool is_in_a_kernel(const siginfo_t& signal, const ucontext_t& context) {
    if (signal.si_code != FPE_INTDIV && signal.si_code != FPE_INTOVF) return false;
    if (is_mask_of_a_drivers_thread(context.uc_sigmask)) return true;
    // PoCL's serial device runs kernels on the caller's thread.
    Dl_info place{};
    return dladdr(signal.si_addr, &place) != 0 && place.dli_sname &&
           std::string_view(place.dli_sname).starts_with("_pocl_kernel_");
}

void route_trap(int number, siginfo_t* signal, void* context) {
    const bool is_drivers = is_in_a_kernel(*signal, *static_cast<ucontext_t*>(context));
    const struct sigaction& action = is_drivers ? drivers_trap : hosts_trap;
    const bool was_sent = signal->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent) return;
    if (!has_handler(action) || (action.sa_flags & SA_RESETHAND) != 0) std::signal(number, SIG_DFL);
    if (!has_handler(action)) {
        if (was_sent) std::raise(number); // Otherwise the instruction traps again.
    } else if ((action.sa_flags & SA_SIGINFO) != 0) {
        action.sa_sigaction(number, signal, context);
    } else {
        action.sa_handler(number);
    }
}

} // namespace

void keep_drivers_division_handler(const struct sigaction& handler) { drivers_trap = handler; }

void let_kernels_divide_by_zero() {
    static std::once_flag once;
    std::call_once(once, [] {
        if (!has_handler(drivers_trap)) return;
        sigaction(SIGFPE, nullptr, &hosts_trap);
        struct sigaction routing = hosts_trap;
        routing.sa_sigaction = route_trap;
        routing.sa_flags = (hosts_trap.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
        sigaction(SIGFPE, &routing, nullptr);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
