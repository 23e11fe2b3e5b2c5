#include "plugin/routes.hh"

#include "plugin/any_array.hh"

#include <Bacon/Scene.hh>

#include <algorithm>
#include <typeindex>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// A member of what `Trees::view` gives for an owner.
struct HiddenPart {
    std::type_index owner;
    std::string_view name;
    std::type_index type;
    void* (*locate)(void* owner);
};

// clang-format off
#define PART(Owner, member)                                                                        \
    HiddenPart{typeid(Owner), #member, typeid(decltype(Trees::view(std::declval<Owner>()).member)), \
               [](void* owner) {                                                                   \
                   const void* part = &Trees::view(*static_cast<const Owner*>(owner)).member;      \
                   return const_cast<void*>(part);                                                 \
               }}

#define PARTS_OF_A_MESH(Owner)                                                                     \
    PART(Owner, size), PART(Owner, _low), PART(Owner, _high), PART(Owner, _nodes),                 \
    PART(Owner, _leaves), PART(Owner, _next_twins), PART(Owner, _vertices), PART(Owner, _faces),   \
    PART(Owner, _uvs), PART(Owner, _uv_indices), PART(Owner, _materials), PART(Owner, _normals),   \
    PART(Owner, _patches)

const HiddenPart& hidden_part(std::type_index owner, std::string_view name) {
    static const std::array parts{
        PARTS_OF_A_MESH(Mesh),
        PART(Lazy<Normals>, directions), PART(Lazy<Normals>, indices), PART(Lazy<Patches>, of_nodes),
        PARTS_OF_A_MESH(Scene),
        PART(Scene, _camera), PART(Scene, _top_nodes), PART(Scene, _copies), PART(Scene, _finishes),
        PART(Scene, _layers), PART(Scene, _texels), PART(Scene, _lamps), PART(Scene, _emitters),
        PART(Texels, bytes), PART(Texels, levels), PART(Texels, floats),
        PART(Texture, rows), PART(Texture, cols), PART(Texture, _curve), PART(Texture, _texels),
        PART(Environment, _rows), PART(Environment, _cols), PART(Environment, _pixels),
        PART(Environment, _choices),
        PART(AnyTree, size), PART(AnyTree, _nodes), PART(AnyTree, _shapes)};
    // clang-format on
    for (const HiddenPart& part : parts)
        if (part.owner == owner && part.name == name) return part;
    throw std::logic_error("plugins know no part " + std::string(name) + " of " + owner.name());
}

#undef PARTS_OF_A_MESH
#undef PART

std::string_view take_name(std::string_view& path) {
    const std::string_view name = path.substr(0, path.find('.'));
    path.remove_prefix(name.size() + 1);
    return name;
}

} // namespace

Route::Route(const LoadedType& start, std::string_view path) {
    const LoadedType* type = &start;
    while (!path.empty() && type->kind == TypeInfo::Kind::structure) {
        const auto field = std::ranges::find(type->fields, take_name(path), &TypeInfo::Field::name);
        steps.push_back(field->locate);
        type = &LoadedType::of(*field->type);
    }
    bytes = type->bytes;
    enter_hidden(*type, path);
}

void Route::enter_hidden(const LoadedType& owner, std::string_view path) {
    for (std::type_index type = *owner.stored_as; !path.empty();) {
        const HiddenPart& part = hidden_part(type, take_name(path));
        steps.emplace_back(part.locate);
        type = part.type;
    }
}

} // namespace Bacon::inline BACON_ABI::detail
