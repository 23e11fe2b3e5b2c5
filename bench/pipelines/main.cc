// Loads a picture, and then runs one pipeline on it whenever it is asked to.
#include "gen/Bloom.hh"
#include "gen/Blur.hh"
#include "gen/Chains.hh"
#include "gen/Edges.hh"
#include "gen/Guided.hh"
#include "gen/Harris.hh"
#include "gen/Pyramid.hh"
#include "gen/Unsharp.hh"

#include <Bacon/IO.hh>
#include <Bacon/Timer.hh>

#include <fstream>
#include <functional>
#include <iostream>
#include <map>

namespace {

double status_bytes(const std::string& name) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != name) {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return 1024 * kibibytes;
}

/// The most that the process has held since the last call, without the pages of its own code.
double peak_bytes() {
    const double peak = status_bytes("VmHWM:") - status_bytes("RssFile:");
    std::ofstream("/proc/self/clear_refs") << 5;
    return peak;
}

/// Prints the memory that the first call takes beyond its result, and then a time for each line
/// read.
template <class Class, class Result, class Picture>
void serve(Result (Class::*pipeline)(const Picture&) const, const std::string& input,
           const std::string& output) {
    Class kernels;
    const auto picture = Bacon::load<Picture>(input);
    static_cast<void>(peak_bytes());
    const double before = peak_bytes();
    Result result = (kernels.*pipeline)(picture);
    const double taken = peak_bytes() - before;
    Bacon::save(result, output);
    std::cout << taken - static_cast<double>(result.size() * sizeof *result.begin()) << std::endl;
    for (std::string line; getline(std::cin, line);) {
        result = {};
        const Bacon::Timer timer;
        result = (kernels.*pipeline)(picture);
        std::cout << timer.time() << std::endl;
    }
}

} // namespace

int main(int count, char** words) try {
    if (count != 4) throw std::runtime_error("usage: bench_pipelines NAME INPUT.npy OUTPUT.npy");
    const auto of = [&](auto pipeline) {
        return std::function<void()>([=] { serve(pipeline, words[2], words[3]); });
    };
    const std::map<std::string, std::function<void()>> pipelines{
        {"blur_shorts", of(&Blur::blur_shorts)}, {"blur_floats", of(&Blur::blur_floats)},
        {"unsharp", of(&Unsharp::unsharp)},      {"harris", of(&Harris::harris)},
        {"chain_3", of(&Chains::chain_3)},       {"chain_5", of(&Chains::chain_5)},
        {"pyramid", of(&Pyramid::pyramid)},      {"edges", of(&Edges::edges)},
        {"guided", of(&Guided::guided)},         {"bloom", of(&Bloom::bloom)}};
    pipelines.at(words[1])();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
