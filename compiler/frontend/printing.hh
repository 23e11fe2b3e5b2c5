#pragma once

#include "ir/builder.hh"
#include "messages/diagnostics.hh"

#include <variant>

namespace bacon::frontend {

/// A number, or the text of a string literal.
using Printable = std::variant<ir::Value, std::string>;

/// Checks a call of `printf` and appends its `print`, whose format is simpler than the user's:
/// strings are written in, and each conversion takes one scalar: of 64 bits if it has an `l`, and
/// otherwise of 32.
void lower_printf(ir::Builder& builder, Diagnostics& diagnostics, std::string_view format,
                  const std::vector<Printable>& arguments);

} // namespace bacon::frontend
