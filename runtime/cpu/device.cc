#include "cpu/device.hh"

#include "cpu/crew.hh"
#include "cpu/queue.hh"
#include "support/processor.hh"

#include <unistd.h>

#include <fstream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

struct CpuDevice final : Device {
    CpuDevice() {
        name = "the CPU";
        is_cpu = shares_memory = steals_work = has_double = has_long_atomics = true;
        lanes = processor_lanes();
        // Not the threads: how a range is cut decides the order of a sum of floats.
        compute_units = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
        max_group_size = 4096;
        max_group_extents.fill(max_group_size);
        max_buffer_bytes = global_bytes = physical_memory_bytes();
        local_bytes = private_bytes = 64 << 20;
    }

    [[nodiscard]] int choose_lanes(const KernelInfo& info) const override {
        return machine_code_for(info, 0)->lanes;
    }

    [[nodiscard]] std::shared_ptr<Program> program(const KernelInfo& info,
                                                   const Recipe& /*recipe*/) const override {
        void* existing = info.cpu_program;
        if (!existing) {
            auto fresh = std::make_unique<CpuProgram>();
            if (info.cpu_program.compare_exchange_strong(existing, fresh.get()))
                existing = fresh.release();
        }
        return {std::shared_ptr<Program>(), static_cast<CpuProgram*>(existing)};
    }

    [[nodiscard]] std::unique_ptr<Queue> open_queue() const override {
        return std::make_unique<CpuQueue>();
    }
};

std::string model_name() {
    std::ifstream facts("/proc/cpuinfo");
    for (std::string line; getline(facts, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos)
            return line.substr(colon + 2);
    }
    return "This processor";
}

} // namespace

const Device& cpu_device() {
    static const CpuDevice& device = *new CpuDevice;
    return device;
}

DeviceSummary cpu_summary() {
    const int lanes = cpu_device().lanes;
    const std::string instructions = lanes == 16 ? "AVX-512" : lanes == 8 ? "AVX2" : "NEON";
    const int threads = thread_count();
    return {model_name(),
            "no driver, " + instructions + ", " + std::to_string(threads) +
                (threads == 1 ? " thread" : " threads"),
            "cpu", false, false};
}

const MachineCode* machine_code_for(const KernelInfo& info, int lanes) {
    const MachineCode* found = nullptr;
    for (const MachineCode* code = info.machine_code; code && code->enter; ++code) {
        if (code->is_extended && !has_avx512_extensions()) continue;
        if (code->processor_lanes <= cpu_device().lanes && (lanes == 0 || code->lanes == lanes))
            found = code;
    }
    return found;
}

} // namespace Bacon::inline BACON_ABI::detail
