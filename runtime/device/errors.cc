#include "device/errors.hh"

#include "array/extents.hh"

#include <cstdio>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::string place(Site site) { return site.file + (':' + std::to_string(site.line)); }

std::string cause(const FaultSite& fault, std::span<const std::int64_t> values) {
    std::string name = fault.text ? fault.text : "";
    if (fault.kind == FaultSite::rule) return name;
    if (fault.kind == FaultSite::division) return "division by zero";
    if (fault.kind == FaultSite::pointer)
        return (name.empty() ? "a pointer" : "pointer " + name) + " reaches outside its array";
    if (fault.kind == FaultSite::extent) {
        const Extents extents(values.first(fault.rank), 1);
        return name + extents.text() + ' ' + extents.flaw();
    }
    if (fault.kind == FaultSite::slice)
        return "slice " + std::to_string(values[0]) + " is outside " + name +
               bracketed(values.subspan(1, fault.rank - 1));
    return "index " + bracketed(values.first(fault.rank)) + " is outside " +
           (name.empty() ? "array" : name) + bracketed(values.subspan(fault.rank, fault.rank));
}

std::string instance(const FaultSite& fault, const FaultRecord& record, int rank) {
    constexpr const char* axes[] = {"$col = ", "$row = ", "$dep = ", "$batch = "};
    std::array<std::int64_t, 4> position{record.position[0], record.position[1],
                                         record.position[2]};
    if (fault.has_batch) {
        const int first = fault.rank * (fault.kind == FaultSite::index ? 2 : 1);
        position[3] = record.values[first];
        position[2] = record.values[first + 1];
        rank = 4;
    }
    std::string text;
    for (int axis = rank - 1; axis >= 0; --axis) {
        if (position[axis] < 0) continue;
        text += (text.empty() ? " at " : ", ") + (axes[axis] + std::to_string(position[axis]));
    }
    return text;
}

} // namespace

Error attributed_error(const KernelInfo& info, const Error& error) {
    const std::string text = error.what();
    if (!error.where().empty() || !text.starts_with(driver_error_heading)) return error;
    return "OpenCL Error (kernel " + std::string(info.name) +
           "): " + text.substr(driver_error_heading.size());
}

Error kernel_error(const KernelInfo& info, const std::string& text, Site site) {
    const std::string message = "in " + (info.name + (": " + text));
    return site.file ? located(place(site) + ": " + message, place(site)) : message;
}

void warn(const KernelInfo& info, const std::string& text) {
    std::fprintf(stderr, "bacon: warning: in %s: %s\n", info.name, text.c_str());
}

Error fault_error(const KernelInfo& info, const FaultRecord& record, int rank) {
    const FaultSite& fault = info.faults[record.site - 1];
    if (fault.kind == FaultSite::user)
        return located(Error(fault.text, record.values[0]), place(fault.site));
    return kernel_error(info, cause(fault, record.values) + instance(fault, record, rank),
                        fault.site);
}

} // namespace Bacon::inline BACON_ABI::detail
