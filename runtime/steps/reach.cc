// An interval is empty if its low end is above its high one. Doubles hold every `int` exactly.
#include <Bacon/detail/Reach.hh>

#include <algorithm>
#include <climits>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Interval = Reach::Interval;

constexpr Interval everything{-HUGE_VAL, HUGE_VAL};
constexpr Interval nothing{HUGE_VAL, -HUGE_VAL};

bool is_empty(Interval a) { return a.low > a.high; }

bool fits_int(Interval a) { return a.low >= INT_MIN && a.high <= INT_MAX; }

Interval as_int(Interval a) {
    return fits_int(a) ? Interval{static_cast<double>(static_cast<int>(a.low)),
                                  static_cast<double>(static_cast<int>(a.high))}
                       : everything;
}

/// A double holds such a number exactly, and so no `long` has wrapped on the way to it.
Interval as_long(Interval a) {
    constexpr double largest = 1ULL << 52;
    return a.low >= -largest && a.high <= largest ? a : everything;
}

/// Wide enough for a few roundings to `float`, and for one to zero.
Interval as_float(Interval a) {
    constexpr double largest = 1e30;
    constexpr double error = 1e-6;
    if (!(a.low >= -largest && a.high <= largest)) return everything;
    const auto raised = [](double end) {
        return end == 0 ? 0 : end + std::max(std::abs(end) * error, 1 / largest);
    };
    return {-raised(-a.low), raised(a.high)};
}

bool is_finite(Interval a) { return a.low > -HUGE_VAL && a.high < HUGE_VAL; }

Interval sum(Interval a, Interval b) { return {a.low + b.low, a.high + b.high}; }

template <class Operation>
Interval at_corners(Interval a, Interval b, Operation operation) {
    if (!is_finite(a) || !is_finite(b)) return everything;
    const auto [low, high] = std::minmax({operation(a.low, b.low), operation(a.low, b.high),
                                          operation(a.high, b.low), operation(a.high, b.high)});
    return {low, high};
}

Interval quotient(Interval a, Interval b) {
    return b.low <= 0 && b.high >= 0 ? everything : at_corners(a, b, std::divides());
}

Interval modulo(Interval a, Interval b) {
    if (b.low <= 0 || !fits_int(b)) return everything;
    if (a.low < 0) return {1 - b.high, b.high - 1};
    if (b.low != b.high || !fits_int(a)) return {0, b.high - 1};
    const double start = std::floor(a.low / b.low) * b.low;
    return a.high - start < b.low ? Interval{a.low - start, a.high - start}
                                  : Interval{0, b.high - 1};
}

} // namespace

int Reach::make(const Node& node) {
    nodes.push_back(node);
    return static_cast<int>(nodes.size()) - 1;
}

void Reach::check(int small, int big, int gap) { checks.push_back({small, big, gap}); }

int Reach::between(double low, double high) {
    const bool is_known = !std::isnan(low) && low != HUGE_VAL && high != -HUGE_VAL;
    return make({Kind::between, 0, 0, 0, is_known ? Interval{low, high} : everything});
}

void Reach::reads(Buffer& array, std::initializer_list<int> indices) {
    Read& read = all_reads.emplace_back(Read{&array, {-1, -1, -1}});
    std::ranges::copy_backward(indices, read.indices.end());
}

void Reach::fills(Buffer& array, std::initializer_list<int> indices) {
    Fill& fill = all_fills.emplace_back(Fill{&array, {-1, -1, -1}, {}});
    std::size_t dimension = 3 - indices.size() / 2;
    for (const int* pair = indices.begin(); pair != indices.end(); pair += 2, ++dimension) {
        fill.axes[dimension] = pair[0];
        fill.shifts[dimension] = pair[1];
    }
}

void Reach::touches(Buffer& array, std::initializer_list<int> numbers) {
    const int* next = numbers.begin();
    Touch touch{&array, static_cast<Use>(next[0]), next[1], next[2], 0, {}};
    for (next += 3; next != numbers.end(); ++next) touch.indices[touch.rank++] = *next;
    all_touches.push_back(touch);
}

void Reach::rename(const Buffer& array, Buffer& as) {
    const auto update = [&](auto& all) {
        for (auto& each : all) each.array = each.array == &array ? &as : each.array;
    };
    update(all_reads);
    update(all_fills);
    update(all_touches);
}

