#include "run/command.hh"

#include "plugin/plugin.hh"
#include "run/arguments.hh"
#include "run/heartbeat.hh"

#include <Bacon/IO.hh>

#include <iostream>
#include <optional>
#include <sstream>
#include <system_error>

namespace Bacon::run {
namespace {

using detail::KernelEntry;

struct Output {
    const detail::TypeInfo* type;
    std::optional<std::size_t> parameter; ///< Or else it is the result.
};

/// What a `void` kernel has to show is the parameters that it writes.
std::vector<Output> outputs_of(const KernelEntry& kernel) {
    if (kernel.result) return {{kernel.result, std::nullopt}};
    std::vector<Output> outputs;
    for (std::size_t position = 0; position < kernel.uses.size(); ++position) {
        if (!kernel.uses[position].written.empty())
            outputs.push_back({kernel.arguments->fields[position].type, position});
    }
    return outputs;
}

void check_destination(const KernelEntry& kernel, const std::vector<Output>& outputs,
                       const std::string& path) {
    if (outputs.size() != 1) {
        throw Error("-o saves one array, but " + kernel.arguments->name +
                    " returns nothing and writes " + std::to_string(outputs.size()) +
                    " of its parameters");
    }
    detail::check_savable(*outputs.front().type, path);
}

/// Holds back what `Kernel::show_timing` prints, which does not belong among the results.
class TimingReport {
  public:
    explicit TimingReport(bool wanted) { Kernel::show_timing = wanted; }
    TimingReport(const TimingReport&) = delete;
    TimingReport& operator=(const TimingReport&) = delete;
    ~TimingReport() {
        std::cout.rdbuf(original);
        std::cerr << lines.str();
    }

  private:
    std::stringbuf lines;
    std::streambuf* original = std::cout.rdbuf(&lines);
};

} // namespace

Command::Command(int count, char** program_words) {
    constexpr int fixed_words = 5;
    if (count < fixed_words) throw Error("this program is a part of `bacon run`");
    source = program_words[1];
    plugin = program_words[2];
    output = program_words[3];
    timed = *program_words[4] != 0;
    words.assign(program_words + fixed_words, program_words + count);
}

void execute(const Command& command, const Kernel& like, bool reports) {
    const detail::Plugin plugin = detail::Plugin::from_file(command.plugin);
    const Invocation invocation = match_words(plugin.kernels(), command.source, command.words);
    const KernelEntry& kernel = invocation.kernel;
    const std::vector<Output> outputs = outputs_of(kernel);
    if (reports && !command.output.empty()) check_destination(kernel, outputs, command.output);

    std::shared_ptr<void> arguments;
    std::shared_ptr<void> result;
    {
        const TimingReport timing(command.timed && reports);
        std::optional<Heartbeat> heartbeat;
        if (reports) heartbeat.emplace("Running " + kernel.arguments->name);
        arguments = read_arguments(invocation);
        result = kernel.call(like, arguments.get(), {});
    }
    if (!reports) return;

    for (const auto& [type, parameter] : outputs) {
        const auto* field = parameter ? &kernel.arguments->fields[*parameter] : nullptr;
        const void* value = field ? field->locate(arguments.get()) : result.get();
        if (!command.output.empty()) return detail::save_file(*type, value, command.output);
        if (field && outputs.size() > 1) std::cout << field->name << ":\n";
        detail::print_value(*type, value, std::cout);
    }
    if (!std::cout.flush())
        throw Error("cannot write to standard output: " + std::generic_category().message(errno));
    if (std::ferror(stdout)) throw Error("cannot write the lines of printf to standard output");
}

int complain(const std::exception& error) {
    std::string text = std::string("bacon: error: ") + error.what() + "\n";
    // What an `assert` says has no place in it.
    const auto* ours = dynamic_cast<const Error*>(&error);
    if (ours && text.find(ours->where()) == std::string::npos)
        text += "bacon: note: that was at " + ours->where() + "\n";
    std::cerr << text;
    return 1;
}

} // namespace Bacon::run
