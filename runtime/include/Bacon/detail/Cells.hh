// Numbers that a device has computed, and that the host fetches only if it needs them.
#pragma once

#include <Bacon/detail/Call.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail::host {

/// A variable of SETUP that is the target of a `@reduce`.
template <std::size_t size>
class Target {
  public:
    Target(Call& call, int number) : call(call), number(number) {}

    const char* read() {
        if (cell != nullptr) std::memcpy(bytes, cell->read(), size);
        cell = nullptr;
        return bytes;
    }
    char* write() { return const_cast<char*>(read()); }
    /// For a store that leaves nothing of it.
    char* overwrite() {
        cell = nullptr;
        return bytes;
    }
    [[nodiscard]] Buffer* on_device() const { return cell; }
    Argument argument(Access access) {
        if (cell == nullptr) {
            cell = &call.cell(number, size);
            cell->poke(0, bytes, size);
        }
        return {*cell, access};
    }

  private:
    Call& call;
    int number;
    Buffer* cell = nullptr; ///< Set while the device has the value.
    char bytes[size] = {};
};

/// Where a device keeps what SETUP reads only to pass it to later steps.
template <std::size_t size>
class Deferred {
  public:
    Deferred(Call& call, int number) : call(call), number(number) {}

    /// Stands in for a load from `source`, unless it says that the host is to make that.
    template <class Source>
    bool take(const Source& source, std::int64_t offset, std::size_t bytes, std::int64_t place) {
        Buffer* from = source.on_device();
        if (from == nullptr || !call.can_defer(*from)) return false;
        cell = &call.cell(number, size);
        call.copy(*from, offset, *cell, place, bytes);
        return true;
    }
    Argument argument(Access access) {
        return cell != nullptr ? Argument(*cell, access) : Argument(static_cast<void*>(nullptr));
    }

  private:
    Call& call;
    int number;
    Buffer* cell = nullptr;
};

} // namespace detail::host
} // namespace BACON_ABI
} // namespace Bacon
