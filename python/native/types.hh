#pragma once

#include "bindings.hh"

namespace bacon::python {

/// The nested tuples that `bacon._types.Type` is made from. A type that is no plugin's is one of
/// the library's.
[[nodiscard]] py::tuple describe(const runtime::TypeInfo& type, bool is_of_plugin);

} // namespace bacon::python
