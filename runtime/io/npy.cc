// NumPy's .npy: a magic string, a Python dictionary that gives type, order and shape, then bytes.
#include "io/npy.hh"

#include "io/formats.hh"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 65535;
constexpr std::size_t numbers_per_chunk = 4096;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::size_t most_dimensions = 32;
/// In the order of `Scalar`.
constexpr std::string_view type_codes[] = {"b1", "i1", "u1", "i2", "u2", "i4",
                                           "u4", "i8", "u8", "f4", "f8", "f2"};

struct Header {
    Scalar scalar{};
    bool swapped = false;
    bool fortran_order = false;
    Dimensions shape;
};

std::string read_exactly(Input& file, std::size_t bytes) {
    std::string text(bytes, '\0');
    if (file.read(text.data(), bytes) < bytes) throw Problem{"ends inside its .npy header"};
    return text;
}

std::string read_dictionary(Input& file) {
    std::string start(magic.size(), '\0');
    if (file.read(start.data(), start.size()) < start.size() || start != magic)
        throw Problem{"not a NumPy .npy file"};
    const int version = static_cast<unsigned char>(read_exactly(file, 2)[0]);
    if (version < 1 || version > 3)
        throw Problem{"is in version " + std::to_string(version) + " of .npy; 1 to 3 can be read"};

    const std::string digits = read_exactly(file, version == 1 ? 2 : 4);
    std::size_t length = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit)
        length = length * 256 + static_cast<unsigned char>(*digit);
    if (length > longest_header)
        throw Problem{"its header is past the limit of " + counted(longest_header, "byte")};

    std::string dictionary = read_exactly(file, length);
    std::erase(dictionary, ' ');
    std::replace(dictionary.begin(), dictionary.end(), '"', '\'');
    return dictionary;
}

/// What stands between `before` and the next `after`.
std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
    const std::size_t start = text.find(before);
    const std::size_t end = start == text.npos ? start : text.find(after, start + before.size());
    if (end == text.npos) throw Problem{"its header is damaged: it lacks " + std::string(before)};
    return text.substr(start + before.size(), end - start - before.size());
}

void parse_type(std::string_view type, Header& header) {
    const std::string_view code = type.substr(type.find_first_of("<>|=") == 0);
    const auto* known = std::find(std::begin(type_codes), std::end(type_codes), code);
    if (known == std::end(type_codes))
        throw Problem{"its dtype " + excerpt(type) + " is not a bool, an integer or a float"};
    header.scalar = static_cast<Scalar>(known - type_codes);
    header.swapped = type.starts_with(native_order == '<' ? '>' : '<');
}

Dimensions parse_shape(std::string_view tuple) {
    Dimensions shape;
    while (!tuple.empty()) {
        std::string_view entry = tuple.substr(0, tuple.find(','));
        tuple.remove_prefix(std::min(tuple.size(), entry.size() + 1));
        if (entry.ends_with('L')) entry.remove_suffix(1); // As Python 2 wrote it.
        parse_number(entry, Scalar::u64, &shape.emplace_back());
        if (shape.size() > most_dimensions) throw Problem{"has more dimensions than any array"};
    }
    return shape;
}

Header read_header(Input& file) {
    const std::string dictionary = read_dictionary(file);
    if (dictionary.find("'descr':[") != std::string::npos)
        throw Problem{"holds records; save each field as an array of its own"};
    Header header;
    parse_type(between(dictionary, "'descr':'", "'"), header);
    const std::string_view order = between(dictionary, "'fortran_order':", "e");
    if (order != "Tru" && order != "Fals") throw Problem{"its header's fortran_order is damaged"};
    header.fortran_order = order == "Tru";
    header.shape = parse_shape(between(dictionary, "'shape':(", ")"));
    return header;
}

Problem truncated(const Header& header) {
    return {"is cut short: its header promises " + describe(header.shape) + " numbers"};
}

