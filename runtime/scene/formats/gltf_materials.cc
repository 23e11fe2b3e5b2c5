#include "scene/formats/gltf_materials.hh"

#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using tinygltf::Value;

const Value no_value;

const Value& field_of(const Value& object, const char* key) {
    return object.Has(key) ? object.Get(key) : no_value;
}

const Value& extension_in(const tinygltf::ExtensionMap& extensions, const char* name) {
    return extensions.contains(name) ? extensions.at(name) : no_value;
}

double number_or(const Value& value, double otherwise) {
    return value.IsNumber() ? value.GetNumberAsDouble() : otherwise;
}

double2 pair_or(const Value& list, double otherwise) {
    if (list.ArrayLen() != 2) return {otherwise, otherwise};
    return {number_or(list.Get(0), otherwise), number_or(list.Get(1), otherwise)};
}

/// tinygltf leaves the textures of extensions as JSON.
tinygltf::TextureInfo info_of(const Value& value) {
    tinygltf::TextureInfo info;
    info.index = static_cast<int>(number_or(field_of(value, "index"), -1));
    info.texCoord = static_cast<int>(number_or(field_of(value, "texCoord"), 0));
    info.extensions["KHR_texture_transform"] =
        field_of(field_of(value, "extensions"), "KHR_texture_transform");
    return info;
}

int wrap_of(int mode) {
    return mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE     ? Sheet::clamped
           : mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Sheet::mirrored
                                                           : Sheet::repeating;
}

void apply_transform(const Value& transform, TextureUse& use) {
    const double2 offset = pair_or(field_of(transform, "offset"), 0);
    const double2 scale = pair_or(field_of(transform, "scale"), 1);
    const double angle = number_or(field_of(transform, "rotation"), 0);
    use.across = in_floats({std::cos(angle) * scale.x, std::sin(angle) * scale.y, offset.x});
    use.down = in_floats({-std::sin(angle) * scale.x, std::cos(angle) * scale.y, offset.y});
}

} // namespace

const GltfMaterial& GltfMaterials::operator[](int index) {
    if (!materials.contains(index)) {
        const tinygltf::Material plain;
        const auto& source = index < 0 ? plain : entry_of(file.model.materials, "materials", index);
        within(entry_name("materials", index), [&] { materials[index] = read(source); });
    }
    return materials[index];
}

GltfMaterial GltfMaterials::read(const tinygltf::Material& source) {
    const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
    const auto extra = [&](const char* extension, const char* key) -> const Value& {
        return field_of(extension_in(source.extensions, extension), key);
    };
    GltfMaterial made;
    Material& material = made.textured.material;
    material.color = in_floats(in_doubles(pbr.baseColorFactor));
    if (source.emissiveFactor.size() == 3) {
        const Value& strength = extra("KHR_materials_emissive_strength", "emissiveStrength");
        material.emission = in_floats(in_doubles(source.emissiveFactor) * number_or(strength, 1));
    }
    material.metallic = static_cast<float>(pbr.metallicFactor);
    material.roughness = static_cast<float>(pbr.roughnessFactor);
    material.transmission =
        static_cast<float>(number_or(extra("KHR_materials_transmission", "transmissionFactor"), 0));
    material.ior = static_cast<float>(number_or(extra("KHR_materials_ior", "ior"), 1.5));
    check_material(material);

    add_texture(made, pbr.baseColorTexture, Layer::color);
    add_texture(made, pbr.metallicRoughnessTexture, Layer::metallic | Layer::roughness);
    add_texture(made, source.emissiveTexture, Layer::emission);
    add_texture(made, info_of(extra("KHR_materials_transmission", "transmissionTexture")),
                Layer::transmission);
    return made;
}

void GltfMaterials::add_texture(GltfMaterial& material, const tinygltf::TextureInfo& info,
                                int roles) {
    if (info.index < 0) return;
    const tinygltf::Texture& texture = entry_of(file.model.textures, "textures", info.index);
    if (texture.source < 0) throw Problem{entry_name("textures", info.index) + " has no source"};
    const bool is_light = roles == Layer::color || roles == Layer::emission;
    TextureUse use{picture(texture.source, is_light ? Encoding::srgb : Encoding::linear), roles};
    if (texture.sampler >= 0) {
        const tinygltf::Sampler& sampler =
            entry_of(file.model.samplers, "samplers", texture.sampler);
        use.wraps = {wrap_of(sampler.wrapS), wrap_of(sampler.wrapT)};
    }
    const Value& transform = extension_in(info.extensions, "KHR_texture_transform");
    apply_transform(transform, use);
    const int set = static_cast<int>(number_or(field_of(transform, "texCoord"), info.texCoord));
    if (!material.textured.textures.empty() && set != material.uv_set)
        throw Problem{"textures that use different sets of coordinates are not supported"};
    material.uv_set = set;
    material.textured.textures.push_back(use);
}

Texture GltfMaterials::picture(int index, Encoding encoding) {
    const tinygltf::Image& image = entry_of(file.model.images, "images", index);
    if (image.bufferView < 0 && image.image.empty())
        return files.load(file.folder, without_percent_codes(image.uri), encoding);
    if (!embedded.contains({index, encoding})) {
        within(entry_name("images", index), [&] {
            const std::string_view own(reinterpret_cast<const char*>(image.image.data()),
                                       image.image.size());
            const std::string_view bytes = own.empty() ? file.bytes_of_view(image.bufferView) : own;
            embedded[{index, encoding}] = Textures::from(decode_picture(bytes), encoding);
        });
    }
    return embedded[{index, encoding}];
}

} // namespace Bacon::inline BACON_ABI::detail
