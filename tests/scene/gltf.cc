#include "probes.hh"

#include <cstring>

namespace {

class Gltf : public Files {
  protected:
    using Edits = std::vector<std::pair<std::string, std::string>>;

    /// A unit square, whose texture coordinates are its x and y, with some of its text replaced.
    static std::string json_with(const Edits& edits) {
        std::string json = R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
"nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
"materials": [{}], "textures": [{"source": 0}], "images": [{"uri": "four%20pixels+.png"}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
              {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2"},
              {"bufferView": 1, "componentType": 5121, "count": 6, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 12},
                {"buffer": 0, "byteOffset": 48, "byteLength": 6}],
"buffers": [{"byteLength": 56, "uri": "square.bin"}]})";
        for (const auto& [old, fresh] : edits) json.replace(json.find(old), old.size(), fresh);
        return json;
    }

    static std::string buffer() {
        const float corners[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
        return std::string(reinterpret_cast<const char*>(corners), 48) +
               std::string{0, 1, 2, 0, 2, 3, 0, 0};
    }

    static Scene scene_with(const Edits& edits) {
        file("square.bin", buffer());
        save_four_pixels("four pixels+.png");
        return Scene::load(file("s.gltf", json_with(edits)));
    }

    static Scene scene_of(const std::string& material, Edits edits = {}) {
        edits.emplace_back("[{}]", "[" + material + "]");
        return scene_with(edits);
    }

    static std::string glb() {
        std::string json = json_with({{R"(, "uri": "square.bin")", ""}});
        json.resize((json.size() + 3) / 4 * 4, ' ');
        const auto word = [](std::uint32_t n) {
            return std::string(reinterpret_cast<char*>(&n), 4);
        };
        return "glTF" + word(2) + word(28 + json.size() + 56) + word(json.size()) + "JSON" + json +
               word(56) + std::string{'B', 'I', 'N', 0} + buffer();
    }
};

TEST_F(Gltf, IntegersMayHaveAPoint) {
    const Scene scene = scene_with(
        {{R"({"mesh": 0})", R"({"name": "\"1.0 ", "mesh": 0.0, "translation": [0, 0, 2.05]})"},
         {R"("count": 6)", R"("count": 6.00)"}});
    EXPECT_FLOAT_EQ(seen_at(scene, 0.25, 0.75).hit.t, 97.95F);
}

TEST_F(Gltf, NodesPlaceTheirChildrenAndTheCamera) {
    const Scene scene = scene_with({{R"([{"mesh": 0}])", R"([
        {"translation": [10, 0, 0], "rotation": [0, 0, 0.7071068, 0.7071068], "children": [2, 1, 3]},
        {"mesh": 0, "scale": [-2, 1, 1]},
        {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]},
        {"camera": 0, "translation": [1, 0, 9]}, {"mesh": 0}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 1, "aspectRatio": 2}}])"}});
    EXPECT_EQ(scene.size(), 2);
    EXPECT_EQ(seen_at(scene, 9.5, 0.25).hit.t, 95);
    EXPECT_EQ(seen_at(scene, 9.5, 0.25).hit.instance, 0);
    const Probes::Seen mirrored = seen_at(scene, 9.25, -1);
    EXPECT_TRUE(mirrored.hit.instance == 1 && mirrored.hit.front);
    EXPECT_TRUE(are_near({mirrored.uv.x, mirrored.uv.y, 0}, {0.5, 0.75, 0}));

    const Camera camera = scene.camera();
    const float3 forward = camera.at - camera.from;
    EXPECT_TRUE(are_near(camera.from, {10, 1, 9}) && are_near(camera.up, {-1, 0, 0}));
    EXPECT_TRUE(are_near(forward / size_of(forward), {0, 0, -1}));
    EXPECT_NEAR(camera.fov, 28.6479, 1e-3);
    EXPECT_EQ(camera.cols, 2 * camera.rows);
}

TEST_F(Gltf, MaterialsHaveTheirFactorsAndTextures) {
    const Material plain = seen_at(scene_with({}), 0.5, 0.25).material;
    EXPECT_TRUE(plain.color == (float3{1, 1, 1}) && plain.metallic == 1 && plain.roughness == 1);

    const Scene scene = scene_of(R"({"emissiveFactor": [1, 1, 0], "emissiveTexture": {"index": 0},
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": {"index": 0},
                                 "roughnessFactor": 0.5, "metallicRoughnessTexture": {"index": 0}},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4},
                       "KHR_materials_ior": {"ior": 2}, "OTHER_thing": {"index": "ignored"},
                       "KHR_materials_transmission": {"transmissionFactor": 1,
                                                      "transmissionTexture": {"index": 0}}}})");
    const auto numbers = [&](float x, float y) {
        const Material material = seen_at(scene, x, y).material;
        return float3{material.transmission, material.roughness, material.metallic};
    };
    EXPECT_TRUE(are_near(seen_at(scene, 0.25, 0.25).material.color, {0.5, 0, 0}));
    EXPECT_TRUE(are_near(seen_at(scene, 0.75, 0.75).material.emission,
                         float3{4, 4, 0} * half_grey_as_light));
    EXPECT_TRUE(are_near(numbers(0.75, 0.25), {0, 0.5, 0}) &&
                are_near(numbers(0.25, 0.75), {0, 0, 1}));
    EXPECT_TRUE(are_near(numbers(0.75, 0.75), float3{1, 0.5, 1} * (128 / 255.0F)));
    EXPECT_EQ(seen_at(scene, 0.25, 0.25).material.ior, 2);
}