void Reach::clear(bool wanted) {
    is_wanted = wanted;
    all_touches.clear();
    nodes.clear();
    checks.clear();
    all_reads.clear();
    all_fills.clear();
}

[[gnu::always_inline]] inline Interval Reach::combined(const Node& node, Interval a, Interval b) {
    if (node.kind == Kind::either)
        return is_empty(a)   ? b
               : is_empty(b) ? a
                             : Interval{std::min(a.low, b.low), std::max(a.high, b.high)};
    if (is_empty(a) || is_empty(b)) return nothing;
    const auto of_ints = [&](Interval result) {
        return fits_int(a) && fits_int(b) ? as_int(result) : everything;
    };
    const auto floor = [](Interval x) { return Interval{std::floor(x.low), std::floor(x.high)}; };
    switch (node.kind) {
    case Kind::add:
        return fits_int(a) && fits_int(b) && fits_int(sum(a, b)) ? sum(a, b) : everything;
    case Kind::multiply: return of_ints(at_corners(a, b, std::multiplies()));
    case Kind::divide: return of_ints(quotient(a, b));
    case Kind::remainder: return modulo(a, b);
    case Kind::halve:
        return of_ints(floor({a.low / (1 << node.number), a.high / (1 << node.number)}));
    case Kind::truncate: return as_int(a);
    case Kind::as_unsigned: return a.low < 0 ? Interval{0, HUGE_VAL} : a;
    case Kind::mask: return b.low < 0 ? everything : Interval{0, b.high};
    case Kind::add_longs: return as_long(sum(as_long(a), as_long(b)));
    case Kind::multiply_longs: return as_long(at_corners(a, b, std::multiplies()));
    case Kind::add_floats: return as_float(sum(a, b));
    case Kind::multiply_floats: return as_float(at_corners(a, b, std::multiplies()));
    case Kind::divide_floats: return as_float(quotient(a, b));
    case Kind::floor: return floor(a);
    case Kind::minimum: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Kind::maximum: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Kind::at_least: return {std::max(a.low, b.low + node.number), a.high};
    case Kind::is_below:
        return {a.high + node.number <= b.low ? 1.0 : 0.0,
                a.low + node.number <= b.high ? 1.0 : 0.0};
    case Kind::provided: return b.high >= 1 ? a : nothing;
    default: return {a.low, std::min(a.high, b.high - node.number)};
    }
}

Interval Reach::result_of(const Node& node, Interval a, Interval b) { return combined(node, a, b); }

void Reach::evaluate(const Box& instances, std::vector<Interval>& intervals) const {
    intervals.resize(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Node& node = nodes[i];
        if (node.kind == Kind::axis) {
            intervals[i] = {static_cast<double>(instances.begin[node.number]),
                            static_cast<double>(instances.end[node.number] - 1)};
        } else if (node.kind == Kind::between) {
            intervals[i] = node.given;
        } else {
            intervals[i] = combined(node, intervals[node.a], intervals[node.b]);
        }
    }
}

void Reach::keep_only_reads() {
    std::vector<Interval> fixed;
    evaluate({}, fixed);
    std::vector<bool> moves(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Node& node = nodes[i];
        moves[i] = node.kind == Kind::axis ||
                   (node.kind != Kind::between && (moves[node.a] || moves[node.b]));
    }
    const std::vector<Node> all = std::exchange(nodes, {});
    std::vector<int> names(all.size(), -1);
    const auto keep = [&](const auto& self, int old) -> int {
        if (names[old] >= 0) return names[old];
        Node node = moves[old] ? all[old] : Node{Kind::between, 0, 0, 0, fixed[old]};
        if (node.kind != Kind::axis && node.kind != Kind::between)
            node = {node.kind, self(self, node.a), self(self, node.b), node.number};
        return names[old] = make(node);
    };
    for (Read& read : all_reads)
        for (int& index : read.indices) index = index < 0 ? index : keep(keep, index);
    checks.clear();
}

bool Reach::cannot_fault(const Box& instances) const {
    std::vector<Interval> intervals;
    evaluate(instances, intervals);
    return std::ranges::all_of(checks, [&](const Check& check) {
        const Interval small = intervals[check.small];
        const Interval big = intervals[check.big];
        return is_empty(small) || is_empty(big) ||
               (small.high < INT_MAX && small.high + check.gap <= big.low);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
