#include "cluster/ledger.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::size_t first_byte(const Holding& holding) { return holding.bytes.begin; }

/// The parts of the holdings that lie within `bytes`.
std::vector<Holding> within(const std::vector<Holding>& holdings, const ByteSet& bytes) {
    std::vector<Holding> parts;
    for (const ByteRun& run : bytes) {
        auto next = std::ranges::upper_bound(holdings, run.begin, {},
                                             [](const Holding& held) { return held.bytes.end; });
        for (; next != holdings.end() && next->bytes.begin < run.end; ++next) {
            parts.push_back(
                {{std::max(next->bytes.begin, run.begin), std::min(next->bytes.end, run.end)},
                 next->owner});
        }
    }
    return parts;
}

} // namespace

std::optional<Writes> Writes::of(std::span<const ByteSet> by_rank, int me) {
    Writes writes{.holdings = {}, .all = {}, .mine = by_rank[me]};
    std::vector<ByteRun> runs;
    std::size_t bytes = 0;
    for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
        for (const ByteRun& run : by_rank[rank]) writes.holdings.push_back({run, rank});
        runs.insert(runs.end(), by_rank[rank].begin(), by_rank[rank].end());
        bytes += by_rank[rank].size();
    }
    std::ranges::sort(writes.holdings, {}, first_byte);
    writes.all = ByteSet(std::move(runs));
    return writes.all.size() == bytes ? std::optional(std::move(writes)) : std::nullopt;
}

std::vector<Holding> Ledger::borrow(const ByteSet& needed) {
    const ByteSet lacking = needed & missing;
    missing = missing - lacking;
    return within(owned.holdings, lacking);
}

ByteSet Ledger::lend(int rank, const ByteSet& needed) {
    const ByteSet asked = needed & owned.mine;
    if (asked.is_empty()) return {};
    ByteSet& has = lent[rank];
    ByteSet lacking = asked - has;
    has = has | asked;
    return lacking;
}

void Ledger::note(const Writes& writes) {
    replace(writes.all, writes.holdings);
    owned.all = owned.all | writes.all;
    owned.mine = owned.mine | writes.mine;
    missing = missing | (writes.all - writes.mine);
    uncleared = uncleared - writes.all;
}

bool Ledger::note_store(const ByteRun& run) {
    if (missing.holds(run)) return false;
    if (owned.mine.holds(run) && lent.empty()) return true;
    const ByteSet stored(run.begin, run.end);
    for (auto& [rank, has] : lent) has = has - stored;
    missing = missing | ((stored & owned.all) - owned.mine);
    uncleared = uncleared - stored;
    return !missing.holds(run);
}

void Ledger::note_usual(const Writes& shares) {
    const Writes earlier = owned;
    note(shares);
    note(earlier);
}

void Ledger::forget_owners(const ByteSet& bytes) { replace(bytes, {}); }

/// Joins neighbours of one owner, so that a borrower's runs are the same as the lender's.
void Ledger::replace(const ByteSet& bytes, std::span<const Holding> holdings) {
    owned.all = owned.all - bytes;
    owned.mine = owned.mine - bytes;
    missing = missing - bytes;
    for (auto& [rank, has] : lent) has = has - bytes;
    std::erase_if(lent, [](const auto& entry) { return entry.second.is_empty(); });

    const std::vector<Holding> kept = within(owned.holdings, owned.all);
    std::vector<Holding>& all = owned.holdings;
    all.resize(kept.size() + holdings.size());
    std::ranges::merge(kept, holdings, all.begin(), {}, first_byte, first_byte);
    std::size_t count = 0;
    for (const Holding& next : all) {
        Holding* last = count > 0 ? &all[count - 1] : nullptr;
        if (last && last->owner == next.owner && last->bytes.end == next.bytes.begin)
            last->bytes.end = next.bytes.end;
        else
            all[count++] = next;
    }
    all.resize(count);
}

} // namespace Bacon::inline BACON_ABI::detail
