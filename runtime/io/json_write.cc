#include "io/formats.hh"
#include "io/numbers.hh"
#include "io/problem.hh"

#include <ostream>
#include <utility>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Kind = TypeInfo::Kind;

/// The only strings that are written are identifiers and `inf`, so none needs escapes.
class Writer {
  public:
    explicit Writer(std::ostream& out) : out(out) {}

    void write(const TypeInfo& type, const std::byte* object) {
        switch (type.kind) {
        case Kind::number: return write_number(type, object);
        case Kind::enumeration: return write_enum(type, object);
        case Kind::structure: return write_fields(type, object);
        case Kind::c_array: return write_lists({&type.length, 1}, *type.element, object);
        case Kind::array: {
            const ArrayExtents extents = type.extents(object);
            return write_lists(std::span(extents).first(type.rank), *type.element,
                               type.elements(object));
        }
        case Kind::mesh: throw Problem{"a Mesh cannot be written inside JSON"};
        case Kind::asset: throw Problem{"no format can save the type " + type.name};
        }
    }

  private:
    template <class WriteItem>
    void write_items(const char* brackets, std::size_t count, bool one_line, WriteItem item) {
        const auto new_line = [&] { out << '\n' << std::string(2 * depth, ' '); };
        out << brackets[0];
        ++depth;
        for (std::size_t i = 0; i < count; ++i) {
            if (i > 0) out << (one_line ? ", " : ",");
            if (!one_line) new_line();
            item(i);
        }
        --depth;
        if (!one_line && count > 0) new_line();
        out << brackets[1];
    }

    void write_scalar(Scalar scalar, const std::byte* number) {
        std::string text;
        append_number(text, scalar, number);
        if (scalar == Scalar::boolean) text = text == "0" ? "false" : "true";
        if (text.ends_with("nan")) text = "\"nan\"";
        if (text.ends_with("inf")) text = '"' + text + '"';
        out << text;
    }

    void write_number(const TypeInfo& type, const std::byte* number) {
        if (type.width == 1) return write_scalar(type.scalar, number);
        write_items("[]", type.width, true, [&](std::size_t i) {
            write_scalar(type.scalar, number + i * bytes_of(type.scalar));
        });
    }

    void write_enum(const TypeInfo& type, const std::byte* object) {
        AnyNumber value = 0;
        widen(type.scalar, object, {&value, 1});
        for (const TypeInfo::Enumerator& enumerator : type.enumerators)
            if (value_of(enumerator, type) == value)
                return void(out << '"' << enumerator.name << '"');
        write_scalar(type.scalar, object);
    }

    void write_fields(const TypeInfo& type, const std::byte* object) {
        write_items("{}", type.fields.size(), inside_list, [&](std::size_t i) {
            const TypeInfo::Field& field = type.fields[i];
            out << '"' << field.name << "\": ";
            write(*field.type,
                  static_cast<std::byte*>(field.locate(const_cast<std::byte*>(object))));
        });
    }

    void write_lists(std::span<const int> extents, const TypeInfo& element,
                     const std::byte* elements) {
        if (extents.empty()) return write(element, elements);
        const bool was_inside = std::exchange(inside_list, true);
        const bool flat = extents.size() == 1 && element.kind == Kind::number;
        const std::size_t stride = bytes_of(extents.subspan(1), element);
        write_items("[]", extents.front(), was_inside || flat, [&](std::size_t i) {
            write_lists(extents.subspan(1), element, elements + i * stride);
        });
        inside_list = was_inside;
    }

    std::ostream& out;
    int depth = 0;
    bool inside_list = false; ///< Each element of a list takes one line.
};

} // namespace

void write_json(const TypeInfo& type, const void* object, std::ostream& out) {
    Writer(out).write(type, static_cast<const std::byte*>(object));
    out << '\n';
}

} // namespace Bacon::inline BACON_ABI::detail
