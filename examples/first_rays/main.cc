#include "common/CommandLine.hh"
#include "common/Timing.hh"
#include "gen/FirstRays.hh"
#include "serial.hh"

#include <Bacon/IO.hh>

#include <cstdio>

namespace {

void render(int cols, const std::string& prefix) {
    const int rows = static_cast<int>(cols * 9L / 16);
    const char* const names[] = {"gradient", "sky", "red_sphere", "normals"};
    FirstRays kernels;
    for (int step = 0; step < 4; ++step) {
        Bacon::Array2D<Bacon::uchar3> ours, theirs;
        const double seconds = examples::best_seconds(
            [&] { ours = kernels.render(FirstRays::Step(step), rows, cols); });
        const double serial_seconds =
            examples::best_seconds([&] { theirs = serial::render(step, rows, cols); });
        if (ours != theirs) throw Bacon::Error("the kernel and serial C++ differ");

        const std::string name = prefix + names[step];
        Bacon::save(ours, name + ".ppm");
        Bacon::save(ours, name + ".jpg");
        std::printf("%s.ppm, .jpg: the same bytes as serial C++, %.1fx as fast\n", name.c_str(),
                    serial_seconds / seconds);
    }
}

} // namespace

int main(int argc, char** argv) {
    int width = 1280;
    std::string prefix = "first_";
    return examples::run(argc, argv, "Renders a gradient, a sky, a red sphere, and its normals.",
                         {{"width", &width, "of the pictures, in pixels", 2},
                          {"output,o", &prefix, "how the files' names start"}},
                         [&] { render(width, prefix); });
}
