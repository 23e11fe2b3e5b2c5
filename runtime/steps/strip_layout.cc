#include "steps/strip_layout.hh"

#include "cpu/crew.hh"
#include "steps/boxes.hh"

#include <cmath>
#include <numeric>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// What a link makes at a time: enough to hide the cost of entering it, if there is room.
constexpr double most_piece_bytes = 160 * 1024;
constexpr double least_piece_bytes = 16 * 1024;
/// A stencil shares its loads among so many rows, unless they are whole planes.
constexpr int least_rows = 3;
constexpr int longest_common_tile = 12;
constexpr double smallest_plane_bytes = 1 << 17;
/// All line buffers together get this share of the largest array, within these limits for a thread.
constexpr double share_of_an_array = 0.08;
constexpr double least_budget = 3 << 17, greatest_budget = 2 << 20;
constexpr int narrowest_panel = 384;
/// The share of a link that strips may compute twice, for the sake of balancing the threads.
constexpr double affordable_overlap = 0.03;
constexpr int most_strips_per_thread = 8;

} // namespace

StripLayout::StripLayout(const Chain& chain, const Span& span)
    : plans(chain.links.size()), chain(chain), last(chain.links.front()), grid(*last.stage->grid),
      span(span) {
    choose_strips();
    fit_pieces();
    choose_panels();
}

bool StripLayout::pays() const {
    double whole = 0;
    for (const Chain::Passage& passage : chain.passages)
        whole += static_cast<double>(passage.array->bytes());
    return 2 * static_cast<double>(bytes) <= whole &&
           strips >= std::min<std::int64_t>(thread_count(), grid.copies(0));
}

void StripLayout::choose_strips() {
    const int threads = thread_count();
    const double share = static_cast<double>(span.end - span.begin) /
                         static_cast<double>(last.extent.length(last.axis));
    const double affordable =
        share * chain.probed_strips * affordable_overlap / std::max(chain.repeated, 1e-9);
    strips = threads *
             static_cast<int>(std::clamp<double>(affordable / threads, 1, most_strips_per_thread));
    choose_steps(least_piece_bytes);
    strips =
        std::min(strips, grid.has_targets() ? span.blocks()
                                            : (span.end - span.begin - 1) / plans.front().step + 1);
}

void StripLayout::fit_pieces() {
    double largest = 0;
    for (const Chain::Passage& passage : chain.passages)
        largest = std::max(largest, static_cast<double>(passage.array->bytes()));
    const double budget =
        std::clamp(largest * share_of_an_array / thread_count(), least_budget, greatest_budget);
    for (double piece = most_piece_bytes;;) {
        choose_steps(piece);
        find_room();
        if (static_cast<double>(bytes) <= budget || piece == least_piece_bytes) break;
        piece = std::max(least_piece_bytes,
                         piece * std::min(0.75, budget / static_cast<double>(bytes)));
    }
}

/// Links that move in step hold no rows but those that their readers need.
void StripLayout::choose_steps(double piece_bytes) {
    double row_bytes = 1;
    for (const Chain::Passage& passage : chain.passages) {
        const Chain::Link& link = chain.links[passage.link];
        row_bytes = std::max(row_bytes, static_cast<double>(passage.array->bytes()) /
                                            static_cast<double>(link.extent.length(link.axis)));
    }
    const auto tile_of = [](const Chain::Link& link) -> std::int64_t {
        return link.stage->grid->chosen().tile[link.axis];
    };
    std::int64_t unit = 1;
    for (const Chain::Link& link : chain.links)
        unit = std::lcm(unit, tile_of(link)) > longest_common_tile ? unit
                                                                   : std::lcm(unit, tile_of(link));
    const std::int64_t rows =
        std::max<std::int64_t>(static_cast<std::int64_t>(piece_bytes / row_bytes) / unit * unit,
                               round_up(row_bytes < smallest_plane_bytes ? least_rows : 1, unit));
    for (std::size_t link = 0; link < plans.size(); ++link)
        plans[link].step = round_up(rows, tile_of(chain.links[link]));
}

