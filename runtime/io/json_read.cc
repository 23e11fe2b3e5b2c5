// Fills an object from JSON, guided by the description of its type.
#include "io/formats.hh"
#include "io/json_tree.hh"
#include "io/lines.hh"
#include "io/numbers.hh"

#include <Bacon/IO.hh>

#include <algorithm>
#include <filesystem>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Json = JsonValue::Kind;
using Kind = TypeInfo::Kind;

template <class Named>
std::string names_of(const std::vector<Named>& things) {
    std::string names;
    for (const Named& thing : things)
        names += (names.empty() ? "" : ", ") + std::string(thing.name);
    return names;
}

template <class Named>
const Named* find_named(const std::vector<Named>& things, std::string_view name) {
    const auto found = std::ranges::find(things, name, &Named::name);
    return found == things.end() ? nullptr : &*found;
}

std::string described(const JsonValue& value) {
    switch (value.kind) {
    case Json::null: return "null";
    case Json::string: return "the string " + excerpt(value.text);
    case Json::list: return "a list of " + std::to_string(value.members.size());
    case Json::object: return "an object";
    default: return excerpt(value.text);
    }
}

void expect(bool holds, const std::string& wanted, const JsonValue& value) {
    if (!holds) throw Problem{"expected " + wanted + ", not " + described(value), value.line};
}

void expect_list(std::size_t length, const JsonValue& value) {
    if (value.kind != Json::list || value.members.size() != length)
        expect(false, "a list of " + std::to_string(length), value);
}

void read_scalar(const JsonValue& value, Scalar scalar, void* into) {
    if (scalar == Scalar::boolean)
        expect(value.kind == Json::boolean || value.kind == Json::number, "true or false", value);
    else if (value.text != "inf" && value.text != "-inf" && value.text != "nan")
        expect(value.kind == Json::number, "a number", value);
    parse_number(value.text, scalar, into);
}

class Reader {
  public:
    explicit Reader(const std::string& path) : folder(std::filesystem::path(path).parent_path()) {}

    void read_document(const JsonValue& value, const TypeInfo& type, void* object) {
        // A file that only names another could name itself.
        if (type.kind == Kind::array) expect(value.kind == Json::list, "a list", value);
        try {
            read(value, type, static_cast<std::byte*>(object));
        } catch (const Problem& problem) {
            const std::string where = place.empty() ? "" : place.substr(place[0] == '.') + ": ";
            throw Problem{where + problem.cause, problem.line > 0 ? problem.line : line};
        }
    }

  private:
    void read(const JsonValue& value, const TypeInfo& type, std::byte* object) {
        line = value.line;
        switch (type.kind) {
        case Kind::number: return read_number(value, type, object);
        case Kind::enumeration:
            expect(value.kind == Json::string, "one of " + names_of(type.enumerators), value);
            return parse_enumerator(value.text, type, object);
        case Kind::structure: return read_fields(value, type, object);
        case Kind::c_array: return read_lists(value, {&type.length, 1}, *type.element, object);
        case Kind::array:
            if (value.kind == Json::string) return read_file(value.text, type, object);
            return read_array(value, type, object);
        case Kind::mesh:
        case Kind::asset:
            expect(value.kind == Json::string, "the path of a file", value);
            return read_file(value.text, type, object);
        }
    }

    /// Runs `work` one `step` further in. After a `Problem`, `place` stays there.
    template <class Work>
    void within(const std::string& step, Work work) {
        place += step;
        work();
        place.resize(place.size() - step.size());
    }

    static void read_number(const JsonValue& value, const TypeInfo& type, std::byte* number) {
        if (type.width == 1) return read_scalar(value, type.scalar, number);
        expect_list(type.width, value);
        for (int i = 0; i < type.width; ++i)
            read_scalar(value.members[i], type.scalar, number + i * bytes_of(type.scalar));
    }

    void read_fields(const JsonValue& value, const TypeInfo& type, std::byte* object) {
        expect(value.kind == Json::object, "an object for " + type.name, value);
        std::vector<bool> given(type.fields.size());
        for (const JsonValue& member : value.members) {
            const TypeInfo::Field* field = find_named(type.fields, member.key);
            if (!field)
                throw Problem{type.name + " has no field " + excerpt(member.key) + "; it has " +
                                  names_of(type.fields),
                              member.line};
            auto seen = given[field - type.fields.data()];
            if (seen) throw Problem{excerpt(member.key) + " is given twice", member.line};
            seen = true;
            within("." + member.key, [&] {
                read(member, *field->type, static_cast<std::byte*>(field->locate(object)));
            });
        }
    }

    void read_array(const JsonValue& value, const TypeInfo& type, std::byte* array) {
        expect(value.kind == Json::list, "a list, or the path of a file", value);
        ArrayExtents extents{};
        const JsonValue* first = &value;
        for (int i = 0; i < type.rank && !first->members.empty(); ++i) {
            extents[i] = static_cast<int>(first->members.size());
            first = &first->members.front();
        }
        const std::span<const int> used(extents.data(), type.rank);
        check_lists(value, used); // So that nothing is allocated for rows that are not there.
        read_lists(value, used, *type.element, type.resize(array, extents));
    }

    static void check_lists(const JsonValue& value, std::span<const int> extents) {
        expect_list(extents.front(), value);
        if (extents.size() > 1)
            for (const JsonValue& member : value.members) check_lists(member, extents.subspan(1));
    }

    void read_lists(const JsonValue& value, std::span<const int> extents, const TypeInfo& element,
                    std::byte* elements) {
        if (extents.empty()) return read(value, element, elements);
        expect_list(extents.front(), value);
        const std::size_t stride = bytes_of(extents.subspan(1), element);
        for (std::size_t i = 0; i < value.members.size(); ++i)
            within("[" + std::to_string(i) + "]", [&] {
                read_lists(value.members[i], extents.subspan(1), element, elements + i * stride);
            });
    }

    void read_file(const std::string& path, const TypeInfo& type, std::byte* object) const {
        require_text(path);
        try {
            load_file(type, object, folder / path);
        } catch (const Error& error) {
            throw Problem{error.what()};
        }
    }

    std::filesystem::path folder;
    std::string place; ///< As `.balls[2].radius`.
    std::int64_t line = 0;
};

} // namespace

void parse_enumerator(std::string_view name, const TypeInfo& type, void* into) {
    const TypeInfo::Enumerator* enumerator = find_named(type.enumerators, name);
    if (!enumerator)
        throw Problem{type.name + " has no " + excerpt(name) + "; it has " +
                      names_of(type.enumerators)};
    const AnyNumber value = value_of(*enumerator, type);
    narrow({&value, 1}, type.scalar, static_cast<std::byte*>(into));
}

void read_json(const TypeInfo& type, void* object, const std::string& path) {
    Reader(path).read_document(parse_json(InputFile(path).read_rest()), type, object);
}

} // namespace Bacon::inline BACON_ABI::detail
