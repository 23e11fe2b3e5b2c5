// A libFuzzer target for every reader. The first byte picks a format and a type; the rest is the
// file.
#include <Bacon/IO.hh>
#include <Bacon/Mesh.hh>

#include <unistd.h>

#include <filesystem>
#include <fstream>

using namespace Bacon;

namespace {

struct Reading {
    char letter;
    const detail::TypeInfo& type;
    const char* extension;
};

const Reading* reading_for(char letter) {
    using detail::type_of;
    static const Reading readings[] = {
        {'n', type_of<Array2D<float>>(), ".npy"},  {'N', type_of<Array<short3>>(), ".npy"},
        {'c', type_of<Array2D<float>>(), ".csv"},  {'C', type_of<Array<uchar3>>(), ".tsv"},
        {'t', type_of<Array2D<int2>>(), ".txt"},   {'j', type_of<Array3D<float3>>(), ".json"},
        {'p', type_of<Array2D<uchar3>>(), ".png"}, {'o', type_of<Mesh>(), ".obj"}};
    for (const Reading& reading : readings)
        if (reading.letter == letter) return &reading;
    return nullptr;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const Reading* reading = size > 0 ? reading_for(static_cast<char>(data[0])) : nullptr;
    if (!reading) return -1;
    const std::string path = std::filesystem::temp_directory_path() /
                             ("bacon-fuzz-" + std::to_string(getpid()) + reading->extension);
    std::ofstream(path, std::ios::binary) << std::string(data + 1, data + size);
    try {
        const std::shared_ptr<void> object = reading->type.make();
        detail::load_file(reading->type, object.get(), path);
        if (reading->type.kind == detail::TypeInfo::Kind::mesh)
            (void)detail::Trees::view(*static_cast<const Mesh*>(object.get()));
    } catch (const Error&) { // A refusal is a right answer.
    }
    std::filesystem::remove(path);
    return 0;
}
