// Picks the format for a file and a type.
#include "io/formats.hh"
#include "io/lines.hh"
#include "io/numbers.hh"

#include <Bacon/IO.hh>

#include <algorithm>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Kind = TypeInfo::Kind;

bool is_mesh(const TypeInfo& type) { return type.kind == Kind::mesh; }
bool is_not_mesh(const TypeInfo& type) { return !is_mesh(type); }

bool is_numbers(const TypeInfo& type) {
    return type.kind == Kind::array && type.element->kind == Kind::number;
}

bool is_archive(const TypeInfo& type) { return is_numbers(type) || type.kind == Kind::structure; }

bool is_table(const TypeInfo& type) { return is_numbers(type) && type.rank <= 2; }

bool is_picture(const TypeInfo& type) {
    if (!is_numbers(type) || type.rank != 2) return false;
    const TypeInfo& pixel = *type.element;
    return (pixel.scalar == Scalar::u8 || pixel.scalar == Scalar::u16 ||
            pixel.scalar == Scalar::f32) &&
           (pixel.width == 1 || pixel.width == 3 || pixel.width == 4);
}

struct Format {
    std::string_view extension;
    bool (*holds)(const TypeInfo&);
    void (*read)(const TypeInfo&, void*, const std::string&);
    void (*write)(const TypeInfo&, const void*, std::ostream&);
};

/// Those with no writer can only be read.
constexpr Format formats[] = {
    {".npy", is_numbers, read_npy, write_npy},      {".npz", is_archive, read_npz, write_npz},
    {".csv", is_table, read_table, write_csv},      {".tsv", is_table, read_table, write_tsv},
    {".txt", is_numbers, read_text, write_text},    {".png", is_picture, read_picture, write_png},
    {".jpg", is_picture, read_picture, write_jpeg}, {".jpeg", is_picture, read_picture, write_jpeg},
    {".ppm", is_picture, read_picture, write_ppm},  {".pgm", is_picture, read_picture, write_pgm},
    {".hdr", is_picture, read_picture, write_hdr},  {".exr", is_picture, read_picture, write_exr},
    {".pfm", is_picture, read_picture, write_pfm},  {".obj", is_mesh, read_obj, write_obj},
    {".ply", is_mesh, read_ply, nullptr},           {".stl", is_mesh, read_stl, nullptr},
    {".json", is_not_mesh, read_json, write_json},
};

enum class Purpose { loading, saving };

const Format& format_for(const TypeInfo& type, const std::string& path, Purpose purpose) {
    if (type.kind == Kind::asset) throw Problem{"no format can save the type " + type.name};
    const std::string extension = extension_of(path);
    std::string choices, hint;
    for (const Format& format : formats) {
        const bool suits = format.holds(type) && (format.write || purpose == Purpose::loading);
        if (format.extension == extension && suits) return format;
        if (format.extension == extension && format.holds == is_picture)
            hint =
                " (a picture is an Array2D of uchar, ushort or float, with 1, 3 or 4 components)";
        if (suits) (choices += ' ') += format.extension;
    }
    throw Problem{"a file for " + type.name + " must end in" + choices + hint};
}

void parse_components(std::string_view text, const TypeInfo& type, std::byte* number) {
    if (type.width == 1) return parse_number(text, type.scalar, number);
    if (std::count(text.begin(), text.end(), ',') + 1 != type.width)
        throw Problem{type.name + " takes " + counted(type.width, "number") +
                      " with commas between, not " + excerpt(text)};
    for (int i = 0; i < type.width; ++i) {
        const std::string_view component = text.substr(0, text.find(','));
        parse_number(trimmed(component), type.scalar, number + i * bytes_of(type.scalar));
        text.remove_prefix(std::min(text.size(), component.size() + 1));
    }
}

void print_number(const TypeInfo& type, const std::byte* number, std::ostream& out) {
    std::string text;
    for (int i = 0; i < type.width; ++i) {
        append_number(text, type.scalar, number + i * bytes_of(type.scalar));
        text += i + 1 < type.width ? ' ' : '\n';
    }
    out << text;
}

} // namespace

void load_file(const TypeInfo& type, void* object, const std::string& path) {
    if (type.kind == Kind::asset) return type.load(object, path);
    blaming(path, [&] { format_for(type, path, Purpose::loading).read(type, object, path); });
}

void save_file(const TypeInfo& type, const void* object, const std::string& path) {
    blaming(path, [&] {
        const Format& format = format_for(type, path, Purpose::saving);
        replace_file(path, [&](std::ostream& out) { format.write(type, object, out); });
    });
}

void check_savable(const TypeInfo& type, const std::string& path) {
    blaming(path, [&] {
        format_for(type, path, Purpose::saving);
        require_writable(path);
    });
}

void parse_value(const TypeInfo& type, void* object, const std::string& text) try {
    if (type.kind == Kind::number)
        parse_components(text, type, static_cast<std::byte*>(object));
    else if (type.kind == Kind::enumeration)
        parse_enumerator(text, type, object);
    else
        load_file(type, object, text);
} catch (const Problem& problem) {
    throw Error(problem.cause);
}

void print_value(const TypeInfo& type, const void* object, std::ostream& out) {
    blaming("the result", [&] {
        if (type.kind == Kind::number)
            return print_number(type, static_cast<const std::byte*>(object), out);
        (is_numbers(type) ? print_text : write_json)(type, object, out);
    });
}

} // namespace Bacon::inline BACON_ABI::detail
