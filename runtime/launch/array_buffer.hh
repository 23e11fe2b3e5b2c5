// An array that a call was given, or has made.
#pragma once

#include "array/extents.hh"
#include "launch/call_context.hh"

namespace Bacon::inline BACON_ABI::detail {

class ArrayBuffer final : public Buffer {
  public:
    ArrayBuffer(CallContext& context, const char* name, const ArrayBase& array, int rank,
                Access access);
    ArrayBuffer(CallContext& context, const char* name, Site site, const Extents& extents,
                Contents contents);

    [[nodiscard]] int extent(int dimension) const override { return extents[dimension]; }
    [[nodiscard]] const char* read() override { return on_host(Access::read); }
    [[nodiscard]] char* write() override { return on_host(Access::read_write); }
    void share_with(ArrayBase& array) override;

    /// Applies the rules for two arguments that may be the same memory.
    void separate_from(ArrayBuffer& other);
    void require_fit(const Device& device) const;
    [[nodiscard]] BufferHandle on_device(Access access) {
        return context.queue().use(storage, access);
    }

    /// Makes only the elements outside a box zero, if they still await that.
    void zero_around(std::span<const std::int64_t> box);

    /// A copy of the contents as they are now, which `restore` puts back.
    [[nodiscard]] std::shared_ptr<Storage> snapshot();
    void restore(const std::shared_ptr<Storage>& saved) { context.queue().copy(saved, storage); }

    [[nodiscard]] std::size_t bytes() const { return extents.bytes(); }
    [[nodiscard]] std::size_t element_bytes() const { return extents.element_bytes(); }
    [[nodiscard]] bool is_known_zero() const { return storage->is_known_zero(); }
    [[nodiscard]] std::array<int, 3> shape() const { return extents.shape(); }

  private:
    [[nodiscard]] char* on_host(Access access);
    [[nodiscard]] std::shared_ptr<Storage> allocate(Contents contents) const;
    [[nodiscard]] Error error(const std::string& text) const;

    CallContext& context;
    const char* name;
    Site site{};
    Extents extents;
    bool is_written = true;
    std::shared_ptr<Storage> shared; ///< What handles get; null if there are no elements.
    /// What the call works on. A view gets storage of its own for each call, so that the driver
    /// forgets the memory before its owner can free it. An empty array gets one element.
    std::shared_ptr<Storage> storage;
};

/// Null for a scalar or a list.
[[nodiscard]] inline ArrayBuffer* array_in(const Argument& argument) {
    const bool is_array = argument.buffer && !argument.buffer->is_list;
    return is_array ? static_cast<ArrayBuffer*>(argument.buffer) : nullptr;
}

} // namespace Bacon::inline BACON_ABI::detail
