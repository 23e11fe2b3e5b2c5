#include "files.hh"

#include <cmath>

using namespace Bacon;
using Pictures = Files;
using namespace std::string_literals;

namespace {

Array2D<uchar3> gradient() {
    Array2D<uchar3> picture(48, 64);
    for (int row = 0; row < picture.rows(); ++row)
        for (int col = 0; col < picture.cols(); ++col)
            picture.set(row, col, {uchar(5 * row), uchar(4 * col), uchar(row + col)});
    return picture;
}

/// An EXIF segment whose second tag is the orientation.
std::string exif(int orientation, bool is_big_endian) {
    std::string tiff = is_big_endian ? "MM" : "II";
    const auto add = [&](unsigned number, int bytes) {
        for (int i = 0; i < bytes; ++i)
            tiff += static_cast<char>(number >> 8 * (is_big_endian ? bytes - 1 - i : i));
    };
    add(42, 2), add(8, 4), add(2, 2);
    add(0x0100, 2), add(3, 2), add(1, 4), add(6, 2), add(0, 2);
    add(0x0112, 2), add(3, 2), add(1, 4), add(orientation, 2), add(0, 2);
    add(0, 4);
    return "\xFF\xE1\0"s + static_cast<char>(tiff.size() + 8) + "Exif\0\0"s + tiff;
}

/// Clockwise from the top left.
template <class Pixel>
auto corners_of(const Array2D<Pixel>& picture) {
    const int bottom = picture.rows() - 1, right = picture.cols() - 1;
    return std::array{picture.get(0, 0), picture.get(0, right), picture.get(bottom, right),
                      picture.get(bottom, 0)};
}

} // namespace

TEST_F(Pictures, LosslessFormatsKeepEveryByte) {
    for (const char* name : {"p.png", "p.PPM"}) EXPECT_EQ(round_trip(gradient(), name), gradient());
    Array2D<uchar> greys(1, 256);
    for (int i = 0; i < 256; ++i) greys.set(i, i);
    for (const char* name : {"p.png", "p.ppm", "p.pgm"}) {
        EXPECT_EQ(round_trip(greys, name), greys);
        save(load<Array2D<float3>>(name), name);
        EXPECT_EQ(load<Array2D<uchar>>(name), greys);
    }
    const Array2D<uchar4> translucent(1, 1, {{1, 2, 3, 4}});
    EXPECT_EQ(round_trip(translucent, "p.png"), translucent);
}

TEST_F(Pictures, JpegIsClose) {
    const Array2D<uchar3> original = gradient(), loaded = round_trip(original, "p.jpg");
    ASSERT_EQ(loaded.size(), original.size());
    for (std::size_t i = 0; i < loaded.size(); ++i)
        for (int channel = 0; channel < 3; ++channel)
            ASSERT_NEAR(loaded.get(i)[channel], original.get(i)[channel], 4);
}

TEST_F(Pictures, JpegLoadsUpright) {
    // For each value of the tag, the stored corners that a viewer shows.
    const std::array<int, 4> shown[] = {{0, 1, 2, 3}, {0, 1, 2, 3}, {1, 0, 3, 2}, {2, 3, 0, 1},
                                        {3, 2, 1, 0}, {0, 3, 2, 1}, {3, 0, 1, 2}, {2, 1, 0, 3},
                                        {1, 2, 3, 0}, {0, 1, 2, 3}};
    save(gradient(), "colour.jpg");
    save(load<Array2D<uchar>>("colour.jpg"), "grey.jpg");
    for (const char* name : {"colour.jpg", "grey.jpg"}) {
        const auto stored = corners_of(load<Array2D<uchar3>>(name));
        for (int tag = 0; tag <= 9; ++tag) {
            for (const bool is_big_endian : {false, true}) {
                const std::string segments = "\xFF\xE1\0\6http"s + exif(tag, is_big_endian);
                const auto picture =
                    load<Array2D<uchar3>>(file("p.jpg", contents(name).insert(2, segments)));
                EXPECT_EQ(picture.rows(), tag >= 5 && tag <= 8 ? 64 : 48) << tag;
                for (int i = 0; i < 4; ++i)
                    EXPECT_EQ(corners_of(picture)[i], stored[shown[tag][i]]) << tag;
            }
        }
    }
    const std::string damaged = "\xFF\xE1\0\x10"s + "Exif\0\0MM\0*\xFF\xFF\xFF\xFF"s;
    EXPECT_EQ(load<Array2D<uchar>>(file("p.jpg", contents("grey.jpg").insert(2, damaged))).rows(),
              48);
}

