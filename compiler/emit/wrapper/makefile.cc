#include "emit/wrapper/makefile.hh"

#include "emit/quote.hh"
#include "emit/wrapper/wrapper.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

namespace bacon::emit {
namespace {

std::string with_dollars_doubled(std::string_view text) {
    if (text.find('\n') != std::string_view::npos) {
        throw std::runtime_error(
            fmt::format("a makefile cannot hold the line break in {}", emit::quoted(text)));
    }
    std::string doubled;
    for (const char letter : text) doubled.append(letter == '$' ? 2 : 1, letter);
    return doubled;
}

std::string recipe_word(std::string_view text) { return with_dollars_doubled(shell_word(text)); }

/// Make has no quoting that covers every character, but it does expand wildcards. A `?` that also
/// matches some other file costs at worst a needless run of bacon.
std::string file_pattern(const std::filesystem::path& path) {
    std::string pattern = path.string();
    for (char& letter : pattern) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain = byte > 127 || std::isalnum(byte) ||
                              std::string_view("/._-+").find(letter) != std::string_view::npos;
        if (!is_plain) letter = '?';
    }
    return pattern;
}

/// The escapes that Make, Ninja and CMake all read.
std::string depfile_word(std::string_view path) {
    std::string word;
    for (const char letter : with_dollars_doubled(path)) {
        if (letter == ' ' || letter == '#' || letter == ':') word += '\\';
        word += letter;
    }
    return word;
}

} // namespace

std::string compile_flags(std::string_view flags) {
    return fmt::format("-std=c++17 -O2 -fPIC {} -fno-fast-math -ffp-contract=off", flags);
}

std::string makefile(const std::filesystem::path& runtime_headers) {
    const std::string flags =
        "-I" + recipe_word(runtime_headers.string()) + " $(CPPFLAGS) $(CXXFLAGS)";
    return fmt::format(R"(#{notice}
OBJECTS := $(patsubst %.cc,%.o,$(wildcard *.cc))

.SUFFIXES:
.PHONY: all clean

all: $(OBJECTS)

clean:
{tab}rm -f $(OBJECTS)

%.o: %.cc Makefile
{tab}$(CXX) {flags} -c -o $@ $<

include $(wildcard *.rule)
)",
                       fmt::arg("notice", generated_notice),
                       fmt::arg("flags", compile_flags(flags)), fmt::arg("tab", '\t'));
}

std::string regeneration_rule(const Recipe& recipe) {
    std::vector<std::string> sources;
    sources.reserve(recipe.files_read.size());
    for (const std::string& file : recipe.files_read) {
        sources.push_back(file_pattern(recipe.working_folder / file));
    }
    std::string command = "cd -P " + recipe_word(("." / recipe.working_folder).string()) + " &&";
    for (const std::string& word : recipe.command) command += " " + recipe_word(word);

    // One target, because under -j a rule with several would run bacon once for each. The sources
    // have a rule too, so that it is bacon that reports one that has been deleted. What an
    // older bacon wrote may not suit a newer one's headers.
    return fmt::format(R"(#{notice}
ifeq ($(wildcard {main}),)
$(warning {main} is gone, so {name}.cc is used as it is)
else
{name}.cc: {sources} $(wildcard {program})
{tab}{command}
{name}.hh {name}.cl: {name}.cc ;
{sources}:
endif
)",
                       fmt::arg("notice", generated_notice), fmt::arg("name", recipe.class_name),
                       fmt::arg("main", sources.front()),
                       fmt::arg("program", file_pattern(recipe.command.front())),
                       fmt::arg("sources", fmt::format("{}", fmt::join(sources, " "))),
                       fmt::arg("command", command), fmt::arg("tab", '\t'));
}

std::string dependency_rule(const std::string& target, const std::vector<std::string>& files_read) {
    std::string rule = depfile_word(target) + ":";
    std::string includes;
    for (const std::string& file : files_read) {
        rule += " " + depfile_word(file);
        if (file != files_read.front()) includes += depfile_word(file) + ":\n";
    }
    return rule + "\n" + includes;
}

} // namespace bacon::emit
