// Building programs, keeping their binaries, and the device's limits.
#include "support.hh"

#include "core/binary_cache.hh"
#include "core/digest.hh"
#include "core/limits.hh"

#include <Bacon/detail/Grid.hh>

#include <filesystem>
#include <sys/stat.h>
#include <thread>

using namespace Bacon;
using namespace Bacon::detail;
using namespace by_hand;
namespace fs = std::filesystem;

namespace {

#define PROBE(value) "kernel void bacon_probe(FAULT, global long* answer) { *answer = " value "; }"

/// Runs a kernel that answers with one number.
std::int64_t probe(const KernelInfo& info, const Shape& shape = {},
                   std::initializer_list<std::int64_t> constants = {},
                   std::int64_t private_bytes = 0) {
    Call call(Kernel(), info);
    for (const std::int64_t constant : constants) call.specialise(constant);
    call.reserve(private_bytes, 0);
    Buffer& answer = call.allocate("answer", {}, 8, {1}, Contents::any);
    call.launch(shape, {{answer, Access::write}});
    call.finish();
    return *reinterpret_cast<const std::int64_t*>(answer.read());
}

int lanes_for(const KernelInfo& info) { return Call(Kernel(), info).device().lanes; }

const KernelInfo variants{"probe", prelude, {PROBE("1"), PROBE("4"), PROBE("8"), PROBE("16")},
                          nullptr, 1,       false,
                          false,   false};

TEST(Variant, FollowsTheDeviceUnlessOneIsAskedFor) {
    const Setting no_variant("BACON_VARIANT", "");
    const Setting no_lanes("BACON_LANES", "");
    EXPECT_EQ(lanes_for(variants), the_device().is_cpu ? the_device().lanes : 1);
    const Setting simd("BACON_VARIANT", "simd");
    for (const int lanes : {4, 8, 16}) {
        const Setting asked("BACON_LANES", std::to_string(lanes));
        EXPECT_EQ(lanes_for(variants), lanes);
        EXPECT_EQ(probe(variants), lanes);
    }
    EXPECT_EQ(lanes_for(scale_info), 1);
    const Setting simt("BACON_VARIANT", "simt");
    EXPECT_EQ(lanes_for(variants), 1);
}

TEST(Variant, MustBeOneThatExists) {
    const Setting lanes("BACON_LANES", "5");
    EXPECT_ERROR(lanes_for(variants), "BACON_LANES is '5', but must be 4, 8 or 16");
    const Setting variant("BACON_VARIANT", "fast");
    EXPECT_ERROR(lanes_for(variants), "BACON_VARIANT is 'fast', but must be simd or simt");
}

TEST(Program, IsBuiltForEachSpecialisation) {
    const KernelInfo info = plain_kernel("probe", PROBE("BACON_CONSTANT_0 - BACON_CONSTANT_1"));
    EXPECT_EQ(probe(info, {}, {5, -3}), 8);
    EXPECT_EQ(probe(info, {}, {INT64_MIN, -1}), INT64_MIN + 1);
    EXPECT_EQ(probe(info, {}, {5, -3}), 8);
}

TEST(Program, IsNotMistakenForAnEarlierOneAtTheSameAddress) {
    for (const int variant : {1, 2})
        EXPECT_EQ(probe(plain_kernel("probe", variants.sources[variant])), 4 * variant);
}

TEST(Program, ThatTheDriverRefusesIsOurBug) {
    const KernelInfo info = plain_kernel("probe", PROBE("undeclared_name"));
    EXPECT_ERROR_WITH(probe(info), "This is a bug in Bacon, not in your kernel");
    EXPECT_ERROR_WITH(probe(info), "undeclared_name");
}

const KernelInfo group_size =
    plain_kernel("probe", PROBE("get_local_size(0) * get_local_size(1)"), 2);

TEST(Limit, OfAGroupIsNamed) {
    const auto run = [](std::size_t rows, std::size_t cols, std::int64_t private_bytes = 0) {
        return probe(group_size, {{1 << 14, 64, 1}, {cols, rows, 1}, true}, {}, private_bytes);
    };
    const auto divide = [](int rows, int cols) {
        check_group(group_size, {8, 64, 1}, {cols, rows, 1});
    };
    EXPECT_ERROR(divide(3, 4), "in probe: @group [3, 4] does not divide @range [64, 8]");
    EXPECT_ERROR(divide(-1, 4), "in probe: @group [-1, 4] has an entry that is not positive");
    EXPECT_ERROR(divide(4, 0), "in probe: @group [4, 0] has an entry that is not positive");
    EXPECT_ERROR_WITH(run(1, 1 << 14),
                      "@group [1, 16384] has 16384 instances along $col, but the limit is");
    EXPECT_ERROR_WITH(run(64, 256), "@group [64, 256] has 16384 instances, but the limit is");
    if (the_device().is_cpu) {
        EXPECT_ERROR_WITH(run(4, 64, the_device().private_bytes / 64),
                          "bytes of private arrays, but the limit is");
    }
}

TEST(Limit, ShrinksAGroupThatTheUserDidNotSet) {
    Device device;
    device.is_cpu = true;
    device.max_group_extents = {1024, 1024, 64};
    device.private_bytes = 4 << 20;
    using Box = std::array<std::size_t, 3>;
    EXPECT_EQ(shrink_group(device, {64, 4, 1}, 256, 0), (Box{64, 4, 1}));
    EXPECT_EQ(shrink_group(device, {64, 4, 1}, 128, 0), (Box{64, 2, 1}));
    EXPECT_EQ(shrink_group(device, {1, 1, 256}, 256, 0), (Box{1, 1, 64}));
    EXPECT_EQ(shrink_group(device, {24, 3, 1}, 256, 100'000), (Box{6, 1, 1}));
    EXPECT_EQ(shrink_group(device, {64, 1, 1}, 256, 2 << 20), (Box{1, 1, 1}));
}

TEST(Limit, KeepsPrivateArraysWithinAThreadsStack) {
    const KernelInfo hoarder = plain_kernel("probe", R"(
        kernel void bacon_probe(FAULT, global long* answer) {
            volatile int hoard[16384];
            for (int i = 0; i < 16384; ++i) hoard[i] = i;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_global_id(0) == 7) *answer = hoard[get_global_id(0)];
        })");
    EXPECT_EQ(probe(hoarder, {{256, 1, 1}, {256, 1, 1}, false}, {}, 64 << 10), 7);
    EXPECT_ERROR_WITH(
        probe(hoarder, {}, {}, 1L << 32),
        "in probe: a work-item has 4294967296 bytes of private arrays, but the limit is");
}

TEST(Limit, OfLocalMemoryIsNamed) {
    const std::uint64_t limit = the_device().local_bytes;
    Call call(Kernel(), group_size);
    call.reserve(0, limit);
    EXPECT_ERROR(call.reserve(0, limit + 1), "in probe: a group has " + std::to_string(limit + 1) +
                                                 " bytes of local arrays, but the limit is " +
                                                 std::to_string(limit) + " on " +
                                                 the_device().name);
}

TEST(Limit, OfABufferIsNamed) {
    const std::int64_t rows = the_device().max_buffer_bytes / (1 << 20) + 1;
    const std::string message = error_of([&] {
        Call call(Kernel(), group_size);
        Buffer& huge = call.allocate("huge", {"Big.bc", 2}, 1, {rows, 1 << 20}, Contents::zero);
        call.launch({}, {{huge, Access::write}});
    });
    EXPECT_PRED_FORMAT2(testing::IsSubstring,
                        "Big.bc:2: in probe: huge[" + std::to_string(rows) + ", 1048576] needs " +
                            std::to_string(rows << 20) + " bytes",
                        message);
}

TEST(Limit, OfAllMemoryIsNamed) {
    const std::int64_t rows = the_device().max_buffer_bytes / (1 << 20);
    Call call(Kernel(), group_size);
    const Argument part(call.allocate("part", {}, 1, {rows, 1 << 20}, Contents::zero),
                        Access::read);
    EXPECT_ERROR_WITH(call.launch({}, {part, part, part, part, part, part, part, part, part}),
                      "in probe: the arrays need");
}

TEST(Limit, OfFeaturesIsNamed) {
    Device modest;
    modest.name = "Modest";
    KernelInfo info = plain_kernel("probe", "");
    require_features(info, modest);
    info.uses_long_atomics = true;
    EXPECT_ERROR_WITH(require_features(info, modest),
                      "in probe: the kernel uses 64-bit atomics, which Modest lacks");
    info.uses_double = true;
    EXPECT_ERROR_WITH(require_features(info, modest),
                      "in probe: the kernel uses double, which Modest lacks");
}

class Cache : public testing::Test {
  protected:
    ~Cache() override { fs::remove_all(folder); }

    static void store(const CacheEntry& entry, const std::string& binary,
                      std::uint64_t limit = 1 << 20) {
        entry.store([&] { return binary; }, limit);
    }
    static std::string contents(const fs::path& path) {
        return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    }
    [[nodiscard]] std::vector<fs::path> entries() const {
        return {fs::directory_iterator(folder / "binaries"), {}};
    }
    /// A kernel that this process has not seen, as a later run would have it.
    static std::int64_t run_afresh(int variant) {
        return probe(plain_kernel("probe", variants.sources[variant]));
    }

    const fs::path folder = fs::temp_directory_path() / ("bacon cache " + std::to_string(getpid()));
    const Setting setting{"BACON_CACHE_DIR", folder};
};

TEST_F(Cache, IsKeyedOnEveryPart) {
    store(CacheEntry({"ab", "c"}), "binary");
    EXPECT_EQ(CacheEntry({"ab", "c"}).load(), "binary");
    EXPECT_FALSE(CacheEntry({"a", "bc"}).load());
    EXPECT_FALSE(CacheEntry({"ab", "d"}).load());
}

TEST_F(Cache, RejectsEveryTruncationAlterationAndRenaming) {
    const CacheEntry entry({"key"});
    store(entry, "some binary");
    const std::string good = contents(entry.path());
    for (std::size_t i = 0; i < good.size(); ++i) {
        std::string altered = good;
        altered[i] ^= 1;
        for (const std::string& damaged : {altered, good.substr(0, i), good + 'x'}) {
            std::ofstream(entry.path()) << damaged;
            EXPECT_FALSE(entry.load()) << damaged;
        }
    }
    const CacheEntry other({"other"});
    std::ofstream(other.path()) << good;
    EXPECT_FALSE(other.load());
    fs::remove(entry.path());
    mkfifo(entry.path().c_str(), 0600);
    EXPECT_FALSE(entry.load());
}

TEST_F(Cache, DropsTheEntriesUsedLongestAgoAndNothingElse) {
    const CacheEntry used({"used"}), unused({"unused"}), newest({"newest"});
    const std::string binary(1000, 'x');
    store(used, binary);
    store(unused, binary);
    const fs::path abandoned = unused.path() + ".123456"; // By a process that was killed.
    const fs::path notes = folder / "binaries/notes.bin";
    std::ofstream(abandoned) << binary;
    std::ofstream(notes) << binary;
    for (const fs::path& path : entries())
        fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
    EXPECT_TRUE(used.load());
    store(newest, binary, 2500);
    EXPECT_TRUE(used.load() && newest.load() && fs::exists(notes));
    EXPECT_FALSE(unused.load() || fs::exists(abandoned));
}

TEST_F(Cache, ShowsOnlyWholeEntriesWhileOthersWrite) {
    const CacheEntry entry({"key"});
    const std::string a(100'000, 'a'), b(50'000, 'b');
    store(entry, a);
    const auto write_and_read = [&](const std::string& binary) {
        for (int i = 0; i < 50; ++i) {
            store(entry, binary);
            const std::string whole = contents(entry.path());
            EXPECT_TRUE(whole.ends_with(a) || whole.ends_with(b));
            const std::string loaded = entry.load().value_or(a);
            EXPECT_TRUE(loaded == a || loaded == b);
        }
    };
    std::jthread other(write_and_read, a);
    write_and_read(b);
}

TEST_F(Cache, IsInTheXdgFolderByDefault) {
    const Setting none("BACON_CACHE_DIR", "");
    const Setting home("HOME", "/home/someone");
    const Setting relative("XDG_CACHE_HOME", "relative");
    EXPECT_TRUE(CacheEntry({}).path().starts_with("/home/someone/.cache/bacon/binaries/"));
    const Setting xdg("XDG_CACHE_HOME", "/xdg");
    EXPECT_TRUE(CacheEntry({}).path().starts_with("/xdg/bacon/binaries/"));
}

TEST_F(Cache, ThatCannotBeWrittenOnlyCostsTime) {
    const Setting impossible("BACON_CACHE_DIR", "/dev/null");
    CacheEntry({}).store([] {
        ADD_FAILURE() << "asked for a binary that it cannot keep";
        return "";
    });
    EXPECT_EQ(run_afresh(1), 4);
}

TEST_F(Cache, SparesALaterRunItsBuildAndRecoversFromDamage) {
    const auto inode = [](const fs::path& path) {
        struct stat status {};
        stat(path.c_str(), &status);
        return status.st_ino;
    };
    EXPECT_EQ(run_afresh(1), 4);
    ASSERT_EQ(entries().size(), 1U);
    const fs::path saved = entries().front();
    const auto first = inode(saved);
    EXPECT_EQ(run_afresh(1), 4);
    EXPECT_EQ(inode(saved), first) << "a build from source would have saved it again";
    fs::resize_file(saved, fs::file_size(saved) / 2);
    EXPECT_EQ(run_afresh(1), 4);
    EXPECT_NE(inode(saved), first);

    const std::string foreign = "a binary for some other driver";
    const std::string sound_entry =
        "Bacon binary 1\n" + digest({saved.stem().string(), foreign}) + foreign;
    std::ofstream(saved) << sound_entry;
    EXPECT_EQ(run_afresh(1), 4);
    EXPECT_NE(contents(saved), sound_entry);
}

} // namespace
