// Runs one call's launches across the ranks of a cluster.
#pragma once

#include "cluster/agreement.hh"
#include "launch/launcher.hh"

#include <map>

namespace Bacon::inline BACON_ABI::detail {

class ClusterLauncher {
  public:
    ClusterLauncher(Ranks& ranks, const KernelInfo& info, Launcher& local);

    /// Of one device as large as all the ranks' together, so that every rank plans the same launch.
    [[nodiscard]] DeviceTraits traits();
    /// Afterwards every rank holds all that was written and pushed.
    void launch(Shape shape, std::span<const Argument> arguments);

    Agreement agreement;

  private:
    [[nodiscard]] bool run_and_merge(const Launch& share, std::span<const Argument> arguments,
                                     const Checkpoint& before);
    void merge_list(ListBuffer& list, std::size_t kept_before);

    Launcher& local;
    std::map<const KernelInfo*, DeviceTraits> agreed; ///< For each launch.
};

} // namespace Bacon::inline BACON_ABI::detail
