// Holds back each launch that only fills new arrays, until it is known what else needs them. An
// array that only the next few launches read need then never exist as a whole.
#pragma once

#include "steps/stage.hh"

namespace Bacon::inline BACON_ABI::detail {

class Backlog {
  public:
    explicit Backlog(CallContext& context) : context(context) {}

    [[nodiscard]] bool is_empty() const { return stages.empty(); }

    /// Says whether it has taken the launch on. If not, the launch can run at once.
    [[nodiscard]] bool take(Launcher& launcher, const Shape& shape,
                            std::span<const Argument> arguments, const Grid* grid,
                            const Reach& reach);
    void rename(const Buffer& array, Buffer& as);
    /// Runs all that anything may still see the results of.
    void run();

  private:
    CallContext& context;
    std::vector<Stage> stages;
    bool last_has_waited = false; ///< All the others have.
};

} // namespace Bacon::inline BACON_ABI::detail
