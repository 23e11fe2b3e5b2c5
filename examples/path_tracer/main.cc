#include "chart.hh"
#include "common/CommandLine.hh"
#include "common/Progress.hh"
#include "common/Timing.hh"
#include "gen/PathTracer.hh"

#include <Bacon/IO.hh>

#include <cstdio>
#include <random>

namespace {

using Scene = PathTracer::Scene;
using Surface = PathTracer::Surface;
using Totals = Bacon::Array2D<Bacon::float4>;

constexpr int samples_per_frame = 8;

/// The ground, three large balls, and a spiral of small ones around them.
Scene spiral(int small_balls, int width) {
    std::vector<PathTracer::Ball> balls{{{0, -300, 0}, {0.55, 0.55, 0.55}, 300},
                                        {{2.1, 1, 0}, {0.9, 0.75, 0.5}, 1, Surface::metal, 0.02},
                                        {{-2.1, 1, 0}, {0.7, 0.16, 0.1}, 1},
                                        {{0, 1, 0}, {1, 1, 1}, 1, Surface::glass}};
    std::mt19937 engine;
    const auto shade = [&] { return 0.2F + 0.8F * (engine() % 1000) / 1000; };
    for (int i = 0; i < small_balls; ++i) {
        const float angle = 2.39996F * i, tilt = std::sqrt(11 + 0.3F * i) / 300;
        const Bacon::float3 outward{std::sin(tilt) * std::cos(angle), std::cos(tilt),
                                    std::sin(tilt) * std::sin(angle)};
        const Bacon::float3 center = balls[0].center + 300.25F * outward;
        const Bacon::float3 color{shade(), shade(), shade()};
        if (i % 9 == 0)
            balls.push_back({center, {1, 1, 1}, 0.25, Surface::glass});
        else if (i % 4 == 0)
            balls.push_back({center, color, 0.25, Surface::metal, 0.3F * shade()});
        else if (i % 23 == 6)
            balls.push_back({center, {4, 2.4, 0.8}, 0.25, Surface::lamp});
        else
            balls.push_back({center, color * color, 0.25});
    }
    Scene scene;
    scene.camera = {{3, 3, 10.5}, {0, 0.45, 0}, {0, 1, 0}, 28, 0.1, 0, int(width * 9L / 16), width};
    scene.balls = Bacon::Array(balls);
    return scene;
}

double rays_in(const Totals& totals) {
    double rays = 0;
    for (const Bacon::float4& total : totals) rays += total.w;
    return rays;
}

void render(const Scene& scene, int frames, const std::string& path) {
    Totals totals(scene.camera.rows, scene.camera.cols);
    PathTracer kernels;
    kernels.add_frame(totals, scene, 0, 0); // Builds the kernel, untimed.

    Bacon::Timer timer;
    for (int frame = 1; frame <= frames; ++frame) {
        kernels.add_frame(totals, scene, samples_per_frame, frame);
        examples::show_progress(frame, frames);
    }
    const double seconds = timer.time();

    Bacon::save(kernels.develop(totals, frames * samples_per_frame), path);
    std::printf("Picture: %s\nSpeed:   %.1f million rays per second\n", path.c_str(),
                rays_in(totals) / seconds / 1e6);
}

void chart_times(const std::string& path) {
    std::vector<Series> chart{{"with a Bvh", "#1565c0", {}}, {"testing every ball", "#c62828", {}}};
    const std::array kernels{&PathTracer::add_frame, &PathTracer::add_frame_without_tree};
    for (int balls = 4; balls < 10'000; balls *= 3) {
        const Scene scene = spiral(balls - 4, 160);
        std::printf("%5d balls:", balls);
        for (std::size_t i = 0; i < kernels.size(); ++i) {
            Totals totals;
            const double seconds = examples::best_seconds([&] {
                totals = Totals(scene.camera.rows, scene.camera.cols);
                (PathTracer().*kernels[i])(totals, scene, samples_per_frame, 1);
            });
            const double time = 1e9 * seconds / rays_in(totals);
            chart[i].nanoseconds.emplace_back(balls, time);
            std::printf("%8.1f ns a ray %s%s", time, chart[i].name, i == 0 ? "," : "\n");
        }
    }
    draw_chart(chart, path);
}

} // namespace

int main(int argc, char** argv) {
    int width = 960, frames = 16, small_balls = 480;
    std::string scene_file, skybox, chart, path = "spheres.png";
    return examples::run(
        argc, argv, "Renders balls of diffuse, metal, glass and light under a sky.",
        {{"width", &width, "of the picture, in pixels", 2},
         {"frames", &frames, "each adds 8 samples to every pixel"},
         {"balls", &small_balls, "how many small balls there are", 0},
         {"scene", &scene_file, "a JSON file to render instead, with its own camera"},
         {"skybox", &skybox, "a picture of the whole sky, by longitude and latitude"},
         {"chart", &chart, "instead, draw time against the number of balls in this SVG file"},
         {"output,o", &path, "the picture's file"}},
        [&] {
            if (!chart.empty()) return chart_times(chart);
            Scene scene =
                scene_file.empty() ? spiral(small_balls, width) : Bacon::load<Scene>(scene_file);
            if (!skybox.empty())
                scene.sky.picture = Bacon::load<Bacon::Image2D<Bacon::float3>>(skybox);
            render(scene, frames, path);
        });
}
