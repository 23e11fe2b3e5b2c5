#include "gen/Particles.hh"
#include "everyday/driver/table.hh"

namespace everyday::particles {
namespace {

using Charge = Particles::Charge;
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

void lennard_jones(int count, int length, In<float3> atoms, In<int> lists, float cut_off,
                   Out<float3> forces) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        float fx = 0, fy = 0, fz = 0;
        for (int k = 0; k < length; ++k) {
            const float3& other = atoms[lists[i * length + k]];
            const float dx = atoms[i].x - other.x, dy = atoms[i].y - other.y,
                        dz = atoms[i].z - other.z;
            const float r2 = dx * dx + dy * dy + dz * dz;
            const float inverse = 1 / r2, r6 = inverse * inverse * inverse;
            const float strength = r2 < cut_off * cut_off ? 24 * r6 * (2 * r6 - 1) * inverse : 0;
            fx += dx * strength;
            fy += dy * strength;
            fz += dz * strength;
        }
        forces[i] = {fx, fy, fz};
    }
}

void potential(int count, int, In<Charge> charges, int side, Out<float> map) {
#pragma omp parallel for
    for (int y = 0; y < side; ++y) {
        std::fill_n(map + y * side, side, 0);
        for (int k = 0; k < count; ++k) {
            const Charge charge = charges[k];
            const float across = (y - charge.y) * (y - charge.y) + charge.z * charge.z;
            for (int x = 0; x < side; ++x)
                map[y * side + x] +=
                    charge.amount / std::sqrt((x - charge.x) * (x - charge.x) + across);
        }
    }
}

auto falling_particles(int count) {
    const auto heights = randomised(Array<float3>(count), 0, 2);
    const auto velocities = randomised(Array<float3>(count), -2, 2);
    Array<Particle> particles(count);
    for (int i = 0; i < count; ++i) particles.set(i, {heights.get(i), velocities.get(i)});
    return Inputs(0.01F).to(particles);
}

// A shaken lattice, 32 atoms wide and deep. Each atom lists others up to two places away.
auto atoms_and_lists(int count, int length) {
    Array<float3> atoms = randomised(Array<float3>(count), -0.05, 0.05);
    Array2D<int> lists(count, length);
    const auto step = [] { return static_cast<int>(random_in(0, 5)) - 2; };
    for (int i = 0; i < count; ++i) {
        const int x = i % 32, y = i / 32 % 32, z = i / 1024;
        atoms.set(i, atoms.get(i) + float3{1.1F * x, 1.1F * y, 1.1F * z});
        for (int k = 0; k < length; ++k) {
            int offset = 0;
            while (offset == 0)
                for (const int stride : {1, 32, 1024}) offset += stride * step();
            lists.set(i, k, (i + offset + count) % count);
        }
    }
    return Inputs(atoms, lists, 2.5F).to(Array<float3>(count));
}

auto charges_over_a_map(int count, int side) {
    Array<Charge> charges(count);
    for (Charge& charge : charges) {
        charge.x = random_in(0, side);
        charge.y = random_in(0, side);
        charge.z = random_in(1, 20);
        charge.amount = random_in(-1, 1);
    }
    return Inputs(charges, side).to(Floats(side * side));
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
        row("lennard_jones", "Lennard-Jones forces from lists", {16384, 40}, atoms_and_lists,
            loops(lennard_jones), &Particles::lennard_jones)
            .within(rare_outliers),
        row("potential", "Coulomb potential on a grid", {300, 150}, charges_over_a_map,
            loops(potential), &Particles::potential),
    });

} // namespace
} // namespace everyday::particles
