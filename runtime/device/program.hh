// One variant and specialisation of a kernel, ready to launch on a device.
#pragma once

#include <Bacon/detail/Version.hh>

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {

/// What sets one of a kernel's programs apart from the others.
struct Recipe {
    int lanes = 0;
    std::vector<std::int64_t> constants; ///< Those given to `Call::specialise`.
    bool takes_share = false;            ///< Whether its launches have a `RankShare`.
};

/// All threads share it.
class Program {
  public:
    [[nodiscard]] virtual std::size_t max_group_size() const = 0;
    /// Called once a call's launches have ended.
    virtual void note_finished() = 0;

    /// How many elements the kernel's n-th list held when it was last called.
    [[nodiscard]] std::size_t list_hint(int list) const { return hints[list % hints.size()]; }
    void set_list_hint(int list, std::size_t count) { hints[list % hints.size()] = count; }

  protected:
    ~Program() = default;

  private:
    std::array<std::atomic<std::size_t>, 16> hints{};
};

} // namespace Bacon::inline BACON_ABI::detail
