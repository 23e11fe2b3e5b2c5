// The example's path tracer in C++, with Embree and OpenMP. It takes textures of floats only.
#pragma once

#include "harness/embree.hh"
#include "shading.hh"

#include <map>

namespace bench::tracer {

class Tracer {
  public:
    Tracer(const Scene& scene, const Environment& environment)
        : view(detail::Trees::view(scene)), sky(detail::Trees::view(environment)) {
        std::map<int, EmbreeScene> meshes{{view._faces.cols(), {}}};
        for (const detail::Copy& copy : view._copies) meshes[copy.first_face];
        for (auto mesh = meshes.begin(); mesh->first < view._faces.cols(); ++mesh) {
            mesh->second.add(view._vertices, faces + mesh->first,
                             std::next(mesh)->first - mesh->first);
            mesh->second.commit();
        }
        for (const detail::Copy& copy : view._copies) {
            mat4 transform = translation(in_world(copy, {}));
            for (int i = 0; i < 3; ++i) std::copy_n(copy.to_world[i], 3, &transform[i].x);
            embree.add(meshes[copy.first_face], transform);
        }
        embree.commit();
    }

    void render(Array2D<float3>& light, const Camera& camera, int samples) const {
        const float3 forward = unit(camera.at - camera.from),
                     right = unit(cross(forward, camera.up));
        const float3 upward = cross(right, forward);
        const float pixel = 2 * std::tan(camera.fov * pi / 360) / camera.rows;
        const float sharp = length(camera.at - camera.from);
        float3* pixels = light.ptr();
#pragma omp parallel for schedule(dynamic, 64)
        for (int i = 0; i < camera.rows * camera.cols; ++i) {
            Random random(i);
            float3 total{};
            for (int sample = 0; sample < samples; ++sample) {
                const int row = i / camera.cols, col = i % camera.cols;
                const float2 start =
                    camera.aperture / 2 * std::sqrt(random.uniform()) * random.on_circle();
                const float2 slope = pixel * float2{col + random.uniform() - 0.5F * camera.cols,
                                                    0.5F * camera.rows - row - random.uniform()} -
                                     start / sharp;
                total += trace(camera.from + start.x * right + start.y * upward,
                               unit(forward + slope.x * right + slope.y * upward), random);
            }
            pixels[i] = total / samples;
        }
    }

  private:
    struct Place {
        const detail::Copy* copy;
        int face;
        float u, v;
        float3 point = {}, normal = {};

        template <class T>
        [[nodiscard]] T blend(const T* values, int3 corners) const {
            return (1 - u - v) * values[corners.x] + u * values[corners.y] + v * values[corners.z];
        }
        [[nodiscard]] float3 off_toward(float3 way) const {
            return point + normal * std::copysign(4e-6F * (1 + length(point)), dot(way, normal));
        }
    };

    static float share(float own, float other) { return 1 / (1 + other / own * (other / own)); }

    static float3 column(const detail::Copy& copy, int i) {
        return {copy.to_world[i][0], copy.to_world[i][1], copy.to_world[i][2]};
    }
    static float3 in_world(const detail::Copy& copy, float3 point) {
        return point.x * column(copy, 0) + point.y * column(copy, 1) + point.z * column(copy, 2) +
               float3{copy.to_mesh[0].w, copy.to_mesh[1].w, copy.to_mesh[2].w};
    }
    static float3 normal_in_world(const detail::Copy& copy, float3 n) {
        return unit(n.x * xyz(copy.to_mesh[0]) + n.y * xyz(copy.to_mesh[1]) +
                    n.z * xyz(copy.to_mesh[2]));
    }

    [[nodiscard]] Place place_on(const detail::Copy& copy, int index, float u, float v) const {
        Place place{&copy, copy.first_face + index, u, v};
        const auto [a, b, c] = faces[place.face];
        place.point = in_world(copy, place.blend(vertices, faces[place.face]));
        place.normal =
            normal_in_world(copy, cross(vertices[b] - vertices[a], vertices[c] - vertices[a]));
        return place;
    }

    [[nodiscard]] const detail::Finish& finish_at(const Place& place) const {
        return finishes[place.copy->first_finish +
                        (place.copy->last_slot > 0 ? materials[place.face] + 1 : 0)];
    }

    [[nodiscard]] Material material_at(const Place& place) const {
        const detail::Finish& finish = finish_at(place);
        Material material = finish.material;
        for (int i = 0; i < finish.layer_count; ++i) {
            const Sheet& sheet = layers[finish.first_layer + i].sheet;
            material.color *= xyz(bilinear(texels + sheet.first, sheet.rows, sheet.cols,
                                           place.blend(uvs, uv_indices[place.face]), false));
        }
        return material;
    }

