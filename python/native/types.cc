#include "types.hh"

#include "io/numbers.hh"
#include "plugin/loaded_types.hh"
#include "values.hh"

namespace bacon::python {
namespace {

using runtime::TypeInfo;

const char* kind_of(const TypeInfo& type) {
    switch (type.kind) {
    case TypeInfo::Kind::number: return "number";
    case TypeInfo::Kind::enumeration: return "enum";
    case TypeInfo::Kind::structure: return "struct";
    case TypeInfo::Kind::c_array: return "c_array";
    case TypeInfo::Kind::array: return is_tree(type) ? "tree" : "array";
    case TypeInfo::Kind::mesh:
    case TypeInfo::Kind::asset: break;
    }
    return "asset";
}

/// Raw, but with `None` for all that holds arrays of its own.
py::object default_of(const TypeInfo& type, void* object) {
    if (is_plain(type)) return py::bytes(static_cast<const char*>(object), type.bytes);
    if (type.kind != TypeInfo::Kind::structure) return py::none();
    py::list fields;
    for (const TypeInfo::Field& field : type.fields)
        fields.append(default_of(*field.type, field.locate(object)));
    return py::tuple(fields);
}

py::tuple fields_of(const TypeInfo& type, bool is_of_plugin) {
    const std::shared_ptr<void> object = type.fields.empty() ? nullptr : type.make();
    py::list fields;
    for (const TypeInfo::Field& field : type.fields) {
        void* place = field.locate(object.get());
        fields.append(py::make_tuple(field.name, describe(*field.type, is_of_plugin),
                                     static_cast<char*>(place) - static_cast<char*>(object.get()),
                                     default_of(*field.type, place)));
    }
    return fields;
}

py::tuple enumerators_of(const TypeInfo& type) {
    py::list enumerators;
    for (const auto& [name, value] : type.enumerators) {
        const bool is_unsigned = type.scalar == runtime::Scalar::u64;
        enumerators.append(py::make_tuple(
            name, is_unsigned ? py::int_(static_cast<std::uint64_t>(value)) : py::int_(value)));
    }
    return enumerators;
}

} // namespace

py::tuple describe(const TypeInfo& type, bool is_of_plugin) {
    const bool is_declared =
        type.kind == TypeInfo::Kind::structure || type.kind == TypeInfo::Kind::enumeration;
    const char* scope = !is_declared   ? nullptr
                        : is_of_plugin ? runtime::LoadedType::of(type).row->scope
                                       : "Bacon::";
    const int count = type.kind == TypeInfo::Kind::number ? type.width : type.length + type.rank;
    return py::make_tuple(kind_of(type), type.name, scope ? scope : "", type.bytes,
                          type.element || !type.fields.empty() ? "" : name_of(type.scalar), count,
                          type.element ? describe(*type.element, is_of_plugin)
                                       : py::object(py::none()),
                          fields_of(type, is_of_plugin), enumerators_of(type));
}

} // namespace bacon::python
