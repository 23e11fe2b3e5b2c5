#include "common/CommandLine.hh"
#include "gen/Smoke.hh"

#include <Bacon/IO.hh>
#include <Bacon/Timer.hh>

#include <cstdio>

int main(int argc, char** argv) {
    int size = 640, steps = 420;
    std::string path = "smoke.png";
    return examples::run(argc, argv, "Simulates rising smoke, in one call.",
                         {{"size", &size, "cells from side to side", 2},
                          {"steps", &steps, "in time"},
                          {"output,o", &path, "the picture's file"}},
                         [&] {
                             const Smoke kernels;
                             const Bacon::Timer timer;
                             const auto smoke = kernels.simulate(size, steps);
                             std::printf("%s: %d steps in %.2f s\n", path.c_str(), steps,
                                         timer.time());
                             Bacon::save(kernels.paint(smoke), path);
                         });
}
