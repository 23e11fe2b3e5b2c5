#include "everyday/driver/table.hh"
#include "gen/HeldOutRays.hh"

template <class Scene>
using Draw = void(int row, int rows, int cols, int size, const Scene* scene, int, int,
                  float* picture);
using Scan = void(int row, int rows, int beams, int count, const Bacon::float4* walls,
                  const Bacon::float3* poses, int, float* ranges);
extern "C" Draw<std::uint8_t> voxel_walk_peer_8, voxel_walk_peer_16;
extern "C" Draw<Bacon::float4> shiny_balls_peer_8, shiny_balls_peer_16;
extern "C" Scan lidar_peer_8, lidar_peer_16;

namespace everyday::held_out_rays {
namespace {

using Kernels = HeldOutRays;

// Rolling ground, below the eye.
auto hills(int rows, int cols, int side) {
    Array3D<Byte> solid(side, side, side);
    for (int z = 0; z < side; ++z)
        for (int x = 0; x < side; ++x) {
            const double height = side * (0.35 + 0.12 * std::sin(0.2 * x) * std::cos(0.15 * z));
            for (int y = 0; y < height; ++y) solid.set(z, y, x, 1);
        }
    return Inputs(solid, rows, cols).to(Floats(rows * cols));
}

auto floating_balls(int rows, int cols, int count) {
    Array<float4> balls = randomised(Array<float4>(count));
    for (float4& ball : balls)
        ball = {2.4F * ball.x, 1.5F * ball.y, 1.5F * ball.z - 6, 0.55F + 0.2F * ball.w};
    return Inputs(balls, rows, cols).to(Floats(rows * cols));
}

auto walls_and_poses(int poses, int beams, int count) {
    Array<float4> walls = randomised(Array<float4>(count));
    for (float4& wall : walls)
        wall = {20 * wall.x, 20 * wall.y, 20 * wall.x + 5 * wall.z, 20 * wall.y + 5 * wall.w};
    return Inputs(walls, randomised(Array<float3>(poses), -15, 15), beams)
        .to(Floats(poses * beams));
}

const Family family("rays", Part::held_out,
                    {
                        row("voxel_walk", "walking a grid of voxels", {150, 200, 64}, hills,
                            ispc(voxel_walk_peer_8, voxel_walk_peer_16), &Kernels::voxel_walk)
                            .within(rare_outliers),
                        row("shiny_balls", "reflections and shadows, with the library",
                            {540, 960, 12}, floating_balls,
                            ispc(shiny_balls_peer_8, shiny_balls_peer_16), &Kernels::shiny_balls)
                            .within(rare_outliers),
                        row("lidar", "laser scans among walls", {300, 360, 90}, walls_and_poses,
                            ispc(lidar_peer_8, lidar_peer_16), &Kernels::lidar)
                            .within(rare_outliers),
                    });

} // namespace
} // namespace everyday::held_out_rays
