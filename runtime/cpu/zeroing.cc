#include "cpu/zeroing.hh"

#include "cpu/crew.hh"

#include <algorithm>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t piece_bytes = 128 << 10;

class Zeroing final : public Job {
  public:
    Zeroing(char* start, const BoxOfBytes& box) : start(start), box(box) {}

    [[nodiscard]] std::size_t bytes() const { return box.sizes[0] * box.sizes[1] * box.sizes[2]; }

    void run(std::uint64_t first, std::uint64_t end, int /*seat*/) const noexcept override {
        std::size_t done = first * piece_bytes;
        const std::size_t limit = std::min<std::size_t>(end * piece_bytes, bytes());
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
};

} // namespace

void zero_around(Storage& storage, const BoxOfBytes& box) {
    if (box.begin == decltype(box.begin){} && box.end == box.sizes)
        return storage.zero_with([](char*) {});
    storage.zero_with([&](char* start) {
        const Zeroing job(start, box);
        share_all(job, (job.bytes() + piece_bytes - 1) / piece_bytes);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
