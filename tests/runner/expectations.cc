#include "expectations.hh"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

namespace runner {
namespace {

struct SearchKind {
    std::string_view directive;
    const char* extension;
};
constexpr SearchKind search_kinds[]{
    {"emits", ".cl"}, {"emits-host", ".cc"}, {"explains", ".explanation"}};

std::string trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r");
    if (first == std::string_view::npos) return "";
    return std::string(text.substr(first, text.find_last_not_of(" \t\r") + 1 - first));
}

template <class T>
std::vector<T> words_of(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<T>(stream), {}};
}

/// What follows each `// ` of the line.
std::vector<std::string> comments_of(const std::string& line) {
    std::vector<std::string> comments;
    for (std::size_t start = line.find("// "); start != std::string::npos;) {
        const std::size_t next = line.find("// ", start + 3);
        comments.push_back(trimmed(line.substr(start + 3, next - start - 3)));
        start = next;
    }
    return comments;
}

bool is_unfinished(const std::string& text) {
    if (text.find("-> throws") != std::string::npos || text.find("-> prints") != std::string::npos)
        return false;
    const auto count = [&](char letter) { return std::ranges::count(text, letter); };
    return text.find("->") == std::string::npos || text.ends_with("->") || text.ends_with(',') ||
           count('[') > count(']') || count('{') > count('}');
}

void parse_outcome(Case& test, std::string_view text) {
    if (take(text, "throws ")) {
        test.thrown = text;
    } else if (take(text, "prints ")) {
        test.printed = text;
    } else {
        do {
            const Literal first = take_literal(text);
            if (take(text, "=")) {
                test.parameters_after[first.word] = take_literal(text);
            } else if (!test.result) {
                test.result = first;
            } else {
                throw std::runtime_error("a case has one result");
            }
        } while (take(text, ","));
        if (!text.empty()) throw std::runtime_error("unexpected '" + std::string(text) + "'");
    }
}

Case widened(Case test, int width) {
    for (Literal& argument : test.arguments) argument = widened(argument, width);
    for (auto& [name, value] : test.parameters_after) value = widened(value, width);
    if (test.result) test.result = widened(*test.result, width);
    return test;
}

class Reader {
  public:
    explicit Reader(const std::filesystem::path& file) : name(file.filename()) {
        std::ifstream stream(file);
        if (!stream) throw std::runtime_error("cannot be read");
        for (std::string line; std::getline(stream, line);) lines.push_back(line);
    }

    Expectations read() {
        try {
            for (; at < lines.size(); ++at) {
                for (const std::string& comment : comments_of(lines[at])) read_comment(comment);
            }
        } catch (const std::exception& error) {
            throw std::runtime_error("line " + std::to_string(line()) + ": " + error.what());
        }
        return found;
    }

  private:
    int line() const { return static_cast<int>(at) + 1; }

    void read_comment(const std::string& comment) {
        const std::size_t colon = (comment + " ").find(": ");
        if (colon == std::string::npos) return;
        const std::string directive = comment.substr(0, colon);
        const std::string text = trimmed(comment.substr(colon + 1));
        const std::vector<std::string> heading = words_of<std::string>(directive);

        if (!heading.empty() && heading.size() <= 2 && heading.front() == "case") {
            read_case(heading.size() == 2 ? heading.back() : next_kernel(), text);
        } else if (directive == "flags") {
            std::ranges::copy(words_of<std::string>(text), std::back_inserter(found.flags));
        } else if (directive == "variants") {
            found.variants =
                words_of<std::string>(text == "all" ? "oracle simt simd4 simd8 simd16" : text);
        } else if (directive == "widths") {
            widths = words_of<int>(text);
        } else if (directive == "tolerance") {
            tolerance = std::stod(text);
        } else if (heading.size() == 1) {
            read_search(directive, text);
            read_message(directive, text);
        }
    }

    void read_search(std::string_view directive, const std::string& text) {
        const bool wanted = !take(directive, "never-");
        for (const SearchKind& kind : search_kinds) {
            if (directive == kind.directive)
                found.searches.push_back({line(), kind.extension, wanted, text});
        }
    }

    void read_message(std::string_view place, const std::string& text) {
        for (const char* severity : {"error", "warning", "note"}) {
            if (!take(place, severity)) continue;
            ExpectedMessage message{name, line(), severity, text};
            if (take(place, "@")) {
                message.file = place.substr(0, place.find(':'));
                message.line = std::stoi(std::string(place.substr(place.find(':') + 1)));
            } else if (place.starts_with('+') || place.starts_with('-')) {
                message.line += std::stoi(std::string(place));
            } else if (!place.empty()) {
                return;
            }
            found.messages.push_back(message);
            return;
        }
    }

    void read_case(const std::string& kernel, std::string text) {
        Case test{.line = line(), .kernel = kernel, .tolerance = tolerance};
        while (is_unfinished(text)) {
            const bool goes_on = at + 1 < lines.size() && trimmed(lines[at + 1]).starts_with("//");
            if (!goes_on) throw std::runtime_error("the case is unfinished");
            text += " " + trimmed(trimmed(lines[++at]).substr(2));
        }
        std::string_view rest = text;
        while (!take(rest, "->")) {
            test.arguments.push_back(take_literal(rest));
            (void)take(rest, ",");
        }
        parse_outcome(test, rest);
        found.cases.push_back(test);
        if (test.thrown || test.printed) return;
        for (const int width : widths) found.cases.push_back(widened(test, width));
    }

    /// The word before the first `(` on the next line that starts with `kernel`.
    std::string next_kernel() const {
        for (std::size_t index = at; index < lines.size(); ++index) {
            const std::string text = trimmed(lines[index]);
            if (!text.starts_with("kernel ")) continue;
            return words_of<std::string>(text.substr(0, text.find('('))).back();
        }
        throw std::runtime_error("no kernel follows the case");
    }

    std::string name;
    std::vector<std::string> lines;
    std::size_t at = 0;
    std::vector<int> widths;
    double tolerance = 0;
    Expectations found;
};

} // namespace

Expectations read_expectations(const std::filesystem::path& file) { return Reader(file).read(); }

} // namespace runner
