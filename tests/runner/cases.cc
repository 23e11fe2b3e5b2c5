#include "cases.hh"

#include "values.hh"

#include <Bacon/Error.hh>

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace runner {
namespace {

using Bacon::detail::KernelEntry;
using Bacon::detail::TypeInfo;

/// Diverts standard output while it lives.
class Capture {
  public:
    Capture() {
        std::fflush(stdout);
        dup2(fileno(file), STDOUT_FILENO);
    }
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    ~Capture() {
        std::fflush(stdout);
        dup2(saved, STDOUT_FILENO);
        close(saved);
        std::fclose(file);
    }

    [[nodiscard]] std::string text() const {
        std::fflush(stdout);
        std::rewind(file);
        std::string text;
        for (int letter = 0; (letter = std::fgetc(file)) != EOF;) text += static_cast<char>(letter);
        return text;
    }

  private:
    std::FILE* file = std::tmpfile();
    int saved = dup(STDOUT_FILENO);
};

void expect_text(const std::string& verb, const std::string& actual, const std::string& wanted) {
    if (actual.find(wanted) != std::string::npos) return;
    throw std::runtime_error(verb + " '" + actual + "', not '" + wanted + "'");
}

/// The expected value passes through the same type, so that `0.1` means the nearest float.
void expect_value(const std::string& name, const TypeInfo& type, void* actual,
                  const Literal& stated, double tolerance) {
    const auto object = type.make();
    store(stated, type, object.get());
    const Literal got = literal_of(type, actual);
    const Literal wanted = literal_of(type, object.get());
    if (matches(got, wanted, tolerance)) return;
    throw std::runtime_error(name + " is\n    " + to_text(got) + "\n  not\n    " + to_text(wanted));
}

std::shared_ptr<void> make_arguments(const Case& test, const KernelEntry& kernel) {
    const auto& parameters = kernel.arguments->fields;
    const std::size_t given = test.arguments.size();
    if (given > parameters.size() ||
        (given < parameters.size() && !kernel.uses[given].has_default)) {
        throw std::runtime_error("the case has the wrong number of arguments");
    }
    auto arguments = kernel.arguments->make();
    for (std::size_t index = 0; index < given; ++index) {
        store(test.arguments[index], *parameters[index].type,
              parameters[index].locate(arguments.get()));
    }
    return arguments;
}

void check_values(const Case& test, const KernelEntry& kernel, void* arguments, void* result) {
    if (test.result) {
        if (!kernel.result) throw std::runtime_error("the kernel has no result");
        expect_value("the result", *kernel.result, result, *test.result, test.tolerance);
    }
    const auto& parameters = kernel.arguments->fields;
    for (const auto& stated : test.parameters_after) {
        const auto parameter = std::ranges::find_if(
            parameters, [&](const auto& field) { return stated.first == field.name; });
        if (parameter == parameters.end())
            throw std::runtime_error("no parameter is named " + stated.first);
        expect_value(stated.first, *parameter->type, parameter->locate(arguments), stated.second,
                     test.tolerance);
    }
}

} // namespace

void run_case(const Case& test, const Bacon::detail::KernelTable& kernels) {
    const auto kernel = std::ranges::find_if(
        kernels, [&](const KernelEntry& entry) { return test.kernel == entry.arguments->name; });
    if (kernel == kernels.end()) throw std::runtime_error("no kernel is named " + test.kernel);

    const auto arguments = make_arguments(test, *kernel);
    std::optional<Capture> output;
    if (test.printed) output.emplace();
    std::shared_ptr<void> result;
    try {
        result = kernel->call(Bacon::Kernel(), arguments.get(), {});
    } catch (const Bacon::Error& error) {
        if (!test.thrown) throw;
        return expect_text("throws", error.what(), *test.thrown);
    }
    if (test.thrown) throw std::runtime_error("does not throw");
    if (test.printed) expect_text("prints", output->text(), *test.printed);
    check_values(test, *kernel, arguments.get(), result.get());
}

} // namespace runner
