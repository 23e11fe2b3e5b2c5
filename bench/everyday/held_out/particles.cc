#include "everyday/driver/table.hh"
#include "gen/HeldOutParticles.hh"

namespace everyday::held_out_particles {
namespace {

using Kernels = HeldOutParticles;

using Charge = Kernels::Charge;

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

const Family family("particles", Part::held_out,
                    {
                        row("lennard_jones", "Lennard-Jones forces from lists", {16384, 40},
                            atoms_and_lists, loops(lennard_jones), &Kernels::lennard_jones)
                            .within(rare_outliers),
                        row("potential", "Coulomb potential on a grid", {300, 150},
                            charges_over_a_map, loops(potential), &Kernels::potential),
                    });

} // namespace
} // namespace everyday::held_out_particles
