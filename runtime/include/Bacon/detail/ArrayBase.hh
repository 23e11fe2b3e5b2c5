// What arrays have in common, whatever their rank and element.
#pragma once

#include <Bacon/detail/Version.hh>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>

namespace Bacon {
inline namespace BACON_ABI {

template <class T>
class Array;
template <class T>
class Array2D;
template <class T>
class Array3D;

namespace detail {

template <class T>
class Array4D;

/// The rank of an array class, or of one derived from it.
template <class A, class T = typename A::value_type>
inline constexpr int rank_of = std::is_base_of_v<Array4D<T>, A>   ? 4
                               : std::is_base_of_v<Array3D<T>, A> ? 3
                               : std::is_base_of_v<Array2D<T>, A> ? 2
                                                                  : 1;

/// An extent in any of the types that hosts count in, kept whole until it has been checked.
struct Extent {
    template <class N, std::enable_if_t<std::is_convertible_v<N, std::int64_t>, int> = 0>
    Extent(N number) : value(static_cast<std::int64_t>(number)) {}
    std::int64_t value;
};

/// One number for each dimension, slowest first.
using Indices = std::initializer_list<std::int64_t>;

/// The part of an array's storage that `get` and `set` consult inline.
struct HostSide {
    /// Which sides hold the current contents. If neither does, they are zeros not yet written.
    enum Current : unsigned char { neither = 0, on_host = 1, on_device = 2, on_both = 3 };
    char* host = nullptr;
    std::atomic<unsigned char> current{neither};
};

class ArrayBase {
  public:
    // There are no moves: one would leave extents behind without their storage.
    ArrayBase(const ArrayBase&) = default;
    ArrayBase& operator=(const ArrayBase&) = default;

    [[nodiscard]] std::size_t size() const {
        return std::size_t(shape[0]) * shape[1] * shape[2] * shape[3];
    }
    [[nodiscard]] std::size_t byte_size() const { return size() * element_bytes; }
    void send_dev() const; ///< Copies the contents to the device now.
    void recv_dev() const; ///< Copies the contents from the device now.

  protected:
    explicit ArrayBase(std::size_t element_bytes) : element_bytes(element_bytes) {}
    ~ArrayBase() = default;

    // Each of these three detaches this handle from the others, or throws and changes nothing.
    void allocate(Indices extents);
    void borrow(void* memory, Indices extents);
    void unshare();

    // These make it a handle to elements of `whole`, or throw.
    void become_slice(const ArrayBase& whole, int dimensions, std::int64_t index);
    void become_flat(const ArrayBase& whole);

    /// Seen at a lower rank than its own, an array has its slowest dimensions joined.
    [[nodiscard]] std::int64_t extent(int dimensions, int dimension) const {
        const int position = 4 - dimensions + dimension;
        std::int64_t joined = shape[position];
        for (int i = 0; dimension == 0 && i < position; ++i) joined *= shape[i];
        return joined;
    }

    /// The position of an element among all of them. Throws if an index is outside its extent.
    template <class... Index>
    [[nodiscard]] std::size_t offset(Index... indices) const {
        std::size_t position = 0;
        int dimension = 0;
        const auto enter = [&](std::uint64_t index) {
            const std::uint64_t limit = extent(sizeof...(Index), dimension++);
            position = position * limit + index;
            return index < limit;
        };
        if (!(enter(indices) && ...)) throw_outside({indices...});
        return position;
    }

    [[nodiscard]] const void* readable() const {
        if (!storage) return nullptr;
        if (!(storage->current.load(std::memory_order_acquire) & HostSide::on_host)) fetch(false);
        return storage->host + first_byte;
    }

    [[nodiscard]] void* writable() {
        if (!storage) return nullptr;
        if (storage->current.load(std::memory_order_acquire) != HostSide::on_host) fetch(true);
        return storage->host + first_byte;
    }

    void require_count(std::size_t values) const;

  private:
    friend struct Handles;
    void fetch(bool to_write) const;
    [[noreturn]] void throw_outside(Indices indices) const;

    std::shared_ptr<HostSide> storage; ///< Null if there are no elements.
    std::size_t first_byte = 0;        ///< Of a slice: where it begins in the storage.
    std::array<int, 4> shape{};        ///< Batch, deep, rows and cols; 1 where the rank has none.
    std::size_t element_bytes;
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
