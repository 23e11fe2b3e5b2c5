// What generated host code is written in. For a plugin, `bacon` compiles this and all that it
// includes with the stand-ins in standard/.
#pragma once

#include <Bacon/detail/Arithmetic.hh>
#include <Bacon/detail/Builtins.hh>
#include <Bacon/detail/Cells.hh>
#include <Bacon/detail/Grid.hh>
#include <Bacon/detail/Reach.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail::host {

using detail::Access;
using detail::Contents;

template <class T>
const char* bytes_of(const T& object) {
    return reinterpret_cast<const char*>(&object);
}

template <class T>
T load(const void* at) {
    std::conditional_t<std::is_same_v<T, bool>, unsigned char, T> value;
    std::memcpy(&value, at, sizeof value);
    return static_cast<T>(value);
}

template <class T>
void store(void* at, T value) {
    std::memcpy(at, &value, sizeof value);
}

template <class T>
void assign(T& result, const void* bytes) {
    std::memcpy(static_cast<void*>(&result), bytes, sizeof result);
    // Or it might be computed after the call has given the host its floating-point mode back.
    asm volatile("" : : "r"(&result) : "memory");
}

template <class T>
T argument(Call& call, const char* name, T scalar) {
    call.expect_same(name, scalar);
    return scalar;
}

template <class... Values>
[[noreturn]] void fail(Call& call, int site, Values... values) {
    call.fail(site, {static_cast<std::int64_t>(values)...});
}

/// Goes in a loop that may never end, which C++ would otherwise be free to skip.
inline void go_on() { asm volatile(""); }

void share(std::int64_t pieces, void (*run)(const void*, std::int64_t), const void* context);

/// Calls `body` with each number below `pieces`, on as many cores. It must not throw.
template <class Body>
void share(std::int64_t pieces, const Body& body) {
    const auto run = [](const void* shared, std::int64_t piece) {
        // No store can reach a copy, so its captures stay in registers.
        const Body own = *static_cast<const Body*>(shared);
        own(piece);
    };
    share(pieces, run, &body);
}

/// `printf`, for a format that the compiler has checked.
void print(const char* format, ...);

/// A handle to a buffer. After `release` it still serves the launch that follows.
class Array {
  public:
    Array() = default;
    explicit Array(Buffer& buffer) : held(&buffer), is_counted(true) {}
    ~Array() { release(); }
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;

    [[nodiscard]] Buffer& buffer() const { return *held; }
    [[nodiscard]] int extent(int dimension) const { return held->extent(dimension); }
    const char* read() {
        return held->readable != nullptr ? held->readable : held->readable = held->read();
    }
    char* write() {
        if (held->writable == nullptr) held->readable = held->writable = held->write();
        return held->writable;
    }
    // These two touch one element. A cluster need not gather the others, nor a GPU send them.
    const char* read_at(std::int64_t offset, std::int64_t bytes) {
        const char* start = held->readable;
        return (start != nullptr ? start : held->with_part(offset, bytes, Access::read)) + offset;
    }
    template <class T>
    void poke(std::int64_t offset, T value) {
        if (held->writable != nullptr) return store(held->writable + offset, value);
        const T spilt = value;
        held->poke(offset, &spilt, sizeof spilt);
    }
    /// Null if the host is known to have the contents.
    [[nodiscard]] Buffer* on_device() const { return held->readable == nullptr ? held : nullptr; }
    void share_with(ArrayBase& array) { held->share_with(array); }
    void share_part_with(ArrayBase& array, std::int64_t first, Indices extents) {
        held->share_part_with(array, first, extents);
    }
    Argument argument(Access access) {
        held->readable = held->writable = nullptr;
        return {*held, access};
    }

    [[nodiscard]] std::int64_t identity() const { return share_of(*held); }
    [[nodiscard]] std::int64_t share() {
        ++held->handles;
        return identity();
    }
    void adopt(std::int64_t share) {
        held = &buffer_of(share);
        is_counted = true;
    }
    void release() {
        if (is_counted) --held->handles;
        is_counted = false;
    }

    // Of a list.
    [[nodiscard]] int size() const { return extent(0); }
    [[nodiscard]] std::int64_t to_array() { return share_of(held->to_array()); }

  private:
    Buffer* held = nullptr;
    bool is_counted = false;
};

/// A variable that is too large for the stack, or whose size is known only now.
class Variable {
  public:
    Variable(Call& call, const KernelInfo& info, const char* name, Site site,
             std::size_t element_bytes, std::initializer_list<std::int64_t> extents);
    ~Variable() { delete[] bytes; }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;

    [[nodiscard]] const char* read() const { return bytes; }
    [[nodiscard]] char* write() { return bytes; }

  private:
    char* bytes;
};

} // namespace detail::host
} // namespace BACON_ABI
} // namespace Bacon
