#include "opencl/device.hh"

#include "opencl/device_choice.hh"
#include "support/environment.hh"

#include <Bacon/detail/Devices.hh>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <pthread.h>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::atomic<const Device*> open_device{nullptr};

template <class T>
T property(cl_device_id id, cl_device_info name) {
    return query<T>(clGetDeviceInfo, id, name);
}

/// OpenCL has no query for this. A CPU driver keeps a group's private arrays on a thread's stack,
/// and half of it is left for spills; no GPU gives a work-item more than 512 KiB.
std::uint64_t private_limit(bool is_cpu) {
    if (!is_cpu) return 512 << 10;
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    std::size_t stack = 0;
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
    return stack / 2;
}

void read_features(Device& device) {
    const std::string extensions = query_text(clGetDeviceInfo, device.id, CL_DEVICE_EXTENSIONS);
    const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
    device.has_double = has("cl_khr_fp64");
    device.has_long_atomics =
        has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics");
    device.float_abilities = property<cl_device_fp_config>(device.id, CL_DEVICE_SINGLE_FP_CONFIG);
    const auto width = property<cl_uint>(device.id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    device.lanes = width >= 16 ? 16 : width >= 8 ? 8 : 4;
    device.compute_units = property<cl_uint>(device.id, CL_DEVICE_MAX_COMPUTE_UNITS);
}

void read_limits(Device& device) {
    std::vector<std::size_t> extents(
        property<cl_uint>(device.id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
    check(clGetDeviceInfo(device.id, CL_DEVICE_MAX_WORK_ITEM_SIZES,
                          extents.size() * sizeof extents[0], extents.data(), nullptr));
    extents.resize(3, 1);
    std::ranges::copy(extents, device.max_group_extents.begin());
    device.max_group_size = property<std::size_t>(device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    device.max_argument_bytes = property<std::size_t>(device.id, CL_DEVICE_MAX_PARAMETER_SIZE);
    device.max_buffer_bytes = property<cl_ulong>(device.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device.global_bytes = property<cl_ulong>(device.id, CL_DEVICE_GLOBAL_MEM_SIZE);
    device.local_bytes = property<cl_ulong>(device.id, CL_DEVICE_LOCAL_MEM_SIZE);
    device.constant_bytes = property<cl_ulong>(device.id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    device.private_bytes = private_limit(device.is_cpu);
}

Device open(const Candidate& chosen) {
    Device device;
    device.id = chosen.id;
    device.name = chosen.summary.name;
    device.fingerprint = chosen.summary.platform + '\n' + device.name + '\n' +
                         query_text(clGetPlatformInfo, chosen.platform, CL_PLATFORM_VERSION) +
                         '\n' + query_text(clGetDeviceInfo, device.id, CL_DEVICE_VERSION) + '\n' +
                         query_text(clGetDeviceInfo, device.id, CL_DRIVER_VERSION);
    device.is_cpu = chosen.summary.kind == "cpu";
    device.is_pocl = chosen.summary.platform == "Portable Computing Language";
    // The variable lets tests take a GPU's path through the runtime on a machine without one.
    device.shares_memory = device.is_cpu && environment("BACON_TRANSFERS") != "copy";
    read_features(device);
    read_limits(device);

    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(chosen.platform), 0};
    OwnedContext context(create(clCreateContext, properties, 1, &device.id, nullptr, nullptr));
    device.queue = create(clCreateCommandQueue, context.get(), device.id, 0);
    device.context = context.release();
    return device;
}

std::mutex set_up_mutex;

} // namespace

const Device& the_device() {
    require_not_forked();
    if (const Device* device = open_device) return *device;
    const std::lock_guard lock(set_up_mutex);
    if (!open_device) {
        const DriverSetUp set_up;
        const std::vector<Candidate> candidates = find_candidates();
        open_device = new Device(open(choose(candidates)));
    }
    return *open_device;
}

const Device* device_if_open() { return open_device; }

std::string device_name() { return the_device().name; }

std::vector<DeviceSummary> list_devices() {
    require_not_forked();
    const std::lock_guard lock(set_up_mutex);
    const DriverSetUp set_up;
    const std::vector<Candidate> candidates = find_candidates();
    const Device* in_use = open_device;
    const Candidate* wanted = find_wanted(candidates);
    std::vector<DeviceSummary> summaries;
    for (const Candidate& candidate : candidates) {
        summaries.push_back(candidate.summary);
        summaries.back().is_default = in_use ? in_use->id == candidate.id : wanted == &candidate;
    }
    return summaries;
}

} // namespace Bacon::inline BACON_ABI::detail
