#pragma once

#include "gen/PathTracer.hh"
#include "harness/contest.hh"

namespace bench {

inline const PathTracer::Camera scene_camera{{9, 3, 5}, {0, 0, 0}, 40};

/// A ground, and on it a spiral of balls: seven in ten diffuse, two metal and one glass.
inline Bacon::Array<PathTracer::Sphere> scene(int count) {
    using Surface = PathTracer::Surface;
    std::vector<PathTracer::Sphere> spheres{
        {{0, -200, 0}, {0.5, 0.5, 0.5}, 200, Surface::diffuse, 0}};
    for (int i = 1; i < count; ++i) {
        const float angle = 2.4F * i;
        const float distance = 6 * std::sqrt(float(i) / count);
        const float radius = random_in(0.2, 0.45);
        const auto shade = [] { return random_in(0.3, 1); };
        const Surface shiny = i % 10 < 9 ? Surface::metal : Surface::glass;
        spheres.push_back({{distance * std::cos(angle), radius, distance * std::sin(angle)},
                           {shade(), shade(), shade()},
                           radius,
                           i % 10 < 7 ? Surface::diffuse : shiny,
                           random_in(0, 0.3)});
    }
    return {count, spheres};
}

} // namespace bench
