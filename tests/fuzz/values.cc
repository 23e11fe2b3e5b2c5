#include "values.hh"

#include <Bacon/Half.hh>

#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>

namespace fuzz {
namespace {

using Bacon::detail::ArrayExtents;
using Bacon::detail::Scalar;

std::size_t element_count(const TypeInfo& type, const void* array) {
    const ArrayExtents extents = type.extents(array);
    std::size_t count = 1;
    for (int dimension = 0; dimension < type.rank; ++dimension) count *= extents.at(dimension);
    return count;
}

std::byte* elements_of(const TypeInfo& type, const void* array) {
    return const_cast<std::byte*>(type.elements(array));
}

/// Calls `visit` with a reference to each scalar of an object that holds no array.
template <class Visit>
void for_each_scalar(const TypeInfo& type, void* object, const Visit& visit) {
    for (const TypeInfo::Field& field : type.fields)
        for_each_scalar(*field.type, field.locate(object), visit);
    for (int i = 0; type.kind == TypeInfo::Kind::number && i < type.width; ++i) {
        switch (type.scalar) {
        case Scalar::boolean: visit(static_cast<bool*>(object)[i]); break;
        case Scalar::i8: visit(static_cast<cl_char*>(object)[i]); break;
        case Scalar::u8: visit(static_cast<cl_uchar*>(object)[i]); break;
        case Scalar::i16: visit(static_cast<cl_short*>(object)[i]); break;
        case Scalar::u16: visit(static_cast<cl_ushort*>(object)[i]); break;
        case Scalar::i32: visit(static_cast<cl_int*>(object)[i]); break;
        case Scalar::u32: visit(static_cast<cl_uint*>(object)[i]); break;
        case Scalar::i64: visit(static_cast<cl_long*>(object)[i]); break;
        case Scalar::u64: visit(static_cast<cl_ulong*>(object)[i]); break;
        case Scalar::f16: visit(static_cast<Bacon::detail::Half*>(object)[i]); break;
        case Scalar::f32: visit(static_cast<float*>(object)[i]); break;
        case Scalar::f64: visit(static_cast<double*>(object)[i]); break;
        }
    }
}

std::string text_of(const TypeInfo& type, void* object) {
    std::ostringstream text;
    text.precision(std::numeric_limits<double>::max_digits10);
    for_each_scalar(type, object, [&]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, bool>)
            text << ' ' << +*reinterpret_cast<const unsigned char*>(&value);
        else if (std::isnan(value))
            text << " nan";
        else
            text << ' ' << +value;
    });
    return text.str();
}

bool equal(const TypeInfo& type, void* expected, void* found) {
    if (std::memcmp(expected, found, type.bytes) == 0) return true;
    bool same = true;
    for_each_scalar(type, expected, [&]<class T>(const T& value) {
        const auto offset =
            reinterpret_cast<const std::byte*>(&value) - static_cast<std::byte*>(expected);
        const void* other = static_cast<std::byte*>(found) + offset;
        same &= std::memcmp(static_cast<const void*>(&value), other, sizeof value) == 0 ||
                (std::isnan(value) && std::isnan(*static_cast<const T*>(other)));
    });
    return same;
}

std::string indices_of(std::size_t position, const ArrayExtents& extents, int rank) {
    if (rank == 1) return std::to_string(position);
    const std::size_t length = extents.at(rank - 1);
    return indices_of(position / length, extents, rank - 1) + ", " +
           std::to_string(position % length);
}

} // namespace

template <class T>
T Filler::next() {
    using Limits = std::numeric_limits<T>;
    const int small = static_cast<int>(engine() % 25) - 8;
    if (is_wild && engine() % 6 == 0) {
        const T edges[] = {Limits::infinity(), Limits::quiet_NaN(), T(-T(0)),
                           Limits::max(),      Limits::lowest(),    Limits::denorm_min()};
        return edges[engine() % (is_dyadic ? 3 : std::size(edges))];
    }
    if (is_dyadic && !std::is_same_v<T, bool>) {
        if constexpr (!Limits::is_integer) return T(small) / 4;
        return T(std::is_signed_v<T> ? small : small + 8);
    }
    if constexpr (std::is_same_v<T, bool>)
        return small > 4;
    else if constexpr (!Limits::is_integer)
        return engine() % 3 == 0 ? T(small) : T(T(small) / T(1 + engine() % 7));
    else
        return engine() % 8 == 0 ? T(engine() * engine() * engine()) : T(small);
}

void Filler::fill(const TypeInfo& type, void* object, const std::string& word) {
    const auto draw = [this]<class T>(T& value) { value = next<T>(); };
    if (word == "?") return for_each_scalar(type, object, draw);

    ArrayExtents numbers{};
    std::istringstream text(word);
    for (int& number : numbers) (text >> number).ignore();
    if (type.kind != TypeInfo::Kind::array) {
        *static_cast<int*>(object) = numbers[0];
        return;
    }
    std::byte* element = type.resize(object, numbers);
    for (std::size_t left = element_count(type, object); left > 0; --left) {
        for_each_scalar(*type.element, element, draw);
        element += type.element->bytes;
    }
}

std::string difference(const TypeInfo& type, void* expected, void* found) {
    if (type.kind != TypeInfo::Kind::array) {
        if (equal(type, expected, found)) return "";
        return " is" + text_of(type, found) + ", not" + text_of(type, expected);
    }
    const ArrayExtents extents = type.extents(expected);
    const std::size_t count = element_count(type, expected);
    if (type.extents(found) != extents)
        return " has " + std::to_string(element_count(type, found)) + " elements, not " +
               std::to_string(count);
    std::byte* wanted = elements_of(type, expected);
    std::byte* given = elements_of(type, found);
    for (std::size_t position = 0; position < count; ++position) {
        const std::size_t offset = position * type.element->bytes;
        const std::string text = difference(*type.element, wanted + offset, given + offset);
        if (!text.empty()) return "[" + indices_of(position, extents, type.rank) + "]" + text;
    }
    return "";
}

} // namespace fuzz
