#pragma once

#include <Bacon/IO.hh>

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

/// Runs each test in an empty folder of its own.
class Files : public testing::Test {
  protected:
    void SetUp() override {
        std::string pattern = testing::TempDir() + "bacon-io-XXXXXX";
        ASSERT_NE(mkdtemp(pattern.data()), nullptr);
        folder = pattern;
        std::filesystem::current_path(folder);
    }

    void TearDown() override {
        std::filesystem::current_path(home);
        std::filesystem::remove_all(folder);
    }

    static std::string file(const std::string& name, const std::string& bytes) {
        std::ofstream(name, std::ios::binary) << bytes;
        return name;
    }

    static std::string contents(const std::string& name) {
        std::ostringstream bytes;
        bytes << std::ifstream(name, std::ios::binary).rdbuf();
        return bytes.str();
    }

    template <class Work>
    static std::string error_of(const Work& work) {
        try {
            work();
        } catch (const Bacon::Error& error) {
            return error.what();
        }
        return "no error";
    }

    template <class T>
    static std::string refusal(const std::string& name, const std::string& bytes) {
        return error_of([&] { (void)Bacon::load<T>(file(name, bytes)); });
    }

    template <class T>
    static T round_trip(const T& object, const std::string& name) {
        Bacon::save(object, name);
        return Bacon::load<T>(name);
    }

  private:
    std::filesystem::path home = std::filesystem::current_path();
    std::filesystem::path folder;
};
