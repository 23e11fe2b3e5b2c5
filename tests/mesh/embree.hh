// Embree's robust single-ray mode, as a second opinion and as a peer in the benchmarks.
#pragma once

#include <Bacon/Mesh.hh>

#include <embree3/rtcore.h>

#include <cmath>
#include <memory>

class Embree {
  public:
    void build(const Bacon::Array<Bacon::float3>& vertices,
               const Bacon::Array<Bacon::int3>& faces) {
        scene.reset(rtcNewScene(device.get()));
        rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);
        RTCGeometry geometry = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   vertices.ptr(), 0, sizeof(Bacon::float3), vertices.size());
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   faces.ptr(), 0, sizeof(Bacon::int3), faces.size());
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene.get(), geometry);
        rtcReleaseGeometry(geometry);
        rtcCommitScene(scene.get());
    }

    /// Infinite for a miss.
    [[nodiscard]] float distance(const Bacon::float3& from, const Bacon::float3& way) const {
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        RTCRayHit query;
        query.ray = {from.x, from.y, from.z, 0, way.x, way.y, way.z, 0, INFINITY, ~0U, 0, 0};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene.get(), &context, &query);
        return query.ray.tfar;
    }

  private:
    std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device{rtcNewDevice(nullptr),
                                                             rtcReleaseDevice};
    std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene{nullptr, rtcReleaseScene};
};
