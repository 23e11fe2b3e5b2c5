// Holds back each launch that only fills new arrays, until it is known what else needs them. An
// array that only the next few launches read need then never exist as a whole.
#pragma once

#include "steps/chain.hh"

namespace Bacon::inline BACON_ABI::detail {

/// Runs what a backlog has held back, in this process alone. A cluster has its own.
class StageRunner {
  public:
    explicit StageRunner(CallContext& context) : context(context) {}
    virtual ~StageRunner() = default;

    /// Whether the launch that is being made runs as machine code, and so may be held back.
    [[nodiscard]] virtual bool is_on_processor();
    /// How many strips a chain should bear being cut into.
    [[nodiscard]] virtual int strips();
    /// Runs nothing, and says so, if line buffers would save too little.
    [[nodiscard]] virtual bool run_chain(const Chain& chain);
    /// The launcher is ready for the stage.
    virtual void run_stage(Launcher& launcher, const Stage& stage);

  protected:
    [[nodiscard]] static int strips_for(int threads) { return std::clamp(threads, 4, 32); }

    CallContext& context;
};

class Backlog {
  public:
    explicit Backlog(CallContext& context) : context(context), alone(context) {}

    [[nodiscard]] bool is_empty() const { return stages.empty(); }

    /// Says whether it has taken the launch on. If not, the launch can run at once.
    [[nodiscard]] bool take(Launcher& launcher, const Shape& shape,
                            std::span<const Argument> arguments, const Grid* grid,
                            const Reach& reach, const std::optional<Footprints>& footprints);
    void rename(const Buffer& array, Buffer& as);
    /// Runs all that anything may still see the results of.
    void run();

    StageRunner* runner = &alone;

  private:
    void run_whole(const Stage& stage);

    CallContext& context;
    StageRunner alone;
    std::vector<Stage> stages;
    bool last_has_waited = false; ///< All the others have.
};

} // namespace Bacon::inline BACON_ABI::detail
