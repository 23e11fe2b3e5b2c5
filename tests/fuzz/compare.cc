// compare ORACLE.plugin DEVICE.plugin checked|unchecked VARIANT...
//
// Each line of input is a kernel's name, a seed, `any` or `dyadic`, and a word for each argument.
// The output is for batch.py: records of kernel, variant, event and text, so that it can tell where
// a crash came. An unchecked device is spared the runs in which the oracle faults.
#include "plugin/plugin.hh"
#include "values.hh"

#include <Bacon/detail/Devices.hh>

#include <sys/time.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <optional>
#include <span>
#include <sstream>

namespace fuzz {
namespace {

using Bacon::detail::KernelEntry;
using Bacon::detail::KernelTable;
using Bacon::detail::Plugin;

constexpr unsigned most_cpu_seconds = 60;

struct Run {
    std::string kernel;
    unsigned seed = 0;
    std::string data;
    std::vector<std::string> words;
};

struct Call {
    const KernelEntry& entry;
    std::shared_ptr<void> arguments;
    std::shared_ptr<void> result;
    std::optional<std::string> fault;
};

Run parse(const std::string& line) {
    Run run;
    std::istringstream text(line);
    text >> run.kernel >> run.seed >> run.data;
    run.words.assign(std::istream_iterator<std::string>(text), {});
    return run;
}

void report(const Run& run, const std::string& variant, const char* event,
            const std::string& text = "") {
    std::cout << run.kernel << '\t' << variant << '\t' << event << '\t' << text << '\0'
              << std::flush;
}

/// A hang ends the process. The limit is on processor time, which a busy machine does not stretch.
void start_watchdog() {
    const itimerval limit{{}, {most_cpu_seconds, 0}};
    setitimer(ITIMER_PROF, &limit, nullptr);
}

Call call(const KernelTable& table, const Run& run) {
    const auto entry = std::ranges::find(
        table, run.kernel, [](const KernelEntry& each) { return each.arguments->name; });
    if (entry == table.end()) throw std::runtime_error("no kernel is named " + run.kernel);
    Call made{*entry, entry->arguments->make(), {}, {}};
    Filler filler(run.seed, run.data == "dyadic");
    for (std::size_t index = 0; const auto& field : entry->arguments->fields)
        filler.fill(*field.type, field.locate(made.arguments.get()), run.words.at(index++));
    start_watchdog();
    try {
        made.result = entry->call({}, made.arguments.get(), {});
    } catch (const Bacon::Error& error) {
        made.fault = error.what();
    }
    return made;
}

/// Either may report any instance's fault, but one instance has only one.
bool same_fault(const std::string& expected, const std::string& found) {
    const auto instance = [](const std::string& text) {
        return text.substr(std::min(text.find(" at $"), text.size()));
    };
    if (found == expected || found.starts_with("planned")) return true;
    return !instance(found).empty() && instance(found) != instance(expected);
}

std::string disagreement(const Call& oracle, const Call& device) {
    if (oracle.fault && !device.fault) return "missed a fault: " + *oracle.fault;
    if (device.fault && !oracle.fault) return "threw: " + *device.fault;
    if (device.fault && !same_fault(*oracle.fault, *device.fault))
        return "threw another fault: " + *device.fault + ", not " + *oracle.fault;

    // A fault ends only its own instance, so the arguments must agree even after one.
    for (const auto& field : oracle.entry.arguments->fields) {
        const std::string text = difference(*field.type, field.locate(oracle.arguments.get()),
                                            field.locate(device.arguments.get()));
        if (!text.empty())
            return (oracle.fault ? "wrong after a fault: " : "wrong: ") + (field.name + text);
    }
    if (!oracle.result) return "";
    const TypeInfo& type = *oracle.entry.result;
    const std::string text = difference(type, oracle.result.get(), device.result.get());
    return text.empty() ? text : "wrong: the result" + text;
}

void compare(const KernelTable& oracles, const KernelTable& devices, bool is_checked,
             const std::vector<std::string>& variants) {
    std::string failed_kernel;
    for (std::string line; std::getline(std::cin, line);) {
        const Run run = parse(line);
        if (run.kernel == failed_kernel) continue;
        report(run, "oracle", "started");
        const Call oracle = call(oracles, run);
        if (oracle.fault) report(run, "oracle", "faulted");
        if (oracle.fault && !is_checked) continue;
        for (const std::string& variant : variants) {
            Bacon::detail::select_variant(variant);
            report(run, variant, "started");
            std::string text = disagreement(oracle, call(devices, run));
            if (text.empty()) continue;
            report(run, variant, "failed", text.append(" (run ").append(line).append(")"));
            failed_kernel = run.kernel;
            break;
        }
    }
}

} // namespace
} // namespace fuzz

int main(int argc, char** argv) {
    try {
        if (argc < 5)
            throw std::runtime_error(
                "usage: compare ORACLE.plugin DEVICE.plugin checked|unchecked VARIANT...");
        for (const char* variant : std::span(argv + 4, argv + argc)) {
            Bacon::detail::select_variant(variant);
            (void)Bacon::detail::device_name(); // A missing device is no kernel's failure.
        }
        fuzz::compare(fuzz::Plugin::from_file(argv[1]).kernels(),
                      fuzz::Plugin::from_file(argv[2]).kernels(), argv[3] == std::string("checked"),
                      {argv + 4, argv + argc});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
