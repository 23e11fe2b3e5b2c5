#include "dlpack.hh"

#include <bit>

namespace bacon::python {
namespace {

/// The standard's `DLTensor`, with which a capsule named "dltensor" starts.
struct Tensor {
    static constexpr int cpu = 1, pinned = 3;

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

/// In the letters of Python's `struct`. A bfloat16 has none, and so is a field of that name.
const char* format_of(const Tensor& tensor) {
    // By the standard's code, and then by 8, 16, 32, 64 and 128 bits.
    static constexpr const char* formats[][5]{{"b", "h", "i", "q"},
                                              {"B", "H", "I", "Q"},
                                              {nullptr, "e", "f", "d"},
                                              {},
                                              {nullptr, "T{H:bfloat16:}"},
                                              {nullptr, nullptr, nullptr, "Zf", "Zd"},
                                              {"?"}};
    const bool is_listed = tensor.type_code < std::size(formats) && tensor.lanes == 1 &&
                           tensor.bits >= 8 && std::has_single_bit(tensor.bits);
    const char* format =
        is_listed ? formats[tensor.type_code][std::countr_zero(tensor.bits) - 3] : nullptr;
    if (!format) throw py::buffer_error("no kernel has its type of element");
    return format;
}

py::capsule capsule_of(py::handle tensor) {
    // PyTorch would export it without its sign.
    if (const py::object is_negated = py::getattr(tensor, "is_neg", py::none());
        !is_negated.is_none() && is_negated().cast<bool>())
        throw py::buffer_error("it is negated lazily; use tensor.resolve_neg()");
    const py::object exporter = tensor.attr("__dlpack__");
    try {
        return exporter(py::arg("max_version") = py::make_tuple(1, 0));
    } catch (const py::error_already_set& error) {
        if (!error.matches(PyExc_TypeError)) throw;
        return exporter(); // The older protocol has no such argument.
    }
}

/// The capsule is not consumed, and so keeps the memory for as long as it lives.
class Exported {
  public:
    explicit Exported(py::handle owner) : capsule(capsule_of(owner)) {
        if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) {
            tensor = capsule.get_pointer<Tensor>();
        } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
            const auto& managed = *capsule.get_pointer<VersionedTensor>();
            if (managed.major == 1) tensor = &managed.tensor;
            // What is written to a copy would be lost.
            is_read_only =
                (managed.flags & (VersionedTensor::read_only | VersionedTensor::copied)) != 0;
        }
        if (!tensor) throw py::buffer_error("its DLPack capsule is of no known version");
        if (tensor->device_type != Tensor::cpu && tensor->device_type != Tensor::pinned)
            throw py::buffer_error("it is not in the CPU's memory");
        format = format_of(*tensor);
    }

    [[nodiscard]] py::buffer_info buffer() const {
        static std::max_align_t nothing;
        const py::ssize_t size = tensor->bits / 8;
        std::vector<py::ssize_t> shape(tensor->shape, tensor->shape + tensor->rank);
        std::vector<py::ssize_t> strides(tensor->rank);
        for (py::ssize_t i = tensor->rank - 1, packed = 1; i >= 0; packed *= shape[i--])
            strides[i] = size * (tensor->strides ? tensor->strides[i] : packed);
        void* start =
            tensor->data ? tensor->data + tensor->byte_offset : static_cast<void*>(&nothing);
        return {start,       size, format, tensor->rank, std::move(shape), std::move(strides),
                is_read_only};
    }

  private:
    py::capsule capsule;
    const Tensor* tensor = nullptr;
    const char* format;
    bool is_read_only = false;
};

} // namespace

py::object buffer_of_tensor(py::handle tensor) { return py::cast(Exported(tensor)); }

void bind_dlpack(py::module_& module) {
    py::class_<Exported>(module, "Exported", py::buffer_protocol())
        .def_buffer([](Exported& exported) { return exported.buffer(); });
    module.def("buffer_of_tensor", buffer_of_tensor);
}

} // namespace bacon::python