    [[nodiscard]] float light_density(float3 from, const Place& place) const {
        const float brightness = sum_of(finish_at(place).material.emission);
        if (brightness == 0) return 0;
        const float3 a = column(*place.copy, 0), b = column(*place.copy, 1),
                     c = column(*place.copy, 2);
        const float3 way = place.point - from, n = place.normal;
        return place.copy->light_share * brightness *
               length(float3{dot(a, n), dot(b, n), dot(c, n)}) * dot(way, way) * length(way) /
               std::abs(dot(a, cross(b, c)) * dot(way, n));
    }

    [[nodiscard]] Sample sample_light(float3 from, Random& random) const {
        if (lamp_count == 0) return {};
        const detail::Copy& copy = copies[random.choose(lamps, lamp_count)];
        const int index = random.choose(emitters + copy.first_emitter, copy.emitter_count);
        const float u = random.uniform(), v = random.uniform();
        const Place place =
            u + v > 1 ? place_on(copy, index, 1 - u, 1 - v) : place_on(copy, index, u, v);
        const float distance = length(place.point - from);
        return {(place.point - from) / distance, distance, material_at(place).emission,
                light_density(from, place)};
    }

    static RTCRay ray_of(float3 from, float3 way, float reach) {
        return {from.x, from.y, from.z, 0, way.x, way.y, way.z, 0, reach, ~0U, 0, 0};
    }

    [[nodiscard]] float3 direct_light(const Place& place, float3 normal, const Bsdf& bsdf,
                                      const Sample& light) const {
        if (!(light.density > 0) ||
            dot(light.direction, normal) * dot(light.direction, place.normal) <= 0)
            return {};
        const Sample scattered = bsdf.toward(light.direction);
        if (sum_of(scattered.value * light.value) == 0) return {};
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        RTCRay ray = ray_of(place.off_toward(light.direction), light.direction,
                            light.distance > 0 ? 0.999F * light.distance : 1e30F);
        rtcOccluded1(embree.get(), &context, &ray);
        if (ray.tfar < 0) return {};
        return scattered.value * light.value *
               (share(light.density, scattered.density) / light.density);
    }

    float3 trace(float3 from, float3 way, Random& random) const {
        float3 total{}, weight = white;
        float density = 1e30F;
        for (int bounce = 0; bounce < 256; ++bounce) {
            RTCIntersectContext context;
            rtcInitIntersectContext(&context);
            RTCRayHit query;
            query.ray = ray_of(from, way, 1e30F);
            query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
            rtcIntersect1(embree.get(), &context, &query);
            if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
                const Sample far = sky.toward(way);
                return total + weight * far.value * share(density, far.density);
            }
            const Place place =
                place_on(copies[query.hit.instID[0]], static_cast<int>(query.hit.primID),
                         query.hit.u, query.hit.v);
            const Material material = material_at(place);
            total += weight * material.emission * share(density, light_density(from, place));

            float3 normal =
                normal_in_world(*place.copy, place.blend(normals, normal_indices[place.face]));
            if (dot(normal, place.normal) < 0) normal = -normal;
            if (!(dot(normal, way) * dot(place.normal, way) > 0)) normal = place.normal;
            const Bsdf bsdf(material, normal, -way);
            total += weight * direct_light(place, normal, bsdf, sample_light(place.point, random));
            total += weight * direct_light(place, normal, bsdf, sky.sample(random));

            const Sample next = bsdf.sample(random);
            if (!(next.density > 0)) break;
            weight *= next.value / next.density;
            if (bounce >= 3) {
                const float survival = std::min(std::max({weight.x, weight.y, weight.z}), 1.0F);
                if (random.uniform() >= survival) break;
                weight /= survival;
            }
            way = next.direction;
            from = place.off_toward(dot(way, normal) * place.normal);
            density = next.density;
        }
        return total;
    }

    const detail::SceneView& view;
    Sky sky;
    EmbreeScene embree;
    const detail::Copy* copies = view._copies.ptr();
    const float3 *vertices = view._vertices.ptr(), *normals = view._normals.view().directions.ptr();
    const int3 *faces = view._faces.ptr(), *normal_indices = view._normals.view().indices.ptr();
    const float2* uvs = view._uvs.ptr();
    const int3* uv_indices = view._uv_indices.ptr();
    const int* materials = view._materials.ptr();
    const detail::Finish* finishes = view._finishes.ptr();
    const detail::Layer* layers = view._layers.ptr();
    const float4* texels = view._texels.floats.ptr();
    const detail::Choice *lamps = view._lamps.ptr(), *emitters = view._emitters.ptr();
    int lamp_count = view._lamps.cols();
};

} // namespace bench::tracer
