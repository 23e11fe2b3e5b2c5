// The text format: the extents, and then the values, with any blanks between.
// A .txt file with no extents is a table.
#include "io/formats.hh"
#include "io/lines.hh"
#include "io/number_array.hh"

#include <filesystem>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

class Words {
  public:
    explicit Words(Lines& lines) : lines(lines) {}

    /// Empty at the end of the file.
    std::string_view next() {
        for (;;) {
            if (const std::string_view word = take_word(rest); !word.empty()) return word;
            const auto line = lines.next();
            if (!line) return {};
            rest = *line;
        }
    }

  private:
    Lines& lines;
    std::string_view rest;
};

Dimensions read_extents(Words& words, const TypeInfo& type) {
    Dimensions dimensions(type.rank);
    for (std::uint64_t& extent : dimensions) {
        const std::string_view word = words.next();
        try {
            parse_number(word, Scalar::u64, &extent);
        } catch (const Problem&) {
            throw Problem{"the text format starts with " + counted(type.rank, "extent") + " for " +
                          type.name + ", but " +
                          (word.empty() ? "the file ends" : excerpt(word) + " is not one")};
        }
    }
    if (type.element->width > 1) dimensions.push_back(type.element->width);
    return dimensions;
}

void read_with_extents(const TypeInfo& type, void* array, const std::string& path) {
    Lines lines(path);
    lines.blaming([&] {
        Words words(lines);
        const Dimensions dimensions = read_extents(words, type);
        const std::uint64_t count = count_of(dimensions);
        const std::string promised = "the " + describe(dimensions) + " that its extents promise" +
                                     (type.rank <= 2 ? "; if it has no extents, name it .csv" : "");
        NumberList numbers(type.element->scalar);
        for (std::string_view word; !(word = words.next()).empty(); numbers.parse_and_add(word))
            if (numbers.size() == count) throw Problem{"has more numbers than " + promised};
        if (numbers.size() < count)
            throw Problem{"ends after " + counted(numbers.size(), "number") + " of " + promised};
        numbers.move_to(NumbersToLoad(type, array, dimensions));
    });
}

/// What a file's first two lines say of whether it has extents.
class Opening {
  public:
    Opening(const std::string& path, int rank) : rank(rank) {
        Lines lines(path);
        for (std::size_t& length : lengths)
            for (std::optional<std::string_view> line; length == 0 && (line = lines.next());)
                for (std::string_view word; !(word = take_word(*line)).empty(); ++length)
                    if (lengths[0] + lengths[1] < this->rank) consider_extent(word);
    }

    /// `numpy.savetxt` writes 2 as 2.000e+00, which is an extent only if it cannot be in a row.
    [[nodiscard]] bool has_extents() const {
        return are_digits || (are_whole && lengths[0] == rank && lengths[1] > 0 && !are_alike());
    }
    /// A first line of just the extents is never a row, or a file cut short would load.
    [[nodiscard]] bool may_be_table() const { return lengths[0] > rank && are_alike(); }

  private:
    [[nodiscard]] bool are_alike() const { return lengths[0] == lengths[1]; }

    void consider_extent(std::string_view word) {
        are_digits &= word.find_first_not_of("+0123456789") == word.npos;
        try {
            std::uint64_t extent = 0;
            parse_number(word, Scalar::u64, &extent);
        } catch (const Problem&) {
            are_whole = false;
        }
    }

    std::size_t rank;
    std::size_t lengths[2] = {}; ///< In words.
    bool are_digits = true;
    bool are_whole = true;
};

void write_with_extents(const TypeInfo& type, const void* array, std::ostream& out, Digits digits) {
    const NumbersToSave numbers(type, array);
    const Dimensions& extents = numbers.dimensions;
    for (int i = 0; i < type.rank; ++i)
        out << std::to_string(extents[i]) << (i + 1 < type.rank ? ' ' : '\n');

    const std::size_t slices = type.rank < 3 ? 1 : extents[0] * (type.rank == 4 ? extents[1] : 1);
    const std::size_t rows = type.rank >= 2 ? extents[type.rank - 2] : 1;
    std::size_t next = 0;
    std::string word;
    for (std::size_t slice = 0; slice < slices; ++slice) {
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t col = 0; col < extents[type.rank - 1] * numbers.width; ++col) {
                word.clear();
                append_number(word, numbers.scalar, numbers.at(next++), digits);
                out << (word += ' ');
            }
            out << '\n';
        }
        if (type.rank >= 3) out << '\n';
    }
}

} // namespace

void read_text(const TypeInfo& type, void* array, const std::string& path) {
    std::error_code unknown;
    const bool can_reread = std::filesystem::is_regular_file(path, unknown);
    if (type.rank > 2 || !can_reread) return read_with_extents(type, array, path);

    const Opening opening(path, type.rank);
    if (!opening.has_extents()) return read_table(type, array, path);
    try {
        read_with_extents(type, array, path);
    } catch (const Problem&) {
        if (!opening.may_be_table()) throw;
        read_table(type, array, path);
    }
}

void write_text(const TypeInfo& type, const void* array, std::ostream& out) {
    write_with_extents(type, array, out, Digits::exact);
}

void print_text(const TypeInfo& type, const void* array, std::ostream& out) {
    write_with_extents(type, array, out, Digits::six);
}

} // namespace Bacon::inline BACON_ABI::detail
