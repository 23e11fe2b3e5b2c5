#include "gen/Particles.hh"
#include "everyday/driver/table.hh"

namespace everyday::particles {
namespace {

using Particle = Particles::Particle;

void gravity(int count, In<float4> bodies, Out<float3> pulls) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < count; ++j) {
            const float dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y,
                        dz = bodies[j].z - bodies[i].z;
            const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01F);
            const float strength = bodies[j].w * inverse * inverse * inverse;
            ax += dx * strength;
            ay += dy * strength;
            az += dz * strength;
        }
        pulls[i] = {ax, ay, az};
    }
}

void bounce(int count, float dt, Out<Particle> particles) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        Particle& p = particles[i];
        p.velocity.y -= 9.8F * dt;
        p.position = p.position + p.velocity * dt;
        if (p.position.y < 0) {
            p.position.y = -p.position.y;
            p.velocity.y *= -0.9F;
        }
    }
}

void deposit(int count, int, In<float2> places, int side, Out<float> grid) {
    const int width = side + 1;
    std::fill_n(grid, width * width, 0);
#pragma omp parallel for reduction(+ : grid[:width * width])
    for (int i = 0; i < count; ++i) {
        const int x = places[i].x, y = places[i].y;
        const float fx = places[i].x - x, fy = places[i].y - y;
        grid[y * width + x] += (1 - fx) * (1 - fy);
        grid[y * width + x + 1] += fx * (1 - fy);
        grid[(y + 1) * width + x] += (1 - fx) * fy;
        grid[(y + 1) * width + x + 1] += fx * fy;
    }
}

void nearest_gap(int count, In<float3> points, Out<float> gaps) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        float nearest = 1e30F;
        const auto search = [&](int begin, int end) {
            for (int j = begin; j < end; ++j) {
                const float dx = points[j].x - points[i].x, dy = points[j].y - points[i].y,
                            dz = points[j].z - points[i].z;
                nearest = std::min(nearest, dx * dx + dy * dy + dz * dz);
            }
        };
        search(0, i);
        search(i + 1, count);
        gaps[i] = std::sqrt(nearest);
    }
}

auto falling_particles(int count) {
    const auto heights = randomised(Array<float3>(count), 0, 2);
    const auto velocities = randomised(Array<float3>(count), -2, 2);
    Array<Particle> particles(count);
    for (int i = 0; i < count; ++i) particles.set(i, {heights.get(i), velocities.get(i)});
    return Inputs(0.01F).to(particles);
}

const Family family(
    "particles", Part::tuning,
    {
        row(
            "gravity", "all-pairs gravity", {2001},
            [](int count) {
                return Inputs(randomised(Array<float4>(count), 0, 1)).to(Array<float3>(count));
            },
            loops(gravity), &Particles::gravity,
            spelling("scalars and continue", &Particles::gravity_by_scalars),
            spelling("helper and 2D @reduce", &Particles::gravity_by_reduce)),
        row("bounce", "moving structs in place", {500000}, falling_particles, loops(bounce),
            &Particles::bounce),
        row(
            "deposit", "particles onto a grid", {500000, 128},
            [](int count, int side) {
                return Inputs(randomised(Array<float2>(count), 0, side - 0.001), side)
                    .to(Array2D<float>(side + 1, side + 1));
            },
            loops(deposit), &Particles::deposit),
        row(
            "nearest_gap", "distance to the nearest point", {2500},
            [](int count) { return Inputs(randomised(Array<float3>(count))).to(Floats(count)); },
            loops(nearest_gap), &Particles::nearest_gap),
    });

} // namespace
} // namespace everyday::particles
