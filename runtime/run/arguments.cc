#include "run/arguments.hh"

#include <Bacon/Error.hh>
#include <Bacon/IO.hh>

#include <algorithm>

namespace Bacon::run {
namespace {

using detail::KernelEntry;
using detail::KernelTable;

/// On a line of its own. Parameters that have defaults are in brackets.
std::string signature(const KernelEntry& kernel) {
    std::string parameters;
    for (std::size_t position = 0; position < kernel.uses.size(); ++position) {
        const auto& parameter = kernel.arguments->fields[position];
        const std::string text = parameter.type->name + " " + parameter.name;
        if (position > 0) parameters += ", ";
        parameters += kernel.uses[position].has_default ? "[" + text + "]" : text;
    }
    return "\n    " + (kernel.result ? kernel.result->name : "void") + " " +
           kernel.arguments->name + "(" + parameters + ")";
}

const KernelEntry& choose_kernel(const KernelTable& kernels, const std::string& source,
                                 const std::string& name) {
    if (kernels.empty()) throw Error(source + " has no kernel");
    if (name.empty() && kernels.size() == 1) return kernels.front();
    std::string choices;
    for (const KernelEntry& kernel : kernels) {
        if (kernel.arguments->name == name) return kernel;
        choices += signature(kernel);
    }
    if (name.empty())
        throw Error(source + " has several kernels; name one after the file:" + choices);
    throw Error(source + " has no kernel '" + name +
                "' (an argument is NAME=VALUE); it has:" + choices);
}

[[noreturn]] void refuse(const KernelEntry& kernel, const std::string& cause) {
    throw Error(cause + "; the kernel is" + signature(kernel));
}

void assign(Invocation& invocation, const std::string& word) {
    const KernelEntry& kernel = invocation.kernel;
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) refuse(kernel, "'" + word + "' is not NAME=VALUE");
    const std::string name = word.substr(0, equals);
    const auto& parameters = kernel.arguments->fields;
    const auto found =
        std::ranges::find_if(parameters, [&](auto& field) { return field.name == name; });
    if (found == parameters.end()) refuse(kernel, "no parameter is named '" + name + "'");
    const bool is_new =
        invocation.values.emplace(found - parameters.begin(), word.substr(equals + 1)).second;
    if (!is_new) refuse(kernel, "'" + name + "' is given twice");
}

} // namespace

Invocation match_words(const KernelTable& kernels, const std::string& source,
                       std::span<const std::string> words) {
    const bool names_kernel = !words.empty() && words.front().find('=') == std::string::npos;
    Invocation invocation{choose_kernel(kernels, source, names_kernel ? words.front() : ""), {}};
    for (const std::string& word : words.subspan(names_kernel)) assign(invocation, word);

    const KernelEntry& kernel = invocation.kernel;
    std::string missing;
    for (std::size_t position = 0; position < kernel.uses.size(); ++position) {
        if (kernel.uses[position].has_default || invocation.values.contains(position)) continue;
        missing += std::string(missing.empty() ? "'" : ", '") +
                   kernel.arguments->fields[position].name + "'";
    }
    if (!missing.empty()) refuse(kernel, "missing a value for " + missing);
    return invocation;
}

std::shared_ptr<void> read_arguments(const Invocation& invocation) {
    const detail::TypeInfo& type = *invocation.kernel.arguments;
    std::shared_ptr<void> arguments = type.make();
    for (const auto& [position, text] : invocation.values) {
        const auto& parameter = type.fields[position];
        try {
            detail::parse_value(*parameter.type, parameter.locate(arguments.get()), text);
        } catch (const Error& error) {
            throw Error(error.what() +
                        (" (for " + parameter.type->name + " " + parameter.name + ")"));
        }
    }
    return arguments;
}

} // namespace Bacon::run
