#pragma once

#include <Bacon/detail/Version.hh>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// Arrays that are made when a kernel first uses them. Copies share them.
template <class T>
class Lazy {
  public:
    Lazy() = default;
    explicit Lazy(std::function<T()> make) { state->make = std::move(make); }

    [[nodiscard]] const T& view() const {
        const std::lock_guard<std::mutex> lock(state->making);
        if (!state->made) state->made = state->make ? state->make() : T();
        state->make = nullptr;
        return *state->made;
    }

  private:
    struct State {
        std::mutex making;
        std::function<T()> make;
        std::optional<T> made;
    };
    std::shared_ptr<State> state = std::make_shared<State>();
};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
