#include "files.hh"

#include <Bacon/Mesh.hh>

#include <cmath>

using namespace Bacon;
using Json = Files;

namespace {

enum class Finish : uchar { matte, glass = 200 };

struct Ball {
    float3 centre;
    float radius = 1;
    Finish finish = Finish::matte;
    bool visible = true;
};

struct Scene {
    Ball sun{{0, 9, 0}, 3};
    Array<Ball> balls;
    Bvh<Ball> dust;
    Array2D<int> grid;
    Mesh mesh;
    int window[2][2];
};

} // namespace

// As a generated header has them.
template <>
struct detail::Description<Finish> {
    static TypeInfo make() { return enumeration<Finish>("Finish", {{"matte", 0}, {"glass", 200}}); }
};
template <>
struct detail::Description<Ball> {
    static TypeInfo make() {
        return structure<Ball>("Ball",
                               {field<&Ball::centre>("centre"), field<&Ball::radius>("radius"),
                                field<&Ball::finish>("finish"), field<&Ball::visible>("visible")});
    }
};
template <>
struct detail::Description<Scene> {
    static TypeInfo make() {
        return structure<Scene>("Scene",
                                {field<&Scene::sun>("sun"), field<&Scene::balls>("balls"),
                                 field<&Scene::dust>("dust"), field<&Scene::grid>("grid"),
                                 field<&Scene::mesh>("mesh"), field<&Scene::window>("window")});
    }
};

TEST_F(Json, FillsFieldsByNameAndKeepsInitialisers) {
    const auto scene = load<Scene>(file("s.json", "\xEF\xBB\xBF"
                                                  R"({
        "sun": {"finish": "glass"}, // Comments are allowed.
        "balls": [{"centre": [1, 2, 0.1]}, {"radius": 2e0, "visible": false}],
        "dust": [{}], "grid": [[1, 2, 3], [4, 5, 6]], "window": [[1, 2], [3, 4]]})"));
    EXPECT_EQ(scene.sun.radius, 3);
    EXPECT_EQ(scene.sun.finish, Finish::glass);
    EXPECT_EQ(scene.balls.get(0).centre, (float3{1, 2, 0.1F}));
    EXPECT_EQ(scene.balls.get(0).radius, 1);
    EXPECT_FALSE(scene.balls.get(1).visible);
    EXPECT_EQ(detail::Trees::view(scene.dust)._shapes.get(0).radius, 1);
    EXPECT_EQ(scene.grid, Array2D<int>(2, 3, {1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(scene.window[1][0], 3);
}

TEST_F(Json, PathsAreRelativeToTheFile) {
    std::filesystem::create_directories("my scenes/parts");
    file("my scenes/grid.csv", "1,2\n");
    file("my scenes/parts/balls.json", R"([{"radius": 5}])");
    file("my scenes/parts/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const auto scene = load<Scene>(
        file("my scenes/s.json",
             R"({"grid": "grid.csv", "balls": "parts/balls.json", "mesh": "parts/a.obj"})"));
    EXPECT_EQ(scene.grid, Array2D<int>(1, 2, {1, 2}));
    EXPECT_EQ(scene.balls.get(0).radius, 5);
    EXPECT_EQ(scene.mesh.faces().size(), 1U);
}

TEST_F(Json, NamesTheLineThePlaceAndTheCause) {
    const std::pair<std::string, const char*> cases[] = {
        {"{\"balls\": [{},\r\n{\"radious\": 1\n}]}",
         "s.json:2: balls[1]: Ball has no field 'radious'; it has centre, radius, finish, visible"},
        {"{\"sun\":\n{\"finish\": \"gold\"}}",
         "s.json:2: sun.finish: Finish has no 'gold'; it has matte, glass"},
        {R"({"sun": {"centre": [1, 2]}})",
         "s.json:1: sun.centre: expected a list of 3, not a list of 2"},
        {R"({"sun": {"radius": "1"}})",
         "s.json:1: sun.radius: expected a number, not the string '1'"},
        {R"({"sun": {}, "sun": {}})", "s.json:1: 'sun' is given twice"},
        {"{\"grid\": [[1, 2],\n[3]]}", "s.json:2: grid: expected a list of 2, not a list of 1"},
        {R"({"grid": [[1, 2.5]]})", "s.json:1: grid[0][1]: '2.5' does not fit in type int"},
        {R"({"mesh": "no.obj"})", "s.json:1: mesh: no.obj: cannot open: No such file or directory"},
        {R"({"grid": "s.json"})", "s.json:1: grid: s.json:1: expected a list, not an object"},
        {"{\n\"sun\": {},\n}", "s.json:3: not valid JSON: unexpected '}'; expected string literal"},
        {R"({"sun": {"radius": -Infinity}})",
         R"(s.json:1: not valid JSON: write '-Infinity' as a string: "nan", "inf" or "-inf")"},
        {R"({"sun": {"visible": tru, "radius": 1}})", "s.json:1: not valid JSON: unexpected 'tru'"},
        {"{'sun': {}}", "s.json:1: not valid JSON: unexpected ''sun''"},
        {std::string(100000, '['), "s.json:1: nested past the limit of 256 levels"},
    };
    for (const auto& [text, message] : cases) EXPECT_EQ(refusal<Scene>("s.json", text), message);
}

TEST_F(Json, WritesWhatItReads) {
    const Array<Ball> balls({{{0.1F, -0.0F, 3}, INFINITY, Finish::glass, false}, {}});
    save(round_trip(balls, "b.json"), "b.json");
    EXPECT_EQ(contents("b.json"), R"([
  {"centre": [0.1, -0, 3], "radius": "inf", "finish": "glass", "visible": false},
  {"centre": [0, 0, 0], "radius": 1, "finish": "matte", "visible": true}
]
)");
}
