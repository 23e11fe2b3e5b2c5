// Runs language tests: .bc files that state in comments what they expect. See docs/testing.md.
#include "cases.hh"
#include "emit/quote.hh"
#include "plugin/plugin.hh"

#include <Bacon/detail/Devices.hh>

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

namespace runner {
namespace {

namespace fs = std::filesystem;
using bacon::emit::shell_word;

std::string contents_of(const fs::path& file) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

bool is_message(std::string_view line, const ExpectedMessage& expected) {
    const std::size_t severity = line.find(": " + expected.severity + ": ");
    const std::string place = "/" + expected.file + ":" + std::to_string(expected.line) + ":";
    return severity != line.npos &&
           contains("/" + std::string(line.substr(0, severity + 1)), place) &&
           contains(line.substr(severity), expected.text);
}

/// Echoed source lines hold the tests' own `// error:` comments.
bool has_severity(std::string_view line, const std::string& severity) {
    const std::string_view after_place = line.substr(std::min(line.find(": "), line.size()));
    return !line.starts_with(' ') && !contains(line.substr(0, line.find(": ")), " ") &&
           after_place.starts_with(": " + severity + ": ");
}

void select_variant(const std::string& variant) {
    Bacon::detail::select_variant(variant);
    // simd runs as it does for users. For simt, PoCL would compile again for each size of group.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", variant == "simt" ? "0" : "1", 1);
}

struct Settings {
    bool allows_new_warnings = false;
    bool runs_machine_code_only = false;
    bool runs_simt_only = false; ///< In place of each test's variants, as a GPU does for users.
};

class Test {
  public:
    Test(const fs::path& file, fs::path scratch, Settings settings)
        : file(file), scratch(std::move(scratch)), expected(read_expectations(file)),
          settings(settings) {}

    bool passes() {
        if (expected.cases.empty() && expected.messages.empty() && expected.searches.empty()) {
            throw std::runtime_error("expects nothing");
        }
        const auto on_device = [](const std::string& variant) { return variant != "oracle"; };
        const bool runs =
            !expected.cases.empty() && std::ranges::any_of(expected.variants, on_device);
        const bool compiled = compile("device", runs ? "--explain --plugin" : "--explain");
        check_messages(compiled);
        if (compiled) check_searches();
        if (!compiled && !(expected.cases.empty() && expected.searches.empty())) {
            fail(1, "the file does not compile, so the rest cannot be checked");
        } else if (settings.runs_simt_only) {
            if (runs) run_cases("simt");
        } else if (!expected.cases.empty()) {
            check_class();
            // Machine code is what most users run, so no test on a device may leave it out.
            if (runs && std::ranges::count(expected.variants, "cpu") == 0) run_cases("cpu");
            for (const std::string& variant : expected.variants) {
                if (variant == "cpu" || !settings.runs_machine_code_only) run_cases(variant);
            }
        }
        return !failed;
    }

  private:
    void fail(int line, const std::string& text) {
        std::cout << file.string() << ':' << line << ": FAILED: " << text << std::endl;
        failed = true;
    }

    fs::path output(const std::string& folder, const std::string& extension) const {
        return scratch / folder / file.filename().replace_extension(extension);
    }

    bool compile(const std::string& folder, const std::string& options) const {
        fs::create_directories(scratch / folder);
        std::string command = "cd " + shell_word(fs::absolute(file).parent_path().string()) +
                              " && " + shell_word(getenv("BACON_COMPILER")) + " --verify " +
                              options;
        for (const std::string& flag : expected.flags) command += " " + shell_word(flag);
        command += " -o " + shell_word((scratch / folder).string()) + " " +
                   shell_word(file.filename().string()) + " >" +
                   shell_word(output(folder, ".explanation").string()) + " 2>" +
                   shell_word(output(folder, ".messages").string());
        const int status = std::system(command.c_str());
        if (WIFEXITED(status) && WEXITSTATUS(status) <= 1) return status == 0;
        throw std::runtime_error("bacon crashed:\n" + contents_of(output(folder, ".messages")));
    }

