// Which bytes of its arrays a slab of a launch's range may touch.
#pragma once

#include "cluster/byte_set.hh"
#include "launch/array_buffer.hh"

#include <Bacon/detail/Reach.hh>

namespace Bacon::inline BACON_ABI::detail {

/// A slab that is not along an array's first dimension is cut into a run for each index before it.
inline constexpr std::int64_t most_runs_in_a_slab = 256;

/// What a number may be. It has several parts where it wraps around.
class IntervalSet {
  public:
    /// Where it has too many parts, the two nearest become one.
    void add(Reach::Interval interval);

    [[nodiscard]] const Reach::Interval* begin() const { return parts.data(); }
    [[nodiscard]] const Reach::Interval* end() const { return parts.data() + count; }
    [[nodiscard]] bool is_empty() const { return count == 0; }

  private:
    static constexpr int most_parts = 4;

    std::array<Reach::Interval, most_parts + 1> parts; // NOLINT(*-member-init)
    int count = 0;
};

class Footprint {
  public:
    /// Slabs are cut across `axis`.
    Footprint(const Reach& accesses, int axis);

    /// Calls `visit` with runs that cover all that the instances may touch, and maybe more.
    void find(const Box& instances, const std::function<void(const Reach::Touch&, ByteRun)>& visit);

    /// An index of `extent` values that is `start + step * position`, at each position on the axis.
    struct Track {
        std::int64_t start, step, extent;
    };
    /// Of the access's first index that moves along the axis, if it seems to be like that.
    [[nodiscard]] std::optional<Track> track_of(const Reach::Touch& touch, const Box& range);

  private:
    void evaluate(const Box& instances);
    [[nodiscard]] std::int64_t period() const;
    void find_runs(const Reach::Touch& touch, const std::function<void(ByteRun)>& visit) const;

    const Reach& accesses;
    int axis;
    std::vector<bool> moves; ///< For each node: whether it depends on the axis.
    std::vector<IntervalSet> values;
};

} // namespace Bacon::inline BACON_ABI::detail
