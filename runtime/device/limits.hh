// Refuses, with the limit named, what would crash a driver or draw only a status code from it.
#pragma once

#include "device/device.hh"

#include <Bacon/detail/Call.hh>

#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

/// Throws "in blur: NEED AMOUNT UNIT, but the limit is LIMIT on DEVICE" if that is so.
void require_within(const KernelInfo& info, const DeviceProperties& device, std::string_view need,
                    std::uint64_t amount, std::string_view unit, std::uint64_t limit,
                    Site site = {});

void require_features(const KernelInfo& info, const DeviceProperties& device);

/// Throws unless the user's `@group` fits the device.
void require_group(const KernelInfo& info, const DeviceProperties& device, const Shape& shape,
                   std::uint64_t private_bytes);

/// The largest group that fits, among those reached by halving `local`.
[[nodiscard]] std::array<std::size_t, 3> shrink_group(const DeviceProperties& device,
                                                      std::array<std::size_t, 3> local,
                                                      std::size_t max_size,
                                                      std::uint64_t private_bytes);

[[nodiscard]] inline std::size_t volume(const std::array<std::size_t, 3>& box) {
    return box[0] * box[1] * box[2];
}

} // namespace Bacon::inline BACON_ABI::detail
