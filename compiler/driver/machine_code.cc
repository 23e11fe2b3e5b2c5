#include "driver/machine_code.hh"

#include "big_stack.hh"
#include "machine/directives.hh"
#include "machine/object.hh"
#include "support/disk_cache.hh"
#include "support/processor.hh"

#include <atomic>
#include <future>

namespace bacon::driver {
namespace {

/// More would cost more memory than they save time.
constexpr int most_threads = 4;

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

/// Nothing like `make` saves a plugin from being compiled again at every run.
std::string cached_object(const emit::CpuSource& source) {
    const Bacon::detail::CacheEntry entry("objects",
                                          {machine::describe_compiler(source), source.text});
    if (auto cached = entry.load()) return *cached;
    std::string object = machine::compile_object(source);
    entry.store([&] { return object; });
    return object;
}

void run_side_by_side(const std::vector<std::function<void()>>& jobs) {
    std::atomic<std::size_t> next = 0;
    const std::function<void()> work = [&] {
        for (std::size_t job = next++; job < jobs.size(); job = next++) jobs[job]();
    };
    const auto threads =
        std::min<std::size_t>(jobs.size(), std::min(most_threads, Bacon::detail::usable_cores()));
    std::vector<std::future<void>> helpers;
    for (std::size_t i = 1; i < threads; ++i)
        helpers.push_back(std::async(run_on_big_stack, std::cref(work)));
    work();
    for (std::future<void>& helper : helpers) helper.get();
}

} // namespace

std::vector<std::vector<emit::MachineCode>>
make_machine_code(const std::vector<ir::Program>& programs, const ir::Module& module,
                  const Request& request) {
    std::vector<std::vector<emit::MachineCode>> code(programs.size());
    for (std::size_t i = 0; i < programs.size() && !request.check_only; ++i) {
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
    const bool is_plugin = request.plugin || request.action == Request::Action::run;
    std::vector<std::function<void()>> jobs;
    for (std::vector<emit::MachineCode>& of_kernel : code) {
        for (emit::MachineCode& one : of_kernel) {
            jobs.emplace_back([&one, is_plugin] {
                one.directives = machine::as_directives(
                    is_plugin ? cached_object(one.source) : machine::compile_object(one.source),
                    one.source);
            });
        }
    }
    run_side_by_side(jobs);
    return code;
}

} // namespace bacon::driver
