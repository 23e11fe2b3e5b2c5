// A libFuzzer target for the words of `bacon run`. An input is the words, with zero bytes between.
#include "run/arguments.hh"

#include <Bacon/IO.hh>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace Bacon;
using namespace Bacon::detail;
namespace fs = std::filesystem;

namespace {

enum Finish : cl_uchar { matte, mirror = 200 };

struct Lamp {
    float3 color;
    Finish finish;
};

struct Shade {
    cl_int count;
    bool smooth;
    Finish finish = mirror;
    float3 tint{1, 1, 1};
    cl_ulong seed = 7;
    double gain = 0.5;
    char2 offset;
};

struct Blur {
    Array2D<float> source;
    Lamp lamp;
    cl_ushort radius = 2;
};

struct Idle {};

} // namespace

template <>
TypeInfo Description<Finish>::make() {
    return enumeration<Finish>("Finish", {{"matte", matte}, {"mirror", mirror}});
}

template <>
TypeInfo Description<Lamp>::make() {
    return structure<Lamp>("Lamp", {field<&Lamp::color>("color"), field<&Lamp::finish>("finish")});
}

template <>
TypeInfo Description<Shade>::make() {
    return structure<Shade>("shade",
                            {field<&Shade::count>("count"), field<&Shade::smooth>("smooth"),
                             field<&Shade::finish>("finish"), field<&Shade::tint>("tint"),
                             field<&Shade::seed>("seed"), field<&Shade::gain>("gain"),
                             field<&Shade::offset>("offset")});
}

template <>
TypeInfo Description<Blur>::make() {
    return structure<Blur>("blur", {field<&Blur::source>("source"), field<&Blur::lamp>("lamp"),
                                    field<&Blur::radius>("radius")});
}

template <>
TypeInfo Description<Idle>::make() {
    return structure<Idle>("idle", {});
}

namespace {

/// Parameters past the first `required` have defaults.
KernelEntry entry(const TypeInfo& arguments, std::size_t required) {
    std::vector<ParameterUse> uses;
    while (uses.size() < arguments.fields.size()) uses.push_back({uses.size() >= required, {}});
    return {&arguments, uses, nullptr, nullptr};
}

/// Holds the only files that a value can name.
struct Folder {
    Folder() {
        if (!mkdtemp(path.data())) std::abort();
        std::ofstream(path + "/grid.csv") << "1,2\n3,4\n";
        std::ofstream(path + "/lamp.json") << R"({"color": [1, 2, 3], "finish": "mirror"})";
        fs::create_directory(path + "/folder.npy");
    }
    ~Folder() { fs::remove_all(path); }

    std::string path = fs::temp_directory_path() / "bacon-fuzz-XXXXXX";
};

std::string printed(const TypeInfo& type, const void* value) {
    std::ostringstream out;
    print_value(type, value, out);
    return out.str();
}

/// A number that was accepted, once printed, must be read as the same number.
void check_round_trip(const TypeInfo& type, const void* value) noexcept {
    const std::string text = printed(type, value);
    std::string word = text.substr(0, text.size() - 1);
    std::ranges::replace(word, ' ', ',');
    const std::shared_ptr<void> again = type.make();
    parse_value(type, again.get(), word);
    if (printed(type, again.get()) != text) std::abort();
}

void run_words(const KernelTable& kernels, const std::vector<std::string>& words) try {
    const run::Invocation invocation = run::match_words(kernels, "Test.bc", words);
    const std::shared_ptr<void> arguments = run::read_arguments(invocation);
    for (const TypeInfo::Field& parameter : invocation.kernel.arguments->fields)
        if (parameter.type->kind == TypeInfo::Kind::number)
            check_round_trip(*parameter.type, parameter.locate(arguments.get()));
} catch (const Error&) { // A refusal is a right answer.
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const Folder folder;
    static const KernelTable only{entry(type_of<Shade>(), 1)};
    static const KernelTable several{entry(type_of<Shade>(), 2), entry(type_of<Blur>(), 1),
                                     entry(type_of<Idle>(), 0)};
    if (std::count(data, data + size, '/') > 0) return -1; // It could leave the folder.

    std::vector<std::string> words;
    std::istringstream input(std::string(data, data + size));
    for (std::string word; std::getline(input, word, '\0');) words.push_back(word);

    const fs::path home = fs::current_path(); // libFuzzer's own paths may be relative.
    fs::current_path(folder.path);
    run_words(only, words);
    run_words(several, words);
    fs::current_path(home);
    return 0;
}
