#include "cpu/copying.hh"

#include "cpu/crew.hh"

#include <algorithm>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

struct Copying final : Job {
    static constexpr std::size_t piece = 64 << 10;

    Copying(char* to, const char* from, std::size_t bytes) : to(to), from(from), bytes(bytes) {}

    void run(std::uint64_t first, std::uint64_t end, int /*seat*/) const noexcept override {
        const std::size_t start = first * piece;
        std::memcpy(to + start, from + start, std::min<std::size_t>(end * piece, bytes) - start);
    }

    char* to;
    const char* from;
    std::size_t bytes;
};

} // namespace

void copy_bytes(char* to, const char* from, std::size_t bytes) {
    if (bytes <= Copying::piece) return void(std::memcpy(to, from, bytes));
    share_all(Copying(to, from, bytes), (bytes + Copying::piece - 1) / Copying::piece);
}

} // namespace Bacon::inline BACON_ABI::detail
