#include "plugin/plugin.hh"
#include "types.hh"
#include "values.hh"

#include <pybind11/stl.h>
#include <unistd.h>

#include <chrono>

namespace bacon::python {
namespace {

using runtime::KernelEntry;

/// Runs Python's signal handlers now and then, and throws what they raise. Taking the lock at every
/// step would be slow while another thread holds it.
class SignalWatch {
  public:
    void operator()() {
        const Clock::time_point now = Clock::now();
        if (now < due) return;
        const bool has_waited = std::exchange(due, now + interval) != Clock::time_point();
        // Only the main thread handles signals.
        if (!has_waited || gettid() != getpid()) return;
        const py::gil_scoped_acquire locked;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }

  private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds interval{50};

    Clock::time_point due;
};

class Kernel {
  public:
    Kernel(std::shared_ptr<runtime::Plugin> plugin, std::size_t number, py::tuple names)
        : plugin(std::move(plugin)), entry(this->plugin->kernels().at(number)),
          names(std::move(names)) {}

    /// Gives `NotImplemented` if anything needs converting, or is wrong.
    [[nodiscard]] py::object call_directly(const py::tuple& values, const py::dict& named) const {
        Exchange exchange;
        const std::shared_ptr<void> arguments = entry.arguments->make();
        std::size_t taken = 0;
        for (std::size_t i = 0; i < entry.uses.size(); ++i) {
            PyObject* value = i < values.size()
                                  ? PyTuple_GET_ITEM(values.ptr(), i)
                                  : PyDict_GetItem(named.ptr(), PyTuple_GET_ITEM(names.ptr(), i));
            if (!value && entry.uses[i].has_default) continue;
            const runtime::TypeInfo::Field& parameter = entry.arguments->fields[i];
            if (!value || !exchange.take_as_it_is(*parameter.type, !entry.uses[i].written.empty(),
                                                  value, parameter.locate(arguments.get())))
                return not_implemented();
            ++taken;
        }
        if (taken != values.size() + named.size()) return not_implemented();
        return call(arguments.get(), exchange);
    }

    [[nodiscard]] py::object call_raw(const py::tuple& values) const {
        Exchange exchange;
        const std::shared_ptr<void> arguments = entry.arguments->make();
        for (std::size_t i = 0; const auto& parameter : entry.arguments->fields)
            exchange.take_raw(*parameter.type, values[i++], parameter.locate(arguments.get()));
        return call(arguments.get(), exchange);
    }

  private:
    static py::object not_implemented() {
        return py::reinterpret_borrow<py::object>(Py_NotImplemented);
    }

    py::object call(void* arguments, const Exchange& exchange) const {
        const std::shared_ptr<void> result = without_lock([&] {
            // Python has a buffer of its own, so lines would otherwise come out of order.
            const std::unique_ptr<std::FILE, int (*)(std::FILE*)> flushed(
                entry.prints ? stdout : nullptr, std::fflush);
            return entry.call(Bacon::Kernel(), arguments, SignalWatch());
        });
        return entry.result ? exchange.give_raw(*entry.result, result.get()) : py::none();
    }

    std::shared_ptr<runtime::Plugin> plugin;
    const KernelEntry& entry;
    py::tuple names;
};

py::list signatures_of(const runtime::Plugin& plugin) {
    py::list signatures;
    for (const KernelEntry& entry : plugin.kernels()) {
        py::list uses;
        for (const auto& [has_default, written] : entry.uses)
            uses.append(py::make_tuple(has_default, written));
        signatures.append(py::make_tuple(
            describe(*entry.arguments, true), uses,
            entry.result ? describe(*entry.result, true) : py::object(py::none()), entry.prints));
    }
    return signatures;
}

} // namespace

void bind_plugin(py::module_& module) {
    py::class_<runtime::Plugin, std::shared_ptr<runtime::Plugin>>(module, "Plugin")
        .def(py::init<std::string_view>())
        .def("signatures", signatures_of);
    py::class_<Kernel>(module, "Kernel")
        .def(py::init<std::shared_ptr<runtime::Plugin>, std::size_t, py::tuple>())
        .def("call_directly", &Kernel::call_directly)
        .def("call_raw", &Kernel::call_raw);
}

} // namespace bacon::python
