#include "mesh/normals.hh"

#include "mesh/bounds.hh"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int3 flat{-1, -1, -1};

float squared_length(Point v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

float3 unit_or_zero(const float3& v) {
    const double x = v.x, y = v.y, z = v.z;
    const auto scale = static_cast<float>(1 / std::sqrt(x * x + y * y + z * z));
    return std::isnormal(scale) ? v * scale : float3{};
}

bool is_usable(const float3& normal) { return unit_or_zero(normal) != float3{}; }

int group_of(const Surface& surface, std::size_t face) {
    return surface.smoothing_groups.size() > 0 ? surface.smoothing_groups.ptr()[face]
                                               : Surface::smoothing_unstated;
}

/// Zeros, one for each vertex in each smoothing group that meets there.
Normals shared_within_groups(const Surface& surface) {
    if (surface.smoothing_groups.size() == 0)
        return {Array<float3>(surface.vertices.size()), surface.faces};

    // The first group to reach a vertex takes the vertex's own index, so few need the map.
    std::vector<int> first_groups(surface.vertices.size(), Surface::no_smoothing);
    std::unordered_map<std::uint64_t, int> others;
    const auto index_of = [&](int vertex, int group) {
        if (first_groups[vertex] == Surface::no_smoothing) first_groups[vertex] = group;
        if (first_groups[vertex] == group) return vertex;
        const std::uint64_t key = std::uint64_t(vertex) << 32 | std::uint32_t(group);
        return others.try_emplace(key, first_groups.size() + others.size()).first->second;
    };
    Array<int3> indices = surface.faces.clone();
    std::size_t face = 0;
    for (int3& corners : indices) {
        const int group = group_of(surface, face++);
        for (int which = 0; which < 3; ++which)
            corners[which] = group == Surface::no_smoothing ? -1 : index_of(corners[which], group);
    }
    return {Array<float3>(first_groups.size() + others.size()), indices};
}

/// Zeros, one for each vertex and each direction that `old` gives it.
Normals shared_as_before(const Surface& surface, const Normals& old) {
    // The first direction to reach a vertex takes the vertex's own index, so few need the map.
    std::vector<const float3*> firsts(surface.vertices.size());
    std::map<std::tuple<int, float, float, float>, int> others;
    const float3* directions = old.directions.ptr();
    const auto index_of = [&](int vertex, const float3& way) {
        if (!firsts[vertex]) firsts[vertex] = &way;
        if (*firsts[vertex] == way) return vertex;
        return others.try_emplace({vertex, way.x, way.y, way.z}, firsts.size() + others.size())
            .first->second;
    };
    Array<int3> indices = old.indices.clone();
    const int3* face = surface.faces.ptr();
    for (int3& corners : indices) {
        for (int which = 0; which < 3 && corners[which] >= 0; ++which)
            corners[which] = index_of((*face)[which], directions[corners[which]]);
        ++face;
    }
    return {Array<float3>(firsts.size() + others.size()), indices};
}

/// By Nelson Max's weights, which are exact for vertices on a sphere.
Normals summed(Normals normals, const Surface& surface, float mesh_size) {
    float3* sums = normals.directions.ptr();
    const int3* next_indices = std::as_const(normals.indices).ptr();
    const float3* vertices = surface.vertices.ptr();
    const float scale = 1 / mesh_size; // Fourth powers of lengths must not overflow.
    for (const int3& face : surface.faces) {
        const int3& indices = *next_indices++;
        const Point a = point_of(vertices[face.x]), b = point_of(vertices[face.y]),
                    c = point_of(vertices[face.z]);
        const Point u = (b - a) * scale, v = (c - a) * scale;
        const float3 normal{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                            u[0] * v[1] - u[1] * v[0]};
        const float3 opposite{squared_length(v - u), squared_length(v), squared_length(u)};
        const float weight = 1 / (opposite.x * opposite.y * opposite.z);
        if (indices == flat || !std::isfinite(weight)) continue;
        for (int which = 0; which < 3; ++which)
            sums[indices[which]] += normal * (opposite[which] * weight);
    }
    return normals;
}

Normals computed_normals(const Surface& surface, float mesh_size) {
    return summed(shared_within_groups(surface), surface, mesh_size);
}

/// Among faces that have normals, one that has none is flat unless its group says otherwise.
bool lacks_normal(const Surface& surface, std::size_t face, int which) {
    const int index = surface.normal_indices.ptr()[face][which];
    return index < 0 ? group_of(surface, face) > 0 : !is_usable(surface.normals.ptr()[index]);
}

Normals completed_normals(const Surface& surface, float mesh_size) {
    std::vector<std::pair<std::size_t, int>> gaps;
    for (std::size_t face = 0; face < surface.faces.size(); ++face)
        for (int which = 0; which < 3; ++which)
            if (lacks_normal(surface, face, which)) gaps.emplace_back(face, which);
    if (gaps.empty()) return {surface.normals.clone(), surface.normal_indices};

    const Normals computed = computed_normals(surface, mesh_size);
    Normals both{Array<float3>(surface.normals.size() + computed.directions.size()),
                 surface.normal_indices.clone()};
    std::ranges::copy(computed.directions,
                      std::ranges::copy(surface.normals, both.directions.begin()).out);
    int3* indices = both.indices.ptr();
    for (const auto& [face, which] : gaps) {
        if (const int3 smooth = computed.indices.get(face); smooth == flat)
            indices[face] = flat;
        else
            indices[face][which] = surface.normals.cols() + smooth[which];
    }
    return both;
}

Normals of_unit_length(Normals normals) {
    for (float3& normal : normals.directions) normal = unit_or_zero(normal);
    return normals;
}

} // namespace

Normals normals_of(const Surface& surface, float mesh_size) {
    if (surface.normal_indices.size() == 0 || std::ranges::none_of(surface.normals, is_usable))
        return of_unit_length(computed_normals(surface, mesh_size));
    Normals given = of_unit_length(completed_normals(surface, mesh_size));
    if (!surface.are_normals_stale) return given;
    return of_unit_length(summed(shared_as_before(surface, given), surface, mesh_size));
}

} // namespace Bacon::inline BACON_ABI::detail
