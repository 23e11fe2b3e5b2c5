// A `List`: records that launches append to, and then the array of their elements.
#pragma once

#include "launch/device_records.hh"

#include <optional>

namespace Bacon::inline BACON_ABI::detail {

class Buffers;

class ListBuffer final : public Buffer {
  public:
    ListBuffer(Buffers& owner, CallContext& context, const char* name, Site site,
               std::size_t element_bytes);

    [[nodiscard]] int extent(int) const override { return static_cast<int>(kept); }
    [[nodiscard]] const char* read() override { return elements().read(); }
    [[nodiscard]] char* write() override { return elements().write(); }
    void share_with(ArrayBase& array) override { elements().share_with(array); }

    [[nodiscard]] Buffer& to_array() override;

    /// What has been pushed so far is to come before anything that a later step pushes.
    void end_step() { ended = kept; }
    /// Puts that in order, under keys that are as low as any.
    void settle();

    /// Makes room for about `expected` records, and on a CPU for many more, which cost nothing
    /// until they are touched.
    void expect(std::size_t expected);
    /// Adds its three arguments to those of a launch, which will append to the records kept.
    void add_arguments(std::vector<DeviceArgument>& arguments);
    /// After the launch is queued: makes the queue's next wait bring the count back.
    void request_count();
    /// After that wait: whether the launch must run again, with the room that this has made.
    [[nodiscard]] bool grow_if_overflowed();
    /// After a launch that need not run again: keeps what it pushed.
    void keep_pushed();

    /// Changes the number of records kept, and gives them, for the host to fill in the new ones.
    char* resize(std::size_t count);
    [[nodiscard]] std::size_t record_stride() const { return stride; }
    /// Sorts the records the first time. Nothing may be pushed afterwards.
    ArrayBuffer& elements(DeviceRecords::Order order = DeviceRecords::Order::serial);
    /// The same for partial results, each after its slot. Requires: the device merges them.
    ArrayBuffer& in_order_of_slots() { return elements(DeviceRecords::Order::by_slot); }

  private:
    void fill(ArrayBuffer& array, DeviceRecords::Order order);
    void sort(std::size_t first, std::size_t end, char* elements);
    void grow(std::size_t count);
    [[nodiscard]] std::size_t pushed();
    [[nodiscard]] std::size_t max_capacity() const;
    [[nodiscard]] bool reallocate(std::size_t wanted);
    void download(std::size_t first, std::size_t last, Wait wait);
    [[nodiscard]] Error out_of_memory(std::size_t count) const;

    Buffers& owner;
    CallContext& context;
    const char* name;
    Site site;
    std::size_t element_bytes;
    std::size_t stride;

    /// The first `kept` are current on the host, and on the device if `is_sent`.
    PooledMemory records;
    std::optional<DeviceRecords> on_device; ///< In place of those.
    bool is_sent = false;
    std::int32_t capacity = 0;
    std::size_t kept = 0;
    std::size_t downloaded = 0;
    std::size_t ended = 0;   ///< How many records earlier steps have pushed.
    std::size_t settled = 0; ///< How many of those are in order.
    std::shared_ptr<Storage> counters;
    std::optional<ArrayBuffer> sorted;
};

[[nodiscard]] std::vector<ListBuffer*> lists_in(std::span<const Argument> arguments);

/// Null for a scalar or an array.
[[nodiscard]] inline ListBuffer* list_in(const Argument& argument) {
    const bool is_list = argument.buffer && argument.buffer->is_list;
    return is_list ? static_cast<ListBuffer*>(argument.buffer) : nullptr;
}

} // namespace Bacon::inline BACON_ABI::detail
