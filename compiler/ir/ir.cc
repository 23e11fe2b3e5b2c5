#include "ir/ir.hh"

namespace bacon::ir {

OpKind kind_of(Opcode code) {
    static constexpr std::array kinds{
#define OPCODE(name, kind) OpKind::kind,
#include "ir/opcodes.def"
    };
    return kinds[static_cast<std::size_t>(code)];
}

bool is_comparison(Opcode code) {
    return code == Opcode::equal || code == Opcode::not_equal || code == Opcode::less ||
           code == Opcode::less_equal;
}

bool commutes(Opcode code) {
    return code == Opcode::add || code == Opcode::multiply || code == Opcode::bit_and ||
           code == Opcode::bit_or || code == Opcode::bit_xor || code == Opcode::equal ||
           code == Opcode::not_equal;
}

Address address_of(const Op& access) {
    const auto indices = access.operands.begin() + 1;
    const auto extents = indices + access.rank;
    return {.memory = access.memory,
            .which = access.memory ? Value{} : access.operands.back(),
            .offset = access.operands.front(),
            .indices = {indices, extents},
            .extents = {extents, extents + access.rank},
            .element_bytes = access.number};
}

Values data_of(const Op& access) {
    return {access.operands.begin() + 1 + 2 * access.rank,
            access.operands.end() - (access.memory ? 0 : 1)};
}

Value Symbols::new_value(Type type) {
    values.push_back({type, std::nullopt});
    return {value_count() - 1};
}

Value Symbols::value_of(Constant constant) {
    Value& value = constants[{constant.type.scalar, constant.type.width, constant.bits}];
    if (!value) {
        value = new_value(constant.type);
        values.back().constant = constant;
    }
    return value;
}

MemoryId Symbols::add(Memory memory) {
    memories.push_back(std::move(memory));
    return {static_cast<int>(memories.size()) - 1};
}

std::optional<std::int64_t> Symbols::integer(Value value) const {
    const auto& known = values[value.index].constant;
    if (!known || known->type.is_float()) return std::nullopt;
    return known->integer();
}

} // namespace bacon::ir
