// Pictures of more than 8 bits.
#include "files.hh"

#include <cmath>

using namespace Bacon;

namespace {

using DeepPictures = Files;

/// Radiance's shared exponent holds each of these exactly.
Array2D<float3> bright_pixels(int cols) {
    Array2D<float3> pixels(3, cols);
    for (int i = 0; i < 3 * cols; ++i)
        pixels.set(i,
                   float3{1, 0.5, static_cast<float>(i / 5 % 4) / 4} * (i < cols ? 1024 : 0.125F));
    return pixels;
}

TEST_F(DeepPictures, KeepLightThatIsBrighterThanWhite) {
    for (const char* name : {"p.hdr", "p.EXR", "p.pfm"}) {
        for (const int cols : {3, 300})
            EXPECT_EQ(round_trip(bright_pixels(cols), name), bright_pixels(cols));
        EXPECT_EQ(load<Array2D<uchar3>>(name).get(0), (uchar3{255, 255, 0}));
    }
    const Array2D<float4> with_alpha(1, 1, {{-1, 1e-9, 1e30, 0.3}});
    EXPECT_EQ(round_trip(with_alpha, "p.exr"), with_alpha);
    const Array2D<float> depths(1, 2, {0.1, INFINITY});
    for (const char* name : {"p.exr", "p.pfm"}) EXPECT_EQ(round_trip(depths, name), depths);
}

TEST_F(DeepPictures, LoadAsOtherProgramsWriteThem) {
    using namespace std::string_literals;
    // PFM has its bottom row first, and a positive scale is big-endian.
    EXPECT_EQ(load<Array2D<float>>(file("p.pfm", "Pf\n1 2\n1.0\n\x3F\x80\0\0\x40\0\0\0"s)),
              Array2D<float>(2, 1, {2, 1}));
    const std::string header = "#?RGBE\n# A comment\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n";
    EXPECT_EQ(load<Array2D<float3>>(file("p.hdr", header + "\x80\x40\x20\x82")).get(0),
              (float3{2, 1, 0.5}));
    const std::string upward = "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n+Y 2 +X 1\n";
    EXPECT_EQ(
        load<Array2D<float3>>(file("p.hdr", upward + "\x80\x40\x20\x82\x80\x40\x20\x83")).get(0),
        (float3{4, 2, 1}));
}

TEST_F(DeepPictures, SixteenBitsAreKeptInUshorts) {
    Array2D<cl_ushort> every(256, 256);
    for (int i = 0; i < 65536; ++i) every.set(i, i);
    for (const char* name : {"p.png", "p.pgm"}) EXPECT_EQ(round_trip(every, name), every);
    const Array2D<ushort4> pixel(1, 1, {{1, 256, 65535, 1000}});
    EXPECT_EQ(round_trip(pixel, "p.png"), pixel);
    save(Array2D<uchar>(1, 1, {3}), "p.png");
    EXPECT_EQ(load<Array2D<cl_ushort>>("p.png").get(0), 3 * 257);
}

TEST_F(DeepPictures, ThatAreCutShortOrClaimTooMuchAreRefused) {
    for (const char* name : {"p.hdr", "p.exr", "p.pfm"}) {
        for (const int cols : {3, 40}) {
            save(bright_pixels(cols), name);
            const std::string whole = contents(name);
            for (std::size_t size = 0; size < whole.size(); size += 1 + size % 5)
                ASSERT_NE(refusal<Array2D<float3>>(name, whole.substr(0, size)), "no error")
                    << name << size;
        }
    }
    EXPECT_EQ(refusal<Array2D<float3>>(
                  "p.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8000 +X 8000\n\2\2"),
              "p.hdr: the file is cut short");
    EXPECT_EQ(refusal<Array2D<float3>>("p.pfm", "PF\n8000 8000\n-1\n"),
              "p.pfm: the file is cut short");
}

} // namespace