TEST_F(Gltf, TexturesAreMovedAndWrappedAsTheFileSays) {
    const auto color_with = [](int wrap, const std::string& transform) {
        const Scene scene = scene_of(
            R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions":
                {"KHR_texture_transform": )" +
                transform + "}}}}",
            {{R"([{"source": 0}])", R"([{"source": 0, "sampler": 0}], "samplers": [{"wrapS": )" +
                                        std::to_string(wrap) + "}]"}});
        return seen_at(scene, 0.25, 0.25).material.color;
    };
    EXPECT_TRUE(are_near(color_with(10497, R"({"offset": [1, 0]})"), {1, 0, 0}));
    EXPECT_TRUE(are_near(color_with(33071, R"({"offset": [2, 0]})"), {0, 1, 0}));
    EXPECT_TRUE(are_near(color_with(33648, R"({"scale": [5, 1]})"), {0, 1, 0}));
    EXPECT_TRUE(are_near(color_with(10497, R"({"rotation": 1.5707963})"), {0, 0, 1}));
}

TEST_F(Gltf, ReadsStripsFansSparseAccessorsAndGlb) {
    const std::string indices = R"("indices": 2)";
    EXPECT_EQ(seen_at(scene_with({{indices, R"("mode": 6)"}}), 0.25, 0.5).hit.index, 1);
    EXPECT_FALSE(seen_at(scene_with({{indices, R"("mode": 5)"}}), 0.5, 0.9).hit.front);
    EXPECT_EQ(seen_at(scene_with({{indices, R"("mode": 1)"}}), 0.5, 0.25).hit.index, -1);
    const Scene sparse =
        scene_with({{R"("bufferView": 0, )", R"("sparse": {"count": 3, "values": {"bufferView": 0},
                                      "indices": {"bufferView": 1, "componentType": 5121}}, )"}});
    EXPECT_EQ(seen_at(sparse, 0.5, 0.25).hit.index, 0);
    EXPECT_EQ(seen_at(sparse, 0.25, 0.5).hit.index, -1);
    EXPECT_EQ(seen_at(Scene::load(file("s.GLB", glb())), 0.25, 0.5).hit.index, 1);
    EXPECT_EQ(Scene::load(file("marked.gltf", "\xEF\xBB\xBF" + json_with({}))).size(), 1);
}

TEST_F(Gltf, ErrorsNameThePlaceAndTheCause) {
    const std::pair<std::string, std::string> textured{"[{}]",
                                                       R"([{"emissiveTexture": {"index": 0}}])"};
    const std::pair<Edits, const char*> refusals[] = {
        {{{"\"scenes",
           R"("extensionsRequired": ["KHR_materials_ior", "KHR_draco_mesh_compression"], "scenes)"}},
         "s.gltf:1: requires 1 extension that Bacon lacks: 'KHR_draco_mesh_compression'"},
        {{textured, {"four%20", "lost%20"}},
         "materials[0]: the texture 'lost pixels+.png' is missing"},
        {{textured, {"four%20", "http://example.invalid/"}}, "is a URL, and only files are opened"},
        {{{"square.bin", "https://example.invalid/a.bin"}}, "is a URL, and only files are opened"},
        {{{"square.bin", "lost.bin"}}, "the buffer 'lost.bin' is missing"},
        {{{": 56", ": 2000000000"}}, "the buffer 'square.bin' is cut short"},
        {{{": 6}", ": 60}"}}, "bufferViews[1] runs past the end of its buffer"},
        {{{"\"count\": 6", "\"count\": 9"}}, "primitives[0]: accessors[2]: runs past the end"},
        {{{"\"count\": 4", "\"count\": 3"}}, "an index is past its 3 vertices"},
        {{{R"("bufferView": 0, )", ""}, {"\"count\": 4", "\"count\": 2000000000"}},
         "past the limit"},
        {{{"\"mesh\": 0", "\"mesh\": 7"}}, "there is no meshes[7]"},
        {{{"\"mesh\": 0", "\"children\": [0]"}},
         "nodes[0]: has two parents, or is its own ancestor"},
        {{{"\"mesh\": 0", "\"scale\": [1, 2]"}},
         "s.gltf:2: nodes[0].scale must be a list of 3 numbers"},
        {{{"\"material\": 0", "\"material\": \"0\""}},
         "primitives[0].material must be a whole number"},
        {{{"\"2.0\"", "\"1.0\""}}, "only glTF 2 is supported"},
        {{{"[{}]", std::string(100'000, '[')}}, "nested past the limit"}};
    for (const auto& refusal : refusals)
        EXPECT_TRUE(holds(error_of([&] { scene_with(refusal.first); }), refusal.second));
    for (std::size_t size = 0; size < glb().size(); size += 37)
        EXPECT_NE(error_of([&] { (void)Scene::load(file("s.glb", glb().substr(0, size))); }),
                  "no error");
}

} // namespace