bool keeps_its_bits(const Header& header, Scalar wanted) {
    // A bool must be 0 or 1, whatever byte the file has.
    return header.scalar == wanted && wanted != Scalar::boolean;
}

/// The next `count` numbers of the file, as `wanted`.
std::vector<std::byte> read_chunk(Input& file, const Header& header, std::size_t count,
                                  Scalar wanted) {
    const std::size_t size = bytes_of(header.scalar);
    std::vector<std::byte> bytes(count * size);
    if (file.read(bytes.data(), bytes.size()) < bytes.size()) throw truncated(header);
    if (header.swapped)
        for (auto number = bytes.begin(); number != bytes.end(); number += size)
            std::reverse(number, number + size);
    if (keeps_its_bits(header, wanted)) return bytes;

    std::vector<AnyNumber> values(count);
    widen(header.scalar, bytes.data(), values);
    bytes.resize(count * bytes_of(wanted));
    narrow(values, wanted, bytes.data());
    return bytes;
}

std::size_t row_major_index(std::size_t column_major_index, const Dimensions& shape) {
    std::size_t index = 0;
    for (const std::uint64_t extent : shape) {
        index = index * extent + column_major_index % extent;
        column_major_index /= extent;
    }
    return index;
}

void read_in_chunks(Input& file, const Header& header, const NumbersToLoad& numbers) {
    for (std::size_t first = 0; first < numbers.count; first += numbers_per_chunk) {
        const std::size_t count = std::min(numbers_per_chunk, numbers.count - first);
        const std::vector<std::byte> chunk = read_chunk(file, header, count, numbers.scalar);
        if (!header.fortran_order) {
            numbers.put(first, chunk);
            continue;
        }
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(numbers.at(row_major_index(first + i, header.shape)),
                        &chunk[i * numbers.number_bytes], numbers.number_bytes);
    }
}

} // namespace

std::string npy_header(const NumberLayout& numbers) {
    std::string text = "{'descr': '";
    text += numbers.number_bytes == 1 ? '|' : native_order;
    text += type_codes[static_cast<int>(numbers.scalar)];
    text += "', 'fortran_order': False, 'shape': (";
    for (const std::uint64_t extent : numbers.dimensions) text += std::to_string(extent) + ", ";
    text += "), }";
    // The numbers start at a multiple of 64 bytes, after ten of magic, version and length.
    text.append(63 - (10 + text.size()) % 64, ' ') += '\n';
    const char version_and_length[] = {1, 0, static_cast<char>(text.size()),
                                       static_cast<char>(text.size() >> 8)};
    return std::string(magic).append(version_and_length, 4) + text;
}

void read_npy_from(Input& file, const TypeInfo& type, void* object) {
    const Header header = read_header(file);
    const std::uint64_t bytes = count_of(header.shape) * bytes_of(header.scalar);
    if (bytes > file.bytes_left().value_or(bytes)) throw truncated(header);

    const NumbersToLoad numbers(type, object, header.shape);
    if (header.swapped || header.fortran_order || numbers.is_padded() ||
        !keeps_its_bits(header, numbers.scalar))
        return read_in_chunks(file, header, numbers);
    if (file.read(numbers.data, bytes) < bytes) throw truncated(header);
}

void read_npy(const TypeInfo& type, void* array, const std::string& path) {
    InputFile file(path);
    read_npy_from(file, type, array);
}

void write_npy(const TypeInfo& type, const void* array, std::ostream& out) {
    const NumbersToSave numbers(type, array);
    out << npy_header(numbers);
    const std::size_t run = numbers.is_padded() ? 3 : numbers.count;
    for (std::size_t first = 0; first < numbers.count; first += run)
        out.write(reinterpret_cast<const char*>(numbers.at(first)),
                  static_cast<std::streamsize>(run * numbers.number_bytes));
}

} // namespace Bacon::inline BACON_ABI::detail
