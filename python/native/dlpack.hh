#pragma once

#include "bindings.hh"

namespace bacon::python {

/// An object that offers a DLPack tensor's memory as a buffer. NumPy's own `from_dlpack` would make
/// most of them read-only.
[[nodiscard]] py::object buffer_of_tensor(py::handle tensor);

} // namespace bacon::python
