#include "device/limits.hh"

#include "array/extents.hh"
#include "device/errors.hh"

#include <algorithm>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::uint64_t comfortable_private_bytes = 1 << 20;

/// As the user wrote it: the slowest axis first.
std::string as_written(const std::array<std::size_t, 3>& box, int rank) {
    int axes = 3;
    while (axes > rank && box[axes - 1] == 1) --axes;
    return bracketed(std::vector<std::int64_t>(box.rend() - axes, box.rend()));
}

/// Keeps it a divisor of the range.
void halve(std::size_t& extent) { extent = extent % 2 == 0 ? extent / 2 : 1; }

} // namespace

void require_within(const KernelInfo& info, const DeviceProperties& device, std::string_view need,
                    std::uint64_t amount, std::string_view unit, std::uint64_t limit, Site site) {
    if (amount <= limit) return;
    throw kernel_error(info,
                       std::string(need) + ' ' + std::to_string(amount) + ' ' + std::string(unit) +
                           ", but the limit is " + std::to_string(limit) + " on " + device.name,
                       site);
}

void require_features(const KernelInfo& info, const DeviceProperties& device) {
    const auto refuse = [&](const std::string& feature) {
        return kernel_error(info, "the kernel uses " + feature + ", which " + device.name +
                                      " lacks; BACON_DEVICE picks another device");
    };
    if (info.uses_double && !device.has_double) throw refuse("double");
    if (info.uses_long_atomics && !device.has_long_atomics) throw refuse("64-bit atomics");
}

void require_group(const KernelInfo& info, const DeviceProperties& device, const Shape& shape,
                   std::uint64_t private_bytes) {
    std::array<std::size_t, 3> group = shape.local;
    for (int axis = 0; axis < 3; ++axis) group[axis] *= shape.members[axis];
    const std::string group_has = "@group " + as_written(group, info.rank) + " has";
    constexpr const char* units[] = {"instances along $col", "instances along $row",
                                     "instances along $dep"};
    for (int axis = 0; axis < 3; ++axis)
        require_within(info, device, group_has, group[axis], units[axis],
                       device.max_group_extents[axis]);
    require_within(info, device, group_has, volume(group), "instances", device.max_group_size);
    if (device.is_cpu)
        require_within(info, device, group_has, private_bytes * volume(group),
                       "bytes of private arrays", device.private_bytes);
}

std::array<std::size_t, 3> shrink_group(const DeviceProperties& device,
                                        std::array<std::size_t, 3> local, std::size_t max_size,
                                        std::uint64_t private_bytes) {
    if (device.is_cpu && private_bytes != 0) {
        const std::uint64_t room = std::min(comfortable_private_bytes, device.private_bytes);
        max_size = std::clamp<std::size_t>(room / private_bytes, 1, max_size);
    }
    for (int axis = 0; axis < 3; ++axis)
        while (local[axis] > device.max_group_extents[axis]) halve(local[axis]);
    // The slowest axis gives way first: neighbours along $col share cache lines.
    for (int axis = 2; axis >= 0; --axis)
        while (volume(local) > max_size && local[axis] > 1) halve(local[axis]);
    return local;
}

} // namespace Bacon::inline BACON_ABI::detail
