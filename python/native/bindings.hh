// The parts of `bacon._native`. ../bacon/_native.pyi says what each gives to Python.
#pragma once

#include <Bacon/detail/TypeInfo.hh>

#include <pybind11/pybind11.h>

namespace bacon::python {

namespace py = pybind11;
namespace runtime = Bacon::detail;

void bind_values(py::module_& module);
void bind_plugin(py::module_& module);
void bind_assets(py::module_& module);
void bind_dlpack(py::module_& module);

/// Text that may hold any bytes, such as a file's name.
[[nodiscard]] py::str text_of(std::string_view bytes);

/// Lets other threads run meanwhile.
template <class Work>
auto without_lock(const Work& work) {
    struct Unlocked {
        PyThreadState* state = PyEval_SaveThread();
        ~Unlocked() {
            try {
                PyEval_RestoreThread(state);
            } catch (...) {
                // An interpreter that is ending unwinds its daemon threads, which must then touch
                // none of its objects.
                for (;;) pause();
            }
        }
    } const unlocked;
    return work();
}

} // namespace bacon::python
