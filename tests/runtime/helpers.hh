#pragma once

#include "kernels.hh"

#include <gtest/gtest.h>

#include <numeric>
#include <optional>
#include <string>
#include <unistd.h>
#include <vector>

using Ints = std::vector<int>;

template <class T>
std::vector<T> values_of(const Bacon::Array<T>& array) {
    return {array.begin(), array.end()};
}

/// 1, 2, 3 and so on.
inline Bacon::Array<int> counting(int size) {
    Bacon::Array<int> array(size);
    std::iota(array.begin(), array.end(), 1);
    return array;
}

/// The message of the `Bacon::Error` that `action` throws.
template <class Action>
std::string error_of(Action action) {
    try {
        action();
    } catch (const Bacon::Error& error) {
        return error.what();
    }
    return "no error";
}

#define EXPECT_ERROR(statement, text) EXPECT_EQ(error_of([&] { statement; }), text)
#define EXPECT_ERROR_WITH(statement, text)                                                         \
    EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error_of([&] { statement; }))

/// Sets an environment variable for as long as it lives.
class Setting {
  public:
    Setting(const char* name, const std::string& value) : name(name) {
        if (const char* old = getenv(name)) before = old;
        setenv(name, value.c_str(), 1);
    }
    ~Setting() { before ? setenv(name, before->c_str(), 1) : unsetenv(name); }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;

  private:
    const char* name;
    std::optional<std::string> before;
};

struct Memory {
    long mapped;
    long resident;
};

inline Memory memory_in_use() {
    Memory pages{};
    std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
    return {pages.mapped * getpagesize(), pages.resident * getpagesize()};
}

/// Runs `check` in a new process, in which no driver has been set up, and expects it to pass.
#define EXPECT_IN_NEW_PROCESS(check)                                                               \
    GTEST_FLAG_SET(death_test_style, "threadsafe");                                                \
    EXPECT_EXIT(exit_with_outcome(check), testing::ExitedWithCode(0), "")

template <class Check>
[[noreturn]] void exit_with_outcome(Check check) {
    check();
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::exit(result.Failed() ? 1 : 0);
}
