// The part of `bacon run` that needs the runtime, and with no arguments `bacon devices`.
#include "run/command.hh"

#include <Bacon/detail/Devices.hh>

#include <cstdio>

namespace {

void print_devices() {
    int index = 0;
    for (const auto& device : Bacon::detail::list_devices()) {
        const std::string label = device.is_opencl ? std::to_string(index++) : "cpu";
        std::printf("%c %s  %s  %s (%s)\n", device.is_default ? '*' : ' ', label.c_str(),
                    device.kind.c_str(), device.name.c_str(), device.platform.c_str());
    }
    std::puts("* is the default. To change it, set BACON_DEVICE to cpu, gpu, opencl, a number or "
              "part of a name.");
    if (index == 0) std::puts("There is no OpenCL device. A GPU needs its maker's OpenCL driver.");
}

} // namespace

int main(int count, char** words) try {
    if (count == 1) {
        print_devices();
    } else {
        Bacon::run::execute({count, words}, Bacon::Kernel(), true);
    }
    return 0;
} catch (const std::exception& error) {
    return Bacon::run::complain(error);
}
