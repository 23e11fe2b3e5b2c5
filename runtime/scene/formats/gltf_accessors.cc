#include "scene/formats/gltf_accessors.hh"

#include "io/byte_order.hh"

#include <limits>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Where some elements lie in a view.
struct Run {
    int view;
    std::size_t offset, count;
    int component_type, width;
    bool is_normalised = false;
};

template <class T>
std::vector<double> numbers_as(const GltfFile& file, const Run& run) {
    const std::string_view bytes = file.bytes_of_view(run.view);
    const std::size_t element = run.width * sizeof(T);
    const std::size_t given = file.model.bufferViews[run.view].byteStride;
    const std::size_t stride = given > 0 ? given : element;
    if (stride < element) throw Problem{"its elements overlap"};
    if (run.count > 0 && run.offset + (run.count - 1) * stride + element > bytes.size())
        throw Problem{"runs past the end of " + entry_name("bufferViews", run.view)};

    std::vector<double> numbers(run.count * run.width);
    double* next = numbers.data();
    for (std::size_t i = 0; i < run.count; ++i)
        for (int part = 0; part < run.width; ++part)
            *next++ = number_at<T>(&bytes[run.offset + i * stride + part * sizeof(T)],
                                   std::endian::little);
    if (run.is_normalised && std::is_integral_v<T>)
        for (double& number : numbers)
            number = std::max(number / std::numeric_limits<T>::max(), -1.0);
    return numbers;
}

std::vector<double> numbers_of_run(const GltfFile& file, const Run& run) {
    switch (run.component_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE: return numbers_as<std::int8_t>(file, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return numbers_as<std::uint8_t>(file, run);
    case TINYGLTF_COMPONENT_TYPE_SHORT: return numbers_as<std::int16_t>(file, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return numbers_as<std::uint16_t>(file, run);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return numbers_as<std::uint32_t>(file, run);
    case TINYGLTF_COMPONENT_TYPE_FLOAT: return numbers_as<float>(file, run);
    default: throw Problem{std::to_string(run.component_type) + " is no componentType of glTF"};
    }
}

void apply_sparse(const GltfFile& file, const tinygltf::Accessor& accessor, int width,
                  std::vector<double>& numbers) {
    const auto& sparse = accessor.sparse;
    const auto count = static_cast<std::size_t>(sparse.count);
    const std::vector<double> places =
        numbers_of_run(file, {sparse.indices.bufferView, std::size_t(sparse.indices.byteOffset),
                              count, sparse.indices.componentType, 1});
    const std::vector<double> values =
        numbers_of_run(file, {sparse.values.bufferView, std::size_t(sparse.values.byteOffset),
                              count, accessor.componentType, width, accessor.normalized});
    for (std::size_t i = 0; i < count; ++i) {
        if (!(places[i] >= 0 && places[i] < static_cast<double>(accessor.count)))
            throw Problem{"a sparse index is past its count"};
        std::copy_n(&values[i * width], width,
                    &numbers[static_cast<std::size_t>(places[i]) * width]);
    }
}

} // namespace

std::vector<double> numbers_of_accessor(const GltfFile& file, int index, int width) {
    const tinygltf::Accessor& accessor = entry_of(file.model.accessors, "accessors", index);
    std::vector<double> numbers;
    within(entry_name("accessors", index), [&] {
        if (tinygltf::GetNumComponentsInType(accessor.type) != width)
            throw Problem{"its elements must have " + counted(width, "number") + " each"};
        numbers =
            accessor.bufferView < 0
                ? std::vector<double>(accessor.count * width)
                : numbers_of_run(file, {accessor.bufferView, accessor.byteOffset, accessor.count,
                                        accessor.componentType, width, accessor.normalized});
        if (accessor.sparse.isSparse) apply_sparse(file, accessor, width, numbers);
    });
    return numbers;
}

} // namespace Bacon::inline BACON_ABI::detail
