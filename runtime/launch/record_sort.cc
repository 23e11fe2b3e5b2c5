#include "launch/record_sort.hh"

#include "launch/record_runs.hh"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Key = std::uint64_t;

constexpr int max_digit_bits = 10;
constexpr std::size_t few = 16;

/// A stable radix sort from the greatest digit. Each thread of a CPU pushes nearly in order, so
/// after one pass most buckets need no other.
template <class Size>
class Sorter {
  public:
    explicit Sorter(Size element_bytes) : element_bytes(element_bytes) {}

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

} // namespace

void sort_records(char* records, char* spare, std::size_t count, std::size_t element_bytes,
                  char* sorted) {
    if (merge_runs(records, count, element_bytes, sorted)) return;
    with_known_size(element_bytes,
                    [&](auto size) { Sorter(size).sort(records, spare, count, sorted); });
}

} // namespace Bacon::inline BACON_ABI::detail
