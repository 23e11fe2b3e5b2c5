#include "emit/wrapper/host_types.hh"

#include "emit/quote.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <array>
#include <cmath>
#include <map>

namespace bacon::emit {
namespace {

using ir::Declaration;
using ir::HostType;

std::string number_type(ir::Type type) {
    static constexpr std::array scalars{
        "bool",     "std::int8_t",  "std::uint8_t",  "std::int16_t", "std::uint16_t", "int",
        "unsigned", "std::int64_t", "std::uint64_t", "float",        "double"};
    return type.is_vector() ? "Bacon::" + name_of(type) : scalars[static_cast<int>(type.scalar)];
}

std::string real_literal(ir::Constant constant) {
    const double real = constant.real();
    const bool single = constant.type.scalar == ir::Scalar::f32;
    if (!std::isfinite(real)) {
        return fmt::format("{}std::numeric_limits<{}>::{}()", real < 0 ? "-" : "",
                           single ? "float" : "double",
                           std::isnan(real) ? "quiet_NaN" : "infinity");
    }
    return single ? fmt::format("{:#}f", static_cast<float>(real)) : fmt::format("{:#}", real);
}

std::string literal(ir::Constant constant) {
    if (constant.type.is_bool()) return constant.bits ? "true" : "false";
    if (constant.type.is_float()) return real_literal(constant);
    if (!constant.type.is_signed()) return fmt::format("{}u", constant.bits);
    return constant.integer() == INT64_MIN ? "INT64_MIN" : std::to_string(constant.integer());
}

std::string enum_body(const Declaration& declaration) {
    std::string body;
    for (const auto& [name, value] : declaration.enumerators) {
        body +=
            fmt::format("    {} = {},\n", name, literal(value.converted(declaration.underlying)));
    }
    return body;
}

std::string heading(const Declaration& declaration) {
    if (declaration.kind == Declaration::Kind::structure) return "struct " + declaration.name;
    const bool scoped = declaration.kind == Declaration::Kind::scoped_enumeration;
    return fmt::format("enum {}{} : {}", scoped ? "class " : "", declaration.name,
                       number_type(declaration.underlying));
}

std::string layout_assertions(const Declaration& declaration, const std::string& type) {
    if (declaration.kind != Declaration::Kind::structure || declaration.holds_containers) return "";
    std::string text = fmt::format("static_assert(sizeof({0}) == {1} && alignof({0}) == {2});\n",
                                   type, declaration.bytes, declaration.alignment);
    for (const ir::Field& field : declaration.fields) {
        text +=
            fmt::format("static_assert(offsetof({}, {}) == {});\n", type, field.name, field.offset);
    }
    return text;
}

/// What lets the runtime read and write the type as JSON.
std::string description(const Declaration& declaration, const std::string& type) {
    std::string members;
    for (const ir::Field& field : declaration.fields) {
        members += fmt::format("            field<&::{}::{}>({}),\n", type, field.name,
                               emit::quoted(field.name));
    }
    for (const auto& [name, value] : declaration.enumerators) {
        members += fmt::format("            {{{}, {}}},\n", emit::quoted(name),
                               literal(value.converted(ir::Scalar::i64)));
    }
    const bool is_struct = declaration.kind == Declaration::Kind::structure;
    return fmt::format(R"(template <>
struct Bacon::detail::Description<{0}> {{
    static TypeInfo make() {{
        return {1}<::{0}>({2}, {{
{3}        }});
    }}
}};
)",
                       type, is_struct ? "structure" : "enumeration",
                       emit::quoted(declaration.name), members);
}

std::string indented(std::string_view lines) {
    std::string text;
    for (const char letter : lines) {
        if (text.empty() || text.back() == '\n') text += "    ";
        text += letter;
    }
    return text;
}

void add_headers(const HostType& type, std::set<std::string>& headers) {
    if (type.is_half) headers.insert("Half");
    if (type.rank == 4) headers.insert("Array4D");
    for (const HostType& element : type.element) add_headers(element, headers);
}

std::string braced(const std::vector<std::string>& parts) {
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

} // namespace

bool is_runtime_class(const Declaration& declaration) {
    return declaration.origin == Declaration::Origin::library && declaration.holds_containers;
}

std::string measuring_kernel(int declaration) {
    return fmt::format("bacon_measure_{}", declaration);
}

std::string container_name(const HostType& container) {
    return fmt::format("{}{}", container.image ? "Image" : "Array",
                       container.rank == 1 ? "" : fmt::format("{}D", container.rank));
}

std::string library_includes(const ir::Module& module) {
    static const std::map<std::string, std::string> homes{
        {"Bvh", "Mesh"},        {"Environment", "Texture"}, {"Mesh", "Mesh"},   {"Scene", "Scene"},
        {"Texture", "Texture"}, {"mat2", "Matrix"},         {"mat3", "Matrix"}, {"mat4", "Matrix"}};
    std::set<std::string> headers;
    for (const Declaration& declaration : module.declarations) {
        if (declaration.origin == Declaration::Origin::library && homes.contains(declaration.name))
            headers.insert(homes.at(declaration.name));
        for (const ir::Field& field : declaration.fields) add_headers(field.type, headers);
    }
    for (const ir::Kernel& kernel : module.kernels) {
        for (const ir::Field& parameter : kernel.signature.parameters)
            add_headers(parameter.type, headers);
        add_headers(kernel.signature.result, headers);
    }
    std::string lines;
    for (const std::string& header : headers)
        lines += fmt::format("#include <Bacon/{}.hh>\n", header);
    return lines;
}

HostTypes::HostTypes(std::span<const Declaration> declarations, const std::string& class_name)
    : declarations(declarations) {
    for (const Declaration& declaration : declarations) {
        if (!is_runtime_class(declaration)) {
            define(declaration, class_name);
        } else if (declaration.arguments.empty()) {
            names.push_back("Bacon::" + declaration.name);
        } else {
            names.push_back(fmt::format("Bacon::{}<{}>", declaration.name,
                                        spelling(declaration.arguments.front())));
        }
    }
}

void HostTypes::define(const Declaration& declaration, const std::string& class_name) {
    const bool is_struct = declaration.kind == Declaration::Kind::structure;
    std::string definition =
        fmt::format("{} {{\n{}}};\n", heading(declaration),
                    is_struct ? struct_body(declaration) : enum_body(declaration));
    std::string guard = declaration.name;
    if (declaration.origin == Declaration::Origin::library) {
        names.push_back("Bacon::" + declaration.name);
        definition = fmt::format("namespace Bacon {{\ninline namespace BACON_ABI {{\n{}}}\n}}\n",
                                 definition);
    } else {
        const bool shared = declaration.origin == Declaration::Origin::included_file;
        const std::string identity =
            fmt::format("{} {} {}", shared ? "" : class_name,
                        fmt::join(declaration.namespaces, " "), definition);
        guard += fmt::format("_{:08x}", XXH32(identity.data(), identity.size(), 0));
        names.push_back(guard + "::" + declaration.name);
        // A struct, since in a namespace the type would not find the host's global operators.
        definition = fmt::format("struct {} {{\n{}}};\n", guard, indented(definition));
    }
    defined += fmt::format("#ifndef BACON_TYPE_{0}\n#define BACON_TYPE_{0}\n{1}{2}{3}#endif\n\n",
                           guard, definition, layout_assertions(declaration, names.back()),
                           description(declaration, names.back()));
}

std::string HostTypes::struct_body(const Declaration& declaration) const {
    std::set<std::string> taken{declaration.name};
    for (const ir::Field& field : declaration.fields) taken.insert(field.name);
    std::vector<std::string> inside = declaration.namespaces;
    inside.push_back(declaration.name);

    std::string body;
    for (const ir::Field& field : declaration.fields) {
        const HostType* inner = &field.type;
        while (!inner->element.empty()) inner = &inner->element.front();
        const bool is_nested = inner->kind == HostType::Kind::declared &&
                               declarations[inner->declaration].namespaces == inside;
        if (is_nested) body += alias(inner->declaration, taken);
        body += declarator(field.type, field.name) + initialiser(field) + ";\n";
    }
    return indented(body);
}

std::string HostTypes::aliases(std::set<std::string> taken) const {
    Indices users;
    std::map<std::string, int> uses;
    for (int index = 0; index < std::ssize(declarations); ++index) {
        if (declarations[index].origin == Declaration::Origin::library) continue;
        users.push_back(index);
        ++uses[declarations[index].name];
    }
    std::string text = scopes(users, 0, taken);
    // `shapes::Disc` is also plain `Foo::Disc`, where that is not ambiguous.
    for (const int index : users) {
        const std::string& name = declarations[index].name;
        if (uses[name] > 1 || !taken.insert(name).second) continue;
        text += fmt::format("using {} = {};\n", name, names[index]);
    }
    return indented(text);
}

/// Aliases for `indices`, which share their first `depth` namespaces. Deeper ones become structs.
std::string HostTypes::scopes(const Indices& indices, std::size_t depth,
                              std::set<std::string>& taken) const {
    std::string text;
    std::map<std::string, Indices> deeper;
    for (const int index : indices) {
        const auto& namespaces = declarations[index].namespaces;
        if (namespaces.size() == depth) {
            text += alias(index, taken);
        } else {
            deeper[namespaces[depth]].push_back(index);
        }
    }
    for (const auto& [name, members] : deeper) {
        if (!taken.insert(name).second) continue;
        std::set<std::string> taken_inside{name};
        text += fmt::format("struct {} {{\n{}}};\n", name,
                            indented(scopes(members, depth + 1, taken_inside)));
    }
    return text;
}

std::string HostTypes::alias(int index, std::set<std::string>& taken) const {
    const Declaration& declaration = declarations[index];
    if (!taken.insert(declaration.name).second) return "";
    std::string text = fmt::format("using {} = {};\n", declaration.name, names[index]);
    if (declaration.kind != Declaration::Kind::enumeration) return text;
    for (const ir::Enumerator& enumerator : declaration.enumerators) {
        if (!taken.insert(enumerator.name).second) continue;
        text +=
            fmt::format("static constexpr auto {0} = {1}::{0};\n", enumerator.name, names[index]);
    }
    return text;
}

std::string HostTypes::spelling(const HostType& type) const {
    switch (type.kind) {
    case HostType::Kind::nothing: return "void";
    case HostType::Kind::number: return type.is_half ? "Bacon::half" : number_type(type.number);
    case HostType::Kind::declared: return names[type.declaration];
    case HostType::Kind::c_array: return declarator(type, "");
    case HostType::Kind::container: break;
    }
    return fmt::format("Bacon::{}<{}>", container_name(type), spelling(type.element.front()));
}

std::string HostTypes::declarator(const HostType& type, const std::string& name) const {
    if (type.kind != HostType::Kind::c_array) return spelling(type) + " " + name;
    return declarator(type.element.front(), fmt::format("{}[{}]", name, type.length));
}

std::string HostTypes::initialiser(const ir::Field& field) const {
    Scalars rest = field.initial;
    return rest.empty() ? "" : " = " + value(field.type, rest);
}

/// A value of `type`, made of the scalars that it takes from the front of `rest`.
std::string HostTypes::value(const HostType& type, Scalars& rest) const {
    const auto next = [&](ir::Scalar scalar) {
        const ir::Constant first = rest.front().converted(scalar);
        rest = rest.subspan(1);
        return first;
    };
    if (type.is_half)
        return literal(
            ir::Constant::of_real(ir::Scalar::f32, ir::value_of_half(next(ir::Scalar::u16).bits)));
    std::vector<std::string> parts;
    if (type.kind == HostType::Kind::number) {
        while (std::ssize(parts) < type.number.width)
            parts.push_back(literal(next(type.number.scalar)));
        if (parts.size() == 1) return parts.front();
    } else if (type.kind == HostType::Kind::c_array) {
        while (std::ssize(parts) < type.length) parts.push_back(value(type.element.front(), rest));
    } else if (type.kind == HostType::Kind::declared) {
        const Declaration& declaration = declarations[type.declaration];
        if (is_runtime_class(declaration)) return "{}";
        if (declaration.kind != Declaration::Kind::structure) {
            return fmt::format("{}({})", spelling(type), literal(next(declaration.underlying)));
        }
        for (const ir::Field& field : declaration.fields) parts.push_back(value(field.type, rest));
    }
    return braced(parts);
}

} // namespace bacon::emit