    void check_messages(bool compiled) {
        const std::string printed = contents_of(output("device", ".messages"));
        std::vector<std::string> unmatched;
        std::istringstream stream(printed);
        for (std::string line; std::getline(stream, line);) unmatched.push_back(line);

        for (const ExpectedMessage& message : expected.messages) {
            const auto found = std::ranges::find_if(
                unmatched, [&](const std::string& line) { return is_message(line, message); });
            if (found == unmatched.end()) {
                fail(message.line, "expected the " + message.severity + " '" + message.text + "'");
            } else {
                unmatched.erase(found);
            }
        }
        for (const std::string& line : unmatched) {
            if (has_severity(line, "error") ||
                (has_severity(line, "warning") && !settings.allows_new_warnings))
                fail(1, "unexpected: " + line);
        }
        const bool should_compile =
            std::ranges::count(expected.messages, "error", &ExpectedMessage::severity) == 0;
        if (compiled != should_compile) fail(1, "bacon has the wrong exit status");
        if (failed) std::cout << printed;
    }

    void check_searches() {
        for (const Search& search : expected.searches) {
            if (contains(contents_of(output("device", search.extension)), search.text) ==
                search.wanted)
                continue;
            fail(search.line, "the " + search.extension +
                                  (search.wanted ? " lacks '" : " holds '") + search.text + "'");
        }
    }

    /// The cases run the class's statements as a plugin, so only this sees the rest of it.
    void check_class() {
        const std::string command = shell_word(CXX_PROGRAM) + " -std=c++17 -fsyntax-only -w -I " +
                                    shell_word(RUNTIME_HEADERS) + " -include " +
                                    shell_word(PRECOMPILED_HEADER) + " " +
                                    shell_word(output("device", ".cc").string());
        if (std::system(command.c_str()) != 0) fail(1, "the C++ compiler refuses the class");
    }

    void run_cases(const std::string& variant) {
        const std::string folder = variant == "oracle" ? "oracle" : "device";
        if (variant != "oracle") {
            select_variant(variant);
        } else if (!compile(folder, "--oracle --plugin")) {
            return fail(1, "the oracle does not compile:\n" +
                               contents_of(output(folder, ".messages")));
        }
        const auto plugin = Bacon::detail::Plugin::from_file(output(folder, ".plugin"));
        int last_failed_line = 0;
        for (const Case& test : expected.cases) {
            if (test.line == last_failed_line) continue;
            try {
                run_case(test, plugin.kernels());
            } catch (const std::exception& error) {
                fail(test.line, test.kernel + " (" + variant + "): " + error.what());
                last_failed_line = test.line;
            }
        }
    }

    fs::path file;
    fs::path scratch;
    Expectations expected;
    Settings settings;
    bool failed = false;
};

void set_defaults() {
    setenv("BACON_COMPILER", BACON_PROGRAM, 0);
    setenv("BACON_CACHE_DIR", TEST_CACHE "/bacon", 0);
    setenv("POCL_CACHE_DIR", TEST_CACHE "/pocl", 0);
}

} // namespace
} // namespace runner

int main(int count, char** words) {
    int first = 1;
    const auto takes = [&](std::string_view option) {
        const bool is_next = first < count && words[first] == option;
        if (is_next) ++first;
        return is_next;
    };
    const runner::Settings settings{takes("--allow-new-warnings"), takes("--machine-code-only"),
                                    takes("--simt-only")};
    if (count <= first) {
        std::cerr << "Usage: language_test [--allow-new-warnings] [--machine-code-only | "
                     "--simt-only] FILE.bc...\n";
        return 1;
    }
    runner::set_defaults();
    std::string scratch = std::filesystem::temp_directory_path() / "bacon-test-XXXXXX";
    if (!mkdtemp(scratch.data())) return 1;

    int failures = 0;
    for (int index = first; index < count; ++index) {
        try {
            const std::string folder = scratch + "/" + std::to_string(index);
            failures += !runner::Test(words[index], folder, settings).passes();
        } catch (const std::exception& error) {
            std::cout << words[index] << ": FAILED: " << error.what() << std::endl;
            ++failures;
        }
    }
    std::filesystem::remove_all(scratch);
    std::cout << count - first - failures << " passed, " << failures << " failed\n";
    return failures == 0 ? 0 : 1;
}
