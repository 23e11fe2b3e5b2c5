// tinyobjloader reads only the options of textures here. Of the other statements, it cannot tell one
// that is missing or misspelt from a 0.
#include "scene/formats/mtl.hh"

#include "io/word_reader.hh"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// One number stands for all three of a colour.
float3 numbers_in(std::string_view words, std::size_t most) {
    words = words.substr(0, words.find('#'));
    std::vector<float> numbers;
    for (std::string_view word; !(word = take_word(words)).empty();) {
        parse_number(word, Scalar::f32, &numbers.emplace_back());
        if (!std::isfinite(numbers.back())) throw Problem{excerpt(word) + " is not finite"};
    }
    if (numbers.size() != 1 && numbers.size() != most)
        throw Problem{std::string("expected 1 number") + (most > 1 ? " or 3" : "") + ", not " +
                      std::to_string(numbers.size())};
    numbers.resize(3, numbers.front());
    return {std::max(numbers[0], 0.0F), std::max(numbers[1], 0.0F), std::max(numbers[2], 0.0F)};
}

float brightest(const float3& color) { return std::max({color.x, color.y, color.z}); }

class MtlMaterial {
  public:
    void read(const std::string& keyword, std::string_view rest,
              const std::filesystem::path& folder, TextureFiles& files) {
        static const std::map<std::string, std::size_t> widths{
            {"kd", 3}, {"ks", 3}, {"ke", 3}, {"ns", 1}, {"ni", 1},
            {"d", 1},  {"tr", 1}, {"pr", 1}, {"pm", 1}, {"illum", 1}};
        static const std::map<std::string, Layer::Role> maps{{"map_kd", Layer::color},
                                                             {"map_ke", Layer::emission},
                                                             {"map_pr", Layer::roughness},
                                                             {"map_pm", Layer::metallic}};
        if (widths.contains(keyword)) numbers[keyword] = numbers_in(rest, widths.at(keyword));
        if (!maps.contains(keyword)) return;

        std::string name;
        tinyobj::texture_option_t options{};
        options.scale[0] = options.scale[1] = 1;
        tinyobj::ParseTextureNameAndOption(&name, &options, std::string(rest).c_str());
        if (name.empty()) return;
        const Layer::Role role = maps.at(keyword);
        const bool is_light = role == Layer::color || role == Layer::emission;
        const int wrap = options.clamp ? Sheet::clamped : Sheet::repeating;
        // In OBJ, v runs up the picture.
        textures[role] = {files.load(folder, name, is_light ? Encoding::srgb : Encoding::linear),
                          role,
                          {options.scale[0], 0, options.origin_offset[0]},
                          {0, -options.scale[1], 1 - options.origin_offset[1]},
                          {wrap, wrap}};
    }

    [[nodiscard]] TexturedMaterial result() const {
        Material material;
        const float3 gloss = color("ks", {});
        const float model = number("illum", 2);
        material.color = color("kd", textures.contains(Layer::color) ? float3{} : material.color);
        material.emission = color("ke", {});
        material.metallic = number("pm", 0);
        // The width of GGX that comes closest to Phong's exponent.
        const float sharpness = brightest(gloss) > 0 ? number("ns", 0) : 0;
        material.roughness = number("pr", std::pow(2 / (sharpness + 2), 0.25F));
        material.transmission = std::max(1 - number("d", 1 - number("tr", 0)), 0.0F);
        if (number("ni", 0) > 0) material.ior = number("ni", 0);

        if ((model == 3 || model == 5) && !numbers.contains("pm") &&
            brightest(gloss) > brightest(material.color) && !textures.contains(Layer::color)) {
            material.color = gloss;
            material.metallic = 1;
        } else if ((model == 6 || model == 7) && material.transmission == 0) {
            material.color = {1, 1, 1};
            material.transmission = 1;
        }
        return with_textures(material);
    }

  private:
    [[nodiscard]] float3 color(const char* keyword, const float3& otherwise) const {
        return numbers.contains(keyword) ? numbers.at(keyword) : otherwise;
    }
    [[nodiscard]] float number(const char* keyword, float otherwise) const {
        return color(keyword, {otherwise, 0, 0}).x;
    }

    /// Exporters leave 0, or nothing, where a texture takes a number's place.
    [[nodiscard]] TexturedMaterial with_textures(Material material) const {
        constexpr float3 white{1, 1, 1};
        std::vector<TextureUse> uses;
        for (const auto& [role, use] : textures) {
            if (role == Layer::color && brightest(material.color) == 0) material.color = white;
            if (role == Layer::emission && brightest(material.emission) == 0)
                material.emission = white;
            if (role == Layer::roughness && number("pr", 0) == 0) material.roughness = 1;
            if (role == Layer::metallic && material.metallic == 0) material.metallic = 1;
            uses.push_back(use);
        }
        return {material, uses};
    }

    std::map<std::string, float3> numbers;
    std::map<Layer::Role, TextureUse> textures;
};

} // namespace

void read_mtl(const std::filesystem::path& path,
              std::map<std::string, std::optional<TexturedMaterial>>& wanted,
              TextureFiles& textures) {
    Lines lines(path);
    std::map<std::string, MtlMaterial> found;
    MtlMaterial* current = nullptr;
    lines.blaming([&] {
        while (const auto line = lines.next()) {
            std::string_view rest = *line;
            const std::string keyword = in_lower_case(take_word(rest));
            if (keyword == "newmtl") {
                const std::string name(trimmed(rest));
                // Of two with one name, the first counts.
                const bool is_open = wanted.contains(name) && !wanted[name] && !found.contains(name);
                current = is_open ? &found[name] : nullptr;
            } else if (current) {
                current->read(keyword, trimmed(rest), path.parent_path(), textures);
            }
        }
    });
    for (const auto& [name, material] : found) wanted[name] = material.result();
}

} // namespace Bacon::inline BACON_ABI::detail
