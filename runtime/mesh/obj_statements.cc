#include "mesh/obj_statements.hh"

#include "io/numbers.hh"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Statements that add nothing to a surface of polygons.
constexpr std::string_view ignored[] = {"", "g", "l", "o", "p", "vp"};

void check_coordinates(std::string_view words, const std::string& role, int least) {
    int count = 0;
    for (std::string_view word; !(word = take_word(words)).empty(); ++count) {
        float number = 0;
        parse_number(word, Scalar::f32, &number);
        if (!std::isfinite(number)) throw Problem{role + " is not finite: " + excerpt(word)};
    }
    if (count < least)
        throw Problem{role + " needs " + counted(least, "number") + ", not " +
                      std::to_string(count)};
}

/// Exporters leave NaN or infinity where they divided by zero, which Windows spells `-1.#IND`.
bool has_failed_number(std::string_view words) {
    for (std::string_view word; !(word = take_word(words)).empty();) {
        if (word.find(".#") != word.npos) return true;
        if (!is_number(word)) return false;
        double number = 0;
        parse_number(word, Scalar::f64, &number);
        if (!std::isfinite(static_cast<float>(number))) return true;
    }
    return false;
}

/// A name may hold a #, as in `Material #25`, and so may a failed number.
std::string_view without_comment(std::string_view line) {
    if (line.starts_with("usemtl") || line.starts_with("mtllib")) return line;
    std::size_t mark = line.find('#');
    const auto is_in_number = [&] {
        const std::string_view name = line.substr(mark + 1);
        return line.substr(0, mark).ends_with("1.") &&
               (name.starts_with("IN") || name.starts_with("QNAN") || name.starts_with("SNAN"));
    };
    while (mark != line.npos && is_in_number()) mark = line.find('#', mark + 1);
    return line.substr(0, mark);
}

/// `v`, `v/t`, `v//n` or `v/t/n`. Some exporters write 0 for a `t` or an `n` that they lack.
void check_corner(std::string_view corner) {
    const char* next = corner.data();
    const char* end = next + corner.size();
    for (int part = 0; part < 3; ++part) {
        int index = 0;
        const auto [stop, error] = std::from_chars(next, end, index);
        if (error == std::errc::result_out_of_range || (index == 0 && part == 0)) break;
        if (stop == end) return;
        if (*stop != '/') break;
        next = stop + 1;
    }
    throw Problem{excerpt(corner) +
                  " is not a face's corner; its indices count from 1, or back from -1"};
}

void check_face(std::string_view words) {
    int count = 0;
    for (std::string_view word; !(word = take_word(words)).empty(); ++count) check_corner(word);
    if (count < 3) throw Problem{"a face needs 3 vertices or more, not " + std::to_string(count)};
}

/// After `1//`, the loader would take the next corner's vertex for this one's normal.
void blank_trailing_slashes(std::string& face) {
    for (std::size_t i = face.size(); i-- > 0;)
        if (face[i] == '/' && (i + 1 == face.size() || face[i + 1] == ' ')) face[i] = ' ';
}

} // namespace

bool ObjStatements::read_statement() {
    statement.clear();
    while (const auto line = lines.next()) {
        for (const char c : without_comment(*line)) statement += is_blank(c) ? ' ' : c;
        statement.erase(statement.find_last_not_of(' ') + 1);
        if (!statement.ends_with('\\')) return true;
        statement.back() = ' ';
    }
    return !statement.empty();
}

bool ObjStatements::keep_statement() {
    std::string_view words = statement;
    const std::string_view keyword = take_word(words);
    if (keyword == "v") {
        check_coordinates(words, "a vertex", 3);
    } else if (keyword == "vt") {
        check_coordinates(words, "a texture coordinate", 1);
    } else if (keyword == "vn") {
        if (has_failed_number(words))
            statement = "vn 0 0 0";
        else
            check_coordinates(words, "a normal", 3);
    } else if (keyword == "s") {
        enter_group(take_word(words));
        return false;
    } else if (keyword == "mtllib") {
        library_names.emplace_back(trimmed(words));
        return false;
    } else if (keyword == "f") {
        check_face(words);
        blank_trailing_slashes(statement);
    } else if (keyword != "usemtl") {
        if (!stranger && std::ranges::count(ignored, keyword) == 0)
            stranger = Problem{excerpt(keyword) + " starts no statement of a polygon OBJ file",
                               lines.number()};
        return false;
    }
    return true;
}

void ObjStatements::enter_group(std::string_view name) {
    constexpr std::string_view off[] = {"0", "off", "Off", "OFF", "null"};
    if (std::ranges::count(off, name) > 0)
        group = Surface::no_smoothing;
    else if (!name.empty())
        group = group_numbers.emplace(name, group_numbers.size() + 1).first->second;
}

ObjStatements::int_type ObjStatements::underflow() {
    do {
        if (!read_statement()) return traits_type::eof();
    } while (!keep_statement());
    statement += " \n";
    setg(statement.data(), statement.data(), statement.data() + statement.size());
    return traits_type::to_int_type(statement.front());
}

} // namespace Bacon::inline BACON_ABI::detail
