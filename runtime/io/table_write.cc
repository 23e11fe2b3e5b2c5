#include "io/formats.hh"
#include "io/number_array.hh"

#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

void write_table(const TypeInfo& type, const void* array, std::ostream& out, char separator) {
    const NumbersToSave numbers(type, array);
    // An empty file is what a failed export leaves, and is refused.
    if (numbers.count == 0) return void(out << '\n');
    const std::size_t columns = numbers.count / numbers.dimensions.front();
    std::string cell;
    for (std::size_t i = 0; i < numbers.count; ++i) {
        cell.clear();
        append_number(cell, numbers.scalar, numbers.at(i));
        out << (cell += (i + 1) % columns == 0 ? '\n' : separator);
    }
}

} // namespace

void write_csv(const TypeInfo& type, const void* array, std::ostream& out) {
    write_table(type, array, out, ',');
}

void write_tsv(const TypeInfo& type, const void* array, std::ostream& out) {
    write_table(type, array, out, '\t');
}

} // namespace Bacon::inline BACON_ABI::detail
