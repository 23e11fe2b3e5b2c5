// The text format: the extents, and then the values, with any blanks between.
#include "io/formats.hh"
#include "io/lines.hh"
#include "io/number_array.hh"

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

} // namespace

void read_text(const TypeInfo& type, void* array, const std::string& path) {
    Lines lines(path);
    lines.blaming([&] {
        Words words(lines);
        const Dimensions dimensions = read_extents(words, type);
        const std::uint64_t count = count_of(dimensions);
        const std::string promised = "the " + describe(dimensions) + " that its extents promise";
        NumberList numbers(type.element->scalar);
        for (std::string_view word; !(word = words.next()).empty(); numbers.parse_and_add(word))
            if (numbers.size() == count) throw Problem{"has more numbers than " + promised};
        if (numbers.size() < count)
            throw Problem{"ends after " + counted(numbers.size(), "number") + " of " + promised};
        numbers.move_to(NumbersToLoad(type, array, dimensions));
    });
}

void write_text(const TypeInfo& type, const void* array, std::ostream& out) {
    const NumbersToSave numbers(type, array);
    const Dimensions& extents = numbers.dimensions;
    for (int i = 0; i < type.rank; ++i)
        out << std::to_string(extents[i]) << (i + 1 < type.rank ? ' ' : '\n');

    const std::size_t slices = type.rank == 3 ? extents[0] : 1;
    const std::size_t rows = type.rank >= 2 ? extents[type.rank - 2] : 1;
    std::size_t next = 0;
    std::string word;
    for (std::size_t slice = 0; slice < slices; ++slice) {
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t col = 0; col < extents[type.rank - 1] * numbers.width; ++col) {
                word.clear();
                append_number(word, numbers.scalar, numbers.at(next++), Digits::six);
                out << (word += ' ');
            }
            out << '\n';
        }
        if (type.rank == 3) out << '\n';
    }
}

} // namespace Bacon::inline BACON_ABI::detail
