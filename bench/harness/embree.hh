// A scene in Embree's robust mode.
#pragma once

#include <Bacon/Matrix.hh>
#include <Bacon/Mesh.hh>

#include <embree3/rtcore.h>

#include <memory>

namespace bench {

class EmbreeScene {
  public:
    EmbreeScene() { rtcSetSceneFlags(get(), RTC_SCENE_FLAG_ROBUST); }

    /// The mesh's arrays must outlive the scene.
    explicit EmbreeScene(const Bacon::detail::MeshView& mesh) : EmbreeScene() {
        add(mesh._vertices, mesh._faces.ptr(), mesh._faces.size());
        commit();
    }

    void add(const Bacon::Array<Bacon::float3>& vertices, const Bacon::int3* faces,
             std::size_t count) const {
        RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   vertices.ptr(), 0, sizeof(Bacon::float3), vertices.size());
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, faces, 0,
                                   sizeof(Bacon::int3), count);
        attach(geometry);
    }

    void add(const EmbreeScene& part, const Bacon::mat4& transform) const {
        RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(geometry, part.get());
        rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, &transform);
        attach(geometry);
    }

    void commit() const { rtcCommitScene(get()); }
    [[nodiscard]] RTCScene get() const { return scene.get(); }

  private:
    static RTCDevice device() {
        static RTCDevice shared = rtcNewDevice(nullptr);
        return shared;
    }

    void attach(RTCGeometry geometry) const {
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(get(), geometry);
        rtcReleaseGeometry(geometry);
    }

    std::shared_ptr<RTCSceneTy> scene{rtcNewScene(device()), rtcReleaseScene};
};

} // namespace bench
