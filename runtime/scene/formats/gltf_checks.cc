#include "scene/formats/gltf_checks.hh"

#include "io/cell_kind.hh"
#include "io/problem.hh"

#include <algorithm>
#include <map>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Json = JsonValue::Kind;

constexpr std::string_view known_extensions[] = {"KHR_materials_emissive_strength",
                                                 "KHR_materials_ior", "KHR_materials_transmission",
                                                 "KHR_mesh_quantization", "KHR_texture_transform"};

struct Shape {
    Json kind;
    const char* description;
    std::size_t length = 0; ///< Of a list of numbers.
    bool is_whole = false;
};

/// By the last keys on the way to a value, with `*` for any place in a list.
std::map<std::string, Shape, std::less<>> make_shapes() {
    std::map<std::string, Shape, std::less<>> shapes;
    const auto add = [&](Shape shape, std::initializer_list<const char*> paths) {
        for (const char* path : paths) shapes.emplace(path, shape);
    };
    add({Json::number, "a whole number from 0, in digits alone", 0, true}, {"buffer",
                                                                            "bufferView",
                                                                            "byteLength",
                                                                            "byteOffset",
                                                                            "byteStride",
                                                                            "camera",
                                                                            "children.*",
                                                                            "componentType",
                                                                            "count",
                                                                            "index",
                                                                            "material",
                                                                            "mesh",
                                                                            "mode",
                                                                            "primitives.*.indices",
                                                                            "sampler",
                                                                            "scene",
                                                                            "scenes.*.nodes.*",
                                                                            "source",
                                                                            "texCoord",
                                                                            "wrapS",
                                                                            "wrapT",
                                                                            "POSITION",
                                                                            "NORMAL",
                                                                            "TEXCOORD_0",
                                                                            "TEXCOORD_1"});
    add({Json::number, "a number"},
        {"aspectRatio", "emissiveStrength", "ior", "KHR_texture_transform.rotation",
         "metallicFactor", "roughnessFactor", "transmissionFactor", "yfov"});
    add({Json::list, "a list of 2 numbers", 2},
        {"KHR_texture_transform.offset", "KHR_texture_transform.scale"});
    add({Json::list, "a list of 3 numbers", 3},
        {"emissiveFactor", "nodes.*.scale", "nodes.*.translation"});
    add({Json::list, "a list of 4 numbers", 4}, {"baseColorFactor", "nodes.*.rotation"});
    add({Json::list, "a list of 16 numbers", 16}, {"nodes.*.matrix"});
    add({Json::list, "a list"},
        {"accessors", "bufferViews", "buffers", "cameras", "children", "extensionsRequired",
         "images", "materials", "meshes", "nodes", "primitives", "samplers", "scenes", "textures"});
    add({Json::object, "an object"},
        {"attributes", "baseColorTexture", "emissiveTexture", "metallicRoughnessTexture",
         "pbrMetallicRoughness", "primitives.*", "sparse", "transmissionTexture"});
    add({Json::string, "a string"}, {"uri", "extensionsRequired.*"});
    add({Json::boolean, "true or false"}, {"normalized"});
    return shapes;
}

bool has_shape(const JsonValue& value, const Shape& shape) {
    const auto is_number = [](const JsonValue& item) { return item.kind == Json::number; };
    // tinygltf holds most whole numbers in an `int`.
    const bool is_small =
        value.text.size() < 10 || (value.text.size() == 10 && value.text < "2147483648");
    return value.kind == shape.kind && (!shape.is_whole || (is_digits(value.text) && is_small)) &&
           (shape.length == 0 || (value.members.size() == shape.length &&
                                  std::ranges::all_of(value.members, is_number)));
}

/// `path` starts with a dot. `place` is the same with the numbers of the lists' places.
void check_shapes(const JsonValue& value, const std::string& path, const std::string& place) {
    static const auto shapes = make_shapes();
    for (std::size_t dot = path.rfind('.'); dot != path.npos;
         dot = dot > 0 ? path.rfind('.', dot - 1) : path.npos) {
        const auto shape = shapes.find(std::string_view(path).substr(dot + 1));
        if (shape != shapes.end() && !has_shape(value, shape->second))
            throw Problem{place.substr(1) + " must be " + shape->second.description, value.line};
    }
    for (std::size_t i = 0; i < value.members.size(); ++i) {
        const JsonValue& member = value.members[i];
        const bool is_unread =
            member.key == "extras" || member.key == "asset" || member.key == "animations" ||
            member.key.size() > 40 || place.size() > 200 ||
            (value.key == "extensions" && std::ranges::count(known_extensions, member.key) == 0);
        if (is_unread) continue;
        if (value.kind == Json::list)
            check_shapes(member, path + ".*", place + "[" + std::to_string(i) + "]");
        else
            check_shapes(member, path + "." + member.key, place + "." + member.key);
    }
}

void check_extensions(const JsonValue& required) {
    std::string lacking;
    int count = 0;
    for (const JsonValue& name : required.members) {
        if (std::ranges::count(known_extensions, name.text) == 0 && ++count <= 10)
            (lacking += lacking.empty() ? "" : ", ") += excerpt(name.text, 80);
    }
    if (count > 0)
        throw Problem{"requires " + counted(count, "extension") + " that Bacon lacks: " + lacking,
                      required.line};
}

} // namespace

const JsonValue* member_of(const JsonValue& object, std::string_view key) {
    // Of two with one key, tinygltf takes the last.
    const auto found = std::find_if(object.members.rbegin(), object.members.rend(),
                                    [&](const JsonValue& member) { return member.key == key; });
    return found == object.members.rend() ? nullptr : &*found;
}

void check_gltf(const JsonValue& document) {
    const JsonValue* asset = member_of(document, "asset");
    const JsonValue* version = asset ? member_of(*asset, "version") : nullptr;
    if (!version) throw Problem{"not glTF: it has no asset.version"};
    if (!version->text.starts_with('2'))
        throw Problem{"only glTF 2 is supported, not " + excerpt(version->text), version->line};
    if (const JsonValue* required = member_of(document, "extensionsRequired"))
        check_extensions(*required);
    check_shapes(document, "", "");
}

} // namespace Bacon::inline BACON_ABI::detail
