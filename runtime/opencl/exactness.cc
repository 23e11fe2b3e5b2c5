#include "opencl/exactness.hh"

#include "device/errors.hh"

namespace Bacon::inline BACON_ABI::detail {

void warn_if_inexact(const KernelInfo& info, const OpenClDevice& device) {
    struct Promise {
        Exactness needed_for;
        cl_device_fp_config ability;
        const char* text;
    };
    constexpr Promise promises[] = {
        {Exactness::arithmetic, CL_FP_ROUND_TO_NEAREST, "round floats to the nearest"},
        {Exactness::arithmetic, CL_FP_DENORM, "keep subnormal floats"},
        {Exactness::division, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
         "round float division and sqrt correctly"}};
    static std::atomic<cl_device_fp_config> reported{0};
    for (const auto& [needed_for, ability, text] : promises) {
        if (info.exactness < needed_for || (device.float_abilities & ability) != 0) continue;
        if ((reported.fetch_or(ability) & ability) == 0)
            warn(info, "--exact may not give the host's bits, because " + device.name +
                           " does not promise to " + text + "; BACON_DEVICE picks another device");
    }
}

} // namespace Bacon::inline BACON_ABI::detail
