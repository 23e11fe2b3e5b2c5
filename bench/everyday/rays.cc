#include "gen/Rays.hh"
#include "everyday/driver/table.hh"

using DrawBalls = void(int row, int rows, int cols, int count, const Bacon::float4* balls, int, int,
                       float* picture);
using DrawColouredBalls = void(int row, int rows, int cols, int count, const Bacon::float4* balls,
                               const Bacon::float3* colours, int, int, int samples,
                               Bacon::float3* picture);
using March = void(int row, int rows, int cols, int, int, float* depth);
using DrawFog = void(int row, int rows, int cols, int side, const float* volume, int, int,
                     float* picture);
extern "C" DrawBalls shaded_balls_peer_8, shaded_balls_peer_16, short_paths_peer_8,
    short_paths_peer_16, shadows_peer_8, shadows_peer_16;
extern "C" DrawColouredBalls long_paths_peer_8, long_paths_peer_16;
extern "C" March march_peer_8, march_peer_16;
extern "C" DrawFog fog_peer_8, fog_peer_16;

namespace everyday::rays {
namespace {

// A crowd in front of the eye, and one large ball for the ground.
Array<float4> balls(int count) {
    Array<float4> all = randomised(Array<float4>(count));
    for (float4& ball : all)
        ball = {2.2F * ball.x, 1.2F * ball.y, ball.z - 5, 0.5F + 0.15F * ball.w};
    all.set(0, {0, -21.3F, -5, 20});
    return all;
}

auto grey_scene(int rows, int cols, int count) {
    return Inputs(balls(count), rows, cols).to(Floats(rows * cols));
}

auto coloured_scene(int rows, int cols, int count) {
    constexpr int samples = 4;
    return Inputs(balls(count), randomised(Array<float3>(count), 0.6, 1), rows, cols, samples)
        .to(Array<float3>(rows * cols));
}

auto floating_cubes(int rows, int cols, int count) {
    Array<float4> cubes = randomised(Array<float4>(count), 0, 1);
    for (float4& cube : cubes) cube = {cube.x, 0.2F + cube.y, cube.z, 0.02F + 0.05F * cube.w};
    return Inputs(cubes, rows, cols).to(Floats(rows * cols));
}

auto cube_of_fog(int rows, int cols, int side) {
    return Inputs(randomised(Array3D<float>(side, side, side), 0, 0.12), rows, cols)
        .to(Floats(rows * cols));
}

const Family
    family("rays", Part::tuning,
           {
               row("shaded_balls", "nearest ball, with the library", {360, 480, 20}, grey_scene,
                   ispc(shaded_balls_peer_8, shaded_balls_peer_16), &Rays::shaded_balls)
                   .within(rare_outliers),
               row("short_paths", "path tracer, three bounces", {240, 320, 8}, grey_scene,
                   ispc(short_paths_peer_8, short_paths_peer_16), &Rays::short_paths)
                   .within(rare_outliers),
               // Each bounce off a ball magnifies a rounding error, until the two paths part.
               row("long_paths", "path tracer, long paths and rejection", {60, 90, 30},
                   coloured_scene, ispc(long_paths_peer_8, long_paths_peer_16), &Rays::long_paths)
                   .within({.worst = unlimited, .mean = 1e-2}),
               row(
                   "march", "marching a distance field", {300, 401},
                   [](int rows, int cols) { return Inputs(rows, cols).to(Floats(rows * cols)); },
                   ispc(march_peer_8, march_peer_16), &Rays::march)
                   .within(rare_outliers),
               row("shadows", "soft shadows of cubes", {200, 250, 24}, floating_cubes,
                   ispc(shadows_peer_8, shadows_peer_16), &Rays::shadows)
                   .within(rare_outliers),
               row("fog", "volume rendering", {160, 160, 96}, cube_of_fog,
                   ispc(fog_peer_8, fog_peer_16), &Rays::fog)
                   .within(rare_outliers),
           });

} // namespace
} // namespace everyday::rays
