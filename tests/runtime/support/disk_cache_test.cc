// Binaries that are kept between runs, and the drafts that they are written as.
#include "../helpers.hh"

#include "support/digest.hh"
#include "support/disk_cache.hh"
#include "support/draft.hh"

#include <csignal>
#include <filesystem>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>

using namespace Bacon;
using namespace Bacon::detail;
using namespace by_hand;
namespace fs = std::filesystem;

namespace {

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
    static std::int64_t run_afresh() { return probe(plain_kernel("probe", PROBE("4"))); }

    const fs::path folder = fs::temp_directory_path() / ("bacon cache " + std::to_string(getpid()));
    const Setting setting{"BACON_CACHE_DIR", folder};
};

TEST_F(Cache, IsKeyedOnEveryPart) {
    store(CacheEntry("binaries", {"ab", "c"}), "binary");
    EXPECT_EQ(CacheEntry("binaries", {"ab", "c"}).load(), "binary");
    EXPECT_FALSE(CacheEntry("binaries", {"a", "bc"}).load());
    EXPECT_FALSE(CacheEntry("binaries", {"ab", "d"}).load());
}

TEST_F(Cache, RejectsEveryTruncationAlterationAndRenaming) {
    const CacheEntry entry("binaries", {"key"});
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
    const CacheEntry other("binaries", {"other"});
    std::ofstream(other.path()) << good;
    EXPECT_FALSE(other.load());
    fs::remove(entry.path());
    mkfifo(entry.path().c_str(), 0600);
    EXPECT_FALSE(entry.load());
}

TEST_F(Cache, DropsTheEntriesUsedLongestAgoAndNothingElse) {
    const CacheEntry used("binaries", {"used"}), unused("binaries", {"unused"}),
        newest("binaries", {"newest"});
    const std::string binary(1000, 'x');
    store(used, binary);
    store(unused, binary);
    const fs::path abandoned = unused.path() + ".123456"; // By a process that was killed.
    const fs::path notes = folder / "binaries/notes.bin";
    const fs::path of_a_release = fs::path(unused.path()).replace_extension(".plugin");
    std::ofstream(abandoned) << binary;
    std::ofstream(of_a_release) << binary;
    std::ofstream(notes) << binary;
    for (const fs::path& path : entries())
        fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
    EXPECT_TRUE(used.load());
    store(newest, binary, 2500);
    EXPECT_TRUE(used.load() && newest.load() && fs::exists(notes));
    EXPECT_FALSE(unused.load() || fs::exists(abandoned) || fs::exists(of_a_release));
}

TEST_F(Cache, ShowsOnlyWholeEntriesWhileOthersWrite) {
    const CacheEntry entry("binaries", {"key"});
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

TEST_F(Cache, SurvivesProcessesThatAreKilledAsTheyWrite) {
    const CacheEntry entry("binaries", {"key"});
    const std::string a(300'000, 'a'), b(200'000, 'b');
    store(entry, a);
    for (int round = 0; round < 20; ++round) {
        const auto start_writer = [&](const std::string& binary) {
            const pid_t writer = fork();
            if (writer != 0) return writer;
            alarm(10);
            for (;;) store(entry, binary, 1 << 30);
        };
        const pid_t writers[] = {start_writer(a), start_writer(b)};
        usleep(300 * round);
        for (const pid_t writer : writers) {
            ASSERT_GT(writer, 0);
            kill(writer, SIGKILL);
            waitpid(writer, nullptr, 0);
        }
        const auto loaded = entry.load();
        EXPECT_TRUE(loaded == a || loaded == b) << round;
    }
}

TEST_F(Cache, IsInTheXdgFolderByDefault) {
    const Setting none("BACON_CACHE_DIR", "");
    const Setting home("HOME", "/home/someone");
    const Setting relative("XDG_CACHE_HOME", "relative");
    EXPECT_TRUE(
        CacheEntry("binaries", {}).path().starts_with("/home/someone/.cache/bacon/binaries/"));
    const Setting xdg("XDG_CACHE_HOME", "/xdg");
    EXPECT_TRUE(CacheEntry("binaries", {}).path().starts_with("/xdg/bacon/binaries/"));
}

TEST_F(Cache, ThatCannotBeWrittenOnlyCostsTime) {
    const Setting impossible("BACON_CACHE_DIR", "/dev/null");
    CacheEntry("binaries", {}).store([] {
        ADD_FAILURE() << "asked for a binary that it cannot keep";
        return "";
    });
    EXPECT_EQ(run_afresh(), 4);
}

// PoCL compiles as it launches, so a binary that was asked for earlier would lack that code.
TEST_F(Cache, SavesABinaryOnlyOnceItsLaunchHasEnded) {
    const KernelInfo info = plain_kernel("probe", PROBE("4"));
    Call call(Kernel(), info);
    call.launch({}, {{call.allocate("answer", {}, 8, {1}, Contents::any), Access::write}});
    EXPECT_FALSE(fs::exists(folder));
    call.finish();
    EXPECT_EQ(entries().size(), 1U);
}

TEST_F(Cache, SparesALaterRunItsBuildAndRecoversFromDamage) {
    const auto inode = [](const fs::path& path) {
        struct stat status {};
        stat(path.c_str(), &status);
        return status.st_ino;
    };
    EXPECT_EQ(run_afresh(), 4);
    ASSERT_EQ(entries().size(), 1U);
    const fs::path saved = entries().front();
    const auto first = inode(saved);
    EXPECT_EQ(run_afresh(), 4);
    EXPECT_EQ(inode(saved), first) << "a build from source would have saved it again";
    fs::resize_file(saved, fs::file_size(saved) / 2);
    EXPECT_EQ(run_afresh(), 4);
    EXPECT_NE(inode(saved), first);

    const std::string foreign = "a binary for some other driver";
    const std::string sound_entry =
        "Bacon binary 1\n" + digest({saved.stem().string(), foreign}) + foreign;
    std::ofstream(saved) << sound_entry;
    EXPECT_EQ(run_afresh(), 4);
    EXPECT_NE(contents(saved), sound_entry);
}

void fills_the_disk() {
    const fs::path folder = testing::TempDir() + "bacon_full_" + std::to_string(getpid());
    const Setting setting("BACON_CACHE_DIR", folder);
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit small{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &small);
    CacheEntry("binaries", {"key"}).store([] { return std::string(5000, 'x'); });
    EXPECT_TRUE(fs::is_empty(folder / "binaries"));
    fs::remove_all(folder);
}

TEST(FullDisk, LeavesNothingInTheCache) { EXPECT_IN_NEW_PROCESS(fills_the_disk); }

volatile std::sig_atomic_t interrupts_caught = 0;

void keeps_handlers_around_a_draft() {
    const auto count = [](int) { interrupts_caught = interrupts_caught + 1; };
    std::signal(SIGINT, +count);
    std::signal(SIGTERM, SIG_DFL);
    {
        const Draft draft(testing::TempDir() + "bacon_draft_", S_IRWXU);
        std::raise(SIGINT);
        EXPECT_EQ(interrupts_caught, 1);
        const pid_t child = fork();
        if (child == 0) std::raise(SIGTERM);
        waitpid(child, nullptr, 0);
        EXPECT_TRUE(std::filesystem::exists(draft.path()));
    }
    EXPECT_EQ(std::signal(SIGINT, SIG_DFL), +count);
    EXPECT_EQ(std::signal(SIGTERM, SIG_DFL), SIG_DFL);
}

TEST(Signals, ThatDoNotEndItsWriterLeaveADraft) {
    EXPECT_IN_NEW_PROCESS(keeps_handlers_around_a_draft);
}

} // namespace
