#include "common/CommandLine.hh"
#include "common/Timing.hh"
#include "gen/Photo.hh"

#include <Bacon/IO.hh>

#include <cstdio>

int main(int argc, char** argv) {
    std::string input = SAMPLE_PHOTO, output = "developed.png";
    return examples::run(
        argc, argv, "Gives a photograph more detail and colour, a glow and a vignette.",
        {{"input,i", &input, "a PNG or JPEG file"}, {"output,o", &output, "the picture's file"}},
        [&] {
            using Picture = Bacon::Array2D<Bacon::uchar4>;
            const auto photo = Bacon::load<Picture>(input);
            Picture developed;
            const double seconds =
                examples::best_seconds([&] { developed = Photo().develop(photo, {}); });
            Bacon::save(developed, output);
            std::printf("%s: %d x %d pixels in %.1f ms\n", output.c_str(), photo.cols(),
                        photo.rows(), 1e3 * seconds);
        });
}
