// A libFuzzer target for every reader. The first byte picks a format and a type; the rest is the
// file.
#include <Bacon/IO.hh>
#include <Bacon/Scene.hh>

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
    static const Reading readings[] = {{'n', type_of<Array2D<float>>(), ".npy"},
                                       {'N', type_of<Array<short3>>(), ".npy"},
                                       {'z', type_of<Array2D<float>>(), ".npz"},
                                       {'c', type_of<Array2D<float>>(), ".csv"},
                                       {'C', type_of<Array<uchar3>>(), ".tsv"},
                                       {'t', type_of<Array2D<int2>>(), ".txt"},
                                       {'j', type_of<Array3D<float3>>(), ".json"},
                                       {'p', type_of<Array2D<uchar3>>(), ".png"},
                                       {'o', type_of<Mesh>(), ".obj"},
                                       {'y', type_of<Mesh>(), ".ply"},
                                       {'s', type_of<Mesh>(), ".stl"},
                                       {'g', type_of<Scene>(), ".gltf"},
                                       {'m', type_of<Scene>(), ".mtl"},
                                       {'e', type_of<Environment>(), ".hdr"}};
    for (const Reading& reading : readings)
        if (reading.letter == letter) return &reading;
    return nullptr;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const Reading* reading = size > 0 ? reading_for(static_cast<char>(data[0])) : nullptr;
    if (!reading) return -1;
    // In a folder of its own, since a scene may name other files.
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("bacon-fuzz-" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    std::filesystem::path path = folder / (std::string("input") + reading->extension);
    std::ofstream(path, std::ios::binary) << std::string(data + 1, data + size);
    if (path.extension() == ".mtl") {
        std::ofstream(folder / "p.pgm") << "P2 1 1 1 1";
        std::ofstream(path.replace_extension(".obj"))
            << "mtllib input.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3";
    }
    try {
        const std::shared_ptr<void> object = reading->type.make();
        detail::load_file(reading->type, object.get(), path);
        if (reading->type.name == "Mesh")
            (void)detail::Trees::view(*static_cast<const Mesh*>(object.get()))._normals.view();
        if (reading->type.name == "Scene")
            (void)detail::Trees::view(*static_cast<const Scene*>(object.get()))._normals.view();
    } catch (const Error&) { // A refusal is a right answer.
    }
    std::filesystem::remove_all(folder);
    return 0;
}
