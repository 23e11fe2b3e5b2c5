#include "io/json_tree.hh"

#include "io/lines.hh"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <istream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

using Json = JsonValue::Kind;

constexpr std::size_t deepest_nesting = 256;

/// Feeds the parser, and knows how far it has come.
class Source : public std::streambuf {
  public:
    explicit Source(std::string_view text) : counted_to(text.data()) {
        char* start = const_cast<char*>(text.data());
        setg(start, start, start + text.size());
    }

    /// That of the last byte read.
    std::int64_t line() {
        if (const std::size_t length = gptr() - counted_to; length > 0) {
            lines += line_at({counted_to, length}, length) - 1;
            counted_to += length - 1;
        }
        return lines;
    }

    /// The word that holds the last byte read.
    [[nodiscard]] std::string_view word() const {
        const auto is_edge = [](char c) { return is_blank(c) || std::strchr(",:[]{}", c); };
        const char* first = gptr() - (gptr() > eback());
        while (first > eback() && !is_edge(first[-1])) --first;
        const char* end = egptr();
        return {first, std::find_if(first, end, is_edge)};
    }

  private:
    const char* counted_to;
    std::int64_t lines = 1;
};

/// The parser's words, without its error number and its own idea of the place.
std::string cause_of(const nlohmann::json::exception& error, std::string_view word) {
    std::string_view text = error.what();
    const std::size_t dash = text.find(" - ");
    text.remove_prefix(dash != text.npos ? dash + 3 : text.find("] ") + 2);
    if (word == "NaN" || word.ends_with("Infinity")) // As Python writes them.
        return "not valid JSON: write " + excerpt(word) + R"( as a string: "nan", "inf" or "-inf")";
    if (text.starts_with("invalid literal")) return "not valid JSON: unexpected " + excerpt(word);
    return "not valid JSON: " + std::string(text.substr(0, 160));
}

class TreeBuilder final : public nlohmann::json::json_sax_t {
  public:
    explicit TreeBuilder(Source& source) : source(source) {}

    bool null() override { return add(Json::null); }
    bool boolean(bool value) override { return add(Json::boolean, value ? "true" : "false"); }
    bool number_integer(std::int64_t value) override {
        // Numbers without a sign arrive as unsigned ones.
        return add(Json::number, value == 0 ? "-0" : std::to_string(value));
    }
    bool number_unsigned(std::uint64_t value) override {
        return add(Json::number, std::to_string(value));
    }
    bool number_float(double, const std::string& localised) override {
        std::string digits = localised;
        const std::size_t point = digits.find_first_not_of("0123456789+-eE");
        if (point != std::string::npos) digits[point] = '.';
        return add(Json::number, std::move(digits));
    }
    bool string(std::string& text) override { return add(Json::string, text); }
    bool binary(binary_t&) override { return false; }
    bool key(std::string& name) override {
        next_key = name;
        return true;
    }
    bool start_object(std::size_t) override { return open(Json::object); }
    bool start_array(std::size_t) override { return open(Json::list); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }
    bool parse_error(std::size_t, const std::string&,
                     const nlohmann::json::exception& error) override {
        throw Problem{cause_of(error, source.word()), source.line()};
    }

    JsonValue take_result() { return std::move(document.members.at(0)); }

  private:
    bool add(Json kind, std::string text = {}) {
        open_values.back()->members.push_back(
            {kind, source.line(), std::exchange(next_key, {}), std::move(text), {}});
        return true;
    }
    bool open(Json kind) {
        if (open_values.size() > deepest_nesting)
            throw Problem{"nested past the limit of " + counted(deepest_nesting, "level"),
                          source.line()};
        add(kind);
        open_values.push_back(&open_values.back()->members.back());
        return true;
    }
    bool close() {
        open_values.pop_back();
        return true;
    }

    Source& source;
    JsonValue document;
    std::vector<JsonValue*> open_values{&document};
    std::string next_key;
};

} // namespace

JsonValue parse_json(std::string_view text) {
    require_text(text);
    Source source(text);
    std::istream in(&source);
    TreeBuilder builder(source);
    nlohmann::json::sax_parse(in, &builder, nlohmann::json::input_format_t::json, true, true);
    return builder.take_result();
}

} // namespace Bacon::inline BACON_ABI::detail
