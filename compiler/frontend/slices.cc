// A slice is its array's memory, with the first indices fixed. So the passes see one array.
#include "frontend/places.hh"
#include "ir/access.hh"

namespace bacon::frontend {

using ir::Scalar;
using ir::Value;
using ir::Values;

Place Places::slice(Place whole, const DataType& type, Value index) {
    const Value length = whole.extents.front();
    const std::string name = whole.name.empty() ? "array" : whole.name;
    const Value valid = require(are_inside({index}, {length}, Reach::element), [&] {
        index_fault(name, {index}, whole.extents, ir::Fault::Kind::slice);
    });
    const bool is_wide = builder.type(index).scalar_bytes() == 8;
    index = builder.convert(index, Scalar::i32);
    if (valid && is_wide) index = builder.select(valid, index, builder.integer(-1));
    whole.type = &type;
    whole.name = name + ".slice()";
    whole.address.indices.push_back(index);
    whole.address.extents.push_back(length);
    whole.extents.erase(whole.extents.begin());
    return whole;
}

Place Places::flat(Place whole, const DataType& type) {
    if (whole.type->rank == 1) return whole;
    // The dimensions that it loses come back in front, as ones.
    const int fixed = static_cast<int>(whole.address.indices.size()) + whole.type->rank - 1;
    whole.address.indices = padded(whole.address.indices, 0, fixed);
    whole.address.extents = padded(whole.address.extents, 1, fixed);
    whole.name = (whole.name.empty() ? "array" : whole.name) + ".flat()";
    whole.extents = narrowed_extents({element_count(whole)}, whole.name);
    whole.type = &type;
    return whole;
}

Value Places::first_element(const Place& container) {
    ir::Address slices = container.address;
    slices.element_bytes = 1;
    return builder.multiply(ir::byte_offset(builder, slices), element_count(container));
}

Value Places::element_count(const Place& container) {
    Value count = builder.integer(1, Scalar::i64);
    for (const Value extent : container.extents)
        count = builder.multiply(count, builder.convert(extent, Scalar::i64));
    return count;
}

Values Places::padded(Values values, int filler, int count) {
    values.insert(values.begin(), count - values.size(), builder.integer(filler));
    return values;
}

} // namespace bacon::frontend
