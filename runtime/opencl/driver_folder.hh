// The folder in which a driver compiles. PoCL ends the process if it runs out of room there.
#pragma once

#include "opencl/device.hh"

#include <optional>

namespace Bacon::inline BACON_ABI::detail {

// Each gives the cause, if the disk is too full for that step.

[[nodiscard]] std::optional<std::string> lack_of_room_to_compile(const OpenClDevice& device,
                                                                 std::string_view source);
[[nodiscard]] std::optional<std::string> lack_of_room_to_load(const OpenClDevice& device,
                                                              std::string_view binary);
/// Once a build has failed, on any driver.
[[nodiscard]] std::optional<std::string> lack_of_ample_room(const OpenClDevice& device);

} // namespace Bacon::inline BACON_ABI::detail
