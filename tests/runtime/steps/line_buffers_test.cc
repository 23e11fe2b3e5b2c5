// Fused steps against the same steps called one at a time.
#include "../helpers.hh"
#include "gen/Stages.hh"

#include <random>

#include <sys/resource.h>

namespace {

using Picture = Bacon::Array2D<int>;

Picture noise(int rows, int cols) {
    Picture picture(rows, cols);
    std::minstd_rand engine;
    for (int& element : picture) element = static_cast<int>(engine() % 1000);
    return picture;
}

long peak_kibibytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

// These two come first, while the process's peak is still low.
TEST(Steps, ALongLoopUsesItsArraysAgain) {
    EXPECT_EQ(Stages().many_steps(2), 1.5F);
    const long before = peak_kibibytes();
    EXPECT_EQ(Stages().many_steps(20'000), 2.0F);
    EXPECT_LT(peak_kibibytes() - before, 4096);
}

TEST(LineBuffers, StandInForWholeArrays) {
    const Picture picture = noise(8192, 1024);
    const long its_kibibytes = static_cast<long>(picture.byte_size() / 1024);
    const long before = peak_kibibytes();
    static_cast<void>(Stages().repeated(picture, 4));
    static_cast<void>(Stages().swapped(picture, 5));
    EXPECT_LT(peak_kibibytes() - before, its_kibibytes * 5 / 4);
}

TEST(LineBuffers, ChangeNoResult) {
    const Stages stages;
    // Few rows, few columns, odd sizes, and rows so long that they are cut into panels.
    for (const auto& [rows, cols] : {std::pair{5, 20'000}, {3001, 33}, {517, 389}, {300, 20'011}}) {
        const Picture picture = noise(rows, cols);
        Picture expected = picture;
        for (int i = 0; i < 5; ++i) expected = stages.once(expected);
        EXPECT_TRUE(stages.repeated(picture, 5) == expected) << rows;
        EXPECT_TRUE(stages.swapped(picture, 5) == expected) << rows;
        EXPECT_TRUE(stages.resampled(picture) == stages.once(stages.halve(stages.once(picture))))
            << rows;
    }
}

TEST(LineBuffers, OutlastALoopThatIsLongerThanAChain) {
    const Picture picture = noise(700, 100);
    Picture expected = picture;
    for (int i = 0; i < 150; ++i) expected = Stages().once(expected);
    EXPECT_TRUE(Stages().repeated(picture, 150) == expected);
    const Picture large = noise(4200, 500);
    EXPECT_TRUE(Stages().swapped(large, 70) == Stages().repeated(large, 70));
}

TEST(LineBuffers, ReadAnArrayBeforeALaterStepChangesIt) {
    Picture picture = noise(600, 500);
    const Picture expected = Stages().repeated(picture, 2);
    EXPECT_TRUE(Stages().overwritten(picture) == expected);
}

TEST(LineBuffers, LetNoStepRunAfterAFault) {
    Picture seen(600, 500);
    EXPECT_ERROR_WITH(Stages().faulty(noise(600, 500), seen),
                      "Stages.bc:44: in faulty: index [600, ");
    EXPECT_TRUE(seen == Picture(600, 500));
    Bacon::Array<int> mark(1);
    EXPECT_ERROR_WITH(Stages().faulty_doubling(noise(600, 500), mark), "seven");
    EXPECT_EQ(mark.get(0), 0);
}

} // namespace
