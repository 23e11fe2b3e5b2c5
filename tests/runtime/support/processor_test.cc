#include "support/processor.hh"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

namespace {

std::optional<int> cores_given(const std::string& groups,
                               const std::map<std::string, std::string>& files) {
    std::string folder = testing::TempDir() + "bacon-cgroup-XXXXXX";
    const std::filesystem::path root = mkdtemp(folder.data());
    const auto write = [](const std::filesystem::path& file, const std::string& text) {
        std::filesystem::create_directories(file.parent_path());
        std::ofstream(file) << text << '\n';
    };
    write(root / "proc/self/cgroup", groups);
    for (const auto& [name, text] : files) write(root / "sys/fs/cgroup" / name, text);
    const std::optional<int> cores = Bacon::detail::cgroup_cores(root);
    std::filesystem::remove_all(root);
    return cores;
}

TEST(Cgroup, RoundsItsQuotaUpToWholeCores) {
    EXPECT_EQ(cores_given("0::/job", {{"job/cpu.max", "200000 100000"}}), 2);
    EXPECT_EQ(cores_given("0::/job", {{"job/cpu.max", "250000 100000"}}), 3);
    EXPECT_EQ(cores_given("0::/job", {{"job/cpu.max", "1000 100000"}}), 1);
    EXPECT_EQ(cores_given("0::/job", {{"job/cpu.max", "max 100000"}}), std::nullopt);
    EXPECT_EQ(cores_given("0::/job", {}), std::nullopt);
}

TEST(Cgroup, TakesTheLeastOfItsOwnAndItsParents) {
    EXPECT_EQ(cores_given("0::/a/b", {{"a/b/cpu.max", "8 1"}, {"a/cpu.max", "3 1"}}), 3);
    EXPECT_EQ(cores_given("0::/seen/from/outside", {{"cpu.max", "4 1"}}), 4);
}

TEST(Cgroup, ReadsVersionOne) {
    const std::string groups = "5:cpuset:/other\n4:cpu,cpuacct:/job";
    EXPECT_EQ(cores_given(groups, {{"cpu/job/cpu.cfs_quota_us", "300000"},
                                   {"cpu/job/cpu.cfs_period_us", "100000"},
                                   {"cpu/other/cpu.cfs_quota_us", "1"},
                                   {"cpu/other/cpu.cfs_period_us", "1"}}),
              3);
    EXPECT_EQ(cores_given(groups, {{"cpu/job/cpu.cfs_quota_us", "-1"},
                                   {"cpu/job/cpu.cfs_period_us", "100000"}}),
              std::nullopt);
}

} // namespace
