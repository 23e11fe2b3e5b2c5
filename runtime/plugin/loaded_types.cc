#include "plugin/loaded_types.hh"

#include "io/numbers.hh"
#include "plugin/any_array.hh"

#include <Bacon/Scene.hh>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Kind = TypeInfo::Kind;
using plugin::FieldRow;
using plugin::TypeRow;

/// Plain data is only ever copied as bytes, so its own alignment does not matter.
constexpr std::size_t field_alignment = alignof(std::max_align_t);

Scalar scalar_named(std::string_view name) {
    for (int i = 0; i <= static_cast<int>(Scalar::f16); ++i)
        if (name == name_of(static_cast<Scalar>(i))) return static_cast<Scalar>(i);
    throw std::logic_error("plugins know no scalar " + std::string(name));
}

/// Takes the scalars of a default from the front of `rest`.
void assign_initial(const TypeInfo& type, void* object, const char*& rest) {
    auto* bytes = static_cast<char*>(object);
    if (type.kind == Kind::number || type.kind == Kind::enumeration) {
        const std::size_t count = type.width * bytes_of(type.scalar);
        std::memcpy(bytes, rest, count);
        rest += count;
    }
    for (int i = 0; i < type.length; ++i)
        assign_initial(*type.element, bytes + i * type.element->bytes, rest);
    for (const TypeInfo::Field& field : type.fields)
        assign_initial(*field.type, field.locate(object), rest);
}

void construct_each(const LoadedType& element, void* first, std::size_t count) {
    for (std::size_t i = 0; i < count && element.construct; ++i)
        element.construct(static_cast<char*>(first) + i * element.bytes);
}

template <class T, class... Arguments>
void store_as(LoadedType& type, const Arguments&... arguments) {
    type.stored_as = &typeid(T);
    type.bytes = sizeof(T);
    type.construct = [=](void* place) { new (place) T(arguments...); };
    type.destroy = [](void* object) { static_cast<T*>(object)->~T(); };
}

template <class T>
void describe_if_named(LoadedType& type) {
    if (type.name != type_of<T>().name) return;
    static_cast<TypeInfo&>(type) = type_of<T>();
    store_as<T>(type);
}

void describe_runtime_class(LoadedType& type) {
    describe_if_named<Mesh>(type);
    describe_if_named<Scene>(type);
    describe_if_named<Texture>(type);
    describe_if_named<Environment>(type);
    if (!type.construct) throw std::logic_error("plugins know no class " + type.name);
}

std::byte* resize(AnyArray& array, const TypeInfo& element, const ArrayExtents& extents) {
    array.resize(extents);
    construct_each(LoadedType::of(element), array.writable(), array.size());
    return static_cast<std::byte*>(array.writable());
}

void describe_elements(LoadedType& type, const AnyArray& (*array_in)(const void*)) {
    type.kind = Kind::array;
    type.rank = type.row->count;
    type.extents = [=](const void* object) { return array_in(object).extents(); };
    type.elements = [=](const void* object) {
        return static_cast<const std::byte*>(array_in(object).readable());
    };
}

void describe_array(LoadedType& type) {
    describe_elements(type, [](const void* array) -> const AnyArray& {
        return *static_cast<const AnyArray*>(array);
    });
    store_as<AnyArray>(type, type.element->bytes, type.rank);
    type.resize = [&type](void* array, const ArrayExtents& extents) {
        return resize(*static_cast<AnyArray*>(array), *type.element, extents);
    };
}

/// In a file, a tree is the array of its shapes.
void describe_tree(LoadedType& type) {
    describe_elements(type, [](const void* tree) -> const AnyArray& {
        return static_cast<const AnyTree*>(tree)->view()._shapes;
    });
    const AnyArray none(type.element->bytes, 1);
    store_as<AnyTree>(type, none);
    type.resize = [&type, none](void* object, const ArrayExtents& extents) {
        const AnyTree& tree = *static_cast<AnyTree*>(object) = AnyTree(none);
        return resize(tree.view()._shapes, *type.element, extents);
    };
}

void describe_c_array(LoadedType& type) {
    const LoadedType& element = LoadedType::of(*type.element);
    type.kind = Kind::c_array;
    type.length = type.row->count;
    type.bytes = type.length * element.bytes;
    if (element.construct)
        type.construct = [&](void* first) { construct_each(element, first, type.length); };
}

std::shared_ptr<void> make_object(const LoadedType& type) {
    auto bytes = std::make_unique<char[]>(type.bytes);
    if (type.construct) type.construct(bytes.get());
    if (!type.destroy) return std::shared_ptr<char[]>(std::move(bytes));
    return {bytes.release(), [&type](char* object) {
                type.destroy(object);
                delete[] object;
            }};
}

} // namespace

const LoadedType& LoadedTypes::of(const TypeRow& row) {
    const auto [entry, is_new] = known.try_emplace(&row);
    LoadedType& type = entry->second;
    if (!is_new) return type;
    type.row = &row;
    type.name = row.name;
    type.bytes = row.bytes;
    if (row.scalar) type.scalar = scalar_named(row.scalar);
    if (row.element) type.element = &of(*row.element);
    describe(type);
    type.make = [&type] { return make_object(type); };
    return type;
}

void LoadedTypes::describe(LoadedType& type) {
    switch (type.row->kind) {
    case TypeRow::number:
        type.width = type.row->count;
        type.bytes = bytes_of(type.scalar) * (type.width == 3 ? 4 : type.width);
        return;
    case TypeRow::enumeration:
        type.kind = Kind::enumeration;
        type.bytes = bytes_of(type.scalar);
        for (const auto& row : rows_of(type.row->enumerators, &plugin::EnumeratorRow::name))
            type.enumerators.push_back({row.name, row.value});
        return;
    case TypeRow::plain_struct:
    case TypeRow::holder: return describe_struct(type);
    case TypeRow::c_array: return describe_c_array(type);
    case TypeRow::array: return describe_array(type);
    case TypeRow::tree: return describe_tree(type);
    case TypeRow::runtime_class: return describe_runtime_class(type);
    }
}

void LoadedTypes::describe_struct(LoadedType& type) {
    struct Member {
        const LoadedType& type;
        std::size_t offset;
        const char* initial;
    };
    std::vector<Member> constructed, destroyed;
    type.kind = Kind::structure;
    const bool is_holder = type.row->kind == TypeRow::holder;
    for (const FieldRow& row : rows_of(type.row->fields, &FieldRow::name)) {
        const Member member{of(*row.type), is_holder ? type.bytes : row.offset, row.initial};
        if (is_holder) type.bytes += (member.type.bytes / field_alignment + 1) * field_alignment;
        type.fields.push_back({row.name, &member.type, [offset = member.offset](void* owner) {
                                   return static_cast<char*>(owner) + offset;
                               }});
        if (member.initial || member.type.construct) constructed.push_back(member);
        if (member.type.destroy) destroyed.push_back(member);
    }
    if (!constructed.empty()) {
        type.construct = [constructed](void* owner) {
            for (auto [own, offset, initial] : constructed) {
                void* place = static_cast<char*>(owner) + offset;
                if (own.construct) own.construct(place);
                if (initial) assign_initial(own, place, initial);
            }
        };
    }
    if (!destroyed.empty()) {
        type.destroy = [destroyed](void* owner) {
            for (const Member& member : destroyed)
                member.type.destroy(static_cast<char*>(owner) + member.offset);
        };
    }
}

} // namespace Bacon::inline BACON_ABI::detail
