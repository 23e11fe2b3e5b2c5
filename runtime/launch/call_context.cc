#include "launch/call_context.hh"

#include "launch/default_device.hh"

namespace Bacon::inline BACON_ABI::detail {

void CallContext::open() {
    if (!commands) require_lanes(0);
}

void CallContext::require_lanes(int lanes) {
    const Device& device = device_for(info, lanes);
    if (&device == chosen) return;
    commands = device.open_queue();
    chosen = &device;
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
    if (commands) commands->want(storage);
    wait();
    return storage->to_host(access);
}

const FaultRecord* CallContext::fault() const {
    return commands && commands->fault().site != 0 ? &commands->fault() : nullptr;
}

} // namespace Bacon::inline BACON_ABI::detail
