#include "launch/stream.hh"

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

OwnedBuffer take_clean_record(const Device& device) {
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

Stream::~Stream() {
    try {
        wait();
    } catch (const Error&) {
        // The call is throwing already. All that matters is that nothing still uses its memory.
        clFinish(device->queue);
        return;
    }
    if (!faults || record.site != 0) return;
    const std::lock_guard lock(clean_records().mutex);
    clean_records().buffers.push_back(std::move(faults));
}

const Device& Stream::begin() {
    require_not_exiting();
    if (!device) device = &the_device();
    is_busy = true;
    return *device;
}

Stream::Use& Stream::use_of(const std::shared_ptr<Storage>& storage) {
    const auto found = std::ranges::find(uses, storage, &Use::storage);
    return found != uses.end() ? *found : uses.emplace_back(Use{storage});
}

cl_mem Stream::use(const std::shared_ptr<Storage>& storage, Access access) {
    Use& use = use_of(storage);
    cl_mem memory = storage->to_device(begin(), access);
    if (access != Access::read && (device->shares_memory || storage->is_borrowed()))
        use.is_wanted = true;
    return memory;
}

void Stream::copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) {
    cl_mem source = use(from, Access::read);
    cl_mem target = use(to, Access::write);
    check(with_room([&] {
        return clEnqueueCopyBuffer(device->queue, source, target, 0, 0, from->size(), 0, nullptr,
                                   nullptr);
    }));
}

void Stream::want(const std::shared_ptr<Storage>& storage) {
    if (is_busy && storage->is_only_on_device()) use_of(storage).is_wanted = true;
}

cl_mem Stream::fault_buffer() {
    if (!faults) faults = take_clean_record(begin());
    return faults.get();
}

PrintBuffer& Stream::print_buffer() { return printed ? *printed : printed.emplace(info, begin()); }

Error Stream::attributed_error(const Error& error) const {
    const std::string text = error.what();
    if (!error.where().empty() || !text.starts_with(driver_error_heading)) return error;
    return "OpenCL Error (kernel " + std::string(info.name) +
           "): " + text.substr(driver_error_heading.size());
}

void Stream::wait() {
    if (!is_busy) return;
    for (const Use& use : uses)
        if (use.is_wanted) use.storage->queue_download(*device);
    // The queue is in order, so this one blocking command waits for all the others.
    if (faults)
        check(clEnqueueReadBuffer(device->queue, faults.get(), CL_TRUE, 0, sizeof record, &record,
                                  0, nullptr, nullptr));
    if (!faults) check(clFinish(device->queue));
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
