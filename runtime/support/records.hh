// Strings of any bytes, laid end to end.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <string>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

class RecordWriter {
  public:
    void add_number(std::uint64_t number);
    void add_text(std::string_view text);

    std::string bytes;
};

/// Throws an `Error` where the bytes end too soon.
class RecordReader {
  public:
    explicit RecordReader(std::string_view bytes) : rest(bytes) {}

    [[nodiscard]] std::uint64_t number();
    [[nodiscard]] std::string text() { return std::string(take(number())); }
    [[nodiscard]] bool has_more() const { return !rest.empty(); }

  private:
    std::string_view take(std::size_t count);

    std::string_view rest;
};

} // namespace Bacon::inline BACON_ABI::detail
