#include "frontend/boundary.hh"

namespace bacon::frontend {
namespace {

using Kind = DataType::Kind;

/// A container or plain data, which `source` finds among the arguments.
Place argument(Places& places, const DataType& type, ir::Memory source) {
    const bool is_container = type.kind == Kind::container;
    source.space = is_container ? ir::Space::global : ir::Space::argument;
    source.element_bytes = is_container ? type.element->bytes : type.bytes;
    source.rank = type.rank;
    Place place = places.whole(type, std::move(source));
    for (int i = 0; i < type.rank; ++i) {
        ir::Op extent{.code = ir::Opcode::extent, .memory = place.address.memory, .number = i};
        place.extents.push_back(places.builder.emit(std::move(extent), ir::Scalar::i32));
    }
    return place;
}

void fill(Places& places, const Place& target, const ir::Memory& source) {
    const DataType& type = *target.type;
    if (type.kind == Kind::container || type.is_plain())
        return places.copy(target, argument(places, type, source));
    for (const Member& member : type.members) {
        ir::Memory inner = source;
        // The host's Mesh and Bvh hide their parts, which have no names that a user would know.
        if (!type.is_library_container()) inner.name += "." + member.name;
        inner.path.push_back({member.name, type.is_library_container()});
        fill(places, places.part(target, *member.type, member.offset), inner);
    }
}

} // namespace

Place receive_parameter(Places& places, int index, const Member& parameter, bool is_const) {
    const DataType& type = *parameter.type;
    const ir::Memory source{.name = parameter.name, .parameter = index, .is_const = is_const};
    if (type.kind == Kind::container) return argument(places, type, source);
    Place variable = places.variable(type, parameter.name);
    fill(places, variable, source);
    return variable;
}

void send_result(Places& places, const Place& source, const ir::Path& path) {
    const DataType& type = *source.type;
    ir::Op op{.code = ir::Opcode::set_result, .attribute = path};
    if (type.is_handle()) {
        const Place array = places.opened(source);
        op.memory = array.address.memory;
        if (!array.address.indices.empty()) {
            op.operands = array.extents;
            op.operands.insert(op.operands.begin(), places.first_element(array));
        }
        if (array.address.which) op.operands.push_back(array.address.which);
    } else if (type.is_plain()) {
        const Place result = places.variable(type, "result");
        places.copy(result, source);
        op.memory = result.address.memory;
    } else {
        for (const Member& member : type.members) {
            ir::Path inner = path;
            inner.push_back({member.name});
            send_result(places, places.part(source, *member.type, member.offset), inner);
        }
        return;
    }
    places.builder.append(std::move(op));
}

} // namespace bacon::frontend
