// How a chain's work is cut: into strips for the threads, panels for the cache, and pieces of a few
// rows.
#pragma once

#include "steps/strip_runner.hh"

namespace Bacon::inline BACON_ABI::detail {

class StripLayout {
  public:
    /// Of a part of the last stage's range, along the axis that it moves on.
    StripLayout(const Chain& chain, const Span& span);

    /// Whether it is better than running each link whole.
    [[nodiscard]] bool pays() const;
    /// Each is one panel of one strip.
    [[nodiscard]] std::int64_t items() const { return strips * panels; }
    void run_item(StripRunner& runner, std::int64_t item) const {
        run_strip(runner, item / panels, item % panels, INT64_MAX);
    }

    std::vector<LinkPlan> plans; ///< With their steps and their room.
    std::size_t bytes = 0;       ///< Of one thread's line buffers.
    std::size_t margin = 0;

  private:
    void choose_strips();
    void fit_pieces();
    void choose_steps(double piece_bytes);
    void choose_panels();
    void find_room();
    void run_strip(StripRunner& runner, std::int64_t strip, std::int64_t panel,
                   std::int64_t most_pieces) const;
    void run_blocks(StripRunner& runner, std::int64_t strip, std::int64_t most_pieces) const;

    const Chain& chain;
    const Chain::Link& last;
    const Grid& grid;
    Span span;
    std::int64_t strips = 1;
    std::int64_t panels = 1;
    int across = 0; ///< The axis that panels cut.
};

} // namespace Bacon::inline BACON_ABI::detail
