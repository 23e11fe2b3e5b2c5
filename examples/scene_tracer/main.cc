#include "common/CommandLine.hh"
#include "common/Progress.hh"
#include "gen/SceneTracer.hh"
#include "terrace.hh"

#include <Bacon/IO.hh>

namespace {

using Light = Bacon::Array2D<Bacon::float3>;

/// In rounds, to show progress.
Light render(const Bacon::Scene& scene, const Bacon::Environment& sky, const Bacon::Camera& camera,
             int samples) {
    constexpr int samples_per_round = 8;
    Light mean(camera.rows, camera.cols);
    for (int done = 0; done < samples;) {
        const int more = std::min(samples_per_round, samples - done);
        const Light round = SceneTracer().render(scene, sky, camera, more, done);
        const float share = static_cast<float>(more) / static_cast<float>(samples);
        std::ranges::transform(mean, round, mean.begin(),
                               [&](auto sum, auto light) { return sum + light * share; });
        done += more;
        examples::show_progress((done - 1) / samples_per_round + 1,
                                (samples - 1) / samples_per_round + 1);
    }
    return mean;
}

} // namespace

int main(int argc, char** argv) {
    int width = 960, samples = 96;
    float exposure = 1;
    std::string scene_file, sky_file, path = "terrace.png", light_path;
    return examples::run(
        argc, argv, "Renders a glTF or OBJ scene, lit by its own lamps and by a sky.",
        {{"scene", &scene_file, "a .gltf, .glb, .obj, .ply or .stl file; without one, a terrace"},
         {"sky", &sky_file,
          "a panorama, such as an .hdr or .exr file, or 'none'; without one, dusk"},
         {"width", &width, "of the picture, in pixels"},
         {"samples", &samples, "for each pixel"},
         {"exposure", &exposure, "multiplies the light"},
         {"light", &light_path, "an .exr, .hdr or .pfm file, for the linear light as well"},
         {"output,o", &path, "the picture's file"}},
        [&] {
            const Bacon::Scene scene =
                scene_file.empty() ? terrace::scene() : Bacon::Scene::load(scene_file);
            const Bacon::Environment sky = sky_file.empty() ? terrace::sky()
                                           : sky_file == "none"
                                               ? Bacon::Environment()
                                               : Bacon::Environment::load(sky_file);
            Bacon::Camera camera = scene_file.empty() ? terrace::camera() : scene.camera();
            camera.rows = static_cast<int>(std::max(1L, long{width} * camera.rows / camera.cols));
            camera.cols = width;

            const Bacon::Timer timer;
            const Light light = render(scene, sky, camera, samples);
            const double paths = static_cast<double>(light.size()) * samples;
            std::printf("Speed:   %.1f million paths per second\n", paths / timer.time() / 1e6);
            if (!light_path.empty()) Bacon::save(light, light_path);
            Bacon::save(SceneTracer().develop(light, exposure), path);
            std::printf("Picture: %s\n", path.c_str());
        });
}
