#include "values.hh"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace runner {
namespace {

using Bacon::detail::ArrayExtents;
using Bacon::detail::Scalar;
using Bacon::detail::TypeInfo;
using Kind = TypeInfo::Kind;

/// Calls `use` with the scalar at `place`, as its own type.
template <class Use>
auto visit(Scalar scalar, void* place, int component, Use use) {
    switch (scalar) {
    case Scalar::boolean: return use(static_cast<bool*>(place)[component]);
    case Scalar::i8: return use(static_cast<std::int8_t*>(place)[component]);
    case Scalar::u8: return use(static_cast<std::uint8_t*>(place)[component]);
    case Scalar::i16: return use(static_cast<std::int16_t*>(place)[component]);
    case Scalar::u16: return use(static_cast<std::uint16_t*>(place)[component]);
    case Scalar::i32: return use(static_cast<std::int32_t*>(place)[component]);
    case Scalar::u32: return use(static_cast<std::uint32_t*>(place)[component]);
    case Scalar::i64: return use(static_cast<std::int64_t*>(place)[component]);
    case Scalar::u64: return use(static_cast<std::uint64_t*>(place)[component]);
    case Scalar::f16: return use(static_cast<Bacon::detail::Half*>(place)[component]);
    case Scalar::f32: return use(static_cast<float*>(place)[component]);
    case Scalar::f64: break;
    }
    return use(static_cast<double*>(place)[component]);
}

void require(bool fits, const Literal& literal, const TypeInfo& type) {
    if (!fits) throw std::runtime_error(to_text(literal) + " is no " + type.name);
}

void store_scalar(const Literal& literal, const TypeInfo& type, void* object, int component) {
    std::string word = literal.word == "true" ? "1" : literal.word == "false" ? "0" : literal.word;
    for (const auto& enumerator : type.enumerators) {
        if (word == enumerator.name) word = std::to_string(enumerator.value);
    }
    char* end = nullptr;
    const long double number = std::strtold(word.c_str(), &end); // It holds any 64-bit integer.
    require(!literal.bracket && *end == 0, literal, type);
    visit(type.scalar, object, component, [&]<class T>(T& scalar) {
        if constexpr (std::is_integral_v<T>) {
            using Limits = std::numeric_limits<T>;
            require(number >= Limits::min() && number <= Limits::max() &&
                        number == std::trunc(number),
                    literal, type);
            scalar = static_cast<T>(number);
        } else if constexpr (std::is_same_v<T, float>) {
            scalar = std::strtof(word.c_str(), nullptr);
        } else {
            scalar = std::strtod(word.c_str(), nullptr);
        }
    });
}

Literal scalar_literal(const TypeInfo& type, void* object, int component) {
    return visit(type.scalar, object, component, [](auto scalar) {
        std::array<char, 32> text{};
        std::to_chars(text.begin(), text.end(), +scalar);
        return Literal{.word = std::isnan(+scalar) ? "nan" : text.data()};
    });
}

ArrayExtents extents_of(const Literal& literal, const TypeInfo& type) {
    ArrayExtents extents{};
    const Literal* row = &literal;
    for (int axis = 0; axis < type.rank; ++axis) {
        if (literal.word == "empty") {
            require(std::ssize(literal.items) == type.rank, literal, type);
            extents[axis] = std::stoi(literal.items[axis].word);
        } else {
            extents[axis] = static_cast<int>(row->items.size());
            if (!row->items.empty()) row = &row->items.front();
        }
    }
    return extents;
}

void store_rows(const Literal& literal, const TypeInfo& type, std::span<const int> extents,
                std::byte*& next) {
    if (extents.empty()) {
        store(literal, *type.element, next);
        next += type.element->bytes;
        return;
    }
    require(literal.bracket == '[' && std::ssize(literal.items) == extents.front(), literal, type);
    for (const Literal& item : literal.items) store_rows(item, type, extents.subspan(1), next);
}

Literal rows_literal(const TypeInfo& element, std::span<const int> extents, std::byte*& next) {
    if (extents.empty()) return literal_of(element, std::exchange(next, next + element.bytes));
    Literal rows{.bracket = '['};
    for (int index = 0; index < extents.front(); ++index) {
        rows.items.push_back(rows_literal(element, extents.subspan(1), next));
    }
    return rows;
}

Literal array_literal(const TypeInfo& type, const void* array) {
    const ArrayExtents all = type.extents(array);
    const auto extents = std::span(all).first(type.rank);
    if (std::ranges::count(extents, 0) == 0) {
        auto* next = const_cast<std::byte*>(type.elements(array));
        return rows_literal(*type.element, extents, next);
    }
    Literal empty{.word = "empty", .bracket = '('};
    for (const int extent : extents) empty.items.push_back({.word = std::to_string(extent)});
    return empty;
}

/// Of a vector, a C array or a struct.
int part_count(const TypeInfo& type) {
    if (type.kind == Kind::structure) return static_cast<int>(type.fields.size());
    return type.kind == Kind::c_array ? type.length : type.width;
}

bool is_scalar(const TypeInfo& type) {
    return type.kind == Kind::enumeration || (type.kind == Kind::number && type.width == 1);
}

void* element_of(const TypeInfo& c_array, void* object, int index) {
    return static_cast<std::byte*>(object) + index * c_array.element->bytes;
}

} // namespace

void store(const Literal& literal, const TypeInfo& type, void* object) {
    require(type.kind != Kind::mesh && type.kind != Kind::asset, literal, type);
    if (is_scalar(type)) return store_scalar(literal, type, object, 0);
    if (type.kind == Kind::array) {
        const ArrayExtents extents = extents_of(literal, type);
        std::byte* next = type.resize(object, extents);
        if (literal.word != "empty")
            store_rows(literal, type, std::span(extents).first(type.rank), next);
        return;
    }
    require(literal.bracket == '{' && std::ssize(literal.items) <= part_count(type), literal, type);
    for (int index = 0; index < std::ssize(literal.items); ++index) {
        const Literal& item = literal.items[index];
        if (type.kind == Kind::number) {
            store_scalar(item, type, object, index);
        } else if (type.kind == Kind::c_array) {
            store(item, *type.element, element_of(type, object, index));
        } else {
            store(item, *type.fields[index].type, type.fields[index].locate(object));
        }
    }
}

Literal literal_of(const TypeInfo& type, void* object) {
    if (is_scalar(type)) return scalar_literal(type, object, 0);
    if (type.kind == Kind::array) return array_literal(type, object);
    Literal parts{.bracket = '{'};
    for (int index = 0; index < part_count(type); ++index) {
        if (type.kind == Kind::number) {
            parts.items.push_back(scalar_literal(type, object, index));
        } else if (type.kind == Kind::c_array) {
            parts.items.push_back(literal_of(*type.element, element_of(type, object, index)));
        } else {
            parts.items.push_back(
                literal_of(*type.fields[index].type, type.fields[index].locate(object)));
        }
    }
    return parts;
}

} // namespace runner