TEST_F(Pictures, SavingClampsAndRoundsWithoutGamma) {
    save(Array2D<float>(2, 3, {-1, NAN, 0.5, 0.999, 2, INFINITY}), "p.pgm");
    EXPECT_EQ(contents("p.pgm"), "P5\n3 2\n255\n\0\0\x80\xFF\xFF\xFF"s);
}

TEST_F(Pictures, LoadingConvertsChannels) {
    file("p.ppm", "P3 2 1 255  255 0 0  51 51 51");
    EXPECT_EQ(load<Array2D<uchar>>("p.ppm"), Array2D<uchar>(1, 2, {76, 51}));
    EXPECT_EQ(load<Image2D<float4>>("p.ppm").get(0, 1), (float4{0.2, 0.2, 0.2, 1}));
}

TEST_F(Pictures, ReadsNetpbmAsPeopleWriteIt) {
    for (const std::string& bytes : {
             "P2\r\n# by hand\r\n2 1# size\r\n10\r\n0\r\n10\r\n"s,
             "\xEF\xBB\xBFP2 2 1 65535 0 65535"s,
             "P5\r\n2 1\r\n255\r\n\0\xFF"s,
             "P5 2 1 1000\n\0\0\x03\xE8"s,
         })
        EXPECT_EQ(load<Array2D<float>>(file("p.pgm", bytes)), Array2D<float>(1, 2, {0, 1}))
            << bytes;
    EXPECT_EQ(refusal<Array2D<uchar>>("p.pgm", "P2\n2 1\n255\n7\n256\n"),
              "p.pgm:5: a sample of 256 is more than 255");
}

TEST_F(Pictures, TheContentDecidesTheFormat) {
    save(gradient(), "p.png");
    EXPECT_EQ(load<Array2D<uchar3>>(file("p.jpg", contents("p.png"))), gradient());
    EXPECT_EQ(refusal<Array2D<uchar>>("p.png", "<html>"),
              "p.png: not a PNG, JPEG, PPM, PGM, PFM, Radiance or OpenEXR picture");
}

TEST_F(Pictures, EveryTruncationIsNoticed) {
    for (const std::string name : {"p.png", "p.jpg", "p.ppm"}) {
        save(gradient(), name);
        const std::string whole = contents(name);
        for (std::size_t size = whole.size() - 1; size > 8; size -= 1 + size / 16)
            EXPECT_TRUE(refusal<Array2D<uchar>>(name, whole.substr(0, size)).ends_with("cut short"))
                << name << " at " << size;
    }
}

TEST_F(Pictures, AbsurdSizesAreRefused) {
    EXPECT_EQ(
        refusal<Array2D<uchar>>("p.ppm", "P6 1000000 1000000 255\n"),
        "p.ppm: a picture of 1000000 rows and 1000000 columns is past the limit of 2^30 pixels");
    EXPECT_EQ(error_of([] { save(Array2D<uchar>(0, 4), "p.png"); }),
              "p.png: a picture of 0 rows and 4 columns has no pixels");
    EXPECT_TRUE(
        error_of([] { save(Array2D<uchar>(1, 70000), "p.jpg"); }).ends_with("65500 pixels"));
}
