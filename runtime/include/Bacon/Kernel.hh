#pragma once

#include <Bacon/detail/Version.hh>

#include <memory>

namespace Bacon {
inline namespace BACON_ABI {

namespace detail {
class Call;
class Ranks;

/// The part of a `Cluster` that can be named without MPI.
class ClusterBase {
  protected:
    std::shared_ptr<Ranks> ranks;
    friend class Call;
};
} // namespace detail

/// The base of every generated class. Any number of threads may share one.
class Kernel {
  public:
    Kernel() = default;
    /// Spreads each call over a `Bacon::Cluster`.
    explicit Kernel(const detail::ClusterBase& cluster) : bacon_cluster(cluster) {}

    /// Whether each call prints how long it took to build and to run.
    static bool show_timing;

  private:
    friend class detail::Call;
    detail::ClusterBase bacon_cluster;
};

} // namespace BACON_ABI
} // namespace Bacon
