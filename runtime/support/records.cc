#include "support/records.hh"

#include <Bacon/Error.hh>

#include <cstring>

namespace Bacon::inline BACON_ABI::detail {

void RecordWriter::add_number(std::uint64_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void RecordWriter::add_text(std::string_view text) {
    add_number(text.size());
    bytes += text;
}

std::uint64_t RecordReader::number() {
    std::uint64_t number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
}

std::string_view RecordReader::take(std::size_t count) {
    if (count > rest.size()) throw Error("the compiled kernels are cut short");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
}

} // namespace Bacon::inline BACON_ABI::detail
