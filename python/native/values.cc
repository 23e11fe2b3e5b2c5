#include "values.hh"

#include "dlpack.hh"
#include "io/numbers.hh"

#include <Bacon/Scene.hh>

#include <algorithm>
#include <bit>
#include <climits>
#include <optional>

namespace bacon::python {
namespace {

using runtime::AnyArray;
using runtime::AnyNumber;
using runtime::AnyTree;
using runtime::Scalar;
using runtime::TypeInfo;
using Kind = TypeInfo::Kind;

/// What a result's NumPy array stands on.
struct Memory {
    AnyArray array;
    bool is_padded;             ///< Whether every fourth number is unused.
    std::unique_ptr<Loan> loan; ///< If the kernel has returned an argument.

    [[nodiscard]] py::buffer_info buffer() {
        static char nothing = 0;
        void* start = array.size() == 0 ? &nothing : array.writable();
        return {static_cast<unsigned char*>(start), static_cast<py::ssize_t>(array.byte_size()),
                loan && loan->view.readonly != 0};
    }
};

/// Nothing for another byte order, or for what no kernel has.
std::optional<Scalar> scalar_of(const Py_buffer& view) {
    std::string_view format = view.format;
    if (format.starts_with('@') || format.starts_with('=')) format.remove_prefix(1);
    if (format.size() != 1) return std::nullopt;
    const int size_class = std::countr_zero(static_cast<unsigned>(view.itemsize));
    const auto integer = [&](Scalar byte) {
        return static_cast<Scalar>(static_cast<int>(byte) + 2 * size_class);
    };
    if (format.find_first_of("bhilq") == 0) return integer(Scalar::i8);
    if (format.find_first_of("BHILQ") == 0) return integer(Scalar::u8);
    if (format == "?") return Scalar::boolean;
    if (format == "e") return Scalar::f16;
    if (format == "f") return Scalar::f32;
    if (format == "d") return Scalar::f64;
    return std::nullopt;
}

bool put(AnyNumber number, Scalar scalar, std::byte* place) try {
    runtime::narrow({&number, 1}, scalar, place);
    return true;
} catch (const runtime::Problem&) {
    return false;
}

/// From one of NumPy's scalars, or for a vector from a small array.
bool take_buffer(Scalar scalar, int width, py::handle value, std::byte* place) {
    const Loan loan(value, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT);
    const Py_buffer& view = loan.view;
    const bool has_shape = loan && view.ndim == (width > 1) && view.len == width * view.itemsize;
    const auto own = has_shape ? scalar_of(view) : std::nullopt;
    for (int i = 0; i < width && own; ++i) {
        AnyNumber number = 0;
        runtime::widen(*own, static_cast<const std::byte*>(view.buf) + i * view.itemsize,
                       {&number, 1});
        if (!put(number, scalar, place + i * bytes_of(scalar))) return false;
    }
    return own.has_value();
}

bool take_scalar(Scalar scalar, py::handle value, std::byte* place) {
    if (PyFloat_Check(value.ptr())) return put(PyFloat_AS_DOUBLE(value.ptr()), scalar, place);
    if (!PyLong_Check(value.ptr())) return take_buffer(scalar, 1, value, place);
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    return overflow == 0 && put(number, scalar, place);
}

bool take_vector(const TypeInfo& type, py::handle value, std::byte* place) {
    if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr()))
        return take_buffer(type.scalar, type.width, value, place);
    const auto components = py::reinterpret_borrow<py::sequence>(value);
    bool is_taken = std::ssize(components) == type.width;
    for (int i = 0; i < type.width && is_taken; ++i)
        is_taken =
            take_scalar(type.scalar, py::object(components[i]), place + i * bytes_of(type.scalar));
    return is_taken;
}

bool take_plain(const TypeInfo& type, py::handle value, void* object);

/// Only if it has every field.
bool take_fields(const TypeInfo& type, py::handle value, void* object) {
    const bool is_dict = PyDict_Check(value.ptr());
    if (is_dict && py::len(value) != type.fields.size()) return false;
    return std::ranges::all_of(type.fields, [&](const TypeInfo::Field& field) {
        const auto own = py::reinterpret_steal<py::object>(
            (is_dict ? PyMapping_GetItemString : PyObject_GetAttrString)(value.ptr(), field.name));
        return own && take_plain(*field.type, own, field.locate(object));
    });
}

bool take_plain(const TypeInfo& type, py::handle value, void* object) {
    auto* place = static_cast<std::byte*>(object);
    switch (type.kind) {
    case Kind::number:
        return type.width == 1 ? take_scalar(type.scalar, value, place)
                               : take_vector(type, value, place);
    case Kind::enumeration:
        return type.name == Py_TYPE(value.ptr())->tp_name && take_scalar(type.scalar, value, place);
    case Kind::structure: return take_fields(type, value, object);
    default: return false;
    }
}

/// Null unless the value is surely no more than its elements. A class that is written in Python may
/// mean more than its buffer, as a masked array does.
py::object simple_buffer(py::handle value) try {
    if (PyObject_CheckBuffer(value.ptr()) == 0)
        return py::hasattr(value, "__dlpack__") ? buffer_of_tensor(value) : py::object();
    const bool is_derived = PyType_HasFeature(Py_TYPE(value.ptr()), Py_TPFLAGS_HEAPTYPE) != 0;
    return is_derived ? py::object() : py::reinterpret_borrow<py::object>(value);
} catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_Exception)) throw;
    return {};
} catch (const py::builtin_exception&) {
    return {};
}

runtime::ArrayExtents extents_of(const Py_buffer& view, int rank) {
    runtime::ArrayExtents extents{};
    std::copy_n(view.shape, rank, extents.begin());
    return extents;
}

