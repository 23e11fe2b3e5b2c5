#pragma once

#include "plugin/loaded_types.hh"

#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

/// The way from an object to a part of it, which a C++ host's compiler would find by its names.
class Route {
  public:
    /// `path` is a `PartRow`'s.
    Route(const LoadedType& start, std::string_view path);

    /// Some parts of a mesh or a scene are made on the way.
    [[nodiscard]] plugin::Part follow(void* object) const {
        for (const auto& step : steps) object = step(object);
        return {object, bytes};
    }

  private:
    void enter_hidden(const LoadedType& owner, std::string_view path);

    std::vector<std::function<void*(void*)>> steps;
    std::size_t bytes = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
