// `stored write FOLDER`, built with the release, wrote the folder `files`. `stored check FOLDER`,
// built with today's Bacon, loads each file and compares it with what was saved.
#include "gen/Stored.hh"

#include <Bacon/IO.hh>

#include <cmath>
#include <filesystem>
#include <limits>
#include <set>

using namespace Bacon;

namespace {

/// Holds any scalar exactly.
using Numbers = std::vector<long double>;

bool is_writing = false;
bool has_failed = false;
std::set<std::string> unchecked_files;

void expect(bool holds, const std::string& file, const std::string& flaw) {
    if (!holds) std::cout << file << ": FAILED: " << flaw << '\n';
    has_failed = has_failed || !holds;
}

void compare(const std::string& file, const Numbers& got, const Numbers& wanted,
             double tolerance = 0) {
    unchecked_files.erase(file);
    expect(got.size() == wanted.size(), file, "it has the wrong size");
    for (std::size_t i = 0; i < got.size() && i < wanted.size(); ++i) {
        const bool is_same = got[i] == wanted[i] ? std::signbit(got[i]) == std::signbit(wanted[i])
                                                 : std::abs(got[i] - wanted[i]) <= tolerance;
        std::ostringstream flaw;
        flaw << "number " << i << " is " << got[i] << ", not " << wanted[i];
        expect(is_same || (std::isnan(got[i]) && std::isnan(wanted[i])), file, flaw.str());
    }
}

/// The components of a scalar or a vector.
template <class Scalar, int width, class T>
void append(Numbers& numbers, const T& element) {
    for (int i = 0; i < width; ++i) numbers.push_back(reinterpret_cast<const Scalar*>(&element)[i]);
}

/// Its extents, and then its values.
template <class Scalar, int width, class A>
Numbers numbers_of(const A& array) {
    Numbers numbers;
    if constexpr (std::is_base_of_v<Array3D<typename A::value_type>, A>) {
        numbers.push_back(array.deep());
        numbers.push_back(array.rows());
    } else if constexpr (std::is_base_of_v<Array2D<typename A::value_type>, A>) {
        numbers.push_back(array.rows());
    }
    numbers.push_back(array.cols());
    for (const auto& element : array) append<Scalar, width>(numbers, element);
    return numbers;
}

/// The extremes, and then values that show their own place.
template <class Scalar>
Scalar sample(int index) {
    using Limits = std::numeric_limits<Scalar>;
    const Scalar extremes[] = {Limits::lowest(),   Limits::max(),       Limits::denorm_min(),
                               Limits::infinity(), Limits::quiet_NaN(), Scalar(-0.0)};
    if (index < (Limits::is_integer ? 2 : 6)) return extremes[index];
    return static_cast<Scalar>(Limits::is_integer ? index : index / -7.0);
}

/// The release's .txt keeps only six digits.
template <class Scalar>
long double to_six_digits(long double number) {
    if (std::is_integral_v<Scalar>) return number;
    char digits[32];
    std::snprintf(digits, sizeof digits, "%Lg", number);
    return sizeof(Scalar) == 4 ? std::strtof(digits, nullptr) : std::strtod(digits, nullptr);
}

template <class Scalar, int width, class A>
void keep_array(const std::string& stem, A array, std::initializer_list<const char*> extensions) {
    int index = 0;
    for (auto& element : array)
        for (int i = 0; i < width; ++i)
            reinterpret_cast<Scalar*>(&element)[i] = sample<Scalar>(index++);
    for (const std::string extension : extensions) {
        const std::string file = stem + extension;
        if (is_writing) save(array, file);
        Numbers wanted = numbers_of<Scalar, width>(array);
        if (extension == ".txt")
            for (long double& number : wanted) number = to_six_digits<Scalar>(number);
        compare(file, numbers_of<Scalar, width>(load<A>(file)), wanted);
    }
}

template <class Scalar, int width = 1, class T = Scalar>
void keep_every_rank(const std::string& type) {
    keep_array<Scalar, width>(type + "_1d", Array<T>(width == 1 ? 8 : 4), {".txt"});
    keep_array<Scalar, width>(type + "_2d", Array2D<T>(2, 4), {".txt", ".npy", ".csv"});
    keep_array<Scalar, width>(type + "_3d", Array3D<T>(2, 1, 4), {".txt"});
}

void keep_arrays() {
    keep_every_rank<cl_char>("char");
    keep_every_rank<cl_uchar>("uchar");
    keep_every_rank<cl_short>("short");
    keep_every_rank<cl_ushort>("ushort");
    keep_every_rank<cl_int>("int");
    keep_every_rank<cl_uint>("uint");
    keep_every_rank<cl_long>("long");
    keep_every_rank<cl_ulong>("ulong");
    keep_every_rank<float>("float");
    keep_every_rank<double>("double");
    keep_every_rank<float, 3, float3>("float3");
    keep_array<double, 2>("double2_1d", Array<double2>(4), {".txt"});
    keep_array<cl_uchar, 4>("uchar4_2d", Array2D<uchar4>(2, 3), {".txt"});
    keep_array<float, 8>("float8_1d", Array<float8>(2), {".txt"});
    keep_array<cl_short, 16>("short16_1d", Array<short16>(2), {".txt"});

    keep_array<float, 1>("column", Array<float>(8), {".npy", ".csv", ".tsv", ".json"});
    keep_array<float, 3>("points", Array<float3>(4), {".npy", ".csv", ".tsv", ".json"});
    keep_array<double, 1>("cube", Array3D<double>(2, 3, 2), {".npy", ".json"});
    keep_array<cl_int, 1>("empty", Array2D<cl_int>(0, 3), {".txt", ".npy"});
}

template <int width, class Pixel>
void keep_picture(const std::string& file, double tolerance = 0) {
    Array2D<Pixel> picture(6, 9);
    for (int row = 0; row < 6; ++row) {
        for (int col = 0; col < 9; ++col) {
            auto* channels = reinterpret_cast<cl_uchar*>(picture.ptr() + row * 9 + col);
            for (int i = 0; i < width; ++i) channels[i] = 40 * i + 15 * row + 4 * col;
        }
    }
    if (is_writing) save(picture, file);
    const auto loaded = load<Array2D<Pixel>>(file);
    expect(loaded.rows() == 6, file, "it has the wrong shape");
    compare(file, numbers_of<cl_uchar, width>(loaded), numbers_of<cl_uchar, width>(picture),
            tolerance);
}

void keep_pictures() {
    keep_picture<1, uchar>("grey.png");
    keep_picture<3, uchar3>("colour.png");
    keep_picture<4, uchar4>("alpha.png");
    keep_picture<1, uchar>("grey.pgm");
    keep_picture<3, uchar3>("colour.ppm");
    keep_picture<1, uchar>("grey.jpg", 3);
    keep_picture<3, uchar3>("colour.jpg", 3);
}

void append(Numbers& numbers, const Stored::Lamp& lamp) {
    append<float, 3>(numbers, lamp.colour);
    numbers.push_back(static_cast<int>(lamp.finish));
    numbers.push_back(lamp.is_on);
    append<cl_short, 4>(numbers, lamp.corners);
}

Numbers numbers_of(const Stored::Room& room) {
    Numbers numbers = numbers_of<float, 1>(room.heights);
    numbers.push_back(room.serial);
    numbers.push_back(room.scale);
    append(numbers, room.ceiling);
    for (const Stored::Lamp& lamp : room.lamps) append(numbers, lamp);
    return numbers;
}

void keep_struct() {
    Stored::Room room;
    room.serial = std::numeric_limits<cl_ulong>::max();
    room.scale = 1 / 3.0;
    room.ceiling = {{0.1F, INFINITY, -2}, Stored::Finish::gloss, true, {{1, -2}, {3, -32768}}};
    room.lamps = Array<Stored::Lamp>(2, {Stored::Lamp{}, room.ceiling});
    room.heights = Array2D<float>(2, 3, {1, 2.5F, NAN, 4, 1e-30F, 6});
    if (is_writing) save(room, "room.json");
    compare("room.json", numbers_of(load<Stored::Room>("room.json")), numbers_of(room));
}

void keep_meshes() {
    const Array<float3> vertices(4, {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 1 / 3.0F}});
    const Array<int3> faces(2, {{0, 1, 2}, {0, 2, 3}});
    if (is_writing) {
        Mesh(vertices, faces).save("bare.obj");
        std::ofstream("dressed.obj")
            << "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0.333333343\nvt 0.25 0.5\nvt 0.75 1\n"
               "vn 0.6 0 0.8\nvn 0 0.8 0.6\nusemtl old oak\nf 1/1/1 2/1/1 3/1/1\n"
               "usemtl brass\nf 1/2/2 3/2/2 4/2/2\n";
        Mesh::load("dressed.obj").save("dressed.obj");
    }
    for (const char* file : {"bare.obj", "dressed.obj"}) {
        const Mesh mesh = Mesh::load(file);
        compare(file, numbers_of<float, 3>(mesh.vertices()), numbers_of<float, 3>(vertices));
        compare(file, numbers_of<cl_int, 3>(mesh.faces()), numbers_of<cl_int, 3>(faces));
    }
    const Mesh mesh = Mesh::load("dressed.obj");
    expect(mesh.material_names() == std::vector<std::string>{"old oak", "brass"}, "dressed.obj",
           "its materials have the wrong names");
    const Array<float3> points(2, {{0.75F, 0.25F, 2}, {0.125F, 0.875F, 2}});
    compare("dressed.obj", numbers_of<float, 8>(Stored().look_down(mesh, points)),
            {2, 0.6, 0, 0.8, 0.25, 0.5, 0, 2, 0, 0, 0.8, 0.6, 0.75, 1, 1, 1.75, 0}, 1e-5);
}

} // namespace

int main(int count, char** words) try {
    if (count != 3) throw Error("Usage: stored write|check FOLDER");
    is_writing = std::string(words[1]) == "write";
    std::filesystem::current_path(words[2]);
    for (const auto& entry : std::filesystem::directory_iterator("."))
        unchecked_files.insert(entry.path().filename());
    keep_arrays();
    keep_pictures();
    keep_struct();
    keep_meshes();
    for (const std::string& file : unchecked_files) expect(false, file, "nothing checks it");
    return has_failed ? 1 : 0;
} catch (const std::exception& error) {
    std::cout << "FAILED: " << error.what() << '\n';
    return 1;
}
