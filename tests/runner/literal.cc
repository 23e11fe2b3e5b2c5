#include "literal.hh"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace runner {
namespace {

void skip_space(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string closer_of(char bracket) { return bracket == '[' ? "]" : bracket == '{' ? "}" : ")"; }

std::string take_word(std::string_view& text) {
    skip_space(text);
    const std::size_t end = std::min(text.find_first_of(" \t,=[]{}()"), text.find("->"));
    std::string word(text.substr(0, end));
    text.remove_prefix(word.size());
    return word;
}

bool are_close(const std::string& actual, const std::string& expected, double tolerance) {
    char* end = nullptr;
    const double wanted = std::strtod(expected.c_str(), &end);
    const double difference = std::abs(std::strtod(actual.c_str(), nullptr) - wanted);
    if (*end != 0 || !std::isfinite(wanted)) return false;
    return tolerance > 0 ? difference <= tolerance * std::max(1.0, std::abs(wanted))
                         : wanted == 0 && difference == 0;
}

} // namespace

bool take(std::string_view& text, std::string_view expected) {
    skip_space(text);
    if (!text.starts_with(expected)) return false;
    text.remove_prefix(expected.size());
    skip_space(text);
    return true;
}

Literal take_literal(std::string_view& text) {
    Literal literal;
    literal.word = take_word(text);
    for (const char* bracket : {"[", "{", "("}) {
        if (!take(text, bracket)) continue;
        literal.bracket = *bracket;
        while (!take(text, closer_of(*bracket))) {
            literal.items.push_back(take_literal(text));
            (void)take(text, ",");
        }
        return literal;
    }
    if (literal.word.empty())
        throw std::runtime_error("expected a value at '" + std::string(text) + "'");
    return literal;
}

std::string to_text(const Literal& literal) {
    if (!literal.bracket) return literal.word;
    std::string text;
    for (const Literal& item : literal.items) text += (text.empty() ? "" : ", ") + to_text(item);
    return literal.word + literal.bracket + text + closer_of(literal.bracket);
}

Literal widened(Literal literal, int width) {
    if (literal.items.empty()) return literal;
    if (literal.bracket == '[' && literal.items.front().bracket != '[') {
        const std::vector<Literal> pattern = std::move(literal.items);
        literal.items.clear();
        for (int index = 0; index < width; ++index)
            literal.items.push_back(pattern[index % pattern.size()]);
    } else {
        for (Literal& item : literal.items) item = widened(item, width);
    }
    return literal;
}

bool matches(const Literal& actual, const Literal& expected, double tolerance) {
    if (actual.bracket != expected.bracket) return false;
    if (!actual.bracket)
        return actual.word == expected.word || are_close(actual.word, expected.word, tolerance);
    const double allowed = actual.bracket == '(' ? 0 : tolerance;
    return std::ranges::equal(
        actual.items, expected.items,
        [&](const Literal& a, const Literal& b) { return matches(a, b, allowed); });
}

} // namespace runner
