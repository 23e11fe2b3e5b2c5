#include "opencl/buffer.hh"

namespace Bacon::inline BACON_ABI::detail {

OpenClBuffer::OpenClBuffer(const OpenClDevice& device, char* host, std::size_t bytes)
    : queue(device.queue), size(bytes) {
    // Asked for nothing, a CPU driver allocates at the launch, and aborts if it cannot.
    const cl_mem_flags place = device.shares_memory ? CL_MEM_USE_HOST_PTR
                               : device.is_cpu      ? CL_MEM_ALLOC_HOST_PTR
                                                    : 0;
    check(with_room([&] {
        cl_int status = CL_SUCCESS;
        buffer.reset(clCreateBuffer(device.context, CL_MEM_READ_WRITE | place, bytes,
                                    device.shares_memory ? host : nullptr, &status));
        return status;
    }));
}

void OpenClBuffer::zero() {
    const cl_uchar16 zeros{};
    const std::size_t pattern = size % sizeof zeros == 0 ? sizeof zeros : size % 4 == 0 ? 4 : 1;
    check(with_room([&] {
        return clEnqueueFillBuffer(queue, handle(), &zeros, pattern, 0, size, 0, nullptr, nullptr);
    }));
}

void OpenClBuffer::upload(const char* host, std::size_t bytes) {
    check(with_room([&] {
        return clEnqueueWriteBuffer(queue, handle(), CL_FALSE, 0, bytes, host, 0, nullptr, nullptr);
    }));
}

void OpenClBuffer::upload_now(const char* host, std::size_t offset, std::size_t bytes) {
    check(clEnqueueWriteBuffer(queue, handle(), CL_TRUE, offset, bytes, host + offset, 0, nullptr,
                               nullptr));
}

void OpenClBuffer::download(char* host, std::size_t offset, std::size_t bytes, Wait wait) {
    require_not_forked(); // A child may read an array without making any call.
    check(clEnqueueReadBuffer(queue, handle(), wait == Wait::yes, offset, bytes, host + offset, 0,
                              nullptr, nullptr));
}

} // namespace Bacon::inline BACON_ABI::detail
