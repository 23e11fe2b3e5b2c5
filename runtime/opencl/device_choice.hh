// Which of a machine's devices to use.
#pragma once

#include "opencl/api.hh"

#include <Bacon/detail/Devices.hh>

#include <vector>

namespace Bacon::inline BACON_ABI::detail {

struct Candidate {
    cl_platform_id platform;
    cl_device_id id;
    DeviceSummary summary;
};

/// Every device that can build and run a program. Throws, saying what to install, if none can.
[[nodiscard]] std::vector<Candidate> find_candidates();

/// The one that `BACON_DEVICE` or else `use_opencl_cpu` asks for; null if the former matches none.
[[nodiscard]] const Candidate* find_wanted(const std::vector<Candidate>& candidates);
/// The same, but throws, listing the candidates.
[[nodiscard]] const Candidate& choose(const std::vector<Candidate>& candidates);

} // namespace Bacon::inline BACON_ABI::detail
