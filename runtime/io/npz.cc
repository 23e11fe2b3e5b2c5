// NumPy's .npz: a zip archive with one .npy file for each array.
#include "io/formats.hh"
#include "io/npy.hh"
#include "io/zip.hh"

#include <algorithm>
#include <deque>

namespace Bacon::inline BACON_ABI::detail {

namespace {

constexpr std::string_view member_ending = ".npy";

/// What goes in one .npy file.
struct NpzPart {
    std::string name;
    const TypeInfo* type;
    void* object;
};

/// A struct's fields, with names like `camera.position`; or else the array, as NumPy names it.
void find_parts(const TypeInfo& type, void* object, const std::string& name,
                std::vector<NpzPart>& parts) {
    if (has_only_numbers(type))
        return parts.push_back({name.empty() ? "arr_0" : name, &type, object});
    if (type.kind != TypeInfo::Kind::structure)
        throw Problem{".npz holds numbers and arrays of them, but the field " + excerpt(name) +
                      " is " + type.name + "; use .json"};
    for (const TypeInfo::Field& field : type.fields)
        find_parts(*field.type, field.locate(object), name + (name.empty() ? "" : ".") + field.name,
                   parts);
}

std::vector<NpzPart> parts_of(const TypeInfo& type, void* object) {
    std::vector<NpzPart> parts;
    find_parts(type, object, "", parts);
    if (parts.empty()) throw Problem{type.name + " has no fields to keep in .npz"};
    return parts;
}

class Npz {
  public:
    explicit Npz(const std::string& path) : archive(path) {
        const std::vector<std::string> names = archive.names();
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (names[i].ends_with(member_ending))
                arrays.push_back({names[i].substr(0, names[i].size() - member_ending.size()), i});
        }
    }

    void read_only_array(const NpzPart& part) const {
        if (arrays.size() != 1)
            throw Problem{part.type->name + " takes one array, but " + contents() +
                          (arrays.empty() ? "" : "; load a struct that has those fields")};
        read(arrays.front(), part);
    }

    /// A field that is no array may be left out, and then keeps its default.
    void read_fields(const std::vector<NpzPart>& fields) const {
        bool has_any = false;
        for (const NpzPart& field : fields) {
            const auto count = std::ranges::count(arrays, field.name, &Entry::name);
            if (count > 1) throw Problem{"has two arrays named " + excerpt(field.name)};
            has_any |= count == 1;
            if (count == 0 && (field.type->rank > 0 || (!has_any && &field == &fields.back())))
                throw Problem{"has no array named " + excerpt(field.name) + "; " + contents()};
        }
        for (const NpzPart& field : fields) {
            const auto found = std::ranges::find(arrays, field.name, &Entry::name);
            if (found != arrays.end()) read(*found, field);
        }
    }

  private:
    struct Entry {
        std::string name;
        std::size_t number;
    };

    void read(const Entry& entry, const NpzPart& part) const try {
        archive.read(entry.number,
                     [&](Input& input) { read_npy_from(input, *part.type, part.object); });
    } catch (const Problem& problem) {
        throw Problem{"array " + excerpt(entry.name) + ": " + problem.cause};
    }

    [[nodiscard]] std::string contents() const {
        constexpr std::size_t most_shown = 12;
        std::string names;
        for (std::size_t i = 0; i < std::min(arrays.size(), most_shown); ++i)
            names += (i == 0 ? "" : ", ") + excerpt(arrays[i].name);
        return "it holds " + (names.empty() ? "none" : names) +
               (arrays.size() > most_shown ? ", ..." : "");
    }

    ZipReader archive;
    std::vector<Entry> arrays;
};

std::string without_padding(const NumbersToSave& numbers) {
    std::string packed;
    packed.reserve(numbers.count * numbers.number_bytes);
    for (std::size_t first = 0; first < numbers.count; first += 3)
        packed.append(reinterpret_cast<const char*>(numbers.at(first)), 3 * numbers.number_bytes);
    return packed;
}

} // namespace

void read_npz(const TypeInfo& type, void* object, const std::string& path) {
    const std::vector<NpzPart> parts = parts_of(type, object);
    if (type.kind == TypeInfo::Kind::structure) return Npz(path).read_fields(parts);
    Npz(path).read_only_array(parts.front());
}

void write_npz(const TypeInfo& type, const void* object, std::ostream& out) {
    std::deque<std::string> texts;
    const auto kept = [&](std::string text) {
        return std::as_bytes(std::span(texts.emplace_back(std::move(text))));
    };
    std::vector<ZipMember> members;
    for (const NpzPart& part : parts_of(type, const_cast<void*>(object))) {
        const NumbersToSave numbers(*part.type, part.object);
        members.push_back({part.name + std::string(member_ending),
                           {kept(npy_header(numbers)),
                            numbers.is_padded()
                                ? kept(without_padding(numbers))
                                : std::span(numbers.data, numbers.count * numbers.number_bytes)}});
    }
    write_zip(members, out);
}

} // namespace Bacon::inline BACON_ABI::detail
