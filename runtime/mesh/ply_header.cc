#include "mesh/ply_header.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

Scalar take_ply_type(WordReader& words) {
    constexpr std::tuple<std::string_view, std::string_view, Scalar> types[] = {
        {"char", "int8", Scalar::i8},      {"uchar", "uint8", Scalar::u8},
        {"short", "int16", Scalar::i16},   {"ushort", "uint16", Scalar::u16},
        {"int", "int32", Scalar::i32},     {"uint", "uint32", Scalar::u32},
        {"long", "int64", Scalar::i64},    {"ulong", "uint64", Scalar::u64},
        {"float", "float32", Scalar::f32}, {"double", "float64", Scalar::f64}};
    for (const auto& [name, other_name, scalar] : types)
        if (words.accept(name) || words.accept(other_name)) return scalar;
    throw Problem{excerpt(words.take("a type")) + " is no type of PLY"};
}

std::optional<std::endian> take_ply_format(WordReader& words) {
    if (words.accept("ascii")) return std::nullopt;
    if (words.accept("binary_little_endian")) return std::endian::little;
    if (words.accept("binary_big_endian")) return std::endian::big;
    throw Problem{excerpt(words.take("a format")) + " is no format of PLY"};
}

PlyProperty take_ply_property(WordReader& words) {
    PlyProperty property;
    if (words.accept("list")) property.length = take_ply_type(words);
    property.scalar = take_ply_type(words);
    property.name = in_lower_case(words.take("a name"));
    return property;
}

} // namespace

int PlyElement::find(std::initializer_list<std::string_view> names) const {
    for (int i = 0; i < std::ssize(properties); ++i)
        if (std::ranges::count(names, properties[i].name) > 0) return i;
    return -1;
}

PlyHeader take_ply_header(WordReader& words) {
    if (!words.accept("ply")) throw Problem{"not a PLY file: it does not start with 'ply'"};
    PlyHeader header;
    bool has_format = false;
    while (!words.accept("end_header")) {
        if (words.accept("format")) {
            header.order = take_ply_format(words);
            has_format = true;
        } else if (words.accept("element")) {
            PlyElement& element = header.elements.emplace_back();
            element.name = in_lower_case(words.take("a name"));
            parse_number(words.take("a count"), Scalar::u32, &element.count);
        } else if (words.accept("property")) {
            if (header.elements.empty()) throw Problem{"a property comes before any element"};
            header.elements.back().properties.push_back(take_ply_property(words));
        } else {
            // Besides comments, exporters leave notes of their own here.
            static_cast<void>(words.take("'end_header'"));
        }
        words.skip_line();
    }
    if (!has_format) throw Problem{"the header gives no format"};
    return header;
}

} // namespace Bacon::inline BACON_ABI::detail
