#include "cluster/merge.hh"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t least_round_bytes = 1 << 20; // Small enough to stay in a cache.
constexpr std::size_t most_round_bytes = 32 << 20;
constexpr std::size_t round_bytes_per_rank = 128 << 10;
constexpr std::size_t line_bytes = 64;
/// Ranks whose elements alternate send the same lines. Past this many copies, merging is given up.
constexpr std::size_t most_copies = 16;

/// A whole number of `unit`s. Each round has a latency that grows with the ranks.
std::size_t round_bytes(const Ranks& ranks, std::size_t unit) {
    const std::size_t wanted =
        std::clamp(ranks.size * round_bytes_per_rank, least_round_bytes, most_round_bytes);
    return std::max(unit, wanted / unit * unit);
}

/// One round, in which every rank sends its bytes to all.
class Round {
  public:
    explicit Round(Ranks& ranks) : ranks(ranks), counts(ranks.size), offsets(ranks.size) {}

    void exchange(const char* mine, const std::vector<std::int64_t>& sizes) {
        std::ranges::copy(sizes, counts.begin());
        std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
        all.resize(std::max<std::size_t>(all.size(), offsets.back() + counts.back() + 1));
        std::copy_n(mine, counts[ranks.rank], all.data() + offsets[ranks.rank]);
        ranks.gather(all.data(), counts.data(), offsets.data());
    }

    template <class Visit>
    void for_each_other(Visit visit) const {
        for (int rank = 0; rank < ranks.size; ++rank)
            if (rank != ranks.rank)
                visit(std::span<const char>(all).subspan(offsets[rank], counts[rank]));
    }

  private:
    Ranks& ranks;
    std::vector<int> counts;
    std::vector<int> offsets;
    std::vector<char> all;
};

/// Precedes its bytes in a message.
struct Run {
    std::uint32_t offset;
    std::uint32_t bytes;
};

/// A stretch of an array, now and before the launch. It is compared in lines of whole elements.
class Piece {
  public:
    Piece(std::span<char> now, const char* before, std::size_t element, std::size_t line)
        : now(now), before(before), element(element), line(line) {}

    /// The runs of lines that have changed.
    void encode(std::vector<char>& message) const {
        message.clear();
        for (std::size_t start = skip(0, false); start < now.size();) {
            const std::size_t end = skip(start, true);
            const Run run{static_cast<std::uint32_t>(start),
                          static_cast<std::uint32_t>(end - start)};
            const auto* header = reinterpret_cast<const char*>(&run);
            message.insert(message.end(), header, header + sizeof run);
            message.insert(message.end(), now.data() + start, now.data() + end);
            start = skip(end, false);
        }
    }

    /// False at the first conflict.
    [[nodiscard]] bool apply(std::span<const char> message) const {
        while (!message.empty()) {
            Run run{};
            std::memcpy(&run, message.data(), sizeof run);
            if (!merge(run.offset, message.subspan(sizeof run, run.bytes))) return false;
            message = message.subspan(sizeof run + run.bytes);
        }
        return true;
    }

  private:
    [[nodiscard]] bool has_changed(std::size_t offset, std::size_t bytes) const {
        return std::memcmp(now.data() + offset, before + offset, bytes) != 0;
    }

    /// Passes over lines that have changed, or over those that have not.
    [[nodiscard]] std::size_t skip(std::size_t offset, bool changed) const {
        while (offset < now.size() &&
               has_changed(offset, std::min(line, now.size() - offset)) == changed)
            offset += line;
        return std::min(offset, now.size());
    }

    /// Takes what this rank has left alone whole, and halves the rest down to single elements.
    [[nodiscard]] bool merge(std::size_t offset, std::span<const char> theirs) const {
        const auto matches = [&](const char* bytes) {
            return std::memcmp(bytes + offset, theirs.data(), theirs.size()) == 0;
        };
        if (!has_changed(offset, theirs.size())) {
            std::ranges::copy(theirs, now.data() + offset);
            return true;
        }
        if (matches(before) || matches(now.data())) return true;
        const std::size_t half = theirs.size() / element / 2 * element;
        return half != 0 && merge(offset, theirs.first(half)) &&
               merge(offset + half, theirs.subspan(half));
    }

    std::span<char> now;
    const char* before;
    std::size_t element;
    std::size_t line;
};

std::size_t total(const std::vector<std::int64_t>& sizes) {
    return std::reduce(sizes.begin(), sizes.end());
}

} // namespace

bool merge_changes(const Agreement& agreement, std::span<char> array, const char* before,
                   std::size_t element_bytes) noexcept {
    if (array.empty()) return true;
    const std::size_t line = (line_bytes + element_bytes - 1) / element_bytes * element_bytes;
    const std::size_t step = round_bytes(agreement.ranks, line);
    const std::vector<char> zeros(before ? 0 : std::min(step, array.size()));
    Round round(agreement.ranks);
    std::vector<char> message;
    bool is_sound = true;
    for (std::size_t start = 0; start < array.size(); start += step) {
        const Piece piece(array.subspan(start, std::min(step, array.size() - start)),
                          before ? before + start : zeros.data(), element_bytes, line);
        piece.encode(message);
        const std::vector<std::int64_t> sizes =
            agreement.gather(is_sound ? std::ssize(message) : -1);
        if (std::ranges::min(sizes) < 0 || total(sizes) > most_copies * step) return false;
        round.exchange(message.data(), sizes);
        round.for_each_other(
            [&](std::span<const char> theirs) { is_sound = is_sound && piece.apply(theirs); });
    }
    return total(agreement.gather(!is_sound)) == 0;
}

bool is_short_enough_to_merge(const Ranks& ranks, std::size_t bytes) {
    // A message is under twice as long as what it is about.
    const std::size_t step = round_bytes(ranks, 1);
    return 2 * std::min(bytes, step) * ranks.size <= most_copies * step;
}

void merge_records(const Agreement& agreement, char* records, std::vector<std::int64_t> counts,
                   std::size_t record_bytes) noexcept {
    Ranks& ranks = agreement.ranks;
    const auto quota = static_cast<std::int64_t>(
        std::max<std::size_t>(1, round_bytes(ranks, record_bytes) / record_bytes / ranks.size) *
        record_bytes);
    const char* unsent = records;
    char* end = records + counts[ranks.rank];
    Round round(ranks);
    std::vector<std::int64_t> sizes(ranks.size);
    while (total(counts) != 0) {
        for (int rank = 0; rank < ranks.size; ++rank)
            counts[rank] -= sizes[rank] = std::min(counts[rank], quota);
        round.exchange(unsent, sizes);
        unsent += sizes[ranks.rank];
        round.for_each_other(
            [&](std::span<const char> theirs) { end = std::ranges::copy(theirs, end).out; });
    }
}

} // namespace Bacon::inline BACON_ABI::detail
