// Runs one call's launches across the ranks of a cluster.
#pragma once

#include "cluster/slabs.hh"
#include "steps/backlog.hh"

#include <map>

namespace Bacon::inline BACON_ABI::detail {

class ClusterLauncher final : public StageRunner {
  public:
    ClusterLauncher(Ranks& ranks, CallContext& context, Launcher& local);

    /// Of one device as large as all the ranks' together, so that every rank plans the same launch.
    [[nodiscard]] DeviceTraits traits() { return agree_on_device(local).traits; }
    /// With footprints, each rank may be left with only a slab of what was written.
    void launch(const Shape& shape, std::span<const Argument> arguments, const Grid* grid,
                const std::optional<Footprints>& footprints) {
        launch(local, shape, arguments, grid, footprints);
    }
    /// Gives every rank all that its caller can see.
    void finish();

    [[nodiscard]] bool is_on_processor() override { return agree_on_device(local).is_processor; }
    [[nodiscard]] int strips() override {
        return agreement.ranks.size * strips_for(fewest_threads);
    }
    [[nodiscard]] bool run_chain(const Chain& chain) override;
    void run_stage(Launcher& launcher, const Stage& stage) override;

    Slabs slabs;
    Agreement agreement; ///< Ends first, since its last meeting may use the slabs.

  private:
    struct Agreed {
        DeviceTraits traits;
        bool is_processor; ///< Whether all run the same machine code.
    };
    /// Runs part of a slab. Its second argument is a delivery to keep moving, or null.
    using RunSpan = std::function<void(const Span&, Delivery*)>;

    const Agreed& agree_on_device(Launcher& launcher);
    void launch(Launcher& launcher, Shape shape, std::span<const Argument> arguments,
                const Grid* grid, const std::optional<Footprints>& footprints);
    [[nodiscard]] Allotment& allotment_for(const Task& task);
    [[nodiscard]] bool run_in_slabs(const Task& task, Allotment& allotment, const RunSpan& run);
    void deal_out(Launcher& launcher, const Shape& shape, std::span<const Argument> arguments,
                  bool has_conflicts);

    Launcher& local;
    std::map<const KernelInfo*, Agreed> agreed; ///< For each launch.
    int fewest_threads = 1;
    /// By the variant of each launch, and a digest of their circumstances.
    std::map<std::pair<std::vector<const Tiling*>, std::string>, Allotment> allotments;
};

} // namespace Bacon::inline BACON_ABI::detail
