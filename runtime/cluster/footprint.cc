#include "cluster/footprint.hh"

#include "steps/boxes.hh"

#include <bit>
#include <climits>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Kind = Reach::Kind;

bool has_operands(const Reach::Node& node) {
    return node.kind != Kind::axis && node.kind != Kind::between;
}

/// Adds what is left of each number after taking out the multiple below it, times `sign`.
void add_wrapped(IntervalSet& set, Reach::Interval a, double modulus, double sign) {
    if (a.low > a.high) return;
    const auto add = [&](double low, double high) {
        set.add(sign > 0 ? Reach::Interval{low, high} : Reach::Interval{-high, -low});
    };
    if (a.high - a.low >= modulus) return add(0, modulus - 1);
    const double start = std::floor(a.low / modulus) * modulus;
    add(a.low - start, std::min(a.high - start, modulus - 1));
    add(0, a.high - start - modulus);
}

/// Requires: neither is empty.
void add_result(IntervalSet& set, const Reach::Node& node, Reach::Interval a, Reach::Interval b) {
    const bool is_plain =
        b.low == b.high && b.low > 0 && b.low <= INT_MAX && a.low >= INT_MIN && a.high <= INT_MAX;
    if (node.kind == Kind::remainder && is_plain) {
        add_wrapped(set, {std::max(a.low, 0.0), a.high}, b.low, 1);
        add_wrapped(set, {std::max(-a.high, 1.0), -a.low}, b.low, -1);
    } else if (node.kind == Kind::mask && is_plain &&
               std::has_single_bit(static_cast<std::uint64_t>(b.low) + 1)) {
        add_wrapped(set, a, b.low + 1, 1);
    } else {
        set.add(Reach::result_of(node, a, b));
    }
}

/// The indices from `first` up to `end`.
struct Stretch {
    std::int64_t first, end;
};

/// An index outside its extent is a fault, and touches nothing.
std::vector<Stretch> valid_indices(const IntervalSet& set, std::int64_t extent) {
    std::vector<Stretch> valid;
    for (const Reach::Interval& part : set) {
        const double low = std::max(std::floor(part.low), 0.0);
        const double high = std::min(std::ceil(part.high), static_cast<double>(extent - 1));
        if (low <= high)
            valid.push_back({static_cast<std::int64_t>(low), static_cast<std::int64_t>(high) + 1});
    }
    return valid;
}

} // namespace

void IntervalSet::add(Reach::Interval interval) {
    if (interval.low > interval.high) return;
    int place = count++;
    for (; place > 0 && parts[place - 1].low > interval.low; --place)
        parts[place] = parts[place - 1];
    parts[place] = interval;
    while (count > 1) {
        const auto gap_after = [&](int i) { return parts[i + 1].low - parts[i].high; };
        int nearest = 0;
        for (int i = 1; i + 1 < count; ++i)
            nearest = gap_after(i) < gap_after(nearest) ? i : nearest;
        if (gap_after(nearest) > 0 && count <= most_parts) break;
        parts[nearest].high = std::max(parts[nearest].high, parts[nearest + 1].high);
        std::copy(&parts[nearest + 1] + 1, parts.data() + count--, &parts[nearest + 1]);
    }
}

Footprint::Footprint(const Reach& accesses, int axis) : accesses(accesses), axis(axis) {
    for (const Reach::Node& node : accesses.nodes) {
        moves.push_back(has_operands(node) ? moves[node.a] || moves[node.b]
                                           : node.kind == Kind::axis && node.number == axis);
    }
}

void Footprint::evaluate(const Box& instances) {
    values.assign(accesses.nodes.size(), {});
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Reach::Node& node = accesses.nodes[i];
        IntervalSet& set = values[i];
        if (node.kind == Kind::between) {
            set.add(node.given);
        } else if (node.kind == Kind::axis) {
            set.add({static_cast<double>(instances.begin[node.number]),
                     static_cast<double>(instances.end[node.number] - 1)});
        } else if (node.kind == Kind::either) {
            set = values[node.a];
            for (const Reach::Interval& part : values[node.b]) set.add(part);
        } else {
            for (const Reach::Interval& a : values[node.a])
                for (const Reach::Interval& b : values[node.b]) add_result(set, node, a, b);
        }
    }
}

