#include "cluster/byte_set.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {

ByteSet::ByteSet(std::size_t begin, std::size_t end) {
    if (begin < end) runs.push_back({begin, end});
}

ByteSet::ByteSet(std::vector<ByteRun> any_runs) {
    std::ranges::sort(any_runs, {}, &ByteRun::begin);
    for (const ByteRun& run : any_runs) {
        if (run.begin >= run.end) continue;
        if (runs.empty() || runs.back().end < run.begin)
            runs.push_back(run);
        else
            runs.back().end = std::max(runs.back().end, run.end);
    }
}

std::size_t ByteSet::size() const {
    std::size_t bytes = 0;
    for (const ByteRun& run : runs) bytes += run.size();
    return bytes;
}

bool ByteSet::meets(const ByteRun& run) const {
    const auto next = std::ranges::upper_bound(runs, run.begin, {}, &ByteRun::end);
    return next != runs.end() && std::max(next->begin, run.begin) < run.end;
}

bool ByteSet::holds(const ByteRun& run) const {
    const auto next = std::ranges::upper_bound(runs, run.begin, {}, &ByteRun::end);
    return next != runs.end() && next->begin <= run.begin && run.end <= next->end;
}

ByteSet ByteSet::operator|(const ByteSet& other) const {
    std::vector<ByteRun> both = runs;
    both.insert(both.end(), other.begin(), other.end());
    return ByteSet(std::move(both));
}

ByteSet ByteSet::operator&(const ByteSet& other) const {
    ByteSet common;
    for (auto a = begin(), b = other.begin(); a != end() && b != other.end();) {
        const ByteRun both{std::max(a->begin, b->begin), std::min(a->end, b->end)};
        if (both.begin < both.end) common.runs.push_back(both);
        ++(a->end < b->end ? a : b);
    }
    return common;
}

ByteSet ByteSet::operator-(const ByteSet& other) const {
    ByteSet rest;
    auto next = other.begin();
    for (ByteRun run : runs) {
        while (next != other.end() && next->end <= run.begin) ++next;
        for (auto cut = next; cut != other.end() && cut->begin < run.end; ++cut) {
            if (run.begin < cut->begin) rest.runs.push_back({run.begin, cut->begin});
            run.begin = cut->end;
        }
        if (run.begin < run.end) rest.runs.push_back(run);
    }
    return rest;
}

} // namespace Bacon::inline BACON_ABI::detail
