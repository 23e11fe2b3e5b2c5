#include "frontend/printing.hh"

#include "frontend/refusal.hh"

#include <fmt/printf.h>

namespace bacon::frontend {
namespace {

/// `%-8.3v4hlf` has the layout `%-8.3`, the width 4, the length `hl` and the letter `f`.
struct Conversion {
    std::string text;
    std::string layout;
    std::string width;
    std::string length;
    char letter = 0;

    [[nodiscard]] bool is_one_of(std::string_view letters) const {
        return letters.find(letter) != std::string_view::npos;
    }
};

/// Removes from `text` all that it begins with of `characters`, up to `most` of them.
std::string take(std::string_view& text, std::string_view characters, std::size_t most) {
    const std::string_view taken =
        text.substr(0, std::min(text.find_first_not_of(characters), most));
    text.remove_prefix(taken.size());
    return std::string(taken);
}

Conversion take_conversion(std::string_view& format) {
    constexpr std::string_view digits = "0123456789";
    const std::string_view start = format;
    Conversion conversion;
    conversion.layout = take(format, "%", 1);
    conversion.layout += take(format, "-+ #0", 5);
    conversion.layout += take(format, digits, 3);
    conversion.layout += take(format, ".", 1);
    conversion.layout += take(format, digits, 3);
    if (!take(format, "v", 1).empty()) conversion.width = take(format, digits, 2);
    conversion.length = take(format, "hlz", 2);
    if (!format.empty()) {
        conversion.letter = format.front();
        format.remove_prefix(1);
    }
    conversion.text = start.substr(0, start.size() - format.size());
    return conversion;
}

class Printer {
  public:
    Printer(ir::Builder& builder, Diagnostics& diagnostics)
        : builder(builder), diagnostics(diagnostics) {}

    void add(const Conversion& conversion, const Printable& argument) {
        const auto* text = std::get_if<std::string>(&argument);
        if (text && conversion.letter == 's') {
            for (const char c : fmt::sprintf(conversion.layout + 's', text->c_str()))
                format.append(c == '%' ? 2 : 1, c);
            return;
        }
        if (text) mismatch(conversion, "a string");

        const ir::Value value = std::get<ir::Value>(argument);
        const ir::Type type = builder.type(value);
        if (conversion.width != (type.is_vector() ? std::to_string(type.width) : "") ||
            !conversion.is_one_of(type.is_float() ? "fFeEgGaA" : "diouxXc"))
            mismatch(conversion, "of type " + ir::name_of(type));
        for (int i = 0; i < type.width; ++i) {
            if (i > 0) format += ',';
            add_scalar(conversion, type.is_vector() ? builder.extract(value, i) : value);
        }
    }

    std::string format;
    ir::Values operands;

  private:
    void add_scalar(const Conversion& conversion, ir::Value value) {
        format += conversion.layout;
        if (const ir::Type type = builder.type(value); !type.is_float()) {
            const bool is_signed = conversion.is_one_of("dic");
            const int bytes = type.scalar_bytes() == 8 && conversion.letter != 'c' ? 8 : 4;
            if (conversion.length == "h" || conversion.length == "hh")
                value = builder.convert(
                    value, ir::integer_of(conversion.length == "h" ? 2 : 1, is_signed));
            value = builder.convert(value, ir::integer_of(bytes, is_signed));
        }
        if (builder.type(value).scalar_bytes() == 8) format += 'l';
        format += conversion.letter;
        operands.push_back(value);
    }

    [[noreturn]] void mismatch(const Conversion& conversion, const std::string& given) {
        refuse(diagnostics, builder.where, Message::printf_mismatch, conversion.text, given);
    }

    ir::Builder& builder;
    Diagnostics& diagnostics;
};

} // namespace

void lower_printf(ir::Builder& builder, Diagnostics& diagnostics, std::string_view format,
                  const std::vector<Printable>& arguments) {
    Printer printer(builder, diagnostics);
    std::size_t wanted = 0;
    while (!format.empty()) {
        const std::size_t plain =
            format.starts_with("%%") ? 2 : std::min(format.find('%'), format.size());
        if (plain > 0) {
            printer.format += format.substr(0, plain);
            format.remove_prefix(plain);
            continue;
        }
        const Conversion conversion = take_conversion(format);
        if (!conversion.is_one_of("diouxXcsfFeEgGaA"))
            refuse(diagnostics, builder.where, Message::printf_conversion, conversion.text);
        if (wanted < arguments.size()) printer.add(conversion, arguments[wanted]);
        ++wanted;
    }
    if (wanted != arguments.size())
        refuse(diagnostics, builder.where, Message::printf_count, wanted, arguments.size());
    builder.append({.code = ir::Opcode::print,
                    .operands = printer.operands,
                    .attribute = ir::Format{printer.format}});
}

} // namespace bacon::frontend
