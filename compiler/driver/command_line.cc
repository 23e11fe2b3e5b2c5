#include "driver/command_line.hh"

#include "emit/cpu/processor.hh"
#include "passes/pass_names.hh"

#include <boost/program_options.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace bacon::driver {
namespace {

namespace po = boost::program_options;
using Action = Request::Action;

/// In the order of `Checks`.
constexpr std::array<std::string_view, 3> check_modes{"report", "skip", "off"};

Checks checks_named(const std::string& name) {
    const auto* mode = std::ranges::find(check_modes, name);
    if (mode == check_modes.end()) {
        throw std::runtime_error("--checks is report, skip or off, not '" + name + "'");
    }
    return static_cast<Checks>(mode - check_modes.begin());
}

void check_pass_name(const std::string& name) {
    if (std::ranges::count(passes::pass_names, name) > 0) return;
    throw std::runtime_error(fmt::format("--print-after: no pass is named '{}'; the passes are {}",
                                         name, fmt::join(passes::pass_names, ", ")));
}

void check_cpu(const std::string& name) {
    // The name of one processor is for tests, which may run its code in an emulator. So is "other".
    if (name == "all" || name == "host" || name == "none" || name == "other" ||
        std::ranges::count(emit::processors, name, &emit::Processor::name) > 0)
        return;
    throw std::runtime_error("--cpu is all, host or none, not '" + name + "'");
}

po::options_description options_of(Request& request) {
    Options& options = request.options;
    const auto set_checks = [&](const std::string& name) { options.checks = checks_named(name); };
    const auto disable = [&](const std::vector<std::string>& names) {
        for (const std::string& name : names) {
            const auto* known = std::ranges::find(optimisation_names, name);
            if (known == optimisation_names.end())
                throw std::runtime_error("--disable: no optimisation is named '" + name + "'");
            options.disabled.insert(static_cast<Optimisation>(known - optimisation_names.begin()));
        }
    };
    po::options_description known;
    auto add = known.add_options();
    add("help,h", "");
    add("version", "");
    if (request.action == Action::devices) return known;

    add(",I", po::value(&options.include_folders));
    add(",D", po::value(&options.defines));
    add("exact", po::bool_switch(&options.exact));
    add("checks", po::value<std::string>()->notifier(set_checks));
    if (request.action == Action::lsp) {
        add("stdio", ""); // Some editors pass it to every server.
        return known;
    }

    add(",o", po::value(&request.output));
    add("cpu", po::value(&request.cpu)->notifier(check_cpu));
    add("explain", po::bool_switch(&request.explain));
    add("oracle", po::bool_switch(&options.oracle));
    add("verify", po::bool_switch(&options.verify));
    add("print-after", po::value(&options.print_after)->notifier(check_pass_name));
    add("disable", po::value<std::vector<std::string>>()->notifier(disable));
    if (request.action == Action::run) {
        add("time", po::bool_switch(&request.time));
        add("watch", po::bool_switch(&request.watch));
        add("mpi", po::bool_switch(&request.mpi));
    } else {
        add("depfile", po::value(&request.depfile));
        add("check", po::bool_switch(&request.check_only));
        add("plugin", po::bool_switch(&request.plugin));
        add("print-plugin", "");
        add("ccflags", "");
        add("cflags", "");
        add("ldflags", po::bool_switch(&request.link_flags));
    }
    return known;
}

void take_operands(Request& request, const std::vector<std::string>& operands) {
    const bool takes_none = request.action == Action::devices || request.action == Action::lsp ||
                            request.action == Action::flags;
    if (takes_none) {
        if (!operands.empty()) throw std::runtime_error("unexpected '" + operands.front() + "'");
    } else if (operands.empty()) {
        request.action = Action::usage;
    } else if (request.action == Action::run) {
        request.sources = {operands.front()};
        request.run_words.assign(operands.begin() + 1, operands.end());
    } else {
        request.sources = operands;
        if (request.output.empty()) request.output = "gen";
    }
}

} // namespace

Request parse_command_line(std::vector<std::string> words) {
    Request request;
    if (!words.empty() && (words.front() == "run" || words.front() == "devices")) {
        request.action = words.front() == "run" ? Action::run : Action::devices;
        request.cpu = "host";
        words.erase(words.begin());
    } else if (!words.empty() && words.front() == "lsp") {
        request.action = Action::lsp;
        words.erase(words.begin());
    }
    // An abbreviation that works today would break when an option is added.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    const po::options_description known = options_of(request);
    po::variables_map given;
    std::vector<std::string> operands;
    try {
        const auto parsed = po::command_line_parser(words).options(known).style(style).run();
        operands = po::collect_unrecognized(parsed.options, po::include_positional);
        po::store(parsed, given);
        po::notify(given);
    } catch (po::error_with_option_name& error) {
        // Boost would print -o as --o.
        if (error.get_option_name().size() == 3)
            error.set_prefix(po::command_line_style::allow_dash_for_short);
        throw std::runtime_error(std::string(error.what()) + "; see bacon --help");
    }

    if (given.count("print-plugin")) request.action = Action::plugin;
    request.compile_flags = given.count("ccflags") || given.count("cflags");
    if (request.compile_flags || request.link_flags) request.action = Action::flags;
    if (given.count("help")) {
        request.action = Action::help;
    } else if (given.count("version")) {
        request.action = Action::version;
    } else {
        take_operands(request, operands);
    }
    return request;
}

std::vector<std::string> words_to_repeat(const Request& request, const std::string& source) {
    const Options& options = request.options;
    std::vector<std::string> words{"-o", request.output};
    for (const std::string& folder : options.include_folders) words.push_back("-I" + folder);
    for (const std::string& define : options.defines) words.push_back("-D" + define);
    for (const Optimisation disabled : options.disabled)
        words.push_back(
            fmt::format("--disable={}", optimisation_names[static_cast<int>(disabled)]));
    if (options.checks != Checks::report) {
        words.push_back("--checks=" + std::string(check_modes[static_cast<int>(options.checks)]));
    }
    if (request.cpu != Request().cpu) words.push_back("--cpu=" + request.cpu);
    if (options.exact) words.emplace_back("--exact");
    if (options.oracle) words.emplace_back("--oracle");
    words.insert(words.end(), {"--", source});
    return words;
}

std::string_view help_text() {
    return
#include "help.txt.inc"
        ;
}

} // namespace bacon::driver
