// What each rank runs of a launch or a chain of them, and what it needs and writes for that.
#pragma once

#include "cluster/division.hh"
#include "cluster/footprint.hh"
#include "cluster/ledger.hh"

#include <Bacon/detail/Ranks.hh>

#include <string>

namespace Bacon::inline BACON_ABI::detail {

/// A launch, or the last of a chain.
class Task {
  public:
    struct Step {
        std::span<const Argument> arguments;
        const Grid& grid;
        const Reach& accesses;
    };

    /// If it `only_packs`, what the footprints leave out are the panels, which every rank fills.
    Task(const Step& step, const Shape& shape, bool only_packs);
    /// Requires: each link has footprints.
    explicit Task(const Chain& chain);

    /// Equal for two tasks that get the same allotment, if their launches are the same.
    [[nodiscard]] std::string circumstances() const;
    [[nodiscard]] const Step& last() const { return steps.front(); }
    [[nodiscard]] bool has_lists() const;
    /// Its place in `arrays`, or -1.
    [[nodiscard]] int number_of(const Buffer* array) const;

    std::vector<Step> steps; ///< The last comes first.
    Shape shape;
    const Chain* chain = nullptr;
    bool only_packs = false;
    std::vector<ArrayBuffer*> arrays; ///< Each once, and none that lies in line buffers.

  private:
    void add(const Step& step);
};

/// What the ranks do with one array.
struct Demand {
    [[nodiscard]] const ByteSet& needed_by(int rank) const {
        return needed[needed.size() == 1 ? 0 : rank];
    }

    std::vector<ByteSet> needed; ///< By each rank, or one for all. It includes what they write.
    Writes writes{};
    /// If so, ranks may write to the same places. Each holds all of it, and they merge their
    /// changes.
    bool is_merged = false;
};

class Allotment {
  public:
    Allotment(const Task& task, const Ranks& ranks);

    /// What a part of this rank's slab needs of each array.
    [[nodiscard]] const std::vector<ByteSet>& needs_of(const Task& task, const Span& part);

    Division division;
    std::vector<Demand> demands; ///< For each of the task's arrays.
    bool may_conflict = false;   ///< Whether merging may fail.
    bool has_idle_ranks = false;

  private:
    std::map<std::pair<std::int64_t, std::int64_t>, std::vector<ByteSet>> known_parts;
};

} // namespace Bacon::inline BACON_ABI::detail
