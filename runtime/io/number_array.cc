#include "io/number_array.hh"

#include "io/problem.hh"

#include <algorithm>
#include <climits>
#include <cstring>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::uint64_t most_numbers = 1ULL << 40;
constexpr std::size_t numbers_per_block = 1 << 18;

using Kind = TypeInfo::Kind;

const TypeInfo& innermost(const TypeInfo& type) {
    return type.element ? innermost(*type.element) : type;
}

/// Those that the type itself fixes: of C arrays, and of a vector.
Dimensions fixed_dimensions(const TypeInfo& type) {
    if (!type.element) return type.width > 1 ? Dimensions(1, type.width) : Dimensions();
    Dimensions dimensions = fixed_dimensions(*type.element);
    if (type.kind == Kind::c_array) dimensions.insert(dimensions.begin(), type.length);
    return dimensions;
}

ArrayExtents extents_for(const TypeInfo& type, Dimensions dimensions) {
    const std::string found = describe(dimensions);
    const Dimensions fixed = fixed_dimensions(type);
    const std::size_t rank = type.rank;
    if (count_of(dimensions) == 1 && rank == 0 && fixed.empty()) return {};
    // A single row or a single column is a list.
    if (rank == 1 && fixed.empty() && dimensions.size() == 2)
        if (dimensions[0] <= 1 || dimensions[1] <= 1) dimensions = {dimensions[0] * dimensions[1]};
    if (dimensions.size() != rank + fixed.size() ||
        !std::equal(fixed.rbegin(), fixed.rend(), dimensions.rbegin())) {
        const char* const names[] = {"", "n", "rows x cols", "deep x rows x cols",
                                     "batch x deep x rows x cols"};
        std::string wanted = names[rank];
        if (rank == 0 || !fixed.empty()) wanted += (rank > 0 ? " x " : "") + describe(fixed);
        throw Problem{"holds " + found + " numbers, but " + type.name + " takes " + wanted};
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

bool has_only_numbers(const TypeInfo& type) {
    const Kind kind = innermost(type).kind;
    return kind == Kind::number || kind == Kind::enumeration;
}

NumberLayout::NumberLayout(const TypeInfo& type, const ArrayExtents& extents)
    : scalar(innermost(type).scalar), number_bytes(bytes_of(scalar)), width(innermost(type).width),
      dimensions(fixed_dimensions(type)) {
    dimensions.insert(dimensions.begin(), extents.begin(), extents.begin() + type.rank);
    count = count_of(dimensions);
}

NumbersToSave::NumbersToSave(const TypeInfo& type, const void* object)
    : NumberLayout(type, type.rank > 0 ? type.extents(object) : ArrayExtents{}),
      data(type.rank > 0 ? type.elements(object) : static_cast<const std::byte*>(object)) {}

NumbersToLoad::NumbersToLoad(const TypeInfo& type, void* object, const Dimensions& dimensions)
    : NumbersToLoad(type, object, extents_for(type, dimensions)) {}

NumbersToLoad::NumbersToLoad(const TypeInfo& type, void* object, const ArrayExtents& extents)
    : NumberLayout(type, extents) {
    try {
        data = type.rank > 0 ? type.resize(object, extents) : static_cast<std::byte*>(object);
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
