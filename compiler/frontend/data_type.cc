#include "frontend/data_type.hh"

#include <algorithm>
#include <set>

namespace bacon::frontend {

bool DataType::any(const std::function<bool(const DataType&)>& test) const {
    if (test(*this)) return true;
    if (element) return element->any(test);
    return std::ranges::any_of(members, [&](const Member& part) { return part.type->any(test); });
}

bool DataType::holds(Kind wanted) const {
    return any([wanted](const DataType& part) { return part.kind == wanted; });
}

bool DataType::is_plain() const {
    return !any(
        [](const DataType& part) { return part.is_handle() || part.kind == Kind::pointer; });
}

bool DataType::is_library_container() const {
    return declaration && declaration->origin == ir::Declaration::Origin::library &&
           holds(Kind::container);
}

std::optional<ir::Scalar> DataType::only_scalar() const {
    std::set<ir::Scalar> scalars;
    const bool mixed = any([&](const DataType& part) {
        if (part.kind == Kind::number) {
            const ir::Type type = part.number;
            scalars.insert(type.is_integer() ? ir::integer_of(type.scalar_bytes(), true)
                                             : type.scalar);
        }
        return scalars.size() > 1;
    });
    if (mixed || scalars.empty() || !is_plain()) return std::nullopt;
    return *scalars.begin();
}

void for_each_scalar(const DataType& type, const std::function<void(int, ir::Scalar)>& visit,
                     int offset) {
    if (type.element) {
        for (int i = 0; i < type.length; ++i)
            for_each_scalar(*type.element, visit, offset + i * type.element->bytes);
    } else if (type.kind == DataType::Kind::number) {
        visit(offset, type.number.scalar);
    } else {
        for (const Member& member : type.members)
            for_each_scalar(*member.type, visit, offset + member.offset);
    }
}

std::vector<int> scalar_offsets(const DataType& type) {
    std::vector<int> offsets;
    for_each_scalar(type, [&](int offset, ir::Scalar) { offsets.push_back(offset); });
    return offsets;
}

std::vector<ir::Reals> reals_of(const DataType& type) {
    std::vector<ir::Reals> runs;
    for_each_scalar(type, [&](int offset, ir::Scalar scalar) {
        if (!ir::Type(scalar).is_float()) return;
        const int bytes = ir::Type(scalar).scalar_bytes();
        if (runs.empty() || runs.back().scalar != scalar ||
            runs.back().offset + runs.back().count * bytes != offset)
            runs.push_back({offset, 0, scalar});
        ++runs.back().count;
    });
    return runs;
}

} // namespace bacon::frontend
