#include "opencl/program.hh"

#include "device/errors.hh"
#include "device/limits.hh"
#include "opencl/buffer.hh"
#include "opencl/driver_folder.hh"
#include "opencl/exactness.hh"
#include "opencl/refusal.hh"
#include "opencl/share_preface.hh"
#include "support/environment.hh"

#include <algorithm>
#include <map>
#include <tuple>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t max_programs = 512;

std::uint64_t identity_of(const KernelInfo& info) {
    static std::atomic<std::uint64_t> last{0};
    std::uint64_t identity = info.identity;
    if (identity == 0) info.identity.compare_exchange_strong(identity, ++last);
    return info.identity;
}

/// The programs that were used last, built or not.
class Programs {
  public:
    using Key = std::tuple<std::uint64_t, int, std::string, bool>;

    std::shared_ptr<OpenClProgram> operator[](const Key& key) {
        std::shared_ptr<OpenClProgram> evicted; // Released after the lock is.
        const std::lock_guard lock(mutex);
        Entry& entry = entries[key];
        entry.last_use = ++uses;
        if (entries.size() > max_programs) {
            const auto oldest = std::ranges::min_element(
                entries, {}, [](const auto& pair) { return pair.second.last_use; });
            evicted = oldest->second.program;
            entries.erase(oldest);
        }
        return entry.program;
    }

  private:
    struct Entry {
        std::shared_ptr<OpenClProgram> program = std::make_shared<OpenClProgram>();
        std::uint64_t last_use = 0;
    };
    std::mutex mutex;
    std::map<Key, Entry> entries;
    std::uint64_t uses = 0;
};

std::string standard_options(const OpenClDevice& device) {
    std::string options = "-w -cl-std=CL1.2";
    if (device.float_abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (device.is_cpu) options += " -DBACON_CPU";
    return options;
}

/// The options that may differ from one call to the next.
std::string call_options(const Recipe& recipe) {
    std::string options;
    for (int index = 0; const std::int64_t value : recipe.constants) {
        // The most negative value has no literal.
        const std::string text = value == INT64_MIN ? "LONG_MIN" : std::to_string(value);
        options += " -DBACON_CONSTANT_" + std::to_string(index++) + '=' + text;
    }
    if (const std::string_view extra = environment("BACON_BUILD_OPTIONS"); !extra.empty())
        options.append(" ").append(extra);
    return options;
}

cl_int compile(cl_program program, const OpenClDevice& device, const std::string& options) {
    return clBuildProgram(program, 1, &device.id, options.c_str(), nullptr, nullptr);
}

/// Null if the driver will not have it.
OwnedProgram from_binary(const std::string& binary, const OpenClDevice& device,
                         const std::string& options) {
    const std::size_t length = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    OwnedProgram program(clCreateProgramWithBinary(device.context, 1, &device.id, &length, &bytes,
                                                   nullptr, nullptr));
    if (program && compile(program.get(), device, options) != CL_SUCCESS) program.reset();
    return program;
}

OwnedProgram from_source(const KernelInfo& info, const char* source, const OpenClDevice& device,
                         const std::string& options) {
    if (const auto lack = lack_of_room_to_compile(device, source)) throw kernel_error(info, *lack);
    OwnedProgram program(create(clCreateProgramWithSource, device.context, 1, &source, nullptr));
    const cl_int status = compile(program.get(), device, options);
    if (status != CL_SUCCESS) explain_refusal(info, device, program.get(), status);
    return program;
}

/// Empty if the driver has none to give.
std::string binary_of(cl_program program) {
    std::size_t length = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, nullptr) !=
        CL_SUCCESS)
        return {};
    std::string binary(length, '\0');
    char* bytes = binary.data();
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr) != CL_SUCCESS)
        return {};
    return binary;
}

} // namespace

const char* source_for(const KernelInfo& info, int lanes) {
    return info.sources[lanes == 16 ? 3 : lanes / 4];
}

std::shared_ptr<OpenClProgram>
OpenClProgram::find(const KernelInfo& info, const OpenClDevice& device, const Recipe& recipe) {
    require_not_exiting();
    static Programs& programs = *new Programs; // Never destroyed: the driver may be gone by then.
    const std::string options = call_options(recipe);
    std::shared_ptr<OpenClProgram> found =
        programs[{identity_of(info), recipe.lanes, options, recipe.takes_share}];
    const std::lock_guard lock(found->mutex);
    if (!found->kernel) found->build(info, device, recipe, options);
    return found;
}

void OpenClProgram::build(const KernelInfo& info, const OpenClDevice& device, const Recipe& recipe,
                          const std::string& extra_options) {
    require_features(info, device);
    warn_if_inexact(info, device);
    const std::string options =
        standard_options(device) + " -DBACON_LANES=" + std::to_string(recipe.lanes) + extra_options;
    const std::string source = std::string(recipe.takes_share ? share_preface : no_share_preface) +
                               info.prelude + source_for(info, recipe.lanes);
    const CacheEntry entry("binaries", {device.fingerprint, options, source});
    OwnedKernel built;
    if (const auto binary = entry.load()) {
        if (const auto lack = lack_of_room_to_load(device, *binary))
            throw kernel_error(info, *lack);
        program = from_binary(*binary, device, options);
        if (program) built.reset(clCreateKernel(program.get(), info.entry_point, nullptr));
    }
    if (!built) {
        program = from_source(info, source.c_str(), device, options);
        built.reset(create(clCreateKernel, program.get(), info.entry_point));
        unsaved = entry;
    }
    watch_for_exit();
    const auto local_bytes =
        query<cl_ulong>(clGetKernelWorkGroupInfo, built.get(), device.id, CL_KERNEL_LOCAL_MEM_SIZE);
    require_within(info, device, "a group has", local_bytes, "bytes of local arrays",
                   device.local_bytes);
    group_limit = query<std::size_t>(clGetKernelWorkGroupInfo, built.get(), device.id,
                                     CL_KERNEL_WORK_GROUP_SIZE);
    kernel = std::move(built);
}

cl_int OpenClProgram::enqueue(const OpenClDevice& device, const Launch& launch,
                              std::span<const cl_mem> faults,
                              std::span<const DeviceArgument> arguments, cl_event& event) {
    const std::lock_guard lock(mutex);
    cl_uint index = 0;
    const auto pass = [&](const void* value, std::size_t bytes) {
        check(clSetKernelArg(kernel.get(), index++, bytes, value));
    };
    if (launch.share) pass(&*launch.share, sizeof(RankShare));
    for (const cl_mem& record : faults) pass(static_cast<const void*>(&record), sizeof(cl_mem));
    for (const DeviceArgument& argument : arguments) pass(&argument.word, argument.bytes);
    return with_room([&] {
        return clEnqueueNDRangeKernel(device.queue, kernel.get(), 3, nullptr, launch.global.data(),
                                      launch.local.data(), 0, nullptr, &event);
    });
}

void OpenClProgram::note_finished() {
    if (has_finished || has_finished.exchange(true)) return;
    if (unsaved)
        unsaved->store([&] {
            const std::lock_guard lock(mutex);
            return binary_of(program.get());
        });
    watch_for_exit();
}

} // namespace Bacon::inline BACON_ABI::detail
