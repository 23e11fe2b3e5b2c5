#include "opencl/queue.hh"

#include "device/limits.hh"
#include "opencl/buffer.hh"
#include "opencl/program.hh"
#include "opencl/refusal.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

// How far the host may run ahead. It must also notice a fault in a loop that only a fault ends.
constexpr std::size_t most_launches = 4096;
constexpr std::size_t most_arrays = 512;
constexpr std::size_t idle_bytes_allowed = 64 << 20;
/// A driver may hold commands back until it is told to start.
constexpr std::size_t launches_in_a_flush = 16;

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
        finish();
    } catch (const Error&) {
        // The call is throwing already. All that matters is that nothing still uses its memory.
        clFinish(device.queue);
        return;
    }
    if (record.site != 0) return;
    const std::lock_guard lock(clean_records().mutex);
    for (OwnedBuffer* buffer : {&faults, &earlier_faults})
        if (*buffer) clean_records().buffers.push_back(std::move(*buffer));
}

void OpenClQueue::begin() {
    require_not_exiting();
    is_busy = true;
}

OpenClQueue::Use& OpenClQueue::use_of(const std::shared_ptr<Storage>& storage) {
    const auto found = std::ranges::find(uses, storage, &Use::storage);
    return found != uses.end() ? *found : uses.emplace_back(Use{storage});
}

DeviceBuffer& OpenClQueue::buffer_of(const std::shared_ptr<Storage>& storage, Access access) {
    Use& use = use_of(storage);
    begin();
    DeviceBuffer& buffer = storage->to_device(device, access);
    if (access == Access::read) return buffer;
    // Where memory is shared, the host has it back for nothing.
    if (device.shares_memory)
        use.is_wanted = true;
    else if (storage->is_borrowed() && std::ranges::count(to_give_back, storage) == 0)
        to_give_back.push_back(storage);
    return buffer;
}

BufferHandle OpenClQueue::use(const std::shared_ptr<Storage>& storage, Access access) {
    return handle_of(buffer_of(storage, access));
}

bool OpenClQueue::holds(const Storage& storage) const {
    return std::ranges::any_of(uses, [&](const Use& use) { return use.storage.get() == &storage; });
}

std::shared_ptr<Storage> OpenClQueue::recycle(std::size_t bytes, Contents contents) {
    for (Use& use : uses) {
        if (!use.is_abandoned() || use.storage->size() != bytes) continue;
        use.is_wanted = false;
        use.storage->renew_on_device(contents);
        return use.storage;
    }
    return nullptr;
}

void OpenClQueue::copy(const std::shared_ptr<Storage>& from, const std::shared_ptr<Storage>& to) {
    copy_part({from}, {to}, from->size());
}

void OpenClQueue::copy_part(Part from, Part to, std::size_t bytes) {
    cl_mem source = handle_of(buffer_of(from.storage, Access::read));
    cl_mem target = handle_of(buffer_of(to.storage, Access::write));
    check(with_room([&] {
        return clEnqueueCopyBuffer(device.queue, source, target, from.offset, to.offset, bytes, 0,
                                   nullptr, nullptr);
    }));
}

void OpenClQueue::write_part(Part to, std::span<const char> value) {
    cl_mem target = handle_of(buffer_of(to.storage, Access::write));
    const std::vector<char>& kept = values_to_write.emplace_back(value.begin(), value.end());
    check(with_room([&] {
        return clEnqueueWriteBuffer(device.queue, target, CL_FALSE, to.offset, kept.size(),
                                    kept.data(), 0, nullptr, nullptr);
    }));
}

void OpenClQueue::read_part(Part from, std::size_t bytes) {
    buffer_of(from.storage, Access::read)
        .download(from.storage->host, from.offset, bytes, Wait::no);
}

void OpenClQueue::zero(const std::shared_ptr<Storage>& storage) {
    buffer_of(storage, Access::write).zero();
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
    if (info.is_step && std::exchange(has_ended_step, false)) std::swap(faults, earlier_faults);
    if (!faults) faults = take_clean_record(device);
    if (!earlier_faults && info.is_step) earlier_faults = take_clean_record(device);
    const std::array records{earlier_faults.get(), faults.get()};
    cl_event event = nullptr;
    const cl_int status = static_cast<OpenClProgram&>(program).enqueue(
        device, launch, std::span(records).last(info.is_step ? 2 : 1), arguments, event);
    // Some drivers run more than they promise to, so these limits are named only afterwards.
    if (status != CL_SUCCESS) {
        require_within(info, device, "@group has", volume(launch.local), "instances",
                       program.max_group_size());
        require_tables_fit(info, device);
    }
    check(status);
    launches.emplace_back(event);
    if (info.is_step && launches.size() % launches_in_a_flush == 1) check(clFlush(device.queue));
}

void OpenClQueue::end_step() {
    has_ended_step = true;
    if (holds_too_much()) wait();
}

/// An array that nothing can reach is freed only after a wait, unless one of its size is wanted.
bool OpenClQueue::holds_too_much() {
    std::size_t idle_bytes = 0;
    std::size_t bytes_in_use = 0;
    for (const Use& use : uses)
        (use.is_abandoned() ? idle_bytes : bytes_in_use) += use.storage->size();
    most_bytes_in_use = std::max(most_bytes_in_use, bytes_in_use);
    return launches.size() + values_to_write.size() >= most_launches ||
           uses.size() >= most_arrays ||
           idle_bytes > std::min<std::size_t>(idle_bytes_allowed + most_bytes_in_use,
                                              device.global_bytes / 4);
}

void OpenClQueue::finish() {
    for (const std::shared_ptr<Storage>& storage : std::exchange(to_give_back, {})) {
        if (!storage->is_only_on_device()) continue;
        is_busy = use_of(storage).is_wanted = true;
    }
    wait();
}

void OpenClQueue::wait() {
    if (!is_busy) return;
    for (Use& use : uses) {
        use.is_wanted &= !use.is_abandoned();
        if (use.is_wanted) use.storage->queue_download();
    }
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
    values_to_write.clear();
    is_busy = false;
}

} // namespace Bacon::inline BACON_ABI::detail
