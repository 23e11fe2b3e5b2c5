#include "emit/wrapper/wrapper.hh"

#include "emit/wrapper/hidden_class.hh"
#include "emit/wrapper/host_types.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace bacon::emit {
namespace {

using ir::Declaration;
using ir::HostType;

bool has_result(const ir::Kernel& kernel) {
    return kernel.signature.result.kind != HostType::Kind::nothing;
}

std::string argument_name(std::size_t position) { return fmt::format("argument{}", position); }

/// C++ lets no member share its class's name, so then the name is an alias of the class.
std::string real_class_name(const ir::Module& module, const std::string& name) {
    bool clashes = std::ranges::count(module.kernels, name, &ir::Kernel::name) > 0;
    for (const Declaration& declaration : module.declarations) {
        if (declaration.origin == Declaration::Origin::library) continue;
        clashes |= declaration.name == name || std::ranges::count(declaration.namespaces, name) > 0;
    }
    return clashes ? name + "_kernels" : name;
}

/// A macro would also rename a field or an enumerator, and the `stdout` inside other macros.
bool can_be_macro(const ir::Module& module, const std::string& name) {
    const auto has_namesake = [&](const Declaration& declaration) {
        return std::ranges::count(declaration.fields, name, &ir::Field::name) > 0 ||
               std::ranges::count(declaration.enumerators, name, &ir::Enumerator::name) > 0;
    };
    return !name.starts_with("std") && std::ranges::none_of(module.declarations, has_namesake);
}

/// Foo.cc wants the class without the macro, and includes more of the C library than Foo.hh does.
std::string own_include(const ir::Module& module) {
    std::string line = fmt::format("#include \"{}.hh\"\n", module.name);
    const std::optional<CHeader> header = header_that_hides(module.name);
    if (!header || !can_be_macro(module, module.name)) return line;
    return fmt::format("#include {}\n\n{}#undef {}\n", header->name, line, module.name);
}

class Writer {
  public:
    explicit Writer(const ir::Module& module)
        : module(module), public_name(module.name),
          class_name(real_class_name(module, module.name)),
          types(module.declarations, module.name) {}

    std::string interface() const {
        return fmt::format(R"(#include <Bacon.hh>
{}#include <Bacon/detail/TypeInfo.hh>

#include <cstddef>
#include <cstdint>
#include <limits>

static_assert(BACON_ABI_VERSION == {}, "Another version of bacon wrote this file: run bacon again.");

{}{}{})",
                           library_includes(module), RUNTIME_ABI_VERSION, types.definitions(),
                           class_definition(), public_spelling());
    }

    std::string methods(const Implementation& implementation) const {
        std::string text = implementation.preamble;
        for (std::size_t index = 0; index < module.kernels.size(); ++index) {
            text += method_definition(module.kernels[index], implementation.bodies[index]);
        }
        return text;
    }

  private:
    std::string class_definition() const {
        std::set<std::string> taken{class_name};
        std::string open;
        std::string hidden;
        for (const ir::Kernel& kernel : module.kernels) {
            taken.insert(kernel.name);
            (kernel.is_public ? open : hidden) += method_declaration(kernel);
        }
        return fmt::format(
            "class {} : public Bacon::Kernel {{\n  public:\n    using Bacon::Kernel::Kernel;\n"
            "{}\n{}{}{}}};\n",
            class_name, types.aliases(taken), open, hidden.empty() ? "" : "\n  private:\n", hidden);
    }

    /// What lets the host spell the class as its file is named.
    std::string public_spelling() const {
        std::string alias = class_name == public_name
                                ? ""
                                : fmt::format("using {} = {};\n", public_name, class_name);
        const std::optional<CHeader> header = header_that_hides(public_name);
        if (!header || !can_be_macro(module, public_name)) return alias;
        return reveal_class(public_name, class_name, *header, alias);
    }

    std::string parameter_type(const ir::Field& parameter) const {
        const HostType& type = parameter.type;
        const bool is_enum =
            type.kind == HostType::Kind::declared &&
            module.declarations[type.declaration].kind != Declaration::Kind::structure;
        if (is_enum || type.kind == HostType::Kind::number) return types.spelling(type);
        return (parameter.written ? "" : "const ") + types.spelling(type) + "&";
    }

    std::string method_declaration(const ir::Kernel& kernel) const {
        std::vector<std::string> parameters;
        parameters.reserve(kernel.signature.parameters.size());
        std::string initialiser;
        for (const ir::Field& parameter : kernel.signature.parameters) {
            // The default of an empty struct has no scalars to show for itself.
            initialiser = parameter.initial.empty() && !initialiser.empty()
                              ? " = {}"
                              : types.initialiser(parameter);
            // The underscore keeps the name clear of C++'s keywords and of the host's macros.
            parameters.push_back(fmt::format("{} {}{}{}", parameter_type(parameter), parameter.name,
                                             parameter.name.empty() ? "" : "_", initialiser));
        }
        return fmt::format("    {} {}({}) const;\n", types.spelling(kernel.signature.result),
                           kernel.name, fmt::join(parameters, ", "));
    }

    std::string method_definition(const ir::Kernel& kernel, const std::string& body) const {
        std::vector<std::string> parameters;
        std::string before;
        for (const ir::Field& parameter : kernel.signature.parameters) {
            const std::string name = argument_name(parameters.size());
            parameters.push_back(
                fmt::format("[[maybe_unused]] {} {}", parameter_type(parameter), name));
            before += tree_builds(parameter.type, name);
        }
        const std::string result = types.spelling(kernel.signature.result);
        if (has_result(kernel)) before += fmt::format("    {} result{{}};\n", result);
        return fmt::format("\n{} {}::{}({}) const {{\n{}{}{}}}\n", result, class_name, kernel.name,
                           fmt::join(parameters, ", "), before, body,
                           has_result(kernel) ? "    return result;\n" : "");
    }

    /// Statements that build every `Bvh<T>` inside `object`, if no earlier call has.
    std::string tree_builds(const HostType& type, const std::string& object) const {
        std::string text;
        if (type.kind != HostType::Kind::declared) return text;
        const Declaration& declaration = module.declarations[type.declaration];
        if (is_runtime_class(declaration)) {
            if (declaration.arguments.empty()) return text;
            // On a new object: ranks of a cluster may differ in which trees they have built.
            return fmt::format(
                "    ::Bacon::detail::Trees::build({}, [](const auto& shapes, auto& corners) "
                "{{ class ::{} fresh; fresh.{}(shapes, corners); }});\n",
                object, class_name, measuring_kernel(type.declaration));
        }
        if (!declaration.holds_containers) return text;
        for (const ir::Field& field : declaration.fields) {
            text += tree_builds(field.type, object + "." + field.name);
        }
        return text;
    }

    const ir::Module& module;
    std::string public_name;
    std::string class_name;
    HostTypes types;
};

} // namespace

Wrapper wrap(const ir::Module& module, const Implementation& implementation) {
    const Writer writer(module);
    return {
        // A host's linter has no business with code that its author cannot change.
        .header = fmt::format("//{}// NOLINT{}\n#pragma once\n\n{}// NOLINT{}\n", generated_notice,
                              "BEGIN", writer.interface(), "END"),
        .source = fmt::format("//{}{}\n{}", generated_notice, own_include(module),
                              writer.methods(implementation)),
    };
}

} // namespace bacon::emit
