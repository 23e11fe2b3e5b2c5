#include "bindings.hh"

#include <Bacon/Error.hh>

namespace bacon::python {

py::str text_of(std::string_view bytes) {
    return py::reinterpret_steal<py::str>(
        PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

namespace {

void raise_in_python(std::exception_ptr thrown) { // NOLINT(performance-unnecessary-value-param)
    try {
        if (thrown) std::rethrow_exception(thrown);
    } catch (const Bacon::Error& error) {
        const py::object type = py::module_::import("bacon._errors").attr("Error");
        PyErr_SetObject(type.ptr(), type(text_of(error.what()), text_of(error.where())).ptr());
    }
}

} // namespace
} // namespace bacon::python

PYBIND11_MODULE(_native, module) {
    using namespace bacon::python;
    py::register_local_exception_translator(raise_in_python);
    module.attr("version") = BACON_VERSION;
    bind_values(module);
    bind_plugin(module);
    bind_assets(module);
    bind_dlpack(module);
}
