#include "launch/default_device.hh"

#include "opencl/device.hh"

#include <Bacon/detail/Devices.hh>

namespace Bacon::inline BACON_ABI::detail {

const Device& default_device() { return opencl_device(); }

std::string device_name() { return default_device().name; }

void ArrayBase::send_dev() const {
    if (!storage) return;
    const std::unique_ptr<Queue> queue = default_device().open_queue();
    Handles::storage(*this)->distrust(HostSide::on_device);
    queue->use(Handles::storage(*this), Access::read);
    queue->wait();
}

} // namespace Bacon::inline BACON_ABI::detail
