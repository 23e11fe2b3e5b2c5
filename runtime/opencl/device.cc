#include "opencl/device.hh"

#include "opencl/buffer.hh"
#include "opencl/device_choice.hh"
#include "opencl/program.hh"
#include "opencl/queue.hh"
#include "support/environment.hh"

#include <Bacon/detail/Devices.hh>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <pthread.h>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::atomic<const OpenClDevice*> open_device{nullptr};
std::atomic<bool> is_used_by_host{false};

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

void read_features(OpenClDevice& device) {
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

void read_limits(OpenClDevice& device) {
    std::vector<std::size_t> extents(
        property<cl_uint>(device.id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
    check(clGetDeviceInfo(device.id, CL_DEVICE_MAX_WORK_ITEM_SIZES,
                          extents.size() * sizeof extents[0], extents.data(), nullptr));
    extents.resize(3, 1);
    std::ranges::copy(extents, device.max_group_extents.begin());
    device.max_group_size = property<std::size_t>(device.id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    device.max_argument_bytes = property<std::size_t>(device.id, CL_DEVICE_MAX_PARAMETER_SIZE);
    device.max_buffer_bytes = property<cl_ulong>(device.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    // A CPU driver states less memory than the host has, and holds no arrays itself.
    device.global_bytes = device.shares_memory
                              ? physical_memory_bytes()
                              : property<cl_ulong>(device.id, CL_DEVICE_GLOBAL_MEM_SIZE);
    device.local_bytes = property<cl_ulong>(device.id, CL_DEVICE_LOCAL_MEM_SIZE);
    device.constant_bytes = property<cl_ulong>(device.id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    device.private_bytes = private_limit(device.is_cpu);
}

OpenClDevice open(const Candidate& chosen) {
    OpenClDevice device;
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

int OpenClDevice::choose_lanes(const KernelInfo& info) const {
    const int wanted = preferred_lanes(info.has_groups);
    return source_for(info, wanted) ? wanted : 1;
}

int OpenClDevice::preferred_lanes(bool has_groups) const {
    const std::string_view variant = environment("BACON_VARIANT");
    if (!variant.empty() && variant != "simd" && variant != "simt")
        throw Error("BACON_VARIANT is '" + std::string(variant) + "', but must be simd or simt");
    const std::string_view asked = environment("BACON_LANES");
    if (!asked.empty() && asked != "4" && asked != "8" && asked != "16")
        throw Error("BACON_LANES is '" + std::string(asked) + "', but must be 4, 8 or 16");
    // CPU drivers compile the barriers of simt wrongly, and the other variants have none.
    // They may compute in doubles, however, where the kernel has none.
    const bool wants_simd =
        variant == "simd" || (is_cpu && ((variant.empty() && has_double) || has_groups));
    return !wants_simd ? 1 : asked.empty() ? lanes : std::stoi(std::string(asked));
}

std::shared_ptr<Program> OpenClDevice::program(const KernelInfo& info, const Recipe& recipe) const {
    return OpenClProgram::find(info, *this, recipe);
}

std::unique_ptr<Queue> OpenClDevice::open_queue() const {
    return std::make_unique<OpenClQueue>(*this);
}

std::unique_ptr<DeviceBuffer> OpenClDevice::buffer_for(char* host, std::size_t bytes) const {
    return std::make_unique<OpenClBuffer>(*this, host, bytes);
}

const OpenClDevice& opencl_device() {
    require_not_forked();
    if (const OpenClDevice* device = open_device) return *device;
    const std::lock_guard lock(set_up_mutex);
    if (!open_device) {
        const WaitableChildren children;
        const DriverSetUp set_up;
        const std::vector<Candidate> candidates = find_candidates();
        open_device = new OpenClDevice(open(choose(candidates)));
    }
    return *open_device;
}

const OpenClDevice* opencl_device_if_open() { return open_device; }

bool host_uses_opencl() { return is_used_by_host; }
void note_that_host_uses_opencl() { is_used_by_host = true; }

std::vector<DeviceSummary> list_opencl_devices() {
    require_not_forked();
    const std::lock_guard lock(set_up_mutex);
    const DriverSetUp set_up;
    const std::vector<Candidate> candidates = find_candidates();
    const OpenClDevice* in_use = open_device;
    const Candidate* wanted = find_wanted(candidates);
    std::vector<DeviceSummary> summaries;
    for (const Candidate& candidate : candidates) {
        summaries.push_back(candidate.summary);
        summaries.back().is_default = in_use ? in_use->id == candidate.id : wanted == &candidate;
    }
    return summaries;
}

} // namespace Bacon::inline BACON_ABI::detail