/// What the axis is divided by, as `$dep` is in a range of four axes; or else 1.
std::int64_t Footprint::period() const {
    double longest = 1;
    for (const Reach::Node& node : accesses.nodes) {
        if (node.kind != Kind::remainder || !moves[node.a] ||
            accesses.nodes[node.a].kind != Kind::axis || values[node.b].is_empty())
            continue;
        const double divisor = values[node.b].begin()->high;
        if (divisor <= INT_MAX) longest = std::max(longest, divisor);
    }
    return static_cast<std::int64_t>(longest);
}

/// A quotient and its remainder are bounded apart, which is tight only for whole periods, or within
/// one.
void Footprint::find(const Box& instances,
                     const std::function<void(const Reach::Touch&, ByteRun)>& visit) {
    if (instances.is_empty()) return;
    evaluate(instances);
    const std::int64_t unit = period();
    const std::int64_t begin = instances.begin[axis];
    const std::int64_t end = instances.end[axis];
    const std::int64_t first_whole = std::min(round_up(begin, unit), end);
    const std::array borders{begin, first_whole, std::max(end / unit * unit, first_whole), end};
    for (int i = 0; i < 3; ++i) {
        if (borders[i] == borders[i + 1]) continue;
        if (unit > 1) evaluate(slice(instances, axis, borders[i], borders[i + 1]));
        for (const Reach::Touch& touch : accesses.all_touches)
            find_runs(touch, [&](ByteRun run) { visit(touch, run); });
    }
}

void Footprint::find_runs(const Reach::Touch& touch,
                          const std::function<void(ByteRun)>& visit) const {
    if (touch.guard >= 0 &&
        (values[touch.guard].is_empty() || values[touch.guard].end()[-1].high < 1))
        return;
    const auto& array = static_cast<const ArrayBuffer&>(*touch.array);
    if (touch.bytes > 0) {
        for (const auto [first, end] :
             valid_indices(values[touch.indices[0]], static_cast<std::int64_t>(array.bytes()))) {
            visit({static_cast<std::size_t>(first),
                   std::min<std::size_t>(end - 1 + touch.bytes, array.bytes())});
        }
        return;
    }
    if (touch.rank != array.rank()) return visit({0, array.bytes()});

    // Runs take in all of the dimensions after the one that the slab cuts.
    std::array<std::vector<Stretch>, 4> indices;
    std::array<std::int64_t, 4> counts{};
    int cut = -1;
    for (std::int64_t i = 0, runs = 1; i < touch.rank; runs *= counts[i++]) {
        indices[i] = valid_indices(values[touch.indices[i]], array.extents[i]);
        for (const auto [first, end] : indices[i]) counts[i] += end - first;
        if (counts[i] == 0) return;
        if (runs <= most_runs_in_a_slab && moves[touch.indices[i]] && counts[i] < array.extents[i])
            cut = static_cast<int>(i);
    }
    if (cut < 0)
        for (cut = 0; cut + 1 < touch.rank && counts[cut] == 1;) ++cut;
    std::size_t pitch = array.element_bytes();
    for (int i = cut + 1; i < touch.rank; ++i) pitch *= array.extents[i];
    const auto descend = [&](const auto& self, int dimension, std::size_t outer) -> void {
        const std::size_t start = outer * array.extents[dimension];
        for (const auto [first, end] : indices[dimension]) {
            if (dimension == cut) visit({(start + first) * pitch, (start + end) * pitch});
            for (std::int64_t i = first; i < end && dimension < cut; ++i)
                self(self, dimension + 1, start + i);
        }
    };
    descend(descend, 0, 0);
}

std::optional<Footprint::Track> Footprint::track_of(const Reach::Touch& touch, const Box& range) {
    const auto& array = static_cast<const ArrayBuffer&>(*touch.array);
    const std::int64_t last = range.end[axis] - 1;
    int i = 0;
    while (i < touch.rank && !moves[touch.indices[i]]) ++i;
    if (i == touch.rank || last == 0 || (touch.bytes == 0 && touch.rank != array.rank())) return {};
    const auto least_at = [&](std::int64_t position) {
        evaluate(slice(range, axis, position, position + 1));
        const IntervalSet& index = values[touch.indices[i]];
        return index.is_empty() ? HUGE_VAL : index.begin()->low;
    };
    const double start = least_at(0);
    const double step = (least_at(last) - start) / static_cast<double>(last);
    if (!(std::abs(start) <= INT_MAX && step >= 1 && step <= INT_MAX) || step != std::floor(step))
        return {};
    return Track{static_cast<std::int64_t>(start), static_cast<std::int64_t>(step),
                 touch.bytes > 0 ? static_cast<std::int64_t>(array.bytes()) : array.extents[i]};
}

} // namespace Bacon::inline BACON_ABI::detail
