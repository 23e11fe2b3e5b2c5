// The rows are those of <Bacon/detail/Plugin.hh>.
#include "emit/wrapper/plugin.hh"

#include "emit/print_formats.hh"
#include "emit/quote.hh"
#include "emit/wrapper/host_types.hh"
#include "ir/walk.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

std::string scalar_name(const HostType& number) {
    return number.is_half ? "half" : name_of(Type(number.number.scalar));
}

class TypeRows {
  public:
    explicit TypeRows(std::span<const Declaration> declarations) : declarations(declarations) {}

    /// Gives the address of its row.
    std::string add(const HostType& type) {
        const auto row = [&](const char* kind, int count) {
            return format("TypeRow::{}, {}, nullptr, 0, {}, {}, {}", kind, emit::quoted(name(type)),
                          type.element.empty() ? emit::quoted(scalar_name(type)) : "nullptr", count,
                          type.element.empty() ? "nullptr" : add(type.element.front()));
        };
        switch (type.kind) {
        case HostType::Kind::nothing: return "nullptr";
        case HostType::Kind::number: return define("TypeRow", row("number", type.number.width));
        case HostType::Kind::c_array: return define("TypeRow", row("c_array", type.length));
        case HostType::Kind::container: return define("TypeRow", row("array", type.rank));
        case HostType::Kind::declared: break;
        }
        std::string& address = declared[type.declaration];
        if (address.empty()) address = define("TypeRow", declared_row(type));
        return address;
    }

    std::string add_parameters(const Kernel& kernel) {
        return define("TypeRow",
                      format("TypeRow::holder, {}, nullptr, 0, nullptr, 0, nullptr, {}",
                             emit::quoted(kernel.name), add_fields(kernel.signature.parameters)));
    }

    std::string text;

  private:
    /// Equal ones are defined once.
    std::string define(const char* type, const std::string& initialiser, bool is_list = false) {
        const auto [entry, is_new] =
            names.try_emplace(type + initialiser, format("row_{}", names.size()));
        if (is_new) {
            text += format("const {} {}{}{{{}{}}};\n", type, entry->second, is_list ? "[]" : "",
                           initialiser, is_list ? "{}" : "");
        }
        return (is_list ? "" : "&") + entry->second;
    }

    std::string declared_row(const HostType& type) {
        const Declaration& declaration = declarations[type.declaration];
        std::string scope = declaration.origin == Declaration::Origin::library ? "Bacon::" : "";
        for (const std::string& part : declaration.namespaces) scope += part + "::";
        const std::string title = emit::quoted(name(type)) + ", " + emit::quoted(scope);
        if (declaration.kind != Declaration::Kind::structure) {
            return format("TypeRow::enumeration, {}, 0, {}, 0, nullptr, nullptr, {}", title,
                          emit::quoted(name_of(Type(declaration.underlying))),
                          add_enumerators(declaration));
        }
        if (!is_runtime_class(declaration)) {
            return format("TypeRow::{}, {}, {}, nullptr, 0, nullptr, {}",
                          declaration.holds_containers ? "holder" : "plain_struct", title,
                          declaration.holds_containers ? 0 : declaration.bytes,
                          add_fields(declaration.fields));
        }
        if (declaration.arguments.empty()) return "TypeRow::runtime_class, " + title;
        return format("TypeRow::tree, {}, 0, nullptr, 1, {}, nullptr, nullptr, {}", title,
                      add(declaration.arguments.front()),
                      emit::quoted(measuring_kernel(type.declaration)));
    }

    std::string add_enumerators(const Declaration& declaration) {
        std::string rows;
        for (const auto& [name, value] : declaration.enumerators) {
            rows += format("{{{}, ::std::int64_t({}ULL)}}, ", emit::quoted(name),
                           value.converted(Scalar::i64).bits);
        }
        return define("EnumeratorRow", rows, true);
    }

    std::string add_fields(const std::vector<Field>& fields) {
        std::string rows;
        for (const Field& field : fields) {
            std::span<const Constant> rest = field.initial;
            rows += format("{{{}, {}, {}, {}}}, ", emit::quoted(field.name), add(field.type),
                           field.offset,
                           rest.empty() ? "nullptr" : emit::quoted(take_bytes(field.type, rest)));
        }
        return define("FieldRow", rows, true);
    }

