#include "driver/machine_code.hh"

#include "driver/installation.hh"
#include "driver/shared_library.hh"
#include "emit/wrapper/plugin.hh"
#include "machine/directives.hh"
#include "machine/link.hh"
#include "machine/object.hh"
#include "side_by_side.hh"
#include "support/disk_cache.hh"
#include "support/processor.hh"

#include <fmt/ranges.h>

namespace bacon::driver {
namespace {

bool is_own_architecture(const emit::Processor& processor) {
#if defined(__x86_64__)
    return processor.architecture == emit::Architecture::x86_64;
#elif defined(__aarch64__)
    return processor.architecture == emit::Architecture::aarch64;
#else
    return false;
#endif
}

bool is_wanted(const emit::Processor& processor, const std::string& cpu) {
    if (cpu == "all") return is_own_architecture(processor);
    if (cpu == "host")
        return is_own_architecture(processor) &&
               processor.lanes == Bacon::detail::processor_lanes();
    return cpu == processor.name;
}

/// The one whose architecture a plugin's host code has, if there is any.
const emit::Processor* hosting_processor(const std::string& cpu) {
    for (const emit::Processor& processor : emit::processors)
        if (is_wanted(processor, cpu == "host" || cpu == "none" ? "all" : cpu)) return &processor;
    return nullptr;
}

/// An edit often leaves most launches as they were.
std::string cached_object(const machine::Unit& unit) {
    const std::string flags = fmt::format("{} {} {}", fmt::join(unit.flags, " "),
                                          unit.has_mask_registers, unit.sums_distances);
    const Bacon::detail::CacheEntry entry("objects",
                                          {machine::compiler_version(), flags, unit.text});
    if (auto cached = entry.load()) return *cached;
    std::string object = machine::compile_object(unit);
    entry.store([&] { return object; });
    return object;
}

/// With no directives yet.
std::vector<std::vector<emit::MachineCode>> sources_of(const std::vector<ir::Program>& programs,
                                                       const ir::Module& module,
                                                       const Request& request) {
    std::vector<std::vector<emit::MachineCode>> code(programs.size());
    for (std::size_t i = 0; i < programs.size(); ++i) {
        for (const emit::Processor& processor : emit::processors) {
            if (!is_wanted(processor, request.cpu)) continue;
            for (int launch = 0; launch < std::ssize(programs[i].launches); ++launch) {
                if (processor.is_extended() &&
                    !emit::gains_from_extensions(programs[i].launches[launch]))
                    continue;
                code[i].push_back(
                    {cpu_source(programs[i], launch, module, processor, request.options)});
            }
        }
    }
    return code;
}

} // namespace

std::vector<std::vector<emit::MachineCode>>
make_machine_code(const std::vector<ir::Program>& programs, const ir::Module& module,
                  const Request& request) {
    std::vector<std::vector<emit::MachineCode>> code = sources_of(programs, module, request);
    std::vector<std::function<void()>> jobs;
    for (std::vector<emit::MachineCode>& of_kernel : code) {
        for (emit::MachineCode& one : of_kernel) {
            jobs.emplace_back([&one] {
                const machine::Unit unit = machine::kernel_unit(one.source, true);
                one.directives = machine::as_directives(cached_object(unit), one.source);
            });
        }
    }
    run_side_by_side(jobs);
    return code;
}

bool needs_host_compiler(const Request& request) { return !hosting_processor(request.cpu); }

std::string make_plugin(const std::vector<ir::Program>& programs, const ir::Module& module,
                        const Request& request) {
    const std::vector<std::vector<emit::MachineCode>> code = sources_of(programs, module, request);
    const auto source = [&] {
        return emit::plugin_source(module, programs, code, request.options);
    };
    if (needs_host_compiler(request))
        return Bacon::detail::LinkedCode{.library = compile_library(source())}.to_bytes();

    std::vector<machine::KernelObject> kernels;
    for (const std::vector<emit::MachineCode>& of_kernel : code) {
        for (const emit::MachineCode& one : of_kernel) kernels.push_back({&one.source});
    }
    // The longest start first, so that the threads end together.
    std::ranges::stable_sort(kernels, std::greater(),
                             [](const auto& kernel) { return kernel.source->text.size(); });
    std::string host;
    std::vector<std::function<void()>> jobs{[&] {
        host = machine::compile_object(
            machine::host_unit(source(), *hosting_processor(request.cpu), runtime_headers()));
    }};
    for (machine::KernelObject& kernel : kernels) {
        // Beside a class, the objects with line tables are in the cache already.
        jobs.emplace_back([&] {
            kernel.bytes = cached_object(machine::kernel_unit(*kernel.source, request.plugin));
        });
    }
    run_side_by_side(jobs);
    return machine::link(host, kernels, emit::plugin_root).to_bytes();
}

} // namespace bacon::driver
