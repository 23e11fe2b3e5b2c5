#include "io/number_array.hh"

#include "io/problem.hh"

#include <algorithm>
#include <climits>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::uint64_t most_numbers = 1ULL << 40;
constexpr std::size_t numbers_per_block = 1 << 18;

ArrayExtents extents_for(const TypeInfo& type, Dimensions dimensions) {
    const std::string found = describe(dimensions);
    const std::size_t width = type.element->width;
    const std::size_t rank = type.rank;
    (void)count_of(dimensions);

    // A single row or a single column is a list.
    if (rank == 1 && width == 1 && dimensions.size() == 2)
        if (dimensions[0] <= 1 || dimensions[1] <= 1) dimensions = {dimensions[0] * dimensions[1]};

    if (dimensions.size() != rank + (width > 1) || (width > 1 && dimensions.back() != width)) {
        const char* const names[] = {"n", "rows x cols", "deep x rows x cols"};
        throw Problem{"holds " + found + " numbers, but " + type.name + " takes " +
                      names[rank - 1] + (width > 1 ? " x " + std::to_string(width) : "")};
    }
    ArrayExtents extents{};
    std::copy_n(dimensions.begin(), rank, extents.begin());
    return extents;
}

} // namespace

std::string describe(const Dimensions& dimensions) {
    std::string text;
    for (const std::uint64_t extent : dimensions)
        text += (text.empty() ? "" : " x ") + std::to_string(extent);
    return text.empty() ? "1" : text;
}

std::uint64_t count_of(const Dimensions& dimensions) {
    AnyNumber count = 1;
    for (const std::uint64_t extent : dimensions) {
        if (extent > INT_MAX)
            throw Problem{"an extent of " + std::to_string(extent) + " is past the limit of " +
                          std::to_string(INT_MAX)};
        count *= extent;
    }
    if (!(count <= most_numbers))
        throw Problem{describe(dimensions) + " numbers are past the limit of 2^40"};
    return static_cast<std::uint64_t>(count);
}

NumberLayout::NumberLayout(const TypeInfo& array_type, const ArrayExtents& extents)
    : scalar(array_type.element->scalar), number_bytes(bytes_of(scalar)),
      width(array_type.element->width),
      dimensions(extents.begin(), extents.begin() + array_type.rank) {
    if (width > 1) dimensions.push_back(width);
    count = count_of(dimensions);
}

NumbersToSave::NumbersToSave(const TypeInfo& array_type, const void* array)
    : NumberLayout(array_type, array_type.extents(array)), data(array_type.elements(array)) {}

NumbersToLoad::NumbersToLoad(const TypeInfo& array_type, void* array, const Dimensions& dimensions)
    : NumbersToLoad(array_type, array, extents_for(array_type, dimensions)) {}

NumbersToLoad::NumbersToLoad(const TypeInfo& array_type, void* array, const ArrayExtents& extents)
    : NumberLayout(array_type, extents) {
    try {
        data = array_type.resize(array, extents);
    } catch (const Error& error) {
        throw Problem{error.what()};
    }
}

void NumbersToLoad::put(std::size_t first, std::span<const std::byte> packed) const {
    const std::size_t run = is_padded() ? number_bytes : packed.size();
    for (std::size_t done = 0; done < packed.size(); done += run)
        std::memcpy(at(first++), &packed[done], run);
}

void NumberList::parse_and_add(std::string_view text) {
    const std::size_t place = count % numbers_per_block;
    if (place == 0) blocks.emplace_back(numbers_per_block * number_bytes);
    parse_number(text, scalar, &blocks.back()[place * number_bytes]);
    ++count;
}

void NumberList::move_to(const NumbersToLoad& numbers) {
    for (; !blocks.empty(); blocks.pop_back()) {
        const std::size_t first = (blocks.size() - 1) * numbers_per_block;
        numbers.put(first, std::span(blocks.back()).first((count - first) * number_bytes));
        count = first;
    }
}

} // namespace Bacon::inline BACON_ABI::detail
