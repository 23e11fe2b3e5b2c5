#pragma once

#include "ir/program.hh"

#include <map>

namespace bacon::emit {

/// How many 32-bit words the operands of a `print` take.
[[nodiscard]] int argument_words(const ir::Symbols& symbols, const ir::Op& print);

/// Numbers the formats of a launch's `printf`s, alike in all its variants. A device records only a
/// number and the arguments, since drivers' own `printf`s drop digits and lines.
class PrintFormats {
  public:
    explicit PrintFormats(const ir::CompiledLaunch& launch);

    [[nodiscard]] bool empty() const { return indices.empty(); }
    [[nodiscard]] std::size_t index_of(const ir::Op& print) const {
        return indices.at(print.get<ir::Format>().text);
    }
    /// C++ that defines the array `formats`, if there are any.
    [[nodiscard]] std::string table() const;

  private:
    std::map<std::string, std::size_t> indices;
    std::string rows;
};

} // namespace bacon::emit
