// The IR's text form, for reading it and for writing tests in it:
//
//     memory @out#0 global bytes=4 rank=1 parameter=0
//     kernel double ^0 (%0: int) {
//       %1: int = add %0, %0
//       store @out#0 int(0), %1
//       exit ^0
//     }
//
// It leaves out the signature, the faults' texts, source locations, `PathStep::is_hidden`, and a
// memory's `path`, `contents`, `id` and `is_untyped`.
// A comment runs from `//` to the end of its line.
#pragma once

#include "ir/ir.hh"

#include <cctype>

namespace bacon::ir {

[[nodiscard]] std::string to_text(const Symbols& symbols, const Function& function,
                                  std::string_view name);

/// Numbers values and labels afresh, and does not verify. Throws `std::runtime_error`, with the
/// line.
[[nodiscard]] Kernel from_text(const std::string& text);

/// Whether a character may be part of a name or a number in the text.
[[nodiscard]] inline bool is_in_word(int letter) {
    return std::isalnum(letter & 0xFF) != 0 || letter == '_' || letter == '.' || letter == '+' ||
           letter == '-';
}

} // namespace bacon::ir
