// What a host sees of the generated classes.
#include "gen/Maker.hh"
#include "gen/weigh.hh"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

static_assert(std::is_same_v<Maker::Particle, weigh::Particle>);
static_assert(std::is_same_v<Maker::Finish, weigh::Finish>);
static_assert(!std::is_same_v<Maker::Own, weigh::Own>);
static_assert(std::is_same_v<Maker::Pen, Maker::shapes::Pen>);
static_assert(std::is_aggregate_v<Maker::Particle> && std::is_aggregate_v<Maker::Scene>);
static_assert(std::is_base_of_v<Bacon::Kernel, Maker>);
static_assert(std::is_constructible_v<Maker, const Bacon::detail::ClusterBase&>);
static_assert(Maker::glossy == 5 && sizeof(Maker::Pen::Tip) == 1);

// What is written cannot be const.
static_assert(std::is_invocable_v<decltype(&Maker::tally), Maker, Maker::Scene&>);
static_assert(!std::is_invocable_v<decltype(&Maker::tally), Maker, const Maker::Scene&>);

static bool operator==(const Maker::Own& a, const Maker::Own& b) { return a.value == b.value; }

TEST(Wrapper, KeepsDefaultInitialisers) {
    const Maker::Particle particle;
    EXPECT_EQ(particle.tag, 3);
    EXPECT_TRUE(particle.alive);
    EXPECT_EQ(particle.position.x, 0.1f);
    EXPECT_EQ(particle.position.z, INFINITY);
    EXPECT_EQ(particle.mass, 1e-300);
    EXPECT_EQ(particle.id, INT64_MIN);
    EXPECT_EQ(particle.marks[1][1], -4);
    EXPECT_EQ(particle.finish, Maker::glossy);
}

TEST(Wrapper, PassesOneClassesStructsToAnother) {
    const Maker maker;
    EXPECT_EQ(maker.make(1).get(0).finish, Maker::matte);
    const Bacon::Array weights = weigh().weigh(maker.make(2));
    EXPECT_EQ(std::vector(weights.begin(), weights.end()), (std::vector{11.0, 12.0}));
}

TEST(Wrapper, WritesArraysInsideAStruct) {
    Maker maker;
    Maker::Scene scene{maker.make(2), Bacon::Array2D<int>(1, 2, {10, 20})};
    maker.tally(scene);
    EXPECT_EQ(scene.counts.get(0, 1), 26);
}

TEST(Wrapper, TypesFindTheHostsOperators) {
    const Maker::Own results[]{Maker().ink_of({Maker::Pen::flat}, 2, 3)};
    EXPECT_EQ(std::count(results, results + 1, Maker::Own{22}), 1);
}

TEST(Wrapper, AMessageStaysText) {
    try {
        Maker().complain(7);
        FAIL();
    } catch (const Bacon::Error& error) {
        EXPECT_STREQ(error.what(), "\"q\" \\ \n %n */ )\" ?\?/ é (data = 7)");
    }
}
