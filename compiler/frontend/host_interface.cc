#include "frontend/host_interface.hh"

#include "frontend/refusal.hh"

#include <algorithm>

namespace bacon::frontend {
namespace {

using Kind = DataType::Kind;

/// What the library declares has no place in the user's text.
Location either(Location preferred, Location fallback) {
    return preferred.line > 0 ? preferred : fallback;
}

} // namespace

ir::Signature HostInterface::signature(const std::vector<Member>& parameters,
                                       const DataType& result, Location where) {
    ir::Signature signature;
    for (const Member& parameter : parameters)
        signature.parameters.push_back(field(parameter, where));
    if (result.any(&DataType::is_library_container))
        refuse(diagnostics, where, Message::library_container_returned, result.spelling);
    signature.result = host_type(result, where);
    return signature;
}

void HostInterface::check_name(const std::string& name, Location where,
                               bool (*is_possible)(std::string_view)) {
    if (!is_possible(name)) diagnostics.report(where, Message::name_not_for_host, name);
}

ir::Field HostInterface::field(const Member& member, Location fallback) {
    const Location where = either(member.where, fallback);
    if (!member.initial) refuse(diagnostics, where, Message::default_not_constant, member.name);
    return {member.name, host_type(*member.type, where), *member.initial, member.offset};
}

ir::HostType HostInterface::host_type(const DataType& type, Location where) {
    using Host = ir::HostType::Kind;
    if (type.declaration) return {.kind = Host::declared, .declaration = declare(type, where)};
    switch (type.kind) {
    case Kind::number:
        return {.kind = Host::number, .number = type.number, .is_half = type.is_half};
    case Kind::array:
        return {.kind = Host::c_array,
                .element = {host_type(*type.element, where)},
                .length = type.length};
    case Kind::container:
        return {.kind = Host::container,
                .element = {host_type(*type.element, where)},
                .rank = type.rank,
                .image = type.image};
    case Kind::pointer: refuse(diagnostics, where, Message::pointer_for_host);
    case Kind::list: refuse(diagnostics, where, Message::list_for_host);
    default: return {};
    }
}

int HostInterface::declare(const DataType& type, Location where) {
    if (const auto known = std::ranges::find(types, &type); known != types.end())
        return static_cast<int>(known - types.begin());

    where = either(type.where, where);
    ir::Declaration declaration = *type.declaration;
    declaration.holds_containers = type.holds(Kind::container);
    declaration.bytes = type.bytes;
    declaration.alignment = type.alignment;
    check_name(declaration.name, where, cxx_can_name_type);
    for (const std::string& name : declaration.namespaces)
        check_name(name, where, cxx_can_name_type);
    for (const ir::Enumerator& enumerator : declaration.enumerators)
        check_name(enumerator.name, where);
    for (const DataType* argument : type.arguments)
        declaration.arguments.push_back(host_type(*argument, where));
    if (!type.is_library_container()) {
        for (const Member& member : type.members) {
            check_name(member.name, either(member.where, where));
            declaration.fields.push_back(field(member, where));
        }
    }

    const auto is_namesake = [&](const ir::Declaration& other) {
        return other.name == declaration.name && other.namespaces == declaration.namespaces &&
               other.origin != ir::Declaration::Origin::library &&
               declaration.origin != ir::Declaration::Origin::library;
    };
    if (std::ranges::any_of(declarations, is_namesake))
        diagnostics.report(where, Message::name_used_twice_for_host, declaration.name);
    declarations.push_back(std::move(declaration));
    types.push_back(&type);
    return static_cast<int>(types.size()) - 1;
}

} // namespace bacon::frontend
