#include "steps/chain.hh"

#include "steps/boxes.hh"

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr double greatest_overlap = 0.25;

int slowest_long_axis(const Box& range) {
    int axis = 2;
    while (axis > 0 && range.length(axis) < shortest_axis_to_move_along) --axis;
    return axis;
}

/// Whether a part of the range along this axis fills a part of each array.
bool is_followed(const Reach& reach, int axis) {
    return std::ranges::all_of(reach.all_fills, [&](const Reach::Fill& fill) {
        return std::ranges::count(fill.axes, axis) > 0;
    });
}

Box extent_of(const Stage& stage) {
    Box extent = stage.grid->range();
    for (const Reach::Fill& fill : stage.reach.all_fills) {
        const std::array<int, 3> shape = static_cast<ArrayBuffer*>(fill.array)->padded_shape();
        for (int i = 0; i < 3; ++i) {
            const int axis = fill.axes[i];
            if (axis < 0) continue;
            extent.begin[axis] =
                std::min<std::int64_t>(extent.begin[axis], -std::int64_t{fill.shifts[i]});
            extent.end[axis] =
                std::max<std::int64_t>(extent.end[axis], std::int64_t{shape[i]} - fill.shifts[i]);
        }
    }
    return extent;
}

} // namespace

Chain::Chain(const Stage& last, int probed_strips)
    : links{{&last, {}}}, probed_strips(probed_strips) {
    if (!last.has_parts) return;
    Link& link = links.front();
    link.extent = last.grid->range();
    link.axis = slowest_long_axis(link.extent);
    const std::array numbers{0, probed_strips / 2, probed_strips - 1};
    for (std::size_t i = 0; i < numbers.size(); ++i)
        link.probes[i] = strip(link.axis, numbers[i], probed_strips, link.extent);
}

Box Chain::strip(int axis, std::int64_t number, std::int64_t count, const Box& within) const {
    const Grid& grid = *links.front().stage->grid;
    const std::int64_t begin = within.begin[axis];
    const std::int64_t end = within.end[axis];
    const std::int64_t tile = grid.chosen().tile[axis];
    const auto border = [&](std::int64_t i) {
        const std::int64_t even = begin + (end - begin) * i / count;
        return i == 0       ? begin
               : i == count ? end
                            : std::clamp(even / tile * tile + grid.anchor(axis), begin, end);
    };
    return slice(within, axis, border(number), border(number + 1));
}

bool Chain::takes(const Buffer& array) const {
    return std::ranges::any_of(links, [&](const Link& link) { return link.stage->takes(&array); });
}

Box Chain::needed_for(const Input& input, const std::vector<Reach::Interval>& intervals) const {
    const Passage& passage = passages[input.passage];
    const Link& link = links[passage.link];
    const std::array<int, 3> shape = passage.array->padded_shape();
    Box instances = link.extent;
    for (int i = 0; i < 3; ++i) {
        if (input.read->indices[i] < 0) continue;
        const Reach::Interval index = intervals[input.read->indices[i]];
        const double low = std::max(index.low, 0.0);
        const double high = std::min(index.high, shape[i] - 1.0);
        if (low > high) return {};
        const int axis = passage.fill.axes[i];
        if (axis < 0 || !link.is_followed[axis]) continue;
        instances.begin[axis] = static_cast<std::int64_t>(low) - passage.fill.shifts[i];
        instances.end[axis] = static_cast<std::int64_t>(high) + 1 - passage.fill.shifts[i];
    }
    return instances;
}

bool Chain::add(const Stage& earlier) {
    const Stage& last = *links.front().stage;
    const auto is_overwritten = [&](const Argument& argument) {
        return argument.buffer && last.writes(argument.buffer);
    };
    if (!last.has_parts || std::ranges::any_of(earlier.arguments, is_overwritten)) return false;
    const std::size_t old_passages = passages.size();
    const std::size_t old_inputs = inputs.size();
    Link& link = links.emplace_back(Link{&earlier, extent_of(earlier)});
    for (int axis = 0; axis < 3; ++axis) link.is_followed[axis] = is_followed(earlier.reach, axis);
    if (connect(earlier) && probe(link, old_inputs)) {
        for (std::size_t i = old_inputs; i < inputs.size(); ++i)
            links[inputs[i].link].inputs.push_back(static_cast<int>(i));
        return true;
    }
    links.pop_back();
    passages.resize(old_passages);
    inputs.resize(old_inputs);
    return false;
}

/// Fails if some link may read any part of what the new one writes.
bool Chain::connect(const Stage& earlier) {
    const int own = static_cast<int>(links.size()) - 1;
    for (const Reach::Fill& fill : earlier.reach.all_fills) {
        if (!earlier.takes(fill.array)) continue;
        links.back().outputs.push_back(static_cast<int>(passages.size()));
        passages.push_back({static_cast<ArrayBuffer*>(fill.array), own, fill});
        for (int reader = 0; reader < own; ++reader) {
            const Stage& stage = *links[reader].stage;
            if (!stage.takes(fill.array)) continue;
            if (!stage.has_pitches_of(fill.array)) return false;
            for (const Reach::Read& read : stage.reach.all_reads) {
                if (read.array != fill.array) continue;
                links.back().readers.push_back(static_cast<int>(inputs.size()));
                inputs.push_back({reader, links.back().outputs.back(), &read});
            }
        }
    }
    return true;
}

/// Finds how the link moves with the last one. Fails if strips would share too much of it.
bool Chain::probe(Link& link, std::size_t first_input) {
    const Box range = link.stage->grid->range();
    std::vector<Reach::Interval> intervals;
    double worst = 0;
    for (std::size_t i = 0; i < link.probes.size(); ++i) {
        for (const Input& input : std::span(inputs).subspan(first_input)) {
            const Link& reader = links[input.link];
            if (reader.probes[i].is_empty()) continue;
            reader.stage->reach.evaluate(reader.probes[i], intervals);
            link.probes[i] = hull(link.probes[i], needed_for(input, intervals));
        }
        link.probes[i] = overlap(link.probes[i], range);
        const double fair_share =
            points_in(links.front().probes[i]) / points_in(links.front().extent);
        if (fair_share == 0) return false;
        worst = std::max(worst, points_in(link.probes[i]) / points_in(range) / fair_share - 1);
    }
    const auto share_along = [&](int axis) {
        return static_cast<double>(link.probes[1].length(axis)) /
               static_cast<double>(range.length(axis));
    };
    link.axis = std::ranges::min({2, 1, 0}, {}, [&](int axis) {
        return range.length(axis) < shortest_axis_to_move_along && axis > 0 ? 2 : share_along(axis);
    });
    // Down a few columns at a time, it would use neither its lanes nor its cache lines well.
    if (worst > greatest_overlap || !link.is_followed[link.axis] ||
        link.axis < slowest_long_axis(range))
        return false;
    repeated = std::max(repeated, worst);
    return true;
}

} // namespace Bacon::inline BACON_ABI::detail
