#include "everyday/driver/table.hh"
#include "gen/HeldOutRays.hh"

template <class Scene>
using Draw = void(int row, int rows, int cols, int size, const Scene* scene, int, int,
                  float* picture);
extern "C" Draw<Bacon::float4> shadows_peer_8, shadows_peer_16;
extern "C" Draw<float> fog_peer_8, fog_peer_16;

namespace everyday::held_out_rays {
namespace {

using Kernels = HeldOutRays;

auto floating_cubes(int rows, int cols, int count) {
    Array<float4> cubes = randomised(Array<float4>(count), 0, 1);
    for (float4& cube : cubes) cube = {cube.x, 0.2F + cube.y, cube.z, 0.02F + 0.05F * cube.w};
    return Inputs(cubes, rows, cols).to(Floats(rows * cols));
}

auto cube_of_fog(int rows, int cols, int side) {
    return Inputs(randomised(Array3D<float>(side, side, side), 0, 0.12), rows, cols)
        .to(Floats(rows * cols));
}

const Family family("rays", Part::held_out,
                    {
                        row("shadows", "soft shadows of cubes", {200, 250, 24}, floating_cubes,
                            ispc(shadows_peer_8, shadows_peer_16), &Kernels::shadows)
                            .within(rare_outliers),
                        row("fog", "volume rendering", {160, 160, 96}, cube_of_fog,
                            ispc(fog_peer_8, fog_peer_16), &Kernels::fog)
                            .within(rare_outliers),
                    });

} // namespace
} // namespace everyday::held_out_rays
