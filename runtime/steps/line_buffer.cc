#include "steps/line_buffer.hh"

#include "steps/boxes.hh"

#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::int64_t cache_line_bytes = 64;
/// Rows that lie a multiple of this apart compete for a few places in the cache.
constexpr std::int64_t critical_pitch_bytes = 1024;

} // namespace

LineBuffer::LineBuffer(const Chain& chain, const Chain::Passage& passage, const Lengths& room)
    : array(passage.array), fill(passage.fill), rank(array->rank()),
      element_bytes(static_cast<std::int64_t>(array->element_bytes())),
      shape(array->padded_shape()),
      is_followed(chain.links[passage.link].is_followed), sizes{shape[0], shape[1], shape[2]} {
    const Chain::Link& link = chain.links[passage.link];
    first_fast_column = link.stage->grid->low(0) + std::int64_t{fill.shifts[2]};
    // How its rows are joined decides the order of a sum.
    const Stage& last = *chain.links.front().stage;
    const bool keeps_rows =
        last.grid->has_targets() && last.grid->has_joined_rows() && last.takes(array);
    for (int i = 3 - rank; i < 3; ++i) {
        const bool is_slowest = i == 3 - rank;
        if (!is_slowest && (shape[i] <= Reach::longest_whole_extent || (i == 2 && keeps_rows)))
            continue;
        const int axis = fill.axes[i];
        if (axis >= 0 && is_followed[axis] && room[axis] < shape[i]) {
            axes[i] = axis;
            sizes[i] = room[axis];
        }
        if (i < 2 || is_slowest || cache_line_bytes % element_bytes != 0) continue;
        const std::int64_t row = round_up(sizes[i] * element_bytes, cache_line_bytes);
        sizes[i] = (row % critical_pitch_bytes == 0 ? row + cache_line_bytes : row) / element_bytes;
    }
}

std::size_t LineBuffer::bytes() const {
    return round_up(sizes[0] * sizes[1] * sizes[2] * element_bytes + cache_line_bytes,
                    2 * cache_line_bytes);
}

std::size_t LineBuffer::margin() const {
    return bytes() +
           (((shape[0] + 1L) * sizes[1] + shape[1]) * sizes[2] + shape[2]) * element_bytes;
}

Box LineBuffer::elements_of(const Box& instances) const {
    Box elements{{}, {shape[0], shape[1], shape[2]}};
    for (int i = 0; i < 3; ++i) {
        const int axis = fill.axes[i];
        if (axis < 0 || !is_followed[axis]) continue;
        elements.begin[i] = std::max<std::int64_t>(instances.begin[axis] + fill.shifts[i], 0);
        elements.end[i] = std::min<std::int64_t>(instances.end[axis] + fill.shifts[i], shape[i]);
    }
    return elements;
}

char* LineBuffer::address_of(const Lengths& element) const {
    return start + lead +
           (((element[0] - origin[0]) * sizes[1] + element[1] - origin[1]) * sizes[2] + element[2] -
            origin[2]) *
               element_bytes;
}

void LineBuffer::move_to(const Box& held) {
    const Box elements = elements_of(held);
    for (int i = 0; i < 3; ++i)
        origin[i] = axes[i] < 0 ? 0 : std::min<std::int64_t>(elements.begin[i], shape[i]);
    // So that the fast body stores whole cache lines.
    const std::int64_t first = std::max(first_fast_column, elements.begin[2]) - origin[2];
    lead = cache_line_bytes % element_bytes == 0 && fill.axes[2] == 0
               ? -first * element_bytes & (cache_line_bytes - 1)
               : 0;
}

void LineBuffer::slide(int axis, const Box& kept) {
    const int dimension = static_cast<int>(std::ranges::find(axes, axis) - axes.begin());
    if (dimension == 3) return;
    const Box elements = elements_of(kept);
    std::int64_t bytes = element_bytes;
    std::int64_t runs = 1;
    for (int i = 0; i < 3; ++i) (i > dimension ? bytes : runs) *= i == dimension ? 1 : sizes[i];
    const std::int64_t first = std::min<std::int64_t>(elements.begin[dimension], shape[dimension]);
    const std::int64_t dropped = first - std::exchange(origin[dimension], first);
    for (std::int64_t run = 0; run < runs && elements.length(dimension) > 0; ++run) {
        char* front = start + lead + run * sizes[dimension] * bytes;
        std::memmove(front, front + dropped * bytes, elements.length(dimension) * bytes);
    }
}

void LineBuffer::clear(const Box& instances) {
    const Box& written = array->overwritten();
    const Box elements = elements_of(instances);
    if (is_within(elements, written)) return;
    const auto zero = [&](std::int64_t plane, std::int64_t row, std::int64_t begin,
                          std::int64_t end) {
        begin = std::max(begin, elements.begin[2]);
        end = std::min(end, elements.end[2]);
        if (begin < end)
            std::memset(address_of({plane, row, begin}), 0, (end - begin) * element_bytes);
    };
    for (std::int64_t plane = elements.begin[0]; plane < elements.end[0]; ++plane) {
        for (std::int64_t row = elements.begin[1]; row < elements.end[1]; ++row) {
            const bool is_met =
                !overlap({{plane, row, 0}, {plane + 1, row + 1, shape[2]}}, written).is_empty();
            zero(plane, row, 0, is_met ? written.begin[2] : shape[2]);
            if (is_met) zero(plane, row, written.end[2], shape[2]);
        }
    }
}

} // namespace Bacon::inline BACON_ABI::detail
