#include "launch/record_sort.hh"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <queue>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Key = std::uint64_t;

constexpr int max_digit_bits = 10;
constexpr std::size_t few = 16;
constexpr std::size_t shortest_usual_run = 16;

/// Records that are in order, and the key of the first.
struct Run {
    Key key;
    std::size_t first, end;

    friend auto operator<=>(const Run&, const Run&) = default;
};

/// A stable radix sort from the greatest digit. Each thread of a CPU pushes nearly in order, so
/// after one pass most buckets need no other. `Size` is a constant for the common sizes of
/// element, which makes each copy one instruction.
template <class Size>
class Sorter {
  public:
    explicit Sorter(Size element_bytes) : element_bytes(element_bytes) {}

    /// Most records come in long runs, each of which fits between two others. Says whether they
    /// did.
    bool merge_runs(const char* records, std::size_t count, char* sorted) const {
        std::vector<Run> runs;
        for (std::size_t first = 0, end = 1; first < count; first = end++) {
            while (end < count && key(records, end - 1) <= key(records, end)) ++end;
            if (runs.size() > count / shortest_usual_run) return false;
            runs.push_back({key(records, first), first, end});
        }
        std::priority_queue waiting(std::greater<Run>(), std::move(runs));
        for (std::size_t turns = 0; !waiting.empty(); ++turns) {
            if (turns > 2 * count / shortest_usual_run) return false;
            Run run = waiting.top();
            waiting.pop();
            const Run next = waiting.empty() ? Run{UINT64_MAX, count, count} : waiting.top();
            // Of equal keys, the earlier record goes first.
            const Key limit = next.key - (next.first < run.first ? 1 : 0);
            do {
                std::memcpy(sorted, records + run.first * stride() + sizeof(Key), element_bytes);
                sorted += element_bytes;
            } while (++run.first < run.end && (run.key = key(records, run.first)) <= limit);
            if (run.first < run.end) waiting.push(run);
        }
        return true;
    }

    void sort(char* records, char* spare, std::size_t count, char* sorted) const {
        const int bits = unsorted_bits(records, count);
        if (bits == 0 || count <= few) {
            for (std::size_t i = 0; i < count; ++i) {
                const std::size_t slot = bits == 0 ? i : rank(records, count, i);
                std::memcpy(sorted + slot * element_bytes, records + i * stride() + sizeof(Key),
                            element_bytes);
            }
            return;
        }
        const int digit_bits =
            std::min({bits, max_digit_bits, static_cast<int>(std::bit_width(count)) - 1});
        std::size_t start = 0;
        for (const std::size_t end :
             distribute(records, count, bits - digit_bits, digit_bits, spare)) {
            sort(spare + start * stride(), records + start * stride(), end - start,
                 sorted + start * element_bytes);
            start = end;
        }
    }

  private:
    [[nodiscard]] std::size_t stride() const { return record_bytes(element_bytes); }

    Key key(const char* records, std::size_t index) const {
        Key value = 0;
        std::memcpy(&value, records + index * stride(), sizeof value);
        return value;
    }

    /// How many of the keys' low bits differ; none if the records are in order already.
    int unsorted_bits(const char* records, std::size_t count) const {
        Key differing = 0;
        bool in_order = true;
        for (std::size_t i = 1; i < count; ++i) {
            differing |= key(records, i - 1) ^ key(records, i);
            in_order &= key(records, i - 1) <= key(records, i);
        }
        return in_order ? 0 : static_cast<int>(std::bit_width(differing));
    }

    std::size_t rank(const char* records, std::size_t count, std::size_t index) const {
        std::size_t before = 0;
        for (std::size_t i = 0; i < count; ++i)
            before += key(records, i) < key(records, index) + (i < index);
        return before;
    }

    /// Copies the records to `buckets` by one digit, and gives the end of each bucket.
    std::vector<std::uint32_t> distribute(const char* records, std::size_t count, int shift,
                                          int bits, char* buckets) const {
        const Key mask = (1U << bits) - 1;
        std::vector<std::uint32_t> slots(mask + 1);
        for (std::size_t i = 0; i < count; ++i) ++slots[key(records, i) >> shift & mask];
        std::exclusive_scan(slots.begin(), slots.end(), slots.begin(), 0U);
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(buckets + slots[key(records, i) >> shift & mask]++ * stride(),
                        records + i * stride(), stride());
        return slots;
    }

    Size element_bytes;
};

template <std::size_t bytes>
constexpr std::integral_constant<std::size_t, bytes> constant;

} // namespace

void sort_records(char* records, char* spare, std::size_t count, std::size_t element_bytes,
                  char* sorted) {
    const auto sort = [&](auto size) {
        const Sorter sorter(size);
        if (!sorter.merge_runs(records, count, sorted)) sorter.sort(records, spare, count, sorted);
    };
    switch (element_bytes) {
    case 4: return sort(constant<4>);
    case 8: return sort(constant<8>);
    case 16: return sort(constant<16>);
    default: return sort(element_bytes);
    }
}

} // namespace Bacon::inline BACON_ABI::detail
