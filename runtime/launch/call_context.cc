#include "launch/call_context.hh"

#include "launch/default_device.hh"

#include <algorithm>
#include <utility>

namespace Bacon::inline BACON_ABI::detail {

void CallContext::open() {
    if (!commands) require_lanes(info, 0);
}

void CallContext::require_lanes(const KernelInfo& launch, int lanes) {
    const Device& device = device_for(launch, lanes);
    if (&device == chosen) return;
    finish();
    printed.reset();
    commands = device.open_queue();
    chosen = &device;
    ahead = may_run_ahead ? commands->as_async() : nullptr;
    is_simt = ahead && ahead->runs_simt();
}

const Device& CallContext::device() {
    open();
    return *chosen;
}

Queue& CallContext::queue() {
    open();
    return *commands;
}

PrintBuffer& CallContext::print_buffer() {
    return printed ? *printed : printed.emplace(info, device(), queue());
}

void CallContext::wait() {
    if (commands) commands->wait();
}

char* CallContext::wait_for(const std::shared_ptr<Storage>& storage, Access access) {
    const bool is_free = ahead && !storage->is_only_on_device() &&
                         (access == Access::read || !ahead->holds(*storage));
    if (commands && !is_free) {
        commands->want(storage);
        commands->wait();
        check_steps();
    }
    // During a call, the owner of borrowed memory leaves it alone.
    return access == Access::read && storage->is_on_host() ? storage->host
                                                           : storage->to_host(access);
}

void CallContext::finish() {
    if (commands) commands->finish();
}

void CallContext::check_steps() {
    if (!std::exchange(has_unchecked_steps, false)) return;
    attributed([&] { wait(); });
    if (const FaultRecord* record = fault()) throw fault_error(info, *record, 3);
}

std::shared_ptr<Storage> CallContext::allocate(std::size_t bytes, Contents contents,
                                               Occupancy occupancy) {
    for (std::shared_ptr<Storage>& spare : spares) {
        if (!spare || spare->size() != bytes) continue;
        spare->renew(contents);
        return std::exchange(spare, nullptr);
    }
    return Storage::allocate(bytes, contents, occupancy);
}

void CallContext::keep_spare(std::shared_ptr<Storage> storage) {
    const auto free = std::ranges::find(spares, nullptr);
    (free != spares.end() ? *free : spares[next_spare++ % spares.size()]) = std::move(storage);
}

const FaultRecord* CallContext::fault() const {
    return commands && commands->fault().site != 0 ? &commands->fault() : nullptr;
}

} // namespace Bacon::inline BACON_ABI::detail
