#include "syntax/prelude.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace bacon::syntax {
namespace {

constexpr std::array widths{2, 3, 4, 8, 16};
constexpr std::array<std::string_view, 16> fields{"x",  "y",  "z",  "w",  "s4", "s5", "s6", "s7",
                                                  "s8", "s9", "sa", "sb", "sc", "sd", "se", "sf"};

bool is_width(std::size_t count) { return count == 1 || std::ranges::count(widths, count) > 0; }

std::vector<int> places_in(std::string_view alphabet, std::string_view letters, int width) {
    std::vector<int> places;
    for (const char letter : letters) {
        const std::size_t place = alphabet.substr(0, width).find(letter);
        if (place == std::string_view::npos) return {};
        places.push_back(static_cast<int>(place));
    }
    return places;
}

/// The components that `name` picks from a vector, if it is a swizzle. To `hi` and `odd`, a
/// 3-vector has a fourth.
std::vector<int> components_of(std::string name, int width) {
    const int half = (width + 1) / 2;
    if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
        const int first = name == "hi" ? half : name == "odd" ? 1 : 0;
        const int stride = name == "lo" || name == "hi" ? 1 : 2;
        std::vector<int> places(half);
        for (int i = 0; i < half; ++i) places[i] = first + i * stride;
        return places;
    }
    if (name.front() == 's' || name.front() == 'S') {
        for (char& letter : name) letter = static_cast<char>(std::tolower(letter & 0xFF));
        return places_in("0123456789abcdef", name.substr(1), width);
    }
    const std::vector<int> places = places_in("xyzw", name, width);
    return places.empty() ? places_in("rgba", name, width) : places;
}

std::string swizzle(std::string_view name, int width) {
    const std::vector<int> components = components_of(std::string(name), width);
    const std::size_t count = components.size();
    if (!is_width(count) || (count == 1 && fields.at(components[0]) == name)) return {};
    std::vector<std::string_view> reads;
    std::vector<std::string> writes;
    for (std::size_t i = 0; i < count; ++i) {
        reads.push_back(components[i] < width ? fields.at(components[i]) : "0");
        if (components[i] < width)
            writes.push_back(fmt::format("{} = v{}{}", reads.back(), count > 1 ? "." : "",
                                         count > 1 ? fields.at(i) : ""));
    }
    std::string text = fmt::format(" READ_SWIZZLE({}, {}, {})", name, count, fmt::join(reads, ","));
    if (count == 1) text += fmt::format(" REFER_SWIZZLE({}, {})", name, reads.front());
    if (std::set(components.begin(), components.end()).size() == count)
        text += fmt::format(" WRITE_SWIZZLE({}, {}, {})", name, count, fmt::join(writes, ","));
    return text;
}

/// Takes from the front of `text` the first choice that is there.
std::string_view take(std::string_view& text, std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
        if (!text.starts_with(choice)) continue;
        text.remove_prefix(choice.size());
        return choice;
    }
    return {};
}

std::string conversion(std::string_view name) {
    std::string_view rest = name;
    const std::string_view family = take(rest, {"convert_", "as_", "vload", "vstore"});
    const std::string_view element = take(rest, {"char", "uchar", "short", "ushort", "int", "uint",
                                                 "long", "ulong", "float", "double"});
    const std::string_view width = take(rest, {"2", "3", "4", "8", "16"});
    if (family.starts_with('v') && element.empty() && !width.empty() && rest.empty())
        return fmt::format(" {}({}, {})", family == "vload" ? "VLOAD" : "VSTORE", name, width);
    if (element.empty()) return {};
    if (family == "as_" && rest.empty()) return fmt::format(" AS({}, {}{})", name, element, width);
    const bool saturates = !take(rest, {"_sat"}).empty();
    const std::string_view mode = take(rest, {"_rte", "_rtz", "_rtp", "_rtn"});
    if (family != "convert_" || !rest.empty()) return {};
    return fmt::format(" CONVERT({}, {}{}, {}, {})", name, element, width, saturates,
                       mode.empty() ? "usual" : mode.substr(1));
}

/// The swizzles and conversions that an editor offers, whether or not the program names them.
std::vector<std::string> usual_names() {
    std::vector<std::string> names{"xy", "xz", "yx",  "yz", "xyz", "zw",   "r",  "g",
                                   "b",  "a",  "rgb", "lo", "hi",  "even", "odd"};
    for (const char* width : {"", "2", "3", "4"}) {
        for (const char* element : {"uchar", "int", "uint", "float"})
            for (const char* family : {"convert_", "as_"})
                names.push_back(fmt::format("{}{}{}", family, element, width));
        for (const char* family : {"vload", "vstore"}) names.push_back(std::string(family) + width);
    }
    return names;
}

} // namespace

std::string constant_macros() {
    // In `#if`, a name that is left after expansion counts as 0.
    constexpr std::pair<const char*, const char*> macros[]{
#define WHOLE(type, name, value) {#name, "(" #name " + " #value ")"},
#define OTHER(type, name, value) {#name, #name},
#define REAL(name, digits) {#name, #name}, {#name "_F", #name "_F"},
#include "grammar/constants.def"
    };
    std::string text;
    for (const auto& [name, body] : macros)
        text += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, body);
    return text;
}

bool is_floating_constant(std::string_view name) {
    static const std::set<std::string_view> names{
#define WHOLE(type, name, value)
#define OTHER(type, name, value) std::is_floating_point_v<type> ? #name : "",
#define REAL(name, digits) #name, #name "_F",
#include "grammar/constants.def"
    };
    return names.contains(name);
}

std::string prelude_for(const Tokens& user, const Tokens& library, Conversions conversions) {
    std::set<std::string_view> members;
    std::set<std::string_view> others;
    for (const Tokens* tokens : {&user, &library})
        for (int i = 0; i < tokens->size(); ++i)
            if ((*tokens)[i].is_name())
                ((*tokens)[i - 1].is(".", "->") ? members : others).insert((*tokens)[i].text);
    static const std::vector<std::string> usual = usual_names();
    if (members.contains(cursor_word)) members.insert(usual.begin(), usual.end());
    if (others.contains(cursor_word)) others.insert(usual.begin(), usual.end());

    std::string text = fmt::format("#define CONVERSION explicit({})\n#define NAMED_CONVERSIONS",
                                   conversions == Conversions::written_out);
    for (const std::string_view name : others) text += conversion(name);
    for (const int width : widths) {
        text += fmt::format("\n#define SWIZZLES_{}", width);
        for (const std::string_view name : members) text += swizzle(name, width);
    }
    for (const char* part : {"types", "operators", "kernels", "constants", "builtins",
                             "derivatives", "maths", "integers", "conversions"})
        text += fmt::format("\n#include \"/<bacon>/prelude/{}.bch\"", part);
    return text + "\n";
}

} // namespace bacon::syntax