void StripLayout::run_strip(StripRunner& runner, std::int64_t strip, std::int64_t panel,
                            std::int64_t most_pieces) const {
    runner.restart();
    if (grid.has_targets()) return run_blocks(runner, strip, most_pieces);
    const int axis = last.axis;
    const Box part = slice(last.extent, axis, span.begin, span.end);
    const Box box = chain.strip(axis, strip, strips,
                                panels > 1 ? chain.strip(across, panel, panels, part) : part);
    for (std::int64_t done = box.begin[axis]; done < box.end[axis] && most_pieces-- > 0;) {
        const std::int64_t end = std::min(
            std::max<std::int64_t>(done, grid.anchor(axis)) + plans.front().step, box.end[axis]);
        runner.run(slice(box, axis, std::exchange(done, end), end));
    }
}

/// The blocks of a `@reduce` stay as they are, and so does the order of its sums.
void StripLayout::run_blocks(StripRunner& runner, std::int64_t strip,
                             std::int64_t most_pieces) const {
    const int axis = last.axis;
    const std::array others{(axis + 1) % 3, (axis + 2) % 3};
    const auto border = [&](std::int64_t number) {
        return static_cast<int>(span.first_block + span.blocks() * number / strips);
    };
    std::array<int, 3> index{};
    for (index[others[0]] = 0; index[others[0]] < grid.blocks(others[0]); ++index[others[0]])
        for (index[others[1]] = 0; index[others[1]] < grid.blocks(others[1]); ++index[others[1]])
            for (index[axis] = border(strip); index[axis] < border(strip + 1); ++index[axis]) {
                if (most_pieces-- == 0) return;
                runner.run_block(index);
            }
}

/// Goes through the beginnings of a few strips, without running them.
void StripLayout::find_room() {
    constexpr int pieces = 4;
    StripRunner trial(chain, plans, nullptr, nullptr);
    run_strip(trial, 0, 0, pieces);
    run_strip(trial, strips / 2, panels / 2, pieces);
    for (std::size_t link = 1; link < plans.size(); ++link) {
        LineBuffer::Lengths& room = plans[link].room = trial.room_of(link);
        const int axis = chain.links[link].axis;
        // Panels differ a little in width. So do the rows that a block or a resampling needs.
        const bool keeps_pace = !grid.has_targets() && chain.links[link].extent.length(axis) ==
                                                           last.extent.length(last.axis);
        for (int i = 0; i < 3; ++i)
            room[i] += i != axis    ? room[i] / 8 + 16
                       : keeps_pace ? 0
                                    : chain.links[link].stage->grid->chosen().tile[i];
        if (panels == 1)
            for (int i = 0; i < 3; ++i)
                room[i] = i == axis ? room[i] : chain.links[link].extent.length(i);
    }
    bytes = margin = 0;
    for (const Chain::Passage& passage : chain.passages) {
        const LineBuffer buffer(chain, passage, plans[passage.link].room);
        bytes += buffer.bytes();
        margin = std::max(margin, buffer.margin());
    }
}

/// Cuts across the strips too, if their buffers would otherwise not stay in the cache.
void StripLayout::choose_panels() {
    if (grid.has_targets() || last.axis == 0) return;
    across = last.axis == 2 && last.extent.length(0) < 2L * narrowest_panel ? 1 : 0;
    const double wanted = std::ceil(static_cast<double>(bytes) / greatest_budget);
    panels = std::clamp<std::int64_t>(last.extent.length(across) / narrowest_panel, 1,
                                      std::max<std::int64_t>(static_cast<std::int64_t>(wanted), 1));
    if (panels == 1) return;
    const std::size_t whole_rows = bytes;
    find_room();
    // A link that cannot be cut that way would run again for each.
    if (static_cast<double>(bytes) <=
        1.5 * static_cast<double>(whole_rows) / static_cast<double>(panels))
        return;
    panels = 1;
    find_room();
}

} // namespace Bacon::inline BACON_ABI::detail
