#include "launch/call_context.hh"

#include "launch/default_device.hh"

namespace Bacon::inline BACON_ABI::detail {

void CallContext::open() {
    if (commands) return;
    chosen = &default_device();
    commands = chosen->open_queue();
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
