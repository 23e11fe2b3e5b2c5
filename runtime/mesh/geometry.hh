#pragma once

#include <Bacon/detail/Vector.hh>

#include <cmath>

namespace Bacon::inline BACON_ABI::detail {

template <class T>
[[nodiscard]] T dot(const Vector<T, 3>& a, const Vector<T, 3>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
[[nodiscard]] Vector<T, 3> cross(const Vector<T, 3>& a, const Vector<T, 3>& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
[[nodiscard]] T length(const Vector<T, 3>& v) {
    return std::sqrt(dot(v, v));
}

/// Of anything with three components.
template <class V>
[[nodiscard]] double3 in_doubles(const V& v) {
    return {v[0], v[1], v[2]};
}

[[nodiscard]] inline float3 in_floats(const double3& v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// Along a triangle's normal.
[[nodiscard]] inline double3 area_of(const float3& a, const float3& b, const float3& c) {
    return cross(in_doubles(b) - in_doubles(a), in_doubles(c) - in_doubles(a)) / 2;
}

} // namespace Bacon::inline BACON_ABI::detail
