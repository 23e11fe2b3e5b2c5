#include "opencl/device_choice.hh"

#include "support/environment.hh"

#include <Bacon/Context.hh>
#include <Bacon/detail/Ranks.hh>

#include <paths.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <optional>

namespace Bacon::inline BACON_ABI {

bool use_opencl_cpu = false;

namespace detail {
namespace {

std::atomic<int> device_turn{0};

constexpr const char* no_driver =
    "no OpenCL driver is installed, or it failed to load. For a GPU, install its maker's driver; "
    "for OpenCL on the CPU, install PoCL (on Debian and Ubuntu: apt install pocl-opencl-icd)";

constexpr const char* no_device =
    "an OpenCL driver is installed but offers no device for OpenCL 1.2 or later. PoCL offers none "
    "if it cannot create its cache folder (POCL_CACHE_DIR, or else pocl in ~/.cache). For OpenCL "
    "on the CPU, install PoCL (on Debian and Ubuntu: apt install pocl-opencl-icd)";

/// Calls `clGetPlatformIDs` or `clGetDeviceIDs`. One broken driver must not hide the others, so
/// any failure gives an empty list.
template <class Id, class List, class... Arguments>
std::vector<Id> list_ids(List function, Arguments... arguments) {
    cl_uint count = 0;
    if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<Id> ids(count);
    if (function(arguments..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
    return ids;
}

const char* kind_of(cl_device_id id) {
    const auto type = query<cl_device_type>(clGetDeviceInfo, id, CL_DEVICE_TYPE);
    // A simulator claims to be every kind.
    return type & CL_DEVICE_TYPE_GPU ? "gpu" : type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

/// Generated code is OpenCL C 1.2 with 64-bit integers, and shares its structs with the host.
bool can_run_kernels(cl_device_id id) {
    const auto text = [&](cl_device_info name) { return query_text(clGetDeviceInfo, id, name); };
    const auto flag = [&](cl_device_info name) {
        return query<cl_bool>(clGetDeviceInfo, id, name) != CL_FALSE;
    };
    const std::string language = text(CL_DEVICE_OPENCL_C_VERSION);
    return flag(CL_DEVICE_AVAILABLE) && flag(CL_DEVICE_COMPILER_AVAILABLE) &&
           !language.starts_with("OpenCL C 1.0") && !language.starts_with("OpenCL C 1.1") &&
           (text(CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
            text(CL_DEVICE_EXTENSIONS).find("cles_khr_int64") != std::string::npos) &&
           flag(CL_DEVICE_ENDIAN_LITTLE) == (std::endian::native == std::endian::little);
}

/// Nothing for a device that is of no use, or whose driver will not say.
std::optional<DeviceSummary> summary_of(cl_platform_id platform, cl_device_id id) try {
    if (!can_run_kernels(id)) return std::nullopt;
    return DeviceSummary{query_text(clGetDeviceInfo, id, CL_DEVICE_NAME),
                         query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME), kind_of(id),
                         false};
} catch (const Error&) {
    return std::nullopt;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return lower;
}

template <class Test>
const Candidate* find_if(const std::vector<Candidate>& candidates, Test test) {
    std::vector<const Candidate*> matches;
    for (const Candidate& candidate : candidates)
        if (test(candidate.summary)) matches.push_back(&candidate);
    if (matches.empty()) return nullptr;
    const Candidate* first = matches.front();
    // Another platform may list the same hardware again, or hardware of another speed.
    std::erase_if(matches, [&](const Candidate* c) { return c->platform != first->platform; });
    return first->summary.kind == "gpu" ? matches[device_turn % matches.size()] : first;
}

const Candidate* find_kind(const std::vector<Candidate>& candidates, std::string_view kind) {
    return find_if(candidates, [&](const DeviceSummary& device) { return device.kind == kind; });
}

} // namespace

std::vector<Candidate> find_candidates() {
    // PoCL runs `ld`, and aborts if there is no PATH on which to find it. One that is set is kept.
    setenv("PATH", _PATH_DEFPATH, 0);
    const auto platforms = list_ids<cl_platform_id>(clGetPlatformIDs);
    if (platforms.empty()) throw Error(no_driver);
    std::vector<Candidate> candidates;
    for (cl_platform_id platform : platforms) {
        for (cl_device_id id :
             list_ids<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
            if (const auto summary = summary_of(platform, id))
                candidates.push_back({platform, id, *summary});
        }
    }
    if (candidates.empty()) throw Error(no_device);
    return candidates;
}

const Candidate* find_wanted(const std::vector<Candidate>& candidates) {
    const std::string wanted = lower_case(environment("BACON_DEVICE"));
    if (wanted.empty()) {
        const Candidate* preferred = find_kind(candidates, use_opencl_cpu ? "cpu" : "gpu");
        return preferred ? preferred : &candidates.front();
    }
    if (wanted == "opencl") return &candidates.front();
    if (wanted == "cpu" || wanted == "gpu") return find_kind(candidates, wanted);
    for (std::size_t index = 0; index < candidates.size(); ++index)
        if (wanted == std::to_string(index)) return &candidates[index];
    // "4090" is part of a name, but "3" is an index that is too large.
    if (wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos)
        return nullptr;
    return find_if(candidates, [&](const DeviceSummary& device) {
        return lower_case(device.name + '\n' + device.platform).find(wanted) != std::string::npos;
    });
}

const Candidate& choose(const std::vector<Candidate>& candidates) {
    if (const Candidate* wanted = find_wanted(candidates)) return *wanted;
    std::string message = "BACON_DEVICE=" + std::string(environment("BACON_DEVICE")) +
                          " matches none of the devices:";
    for (std::size_t index = 0; index < candidates.size(); ++index) {
        const DeviceSummary& device = candidates[index].summary;
        message += "\n  " + std::to_string(index) + ": " + device.name + " (" + device.kind + ")";
    }
    throw Error(message + "\n  cpu: the processor itself");
}

void set_device_turn(int turn) { device_turn = turn; }

} // namespace detail
} // namespace Bacon::inline BACON_ABI
