// Closed surfaces of any fineness, for the examples, the tests and the benchmarks.
#pragma once

#include <Bacon/Mesh.hh>

#include <cmath>
#include <map>
#include <numbers>
#include <random>
#include <vector>

namespace examples {

/// A ball of radius 1 with bumps 0.1 high, of 2 * rings * segments triangles.
inline Bacon::Mesh bumpy_ball(int rings, int segments) {
    std::vector<Bacon::float3> vertices{{0, 1, 0}, {0, -1, 0}};
    std::vector<Bacon::int3> faces;
    const auto vertex = [&](int ring, int segment) {
        return ring < 0 ? 0 : ring == rings ? 1 : 2 + ring * segments + segment % segments;
    };
    for (int ring = 0; ring < rings; ++ring) {
        for (int segment = 0; segment < segments; ++segment) {
            const float down = std::numbers::pi_v<float> * (ring + 1) / (rings + 1);
            const float round = 2 * std::numbers::pi_v<float> * segment / segments;
            const Bacon::float3 unit{std::sin(down) * std::cos(round), std::cos(down),
                                     std::sin(down) * std::sin(round)};
            const float bump = std::sin(7 * unit.x) * std::sin(7 * unit.y) * std::sin(7 * unit.z);
            vertices.push_back(unit * (1 + 0.1F * bump));

            const int here = vertex(ring, segment), beside = vertex(ring, segment + 1);
            faces.push_back({here, vertex(ring - 1, segment), beside});
            faces.push_back({here, beside, vertex(ring + 1, segment + 1)});
        }
    }
    return {Bacon::Array(vertices), Bacon::Array(faces)};
}

/// A tube tied in a trefoil knot, of 2 * rings * segments triangles.
inline Bacon::Mesh knot(int rings, int segments) {
    using Bacon::float3;
    const auto dot = [](float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; };
    const auto unit_across = [&](float3 a, float3 b) {
        const float3 v{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
        return v / std::sqrt(dot(v, v));
    };
    const auto curve = [&](int ring) {
        const float t = 2 * std::numbers::pi_v<float> * ring / rings;
        return float3{std::sin(t) + 2 * std::sin(2 * t), 2 * std::cos(2 * t) - std::cos(t),
                      -1.2F * std::sin(3 * t)};
    };
    const auto vertex = [&](int ring, int segment) {
        return ring % rings * segments + segment % segments;
    };

    std::vector<float3> vertices;
    std::vector<Bacon::int3> faces;
    for (int ring = 0; ring < rings; ++ring) {
        const float3 along = curve(ring + 1) - curve(ring - 1);
        const float3 side = unit_across(along, {0, 0, 1}), up = unit_across(along, side);
        for (int segment = 0; segment < segments; ++segment) {
            const float angle = 2 * std::numbers::pi_v<float> * segment / segments;
            vertices.push_back(curve(ring) +
                               0.62F * (side * std::cos(angle) + up * std::sin(angle)));
            const int here = vertex(ring, segment), opposite = vertex(ring + 1, segment + 1);
            faces.push_back({here, vertex(ring, segment + 1), opposite});
            faces.push_back({here, opposite, vertex(ring + 1, segment)});
        }
    }
    return {Bacon::Array(vertices), Bacon::Array(faces)};
}

/// Cuts edges at random, and moves the new vertices, until there are at least `count` triangles.
/// They then have all sorts of shapes and sizes, as those of a scan do, and still close the
/// surface.
inline Bacon::Mesh roughened(const Bacon::Mesh& mesh, std::size_t count, float roughness = 0.08F) {
    using Bacon::float3;
    std::vector<float3> vertices(mesh.vertices().begin(), mesh.vertices().end());
    std::vector<Bacon::int3> faces(mesh.faces().begin(), mesh.faces().end());
    std::minstd_rand random;
    const auto noise = [&] { return static_cast<float>(random()) / 0x1p30F - 1; };
    const auto length_of = [&](int a, int b) {
        const float3 edge = vertices[b] - vertices[a];
        return std::hypot(edge.x, edge.y, edge.z);
    };
    const auto longest_first = [&](Bacon::int3 face) {
        for (int turn = 0; turn < 2; ++turn)
            if (length_of(face.x, face.y) <
                std::max(length_of(face.y, face.z), length_of(face.z, face.x)))
                face = {face.y, face.z, face.x};
        return face;
    };
    while (faces.size() < count) {
        std::map<std::pair<int, int>, int> cuts;
        for (const Bacon::int3& face : faces) {
            const auto [a, b, c] = longest_first(face);
            if (noise() > 0 || faces.size() + 2 * cuts.size() >= count ||
                !cuts.try_emplace(std::minmax(a, b), vertices.size()).second)
                continue;
            const float3 shift = float3{noise(), noise(), noise()} * (roughness * length_of(a, b));
            vertices.push_back(vertices[a] + (vertices[b] - vertices[a]) * (0.5F + 0.1F * noise()) +
                               shift);
        }
        std::vector<Bacon::int3> waiting = std::exchange(faces, {});
        while (!waiting.empty()) {
            Bacon::int3 face = longest_first(waiting.back());
            waiting.pop_back();
            for (int turn = 0; turn < 3 && !cuts.contains(std::minmax(face.x, face.y)); ++turn)
                face = {face.y, face.z, face.x};
            if (const auto cut = cuts.find(std::minmax(face.x, face.y)); cut != cuts.end())
                waiting.insert(waiting.end(),
                               {{face.x, cut->second, face.z}, {cut->second, face.y, face.z}});
            else
                faces.push_back(face);
        }
    }
    return {Bacon::Array(vertices), Bacon::Array(faces)};
}

} // namespace examples
