#include "everyday/driver/table.hh"
#include "gen/HeldOutParticles.hh"

#include <numbers>
#include <numeric>
#include <vector>

namespace everyday::held_out_particles {
namespace {

using Kernels = HeldOutParticles;

// Three cells along x are one run of particles.
void fluid_density(int count, int, In<float3> places, In<int> starts, int side,
                   Out<float> densities) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) {
        const float3 here = places[i];
        const int home_x = here.x, home_y = here.y, home_z = here.z;
        float total = 0;
        for (int z = std::max(home_z - 1, 0); z < std::min(home_z + 2, side); ++z)
            for (int y = std::max(home_y - 1, 0); y < std::min(home_y + 2, side); ++y) {
                const int* line = starts + (z * side + y) * side;
                const int end = line[std::min(home_x + 2, side)];
                for (int j = line[std::max(home_x - 1, 0)]; j < end; ++j) {
                    const float dx = places[j].x - here.x, dy = places[j].y - here.y,
                                dz = places[j].z - here.z;
                    const float closeness = std::max(1 - dx * dx - dy * dy - dz * dz, 0.0F);
                    total += closeness * closeness * closeness;
                }
            }
        densities[i] = 315 / (64 * std::numbers::pi_v<float>)*total;
    }
}

float3 crossed(const float3& a, const float3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

void boris_push(int count, int side, In<float3> places, In<float3> electric, float3 magnetic,
                float dt, Out<float3> velocities) {
    const float3 turn = magnetic * (0.5F * dt);
    const float3 full_turn = turn * (2 / (1 + turn.x * turn.x + turn.y * turn.y + turn.z * turn.z));
#pragma omp parallel for firstprivate(turn, full_turn)
    for (int n = 0; n < count; ++n) {
        const int x = places[n].x, y = places[n].y, z = places[n].z;
        const float fx = places[n].x - x, fy = places[n].y - y, fz = places[n].z - z;
        float3 field{0, 0, 0};
        for (int k = 0; k < 2; ++k)
            for (int j = 0; j < 2; ++j) {
                const float3* pair = electric + ((z + k) * side + y + j) * side + x;
                field = field + (pair[0] * (1 - fx) + pair[1] * fx) *
                                    ((k ? fz : 1 - fz) * (j ? fy : 1 - fy));
            }
        const float3 kick = field * (0.5F * dt), v = velocities[n] + kick;
        velocities[n] = v + crossed(v + crossed(v, turn), full_turn) + kick;
    }
}

// The bins of a row of pairs are found before they are counted, which lets that loop use vectors.
void pair_distances(int count, In<float3> atoms, float box, int bins, Out<int> counts) {
    std::vector<int> kept(bins + 1); // The last is for the pairs that are too far apart.
    int* totals = kept.data();
#pragma omp parallel reduction(+ : totals[:bins + 1])
    {
        std::vector<int> found(count);
        const auto folded = [box](float gap) { return gap - box * std::rint(gap / box); };
#pragma omp for schedule(static, 16)
        for (int i = 0; i < count; ++i) {
            for (int j = i + 1; j < count; ++j) {
                const float dx = folded(atoms[j].x - atoms[i].x),
                            dy = folded(atoms[j].y - atoms[i].y),
                            dz = folded(atoms[j].z - atoms[i].z);
                const int bin = std::sqrt(dx * dx + dy * dy + dz * dz) * (2 * bins / box);
                found[j] = bin < bins ? bin : bins;
            }
            for (int j = i + 1; j < count; ++j) ++totals[found[j]];
        }
    }
    std::copy_n(totals, bins, counts);
}

auto particles_in_cells(int count, int side) {
    Array<float3> places = randomised(Array<float3>(count), 0, side - 0.001);
    const auto cell = [side](const float3& place) {
        const int x = place.x, y = place.y, z = place.z;
        return (z * side + y) * side + x;
    };
    std::ranges::stable_sort(places, {}, cell);
    std::vector<int> starts(side * side * side + 1);
    for (const float3& place : places) ++starts[cell(place) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return Inputs(places, Ints(starts), side).to(Floats(count));
}

auto particles_in_fields(int count, int side) {
    return Inputs(randomised(Array<float3>(count), 0, side - 1.001),
                  randomised(Array3D<float3>(side, side, side)), float3{0.3F, -0.2F, 1}, 0.1F)
        .to(randomised(Array<float3>(count)));
}

const Family family(
    "particles", Part::held_out,
    {
        row("fluid_density", "SPH density from cell lists", {20000, 15}, particles_in_cells,
            loops(fluid_density), &Kernels::fluid_density),
        row("boris_push", "Boris push in a field on a grid", {250000, 33}, particles_in_fields,
            loops(boris_push), &Kernels::boris_push),
        row(
            "pair_distances", "radial distribution in a periodic box", {2048},
            [](int count) {
                return Inputs(randomised(Array<float3>(count), 0, 13.5), 13.5F, 200).to(Ints(200));
            },
            loops(pair_distances), &Kernels::pair_distances)
            .within(rare_outliers),
    });

} // namespace
} // namespace everyday::held_out_particles
