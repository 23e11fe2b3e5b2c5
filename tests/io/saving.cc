#include "files.hh"

#include <sys/resource.h>

#include <csignal>

using namespace Bacon;
using Saving = Files;
namespace fs = std::filesystem;

TEST_F(Saving, AFullDiskLeavesTheOldFile) {
    file("t.npy", "old");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{1000, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string error = error_of([] { save(Array<int>(100000), "t.npy"); });
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    EXPECT_EQ(error, "t.npy: cannot write: File too large");
    EXPECT_EQ(contents("t.npy"), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 1);
}

TEST_F(Saving, KeepsLinksAndPermissions) {
    const fs::perms secret = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(file("real.csv", "old"), secret);
    fs::create_symlink("real.csv", "link.csv");
    save(Array<int>(1, {7}), "link.csv");
    EXPECT_EQ(contents("real.csv"), "7\n");
    EXPECT_EQ(fs::status("real.csv").permissions(), secret);
}

TEST_F(Saving, SaysWhatCannotBeDone) {
    const Array3D<int> cube(1, 1, 1);
    EXPECT_EQ(error_of([&] { save(cube, "t.csv"); }),
              "t.csv: a file for Array3D<int> must end in .npy .npz .txt .json");
    EXPECT_EQ(error_of([&] { save(cube, "nowhere/t.npy"); }),
              "nowhere/t.npy: cannot write: No such file or directory");
    EXPECT_EQ(error_of([] { (void)load<Array<int>>("t.npy"); }),
              "t.npy: cannot open: No such file or directory");
    fs::create_directory("folder.csv");
    EXPECT_EQ(error_of([] { (void)load<Array<int>>("folder.csv"); }),
              "folder.csv: cannot read: Is a directory");
}

TEST_F(Saving, IgnoresTheLocale) {
    struct German : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    const std::locale usual = std::locale::global({std::locale(), new German});
    Array2D<float> wide(1, 1000);
    wide.set(0, 1234.5);
    for (const char* name : {"t.csv", "t.txt", "t.json", "t.npy"})
        EXPECT_EQ(round_trip(wide, name), wide) << name;
    EXPECT_EQ(round_trip(wide, "t.pgm").cols(), 1000);
    std::locale::global(usual);
}
