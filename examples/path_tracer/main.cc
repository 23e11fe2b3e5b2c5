#include "common/CommandLine.hh"
#include "common/Progress.hh"
#include "gen/PathTracer.hh"

#include <Bacon/IO.hh>
#include <Bacon/detail/Devices.hh>

#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

namespace {

using Sphere = PathTracer::Sphere;
using Surface = PathTracer::Surface;

/// The ground, three large balls, and a spiral of small ones around them.
Bacon::Array<Sphere> scene(int small_balls) {
    std::vector<Sphere> spheres{{{0, -300, 0}, {0.55, 0.55, 0.55}, 300, Surface::diffuse, 0},
                                {{0, 1, -1.25}, {0.9, 0.75, 0.5}, 1, Surface::metal, 0.02},
                                {{-1.1, 1, 0.65}, {0.7, 0.16, 0.1}, 1, Surface::diffuse, 0},
                                {{1.1, 1, 0.65}, {1, 1, 1}, 1, Surface::glass, 0}};
    std::mt19937 engine;
    std::uniform_real_distribution<float> shade(0.2, 1);
    for (int i = 0; i < small_balls; ++i) {
        const float angle = 2.39996F * i;
        const float distance = std::sqrt(7 + 0.4F * i);
        const float height = std::sqrt(300.25F * 300.25F - distance * distance) - 300;
        const Bacon::float3 center{distance * std::cos(angle), height, distance * std::sin(angle)};
        const Bacon::float3 color{shade(engine), shade(engine), shade(engine)};
        if (i % 9 == 0)
            spheres.push_back({center, {1, 1, 1}, 0.25, Surface::glass, 0});
        else if (i % 4 == 0)
            spheres.push_back({center, color, 0.25, Surface::metal, 0.3F * shade(engine)});
        else
            spheres.push_back({center, color * color, 0.25, Surface::diffuse, 0});
    }
    return Bacon::Array(spheres);
}

void render(int width, int frames, int small_balls, const std::string& path) {
    constexpr int samples_per_frame = 8;
    const PathTracer::Camera camera{{7, 3.2, 7.5}, {0, 0.5, 0}, 28};
    const Bacon::Array<Sphere> spheres = scene(small_balls);
    Bacon::Array2D<Bacon::float3> light(width * 9L / 16, width);
    Bacon::Array2D<int> rays(light.rows(), light.cols());
    PathTracer kernels;
    kernels.add_samples(light, rays, spheres, camera, 0, 0); // Builds the kernel, untimed.

    Bacon::Timer timer;
    for (int frame = 1; frame <= frames; ++frame) {
        kernels.add_samples(light, rays, spheres, camera, samples_per_frame, frame);
        examples::show_progress(frame, frames);
    }
    const double seconds = timer.time();

    Bacon::save(kernels.develop(light, frames * samples_per_frame), path);
    std::printf("Picture: %s\nDevice:  %s\nSpeed:   %.1f million rays per second\n", path.c_str(),
                Bacon::detail::device_name().c_str(),
                std::accumulate(rays.begin(), rays.end(), 0.0) / seconds / 1e6);
}

} // namespace

int main(int argc, char** argv) {
    int width = 960;
    int frames = 16;
    int small_balls = 96;
    std::string path = "spheres.png";
    return examples::run(argc, argv, "Renders spheres of diffuse, metal and glass under a sky.",
                         {{"width", &width, "of the picture, in pixels", 2},
                          {"frames", &frames, "each adds 8 samples to every pixel"},
                          {"balls", &small_balls, "how many small spheres there are", 0},
                          {"output,o", &path, "the picture's file"}},
                         [&] { render(width, frames, small_balls, path); });
}
