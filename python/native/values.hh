// Between Python's objects and the runtime's. The package converts values to and from a *raw* form:
//
// - `bytes` for plain data, and a tuple for a struct that holds arrays;
// - for an array that goes in, a contiguous buffer whose first dimensions are its extents;
// - for one that comes out, its extents and a `Memory`;
// - this module's own classes for the rest.
#pragma once

#include "bindings.hh"
#include "plugin/any_array.hh"

#include <forward_list>

namespace bacon::python {

[[nodiscard]] bool is_tree(const runtime::TypeInfo& type);
[[nodiscard]] bool is_plain(const runtime::TypeInfo& type);

/// An object's memory, which it will neither free nor move while this lives.
class Loan {
  public:
    /// If it is refused, this is false and Python's error is set.
    Loan(py::handle owner, int flags) { PyObject_GetBuffer(owner.ptr(), &view, flags); }
    ~Loan() { PyBuffer_Release(&view); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    explicit operator bool() const { return view.obj != nullptr; }

    Py_buffer view{};
};

/// Moves the values of one call, whose arrays stay lent for as long as it lives.
class Exchange {
  public:
    /// Takes a user's own value if that needs no conversion, and says whether it did.
    [[nodiscard]] bool take_as_it_is(const runtime::TypeInfo& type, bool is_written,
                                     py::handle value, void* object);
    /// `None` leaves the object as it is.
    void take_raw(const runtime::TypeInfo& type, py::handle raw, void* object);
    [[nodiscard]] runtime::AnyArray borrow(py::handle raw, std::size_t element_bytes, int rank);

    [[nodiscard]] py::object give_raw(const runtime::TypeInfo& type, const void* object) const;
    [[nodiscard]] py::object give_array(const runtime::TypeInfo& type,
                                        const runtime::ArrayBase& array) const;

  private:
    [[nodiscard]] bool take_array(const runtime::TypeInfo& type, bool is_written, py::handle value,
                                  runtime::AnyArray& array);

    std::forward_list<Loan> loans;
};

} // namespace bacon::python
