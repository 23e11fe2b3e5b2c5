#include "cpu/zeroing.hh"

#include "cpu/crew.hh"

#include <algorithm>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t stretch_bytes = 128 << 10;

class Zeroing final : public Job {
  public:
    Zeroing(char* start, const BoxOfBytes& box, std::size_t first_byte, std::size_t end_byte)
        : start(start), box(box), first_byte(first_byte), end_byte(end_byte) {}

    void run(std::uint64_t first, std::uint64_t end, int /*seat*/) const noexcept override {
        std::size_t done = first_byte + first * stretch_bytes;
        const std::size_t limit = std::min<std::size_t>(first_byte + end * stretch_bytes, end_byte);
        const auto zero_until = [&](std::size_t until) {
            until = std::min(until, limit);
            if (until > done) std::memset(start + done, 0, until - done);
        };
        const std::size_t pitch = box.sizes[2];
        for (std::size_t row = done / pitch; row * pitch < limit; ++row) {
            if (!is_inside(row / box.sizes[1], 0) || !is_inside(row % box.sizes[1], 1)) continue;
            zero_until(row * pitch + box.begin[2]);
            done = std::max(done, row * pitch + box.end[2]);
        }
        zero_until(limit);
    }

  private:
    [[nodiscard]] bool is_inside(std::size_t index, int axis) const {
        return box.begin[axis] <= index && index < box.end[axis];
    }

    char* start;
    const BoxOfBytes& box;
    std::size_t first_byte, end_byte;
};

} // namespace

void zero_around(char* start, const BoxOfBytes& box, std::size_t first, std::size_t end) {
    if (box.begin == decltype(box.begin){} && box.end == box.sizes) return;
    share_all(Zeroing(start, box, first, end), (end - first + stretch_bytes - 1) / stretch_bytes);
}

void zero_around(Storage& storage, const BoxOfBytes& box) {
    storage.zero_with([&](char* start) {
        zero_around(start, box, 0, box.sizes[0] * box.sizes[1] * box.sizes[2]);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
