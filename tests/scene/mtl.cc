#include "probes.hh"

namespace {

class Mtl : public Files {
  protected:
    /// A square with a material, as `unit_square` is.
    static Scene scene_with(const std::string& statements, const std::string& library = "m.mtl") {
        file("m.mtl", "newmtl unused\nmap_Kd lost.png\n\nnewmtl my paint\n" + statements);
        return Scene::load(
            file("m.obj", "mtllib " + library +
                              "\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\n"
                              "vt 0 1\nusemtl my paint\nf 1/1 2/2 3/3 4/4\n"));
    }
    static Material material_of(const std::string& statements) {
        return seen_at(scene_with(statements), 0.25, 0.75).material;
    }
};

TEST_F(Mtl, GivesEachFieldOfAMaterial) {
    const Material plain =
        material_of("Kd 0.5 0.25 1 # blue\r\nKE 2\r\n  Ni 1.3\r\nd 0.75\r\nTr 1\r\n");
    EXPECT_EQ(plain.color, (float3{0.5, 0.25, 1}));
    EXPECT_EQ(plain.emission, (float3{2, 2, 2}));
    EXPECT_EQ((float4{plain.metallic, plain.roughness, plain.transmission, plain.ior}),
              (float4{0, 1, 0.25, 1.3}));
    EXPECT_FLOAT_EQ(material_of("Ks 0.5\nNs 30").roughness, 0.5);
    EXPECT_EQ(material_of("Ks 0.5\nNs 30\nPr 0\nPm 1").roughness, 0);
    EXPECT_EQ(material_of("Kd 0.01\nKs 0.9\nillum 5").metallic, 1);
    EXPECT_EQ(material_of("Kd 0.01\nillum 7").transmission, 1);
}

TEST_F(Mtl, TexturesStandUprightAndAreFoundAsOnWindows) {
    std::filesystem::create_directory("Maps");
    save_four_pixels("Maps/four pixels.png");
    save_four_pixels("beside.png");
    for (const char* name :
         {"Maps/four pixels.png", "maps\\Four Pixels.PNG", "C:\\art\\beside.png"})
        EXPECT_TRUE(are_near(material_of(std::string("map_Kd ") + name).color, {1, 0, 0})) << name;
    EXPECT_TRUE(are_near(material_of("Kd 0.5\nmap_Kd -o 0.5 0 0 beside.png").color, {0, 0.5, 0}));
    EXPECT_NEAR(material_of("map_Pr -o 0.5 0.5 beside.png").roughness, 128 / 255.0, 1e-6);
    EXPECT_EQ(seen_at(scene_with(""), 0.25, 0.75).uv, (float2{0.25, 0.75}));
}

TEST_F(Mtl, ErrorsNameTheFileAndTheCause) {
    file("damaged.png", "\x89PNG");
    const std::pair<const char*, const char*> refusals[] = {
        {"map_Kd wood.png", "m.obj: m.mtl:5: the texture 'wood.png' is missing"},
        {"map_Kd damaged.png", "the texture 'damaged.png': damaged PNG"},
        {"map_Kd https://example.invalid/a.png", "is a URL, and only files are opened"},
        {"map_Kd .", "is not a plain file"},
        {"Kd 0,5 0,5 0,5", "m.mtl:5: '0,5' is not a number"},
        {"Kd 1 1", "expected 1 number or 3, not 2"}};
    for (const auto& refusal : refusals)
        EXPECT_TRUE(holds(error_of([&] { scene_with(refusal.first); }), refusal.second));
    EXPECT_EQ(error_of([] { scene_with("", "m.mtl other one.mtl"); }),
              "m.obj: the material file 'other one.mtl' is missing");
    EXPECT_EQ(error_of([] { scene_with("", file("empty.mtl", "")); }),
              "m.obj: no material file defines 'my paint'");
}

} // namespace
