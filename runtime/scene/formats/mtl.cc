// tinyobjloader is no help here. It cannot tell a statement that is missing or misspelt from a 0,
// and takes the name of a texture for the last number of an option such as `-s 2 2`.
#include "scene/formats/mtl.hh"

#include "io/word_reader.hh"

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

/// Gives what follows them, which is the name of the file.
std::string_view take_options(std::string_view text, TextureUse& use) {
    constexpr std::string_view with_numbers[] = {"-o",  "-s",     "-t",     "-mm",
                                                 "-bm", "-boost", "-texres"};
    constexpr std::string_view with_a_word[] = {"-blendu",     "-blendv",  "-cc",  "-clamp",
                                                "-colorspace", "-imfchan", "-type"};
    float3 scale{1, 1, 1}, offset{}, unused{};
    for (std::string_view rest = text;; text = rest) {
        const std::string_view option = take_word(rest);
        if (std::ranges::count(with_a_word, option) > 0) {
            if (take_word(rest) == "on" && option == "-clamp")
                use.wraps = {Sheet::clamped, Sheet::clamped};
        } else if (std::ranges::count(with_numbers, option) > 0) {
            float3& numbers = option == "-s" ? scale : option == "-o" ? offset : unused;
            std::string_view ahead = rest;
            for (int i = 0; i < 3 && is_number(take_word(ahead)); ++i)
                parse_number(take_word(rest), Scalar::f32, &numbers[i]);
        } else {
            break;
        }
    }
    use.across = {scale.x, 0, offset.x};
    use.down = {0, -scale.y, 1 - offset.y}; // In OBJ, v runs up the picture.
    text = trimmed(text);
    const bool is_quoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
    return is_quoted ? text.substr(1, text.size() - 2) : text;
}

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

        TextureUse use{{}, maps.at(keyword)};
        const std::string name(take_options(rest, use));
        if (name.empty()) return;
        const bool is_light = use.roles == Layer::color || use.roles == Layer::emission;
        use.texture = files.load(folder, name, is_light ? Encoding::srgb : Encoding::linear);
        textures[maps.at(keyword)] = use;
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
                const bool is_open =
                    wanted.contains(name) && !wanted[name] && !found.contains(name);
                current = is_open ? &found[name] : nullptr;
            } else if (current) {
                current->read(keyword, trimmed(rest), path.parent_path(), textures);
            }
        }
    });
    for (const auto& [name, material] : found) wanted[name] = material.result();
}

} // namespace Bacon::inline BACON_ABI::detail
