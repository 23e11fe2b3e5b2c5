#include "mesh/obj_statements.hh"

#include "io/numbers.hh"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Statements that add nothing to a surface of polygons.
constexpr std::string_view ignored[] = {"", "g", "l", "mtllib", "o", "p", "s", "vp"};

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

/// `v`, `v/t`, `v//n` or `v/t/n`.
void check_corner(std::string_view corner) {
    const char* next = corner.data();
    const char* end = next + corner.size();
    for (int part = 0; part < 3; ++part) {
        int index = 0;
        const char* stop = std::from_chars(next, end, index).ptr;
        if (index == 0 && (part == 0 || stop != next)) break;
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
        // A material's name may hold a #, as in `Material #25`.
        const bool names_material = line->starts_with("usemtl");
        for (const char c : names_material ? *line : line->substr(0, line->find('#')))
            statement += is_blank(c) ? ' ' : c;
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
        check_coordinates(words, "a normal", 3);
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

ObjStatements::int_type ObjStatements::underflow() {
    do {
        if (!read_statement()) return traits_type::eof();
    } while (!keep_statement());
    statement += " \n";
    setg(statement.data(), statement.data(), statement.data() + statement.size());
    return traits_type::to_int_type(statement.front());
}

} // namespace Bacon::inline BACON_ABI::detail
