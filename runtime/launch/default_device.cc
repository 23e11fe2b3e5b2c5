#include "launch/default_device.hh"

#include "cpu/device.hh"
#include "device/errors.hh"
#include "opencl/device.hh"
#include "support/environment.hh"

#include <Bacon/Context.hh>

#include <glob.h>
#include <strings.h>

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Loading the drivers to ask them would take longer than most programs' kernels.
bool shows_sign_of_gpu() {
    glob_t found{};
    const int status = glob("/dev/{dri/renderD*,nvidiactl,kfd,dxg,mali*,kgsl*,galcore}",
                            GLOB_BRACE | GLOB_NOSORT, nullptr, &found);
    globfree(&found);
    return status == 0;
}

/// None if there is no driver.
std::vector<DeviceSummary> opencl_devices_if_any() try {
    return list_opencl_devices();
} catch (const Error&) {
    return {};
}

bool user_wants_cpu() {
    if (cpu_device().lanes == 0 || !environment("BACON_VARIANT").empty()) return false;
    const std::string wanted(environment("BACON_DEVICE"));
    if (!wanted.empty()) return strcasecmp(wanted.c_str(), "cpu") == 0;
    return use_opencl_cpu || !shows_sign_of_gpu() ||
           std::ranges::count(opencl_devices_if_any(), "gpu", &DeviceSummary::kind) == 0;
}

enum class Preference { unknown, cpu, opencl };
std::atomic<Preference> preference = Preference::unknown;

/// Whether a kernel that has machine code runs it.
bool prefers_cpu() {
    if (host_uses_opencl()) return false;
    if (preference == Preference::unknown)
        preference = user_wants_cpu() ? Preference::cpu : Preference::opencl;
    return preference == Preference::cpu;
}

std::string why_opencl(bool has_machine_code) {
    if (!has_machine_code) return "the kernel has no machine code for this processor";
    const std::string variable =
        environment("BACON_VARIANT").empty() ? "BACON_DEVICE" : "BACON_VARIANT";
    const std::string_view value = environment(variable.c_str());
    return value.empty() ? "the program has chosen OpenCL"
                         : variable + '=' + std::string(value) + " asks for OpenCL";
}

} // namespace

const Device& device_for(const KernelInfo& info, int lanes) {
    const bool has_machine_code = machine_code_for(info, lanes) != nullptr;
    if (has_machine_code && prefers_cpu()) return cpu_device();
    try {
        return opencl_device();
    } catch (const Error& error) {
        if (!opencl_devices_if_any().empty()) throw;
        throw kernel_error(info, why_opencl(has_machine_code) + ", and " + error.what());
    }
}

void select_variant(std::string_view name) {
    const std::string kind(name.substr(0, 4));
    if (name != "cpu" && kind != "simd" && kind != "simt")
        throw Error("no variant is named " + std::string(name));
    preference = name == "cpu" ? Preference::cpu : Preference::opencl;
    setenv("BACON_VARIANT", name == "cpu" ? "" : kind.c_str(), 1);
    setenv("BACON_LANES", std::string(name.substr(kind.size())).c_str(), 1);
}

std::vector<DeviceSummary> list_devices() {
    if (cpu_device().lanes == 0) return list_opencl_devices();
    std::vector<DeviceSummary> devices = opencl_devices_if_any();
    devices.push_back(cpu_summary());
    if (prefers_cpu()) {
        for (DeviceSummary& device : devices) device.is_default = !device.is_opencl;
    }
    return devices;
}

std::string device_name() { return prefers_cpu() ? cpu_summary().name : opencl_device().name; }

void ArrayBase::send_dev() const {
    if (!storage || prefers_cpu()) return;
    const std::unique_ptr<Queue> queue = opencl_device().open_queue();
    Handles::storage(*this)->distrust(HostSide::on_device);
    queue->use(Handles::storage(*this), Access::read);
    queue->wait();
}

} // namespace Bacon::inline BACON_ABI::detail
