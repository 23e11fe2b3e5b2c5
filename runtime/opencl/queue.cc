#include "opencl/queue.hh"

#include "device/limits.hh"
#include "opencl/buffer.hh"
#include "opencl/program.hh"
#include "opencl/refusal.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Fault records that are still zero, so that a call need neither make nor clear one.
struct CleanRecords {
    std::mutex mutex;
    std::vector<OwnedBuffer> buffers;
};

CleanRecords& clean_records() {
    static CleanRecords& records = *new CleanRecords;
    return records;
}

OwnedBuffer take_clean_record(const OpenClDevice& device) {
    CleanRecords& clean = clean_records();
    const std::lock_guard lock(clean.mutex);
    if (clean.buffers.empty()) {
        FaultRecord zero{};
        return OwnedBuffer(create(clCreateBuffer, device.context,
                                  CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zero, &zero));
    }
    OwnedBuffer buffer = std::move(clean.buffers.back());
    clean.buffers.pop_back();
    return buffer;
}

} // namespace

OpenClQueue::~OpenClQueue() {
    try {
        wait();
    } catch (const Error&) {
        // The call is throwing already. All that matters is that nothing still uses its memory.
        clFinish(device.queue);
        return;
    }
    if (!faults || record.site != 0) return;
    const std::lock_guard lock(clean_records().mutex);
    clean_records().buffers.push_back(std::move(faults));
}

void OpenClQueue::begin() {
    require_not_exiting();
    is_busy = true;
}

OpenClQueue::Use& OpenClQueue::use_of(const std::shared_ptr<Storage>& storage) {
    const auto found = std::ranges::find(uses, storage, &Use::storage);
    return found != uses.end() ? *found : uses.emplace_back(Use{storage});
}

BufferHandle OpenClQueue::use(const std::shared_ptr<Storage>& storage, Access access) {
    Use& use = use_of(storage);
    begin();
    cl_mem buffer = handle_of(storage->to_device(device, access));
    // Where memory is shared, the host has it back for nothing.
    if (access != Access::read && (device.shares_memory || storage->is_borrowed()))
        use.is_wanted = true;
    return buffer;
}

void OpenClQueue::copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) {
    auto* source = static_cast<cl_mem>(use(from, Access::read));
    auto* target = static_cast<cl_mem>(use(to, Access::write));
    check(with_room([&] {
        return clEnqueueCopyBuffer(device.queue, source, target, 0, 0, from->size(), 0, nullptr,
                                   nullptr);
    }));
}

void OpenClQueue::want(const std::shared_ptr<Storage>& storage) {
    if (is_busy && storage->is_only_on_device()) use_of(storage).is_wanted = true;
}

BufferHandle OpenClQueue::send(PooledMemory& memory, std::size_t first_bytes) {
    begin();
    DeviceBuffer& buffer = memory.buffer(device);
    if (first_bytes != 0) buffer.upload(memory.host(), first_bytes);
    return handle_of(buffer);
}

void OpenClQueue::fetch(PooledMemory& memory, std::size_t offset, std::size_t bytes, Wait wait) {
    if (wait == Wait::no) begin();
    memory.buffer(device).download(memory.host(), offset, bytes, wait);
}

void OpenClQueue::launch(const KernelInfo& info, Program& program, const Recipe& /*recipe*/,
                         const Launch& launch, std::span<const DeviceArgument> arguments) {
    begin();
    if (!faults) faults = take_clean_record(device);
    cl_event event = nullptr;
    const cl_int status = static_cast<OpenClProgram&>(program).enqueue(device, launch, faults.get(),
                                                                       arguments, event);
    // Some drivers run more than they promise to, so these limits are named only afterwards.
    if (status != CL_SUCCESS) {
        require_within(info, device, "@group has", volume(launch.local), "instances",
                       program.max_group_size());
        require_tables_fit(info, device);
    }
    check(status);
    launches.emplace_back(event);
}

void OpenClQueue::wait() {
    if (!is_busy) return;
    for (const Use& use : uses)
        if (use.is_wanted) use.storage->queue_download();
    // The queue is in order, so this one blocking command waits for all the others.
    if (faults)
        check(clEnqueueReadBuffer(device.queue, faults.get(), CL_TRUE, 0, sizeof record, &record, 0,
                                  nullptr, nullptr));
    if (!faults) check(clFinish(device.queue));
    // A later command need not fail because a launch was cut short: only its event is sure to tell.
    for (const OwnedEvent& launch : launches) {
        const auto status =
            query<cl_int>(clGetEventInfo, launch.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
        if (status < 0) throw driver_error(status);
    }
    launches.clear();
    for (const Use& use : uses)
        if (use.is_wanted) use.storage->note_downloaded();
    uses.clear();
    is_busy = false;
}

} // namespace Bacon::inline BACON_ABI::detail
