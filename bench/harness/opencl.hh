// Peers that are written in OpenCL C, and run on the device that Bacon chose.
#pragma once

#include <Bacon/OpenCL.hh>

#include <stdexcept>
#include <string>

namespace bench {

inline void require_success(int status) {
    if (status != CL_SUCCESS)
        throw std::runtime_error("the peer failed with status " + std::to_string(status));
}

class PlainKernel {
  public:
    /// `source` defines the kernel `peer`. Without a `group`, the driver chooses one.
    explicit PlainKernel(const char* source, const cl::NDRange& group = cl::NullRange)
        : group(group) {
        cl::Program program(Bacon::Context::get_instance()->ctx, source);
        require_success(program.build());
        kernel = cl::Kernel(program, "peer");
    }

    /// Launches over rows x cols, and waits.
    template <class... Arguments>
    void run(int rows, int cols, const Arguments&... arguments) {
        cl_uint index = 0;
        (require_success(kernel.setArg(index++, arguments)), ...);
        cl::CommandQueue& queue = Bacon::Context::get_instance()->queue;
        require_success(
            queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(cols, rows), group));
        require_success(queue.finish());
    }

  private:
    cl::Kernel kernel;
    cl::NDRange group;
};

} // namespace bench
