// An array that a call was given, or has made.
#pragma once

#include "array/extents.hh"
#include "cpu/zeroing.hh"
#include "launch/call_context.hh"

#include <Bacon/detail/Grid.hh>

namespace Bacon::inline BACON_ABI::detail {

class Ledger;

class ArrayBuffer final : public Buffer {
  public:
    ArrayBuffer(CallContext& context, const char* name, const ArrayBase& array, int rank,
                Access access);
    ArrayBuffer(CallContext& context, const char* name, Site site, const Extents& extents,
                Contents contents);
    ~ArrayBuffer();
    ArrayBuffer(const ArrayBuffer&) = delete;
    ArrayBuffer& operator=(const ArrayBuffer&) = delete;

    [[nodiscard]] int extent(int dimension) const override { return extents[dimension]; }
    [[nodiscard]] const char* read() override { return on_host(Access::read); }
    [[nodiscard]] char* write() override { return on_host(Access::read_write); }
    [[nodiscard]] char* with_part(std::int64_t offset, std::int64_t count, Access access) override;
    void poke(std::int64_t offset, const void* value, std::size_t count) override;
    void share_with(ArrayBase& array) override;

    /// Applies the rules for two arguments that may be the same memory.
    void separate_from(ArrayBuffer& other);
    void require_fit(const DeviceProperties& device, std::size_t bytes_held) const;
    [[nodiscard]] BufferHandle on_device(Access access) {
        return context.queue().use(for_device(), access);
    }
    /// For a command that is about to be queued.
    [[nodiscard]] const std::shared_ptr<Storage>& for_device() {
        if (context.async()) prepare_for_queue();
        return made();
    }
    [[nodiscard]] bool is_only_on_device() const { return storage && storage->is_only_on_device(); }

    /// Makes only the elements outside a box zero, if they still await that.
    void will_overwrite(std::span<const std::int64_t> ends);

    /// A copy of the contents as they are now, which `restore` puts back.
    [[nodiscard]] std::shared_ptr<Storage> snapshot();
    void restore(const std::shared_ptr<Storage>& saved) { context.queue().copy(saved, made()); }
    void restore_zeros();
    /// Requires: this is new, and has the same extents.
    void copy_from(ArrayBuffer& original);
    /// Copies `count` elements. Requires: this is new.
    void copy_from(ArrayBuffer& original, std::size_t from, std::size_t to, std::size_t count);

    [[nodiscard]] std::size_t bytes() const { return extents.bytes(); }
    [[nodiscard]] std::size_t element_bytes() const { return extents.element_bytes(); }
    [[nodiscard]] bool is_known_zero() const {
        return storage ? storage->is_known_zero() : is_untouched() && to_be_written.is_empty();
    }
    [[nodiscard]] std::array<int, 4> shape() const { return extents.shape(); }

    [[nodiscard]] std::array<int, 3> padded_shape() const { return extents.padded_shape(); }
    [[nodiscard]] int rank() const { return extents.dimensions(); }

    // A large array gets its memory only when that is first used, which in line buffers is never.

    [[nodiscard]] bool is_untouched() const { return !storage && waiting_users == 0; }
    /// Until then: the elements that need not start as zero.
    [[nodiscard]] const Box& overwritten() const { return to_be_written; }
    /// Whether a launch that has been held back has to run before this access.
    [[nodiscard]] bool must_wait_for(Access access) const {
        return is_awaited || (access != Access::read && waiting_users > 0);
    }
    /// Whether a launch that fills this box leaves nothing of a large array that only the call
    /// sees.
    [[nodiscard]] bool can_start_afresh(std::span<const std::int64_t> ends) const;
    /// Requires: the same extents.
    void trade_contents(ArrayBuffer& other);
    /// Gives up its memory, which nothing will read again.
    void discard();
    /// Runs those launches, if any has to.
    void catch_up(Access access);

    // On a cluster, a rank touches only the parts of an array that it needs, and the others take no
    // memory. These gather nothing.

    [[nodiscard]] bool is_large() const;
    [[nodiscard]] bool is_seen_by_caller() const { return !is_own || is_handed_out; }
    /// Gives it memory if it has none.
    [[nodiscard]] const std::shared_ptr<Storage>& made();
    /// The same, but clears none of it. Says whether that leaves any to be cleared.
    [[nodiscard]] bool make_sparse();
    /// Makes these bytes zero, or only those of them that are not `overwritten`.
    void clear(std::size_t first, std::size_t end, bool only_around);

    const char* const name;
    const Site site{};
    const Extents extents;
    int waiting_users = 0;   ///< Launches that have been held back.
    bool is_awaited = false; ///< Whether one of those writes it.

    std::shared_ptr<Ledger> ledger; ///< Null while every rank has all of it.

  private:
    [[nodiscard]] BoxOfBytes bytes_in(const Box& box) const;
    [[nodiscard]] bool is_whole(const Box& box) const;
    void prepare_for_queue();
    [[nodiscard]] bool is_best_copied_on_device();
    [[nodiscard]] bool may_move_a_piece();
    /// Whether the host has those bytes now, though only the device has the others.
    [[nodiscard]] bool fetch_piece(std::size_t first, std::size_t count);
    void zero_around(const Box& box);
    [[nodiscard]] char* on_host(Access access);
    [[nodiscard]] std::shared_ptr<Storage> allocate(Contents contents,
                                                    Occupancy occupancy = Occupancy::full) const;
    [[nodiscard]] Error error(const std::string& text) const;

    CallContext& context;
    bool is_written = true;
    bool is_own = false; ///< Made by the call.
    bool is_handed_out = false;
    bool is_sparse = false;
    Box to_be_written;
    // Since its last launch: how many pieces have moved alone, and the last that the host fetched.
    std::size_t pieces_moved = 0;
    std::size_t fetched_begin = 0, fetched_end = 0;
    std::shared_ptr<Storage> shared; ///< What handles get; null if there are no elements.
    std::size_t first_byte = 0;      ///< Of a slice: where it begins in that.
    /// What the call works on. A view or a slice gets storage of its own for each call, so that the
    /// driver forgets the memory before its owner can free it. An empty array gets one element.
    std::shared_ptr<Storage> storage;
};

/// Null for a scalar or a list.
[[nodiscard]] inline ArrayBuffer* array_in(const Argument& argument) {
    const bool is_array = argument.buffer && !argument.buffer->is_list;
    return is_array ? static_cast<ArrayBuffer*>(argument.buffer) : nullptr;
}

} // namespace Bacon::inline BACON_ABI::detail
