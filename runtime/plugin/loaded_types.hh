// Describes a plugin's types from their rows, as templates do for a C++ host's.
#pragma once

#include <Bacon/detail/Plugin.hh>
#include <Bacon/detail/TypeInfo.hh>

#include <map>
#include <span>
#include <typeinfo>

namespace Bacon::inline BACON_ABI::detail {

/// The rows of a plugin's list, which may be null, up to the one whose `key` is.
template <class Row, class Key>
[[nodiscard]] std::span<const Row> rows_of(const Row* first, Key Row::*key) {
    std::size_t count = 0;
    while (first && first[count].*key) ++count;
    return {first, count};
}

/// An array is an `AnyArray`, and a `Bvh` an `AnyTree`. The rest are what a C++ host has.
struct LoadedType : TypeInfo {
    const plugin::TypeRow* row = nullptr;
    const std::type_info* stored_as = &typeid(void); ///< If it is no struct and holds arrays.
    /// Gives zeroed bytes their default initialisers. Empty if there is nothing to do.
    std::function<void(void*)> construct;
    std::function<void(void*)> destroy; ///< Empty for plain data.

    /// Requires: `type` is one of a plugin's.
    [[nodiscard]] static const LoadedType& of(const TypeInfo& type) {
        return static_cast<const LoadedType&>(type);
    }
};

class LoadedTypes {
  public:
    /// It lasts as long as this does, which must be longer than any object of the type.
    [[nodiscard]] const LoadedType& of(const plugin::TypeRow& row);

  private:
    void describe(LoadedType& type);
    void describe_struct(LoadedType& type);

    std::map<const plugin::TypeRow*, LoadedType> known;
};

} // namespace Bacon::inline BACON_ABI::detail