    /// The scalars of a `type`, from the front of `rest`.
    std::string take_bytes(const HostType& type, std::span<const Constant>& rest) const {
        std::string bytes;
        const auto take = [&](Type scalar) {
            const Constant next = rest.front().converted(scalar);
            rest = rest.subspan(1);
            const std::uint64_t bits =
                scalar == Scalar::f32
                    ? std::bit_cast<std::uint32_t>(static_cast<float>(next.real()))
                    : next.bits;
            for (int i = 0; i < scalar.scalar_bytes(); ++i)
                bytes += static_cast<char>(bits >> 8 * i);
        };
        for (int i = 0; type.kind == HostType::Kind::number && i < type.number.width; ++i)
            take(type.number.scalar);
        for (int i = 0; i < type.length; ++i) bytes += take_bytes(type.element.front(), rest);
        if (type.kind != HostType::Kind::declared) return bytes;
        const Declaration& declaration = declarations[type.declaration];
        if (declaration.kind != Declaration::Kind::structure) take(declaration.underlying);
        for (const Field& field : declaration.fields) bytes += take_bytes(field.type, rest);
        return bytes;
    }

    /// As a kernel spells it.
    [[nodiscard]] std::string name(const HostType& type, const std::string& lengths = "") const {
        if (type.kind == HostType::Kind::c_array)
            return name(type.element.front(), format("{}[{}]", lengths, type.length));
        if (type.kind == HostType::Kind::number)
            return (type.is_half ? "half" : name_of(type.number)) + lengths;
        if (type.kind == HostType::Kind::container)
            return format("{}<{}>", container_name(type), name(type.element.front()));
        const Declaration& declaration = declarations[type.declaration];
        if (declaration.arguments.empty()) return declaration.name + lengths;
        return format("{}<{}>", declaration.name, name(declaration.arguments.front()));
    }

    std::span<const Declaration> declarations;
    std::map<std::string, std::string> names;
    std::map<int, std::string> declared;
};

std::string part_row(int parameter, const Path& path) {
    std::string names;
    for (const PathStep& step : path) names += step.name + ".";
    return format("{{{}, {}}}, ", emit::quoted(names), parameter);
}

/// Numbers the parts as host code asks for them.
Caller caller_of_plugin(std::vector<std::string>& part_rows) {
    const auto part = [&part_rows](int parameter, const Path& path) {
        part_rows.push_back(part_row(parameter, path));
        return format("caller.part({})", part_rows.size() - 1);
    };
    return {"caller.object()", part, "caller.before_step();"};
}

std::string written_rows(const Program& program) {
    std::string rows;
    for (const MemoryId id : program.written) {
        const Memory& memory = program.kernel.symbols.memory(id);
        if (memory.space == Space::global && memory.parameter >= 0)
            rows += part_row(memory.parameter, memory.path);
    }
    return rows;
}

bool prints(const Program& program) {
    return contains(program.kernel.host.body, Opcode::print) ||
           std::ranges::any_of(program.launches, [](const CompiledLaunch& launch) {
               return !PrintFormats(launch).empty();
           });
}

} // namespace

std::string plugin_source(const Module& module, const std::vector<Program>& programs,
                          const std::vector<std::vector<MachineCode>>& code,
                          const Options& options) {
    std::vector<std::vector<std::string>> parts(programs.size());
    const Implementation implementation =
        implement(programs, code, module.files, options,
                  [&](std::size_t program) { return caller_of_plugin(parts[program]); });

    std::string functions;
    std::map<std::string, std::string> code_of;
    for (std::size_t i = 0; i < programs.size(); ++i) {
        functions +=
            format("const PartRow parts_{0}[]{{{1}{{}}}}, written_{0}[]{{{3}{{}}}};\n"
                   "void run_{0}(const Caller& caller) {{\n{2}}}\n",
                   i, fmt::join(parts[i], ""), implementation.bodies[i], written_rows(programs[i]));
        code_of[programs[i].kernel.name] =
            format("run_{0}, parts_{0}, written_{0}, {1}", i, prints(programs[i]));
    }
    TypeRows types(module.declarations);
    std::string kernels;
    for (const Kernel& kernel : module.kernels) {
        const std::string parameters = types.add_parameters(kernel);
        kernels +=
            format("    {{{}, {}, {}, {}}},\n", parameters, types.add(kernel.signature.result),
                   kernel.is_public, code_of[kernel.name]);
    }
    return format("#include <Bacon/detail/Plugin.hh>\n{}\n"
                  "using namespace ::Bacon::detail::plugin;\nnamespace {{\n{}{}}}\n"
                  "extern const KernelRow {}[]{{\n{}    {{}}}};\n",
                  implementation.preamble, types.text, functions, plugin_root, kernels);
}

} // namespace bacon::emit
