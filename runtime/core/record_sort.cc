#include "core/record_sort.hh"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr int max_digit_bits = 10;

std::uint64_t key_of(const char* record) {
    std::uint64_t key = 0;
    std::memcpy(&key, record, sizeof key);
    return key;
}

/// A radix sort from the least digit. `Size` is a constant for the common sizes of element, so
/// that each copy is one instruction.
template <class Size>
class Sorter {
  public:
    Sorter(std::size_t count, Size element_bytes) : count(count), element_bytes(element_bytes) {}

    void sort(char* records, char* spare, char* sorted) const {
        const int bits = unsorted_bits(records);
        const int passes = std::max(1, (bits + max_digit_bits - 1) / max_digit_bits);
        const int digit_bits = (bits + passes - 1) / passes;
        for (int pass = 0; pass + 1 < passes; ++pass) {
            distribute(records, pass * digit_bits, digit_bits,
                       [&](const char* record, std::size_t slot) {
                           std::memcpy(spare + slot * stride(), record, stride());
                       });
            std::swap(records, spare);
        }
        distribute(records, (passes - 1) * digit_bits, digit_bits,
                   [&](const char* record, std::size_t slot) {
                       std::memcpy(sorted + slot * element_bytes, record + sizeof(std::uint64_t),
                                   element_bytes);
                   });
    }

  private:
    [[nodiscard]] std::size_t stride() const { return record_bytes(element_bytes); }

    /// How many of the keys' low bits differ; none if the records are in order already.
    int unsorted_bits(const char* records) const {
        std::uint64_t differing = 0;
        bool in_order = true;
        for (std::size_t i = 1; i < count; ++i) {
            const std::uint64_t before = key_of(records + (i - 1) * stride());
            const std::uint64_t key = key_of(records + i * stride());
            differing |= before ^ key;
            in_order &= before <= key;
        }
        return in_order ? 0 : static_cast<int>(std::bit_width(differing));
    }

    template <class Place>
    void distribute(const char* records, int shift, int bits, Place place) const {
        const std::uint64_t mask = (1U << bits) - 1;
        const char* end = records + count * stride();
        std::vector<std::uint32_t> slots(mask + 1);
        for (const char* record = records; record != end; record += stride())
            ++slots[key_of(record) >> shift & mask];
        std::exclusive_scan(slots.begin(), slots.end(), slots.begin(), 0U);
        for (const char* record = records; record != end; record += stride())
            place(record, slots[key_of(record) >> shift & mask]++);
    }

    std::size_t count;
    Size element_bytes;
};

template <std::size_t bytes>
constexpr std::integral_constant<std::size_t, bytes> constant;

} // namespace

void sort_records(char* records, char* spare, std::size_t count, std::size_t element_bytes,
                  char* sorted) {
    const auto sort = [&](auto size) { Sorter(count, size).sort(records, spare, sorted); };
    switch (element_bytes) {
    case 4: return sort(constant<4>);
    case 8: return sort(constant<8>);
    case 16: return sort(constant<16>);
    default: return sort(element_bytes);
    }
}

} // namespace Bacon::inline BACON_ABI::detail
