// Reads a DLPack capsule. NumPy's own `from_dlpack` makes most arrays read-only.
#include "bindings.hh"

namespace bacon::python {
namespace {

/// The standard's `DLTensor`, with which a capsule named "dltensor" starts.
struct Tensor {
    char* data;
    std::int32_t device_type, device_id;
    std::int32_t rank;
    std::uint8_t type_code, bits;
    std::uint16_t lanes;
    const std::int64_t* shape;
    const std::int64_t* strides; ///< In elements. Null if it is contiguous.
    std::uint64_t byte_offset;
};

/// Its `DLManagedTensorVersioned`.
struct VersionedTensor {
    static constexpr std::uint64_t read_only = 1, copied = 2;

    std::uint32_t major, minor;
    void* manager;
    void (*deleter)(VersionedTensor*);
    std::uint64_t flags;
    Tensor tensor;
};

py::object tuple_of(const std::int64_t* numbers, int count) {
    py::tuple all(count);
    for (int i = 0; i < count; ++i) all[i] = numbers[i];
    return all;
}

py::tuple fields_of(const Tensor& tensor, bool is_read_only) {
    return py::make_tuple(reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset,
                          is_read_only, tensor.type_code, tensor.bits, tensor.lanes,
                          tuple_of(tensor.shape, tensor.rank),
                          tensor.strides ? tuple_of(tensor.strides, tensor.rank) : py::none());
}

/// The capsule is not consumed, and so keeps the memory for as long as it lives.
py::tuple read_dlpack(const py::capsule& capsule) {
    if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0)
        return fields_of(*capsule.get_pointer<Tensor>(), false);
    if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
        const auto& managed = *capsule.get_pointer<VersionedTensor>();
        // What is written to a copy would be lost.
        constexpr std::uint64_t unwritable = VersionedTensor::read_only | VersionedTensor::copied;
        if (managed.major == 1) return fields_of(managed.tensor, (managed.flags & unwritable) != 0);
    }
    throw py::buffer_error("its DLPack capsule is of no known version");
}

} // namespace

void bind_dlpack(py::module_& module) { module.def("read_dlpack", read_dlpack); }

} // namespace bacon::python