template <class T>
bool assign_if(py::handle raw, void* object) {
    const bool is_one = py::isinstance<T>(raw);
    if (is_one) *static_cast<T*>(object) = raw.cast<const T&>();
    return is_one;
}

} // namespace

bool is_tree(const TypeInfo& type) { return type.name.starts_with("Bvh<"); }

bool is_plain(const TypeInfo& type) {
    if (type.kind == Kind::structure)
        return std::ranges::all_of(type.fields, [](auto& field) { return is_plain(*field.type); });
    return type.kind == Kind::number || type.kind == Kind::enumeration ||
           type.kind == Kind::c_array;
}

bool Exchange::take_as_it_is(const TypeInfo& type, bool is_written, py::handle value,
                             void* object) {
    const bool is_simple_array = type.kind == Kind::array && type.element->kind == Kind::number &&
                                 type.element->width != 3 && !is_tree(type);
    const bool is_taken = is_simple_array
                              ? take_array(type, is_written, value, *static_cast<AnyArray*>(object))
                              : take_plain(type, value, object);
    if (!is_taken) PyErr_Clear(); // The package will meet the same error, and word it.
    return is_taken;
}

bool Exchange::take_array(const TypeInfo& type, bool is_written, py::handle value,
                          AnyArray& array) {
    const py::object owner = simple_buffer(value);
    if (!owner) return false;
    const Loan& loan = loans.emplace_front(owner, is_written ? PyBUF_RECORDS : PyBUF_RECORDS_RO);
    if (!loan || PyBuffer_IsContiguous(&loan.view, 'C') == 0) return false;
    const Py_buffer& view = loan.view;
    const int width = type.element->width;
    if (view.ndim != type.rank + (width > 1) || (width > 1 && view.shape[type.rank] != width) ||
        scalar_of(view) != type.element->scalar ||
        reinterpret_cast<std::uintptr_t>(view.buf) % view.itemsize != 0 ||
        *std::max_element(view.shape, view.shape + type.rank) > INT_MAX)
        return false;
    array.view(view.buf, extents_of(view, type.rank));
    return true;
}

AnyArray Exchange::borrow(py::handle raw, std::size_t element_bytes, int rank) {
    const Loan& loan = loans.emplace_front(raw, PyBUF_C_CONTIGUOUS);
    if (!loan) throw py::error_already_set();
    AnyArray array(element_bytes, rank);
    if (loan.view.ndim >= rank) array.view(loan.view.buf, extents_of(loan.view, rank));
    if (array.byte_size() != static_cast<std::size_t>(loan.view.len))
        throw std::logic_error("an array has been converted to the wrong size");
    return array;
}

void Exchange::take_raw(const TypeInfo& type, py::handle raw, void* object) {
    if (raw.is_none()) return;
    if (is_plain(type)) {
        raw.cast<std::string_view>().copy(static_cast<char*>(object), type.bytes);
    } else if (type.kind == Kind::structure) {
        const auto values = raw.cast<py::tuple>();
        for (std::size_t i = 0; i < type.fields.size(); ++i)
            take_raw(*type.fields[i].type, values[i], type.fields[i].locate(object));
    } else if (type.kind != Kind::array) {
        static_cast<void>(
            assign_if<Bacon::Mesh>(raw, object) || assign_if<Bacon::Scene>(raw, object) ||
            assign_if<Bacon::Texture>(raw, object) || assign_if<Bacon::Environment>(raw, object));
    } else if (!assign_if<AnyTree>(raw, object)) {
        *static_cast<AnyArray*>(object) = borrow(raw, type.element->bytes, type.rank);
    }
}

py::object Exchange::give_raw(const TypeInfo& type, const void* object) const {
    if (type.kind == Kind::array) return give_array(type, *static_cast<const AnyArray*>(object));
    if (is_plain(type)) return py::bytes(static_cast<const char*>(object), type.bytes);
    py::tuple values(type.fields.size());
    for (std::size_t i = 0; i < type.fields.size(); ++i)
        values[i] =
            give_raw(*type.fields[i].type, type.fields[i].locate(const_cast<void*>(object)));
    return values;
}

py::object Exchange::give_array(const TypeInfo& type, const runtime::ArrayBase& array) const {
    Memory memory{{type.element->bytes, type.rank}, type.element->width == 3, nullptr};
    static_cast<runtime::ArrayBase&>(memory.array) = array;
    const auto start = reinterpret_cast<std::uintptr_t>(memory.array.readable());
    for (const Loan& loan : loans) {
        const std::uintptr_t offset = start - reinterpret_cast<std::uintptr_t>(loan.view.buf);
        const auto bytes = static_cast<std::size_t>(loan.view.len);
        if (offset >= bytes || array.byte_size() > bytes - offset) continue;
        if (memory.loan && memory.loan->view.readonly == 0) break;
        memory.loan = std::make_unique<Loan>(loan.view.obj, PyBUF_STRIDES);
        if (!*memory.loan) throw py::error_already_set();
    }
    const runtime::ArrayExtents all = memory.array.extents();
    py::tuple extents(type.rank);
    for (int i = 0; i < type.rank; ++i) extents[i] = all[i];
    return py::make_tuple(std::move(extents), std::move(memory));
}

void bind_values(py::module_& module) {
    py::class_<Memory>(module, "Memory", py::buffer_protocol())
        .def_buffer([](Memory& memory) { return memory.buffer(); })
        .def_readonly("is_padded", &Memory::is_padded);
    py::class_<AnyTree>(module, "Tree").def(py::init([](py::handle raw, std::size_t element_bytes) {
        Exchange exchange;
        AnyArray shapes = exchange.borrow(raw, element_bytes, 1);
        shapes.unshare();
        return AnyTree(shapes);
    }));
}

} // namespace bacon::python
