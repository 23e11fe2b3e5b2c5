// Embree's side of each contest.
#pragma once

#include "gen/Rays.hh"
#include "harness/embree.hh"
#include "runtime/mesh/geometry.hh"

#include <algorithm>
#include <cmath>

namespace bench {

enum class Query { closest, occluded };

inline void trace_singly(const EmbreeScene& scene, Query query,
                         const Bacon::Array<Bacon::Ray>& rays, float* results) {
    const Bacon::Ray* all = rays.ptr();
#pragma omp parallel for schedule(dynamic, 1024)
    for (int i = 0; i < rays.cols(); ++i) {
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        const auto& [from, way] = all[i];
        RTCRayHit one;
        one.ray = {from.x, from.y, from.z, 0, way.x, way.y, way.z, 0, INFINITY, ~0U, 0, 0};
        if (query == Query::occluded) {
            one.ray.tfar = 1;
            rtcOccluded1(scene.get(), &context, &one.ray);
        } else {
            rtcIntersect1(scene.get(), &context, &one);
        }
        results[i] = query == Query::occluded  ? static_cast<float>(one.ray.tfar < 0)
                     : one.ray.tfar < INFINITY ? one.ray.tfar
                                               : 0;
    }
}

/// `cols` is the width of the picture that the rays come from, for packets that are four wide and
/// cover several rows; or else 0, for rays that follow one another.
template <int width>
void trace_in_packets(const EmbreeScene& scene, Query query, const Bacon::Array<Bacon::Ray>& rays,
                      float* results, RTCIntersectContextFlags hint, int cols) {
    const Bacon::Ray* all = rays.ptr();
    const int count = rays.cols();
#pragma omp parallel for schedule(dynamic, 64)
    for (int number = 0; number < (count + width - 1) / width; ++number) {
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        context.flags = hint;
        const int first = cols > 0
                              ? number / (cols / 4) * (width / 4) * cols + number % (cols / 4) * 4
                              : number * width;
        const int row_step = cols > 0 ? cols : 4;
        const auto index_of = [&](int lane) {
            return std::min(first + lane / 4 * row_step + lane % 4, count - 1);
        };
        alignas(64) int valid[width];
        std::conditional_t<width == 8, RTCRayHit8, RTCRayHit16> packet;
        auto& ray = packet.ray;
        for (int lane = 0; lane < width; ++lane) {
            const auto& [from, way] = all[index_of(lane)];
            std::tie(ray.org_x[lane], ray.org_y[lane], ray.org_z[lane]) =
                std::tie(from.x, from.y, from.z);
            std::tie(ray.dir_x[lane], ray.dir_y[lane], ray.dir_z[lane]) =
                std::tie(way.x, way.y, way.z);
        }
        for (int lane = 0; lane < width; ++lane) {
            valid[lane] = -1;
            ray.tnear[lane] = ray.time[lane] = 0;
            ray.tfar[lane] = query == Query::occluded ? 1 : INFINITY;
            ray.mask[lane] = ~0U;
        }
        if constexpr (width == 8) {
            query == Query::occluded ? rtcOccluded8(valid, scene.get(), &context, &ray)
                                     : rtcIntersect8(valid, scene.get(), &context, &packet);
        } else {
            query == Query::occluded ? rtcOccluded16(valid, scene.get(), &context, &ray)
                                     : rtcIntersect16(valid, scene.get(), &context, &packet);
        }
        for (int lane = 0; lane < width; ++lane) {
            const float t = ray.tfar[lane];
            results[index_of(lane)] = query == Query::occluded ? static_cast<float>(t < 0)
                                      : t < INFINITY           ? t
                                                               : 0;
        }
    }
}

/// By the regions of the triangle's plane, of which most are left early.
inline float squared_distance(Bacon::float3 point, Bacon::float3 a, Bacon::float3 b,
                              Bacon::float3 c) {
    const Bacon::float3 ab = b - a, ac = c - a, from_a = point - a;
    const auto to = [&](float by_b, float by_c) {
        const Bacon::float3 gap = from_a - ab * by_b - ac * by_c;
        return dot(gap, gap);
    };
    const float ab_a = dot(ab, from_a), ac_a = dot(ac, from_a);
    if (ab_a <= 0 && ac_a <= 0) return to(0, 0);
    const float ab_b = dot(ab, point - b), ac_b = dot(ac, point - b);
    if (ab_b >= 0 && ac_b <= ab_b) return to(1, 0);
    const float ab_c = dot(ab, point - c), ac_c = dot(ac, point - c);
    if (ac_c >= 0 && ab_c <= ac_c) return to(0, 1);
    const float for_c = ab_a * ac_b - ab_b * ac_a, for_b = ab_c * ac_a - ab_a * ac_c;
    if (for_c <= 0 && ab_a >= 0 && ab_b <= 0) return to(ab_a / (ab_a - ab_b), 0);
    if (for_b <= 0 && ac_a >= 0 && ac_c <= 0) return to(0, ac_a / (ac_a - ac_c));
    const float for_a = ab_b * ac_c - ab_c * ac_b, past_b = ac_b - ab_b, past_c = ab_c - ac_c;
    if (for_a <= 0 && past_b >= 0 && past_c >= 0)
        return to(past_c / (past_b + past_c), past_b / (past_b + past_c));
    const float scale = 1 / (for_a + for_b + for_c);
    return to(for_b * scale, for_c * scale);
}

inline void find_nearest(const EmbreeScene& scene, const Bacon::detail::MeshView& mesh,
                         const Bacon::Array<Bacon::float3>& points, float* results) {
    struct Arrays {
        const Bacon::float3* vertices;
        const Bacon::int3* faces;
    } arrays{mesh._vertices.ptr(), mesh._faces.ptr()};
    const auto visit = [](RTCPointQueryFunctionArguments* arguments) {
        const auto [vertices, faces] = *static_cast<Arrays*>(arguments->userPtr);
        RTCPointQuery& query = *arguments->query;
        const auto [a, b, c] = faces[arguments->primID];
        const float square =
            squared_distance({query.x, query.y, query.z}, vertices[a], vertices[b], vertices[c]);
        if (!(square < query.radius * query.radius)) return false;
        query.radius = std::sqrt(square);
        return true;
    };
    const Bacon::float3* all = points.ptr();
#pragma omp parallel for schedule(dynamic, 256)
    for (int i = 0; i < points.cols(); ++i) {
        RTCPointQuery query{all[i].x, all[i].y, all[i].z, 0, INFINITY};
        RTCPointQueryContext context;
        rtcInitPointQueryContext(&context);
        rtcPointQuery(scene.get(), &query, &context, visit, &arrays);
        results[i] = query.radius;
    }
}

} // namespace bench
