#include "syntax/fixes.hh"

#include <algorithm>
#include <cctype>

namespace bacon::syntax {
namespace {

constexpr std::string_view blanks = " \t";

Location further(Location where, std::size_t bytes) {
    return {where.file, where.line, where.column + static_cast<int>(bytes)};
}

std::string_view line_at(const Diagnostics& diagnostics, Location where) {
    return where.line > 0 ? diagnostics.files().at(where.file).line(where.line) : "";
}

std::string_view rest_of_line(const Diagnostics& diagnostics, Location where) {
    const std::string_view line = line_at(diagnostics, where);
    return line.substr(std::min<std::size_t>(std::max(where.column, 1) - 1, line.size()));
}

bool is_written_at(const Diagnostics& diagnostics, Location where, std::string_view word) {
    const auto is_letter = [](unsigned char byte) { return std::isalnum(byte) || byte == '_'; };
    const std::string_view rest = rest_of_line(diagnostics, where);
    return !word.empty() && rest.starts_with(word) &&
           (rest == word || !is_letter(word.back()) || !is_letter(rest[word.size()]));
}

Fix::Replacement removal_of_lines(Location first, Location last) {
    return {{first.file, first.line, 1}, {last.file, last.line + 1, 1}, ""};
}

/// Below the comment that opens the file, unless that belongs to the code just after it.
Fix::Replacement inclusion(const Diagnostics& diagnostics, int number, std::string_view library) {
    const SourceFile& file = diagnostics.files().at(number);
    int line = 1;
    while (file.line(line).starts_with("//")) ++line;
    if (line > 1 && file.line(line).empty())
        ++line;
    else if (!file.line(line).starts_with('#'))
        line = 1;
    if (file.line(line).starts_with("#pragma once")) ++line;
    const char* line_break = file.text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    const Location place{number, line, 1};
    return {place, place, fmt::format("#include <{}>{}", library, line_break)};
}

} // namespace

Location FixWriter::start_of(int index) {
    const Location where = report.locate(tokens[index].source);
    is_possible &= is_written_at(report.diagnostics, where, tokens[index].text);
    return where;
}

Location FixWriter::end_of(int index) {
    return further(start_of(index), tokens[index].text.size());
}

FixWriter& FixWriter::replace(Span span, std::string text) {
    const Location begin = start_of(span.begin);
    const Location end = end_of(span.end - 1);
    is_possible &= is_within(begin, begin, end);
    fix.replacements.push_back({begin, end, std::move(text)});
    return *this;
}

FixWriter& FixWriter::remove(Span span) {
    replace(span, "");
    Fix::Replacement& made = fix.replacements.back();
    const std::size_t indent = line_at(report.diagnostics, made.begin).find_first_not_of(blanks);
    const std::size_t gap = rest_of_line(report.diagnostics, made.end).find_first_not_of(blanks);
    if (gap != std::string_view::npos)
        made.end = further(made.end, gap);
    else if (static_cast<int>(indent) == made.begin.column - 1)
        made = removal_of_lines(made.begin, made.end);
    return *this;
}

FixWriter& FixWriter::insert_before(int index, std::string text) {
    const Location where = start_of(index);
    fix.replacements.push_back({where, where, std::move(text)});
    return *this;
}

FixWriter& FixWriter::insert_after(int index, std::string text) {
    const Location where = end_of(index);
    fix.replacements.push_back({where, where, std::move(text)});
    return *this;
}

FixWriter& FixWriter::make_operand(Span span) {
    if (is_operand(tokens, span)) return *this;
    return insert_before(span.begin, "(").insert_after(span.end - 1, ")");
}

FixWriter& FixWriter::include(int index, std::string_view library_file) {
    const Location where = start_of(index);
    if (is_possible)
        fix.replacements.push_back(inclusion(report.diagnostics, where.file, library_file));
    return *this;
}

void FixWriter::offer(std::string title) {
    if (!is_possible) return;
    fix.title = std::move(title);
    // An insertion goes before a replacement that starts at the same place.
    std::ranges::stable_sort(fix.replacements, {}, [](const Fix::Replacement& each) {
        return std::tuple(each.begin.file, each.begin.line, each.begin.column,
                          each.begin != each.end);
    });
    report.diagnostics.offer(std::move(fix));
}

std::string text_of(const Tokens& tokens, Span span) {
    std::string text;
    for (int i = span.begin; i < span.end; ++i) {
        const Token& previous = tokens[i - 1];
        const Token& earlier = tokens[i - 2];
        const bool follows_sign = previous.is("-", "+", "!", "~") && !tokens[i].is("-", "+") &&
                                  (i == span.begin + 1 || earlier.opens() || earlier.is(","));
        const bool is_joined = follows_sign || i == span.begin || previous.opens() ||
                               previous.is(".", "->", "::") || tokens[i].closes() ||
                               tokens[i].is(".", "->", "::", ",") ||
                               (tokens[i].opens() && (previous.is_word() || previous.closes()));
        text.append(is_joined ? "" : " ").append(tokens[i].text);
    }
    return text;
}

bool is_operand(const Tokens& tokens, Span span) {
    const bool is_cast = tokens[span.begin].is("(") && tokens.after(span.begin) < span.end &&
                         !tokens[tokens.after(span.begin)].is(".", "[");
    for (int i = span.begin; i < span.end; i = tokens.after(i)) {
        const Token& token = tokens[i];
        if (token.kind == Token::Kind::symbol && !token.opens() && !token.is(".", "->", "::"))
            return false;
    }
    return !is_cast;
}

bool starts_statement(const Tokens& tokens, int index) {
    const Token& previous = tokens[index - 1];
    if (previous.is(")")) return tokens[previous.partner - 1].is("if", "for", "while");
    return previous.is(";", "{", "}", "else", "do") ||
           (previous.is(":") && tokens[index - 2].is_named("SETUP"));
}

void offer_to_replace(Diagnostics& diagnostics, Location where, std::string_view word,
                      const std::string& replacement) {
    if (!is_written_at(diagnostics, where, word)) return;
    diagnostics.offer({fmt::format("Write '{}'", replacement),
                       {{where, further(where, word.size()), replacement}}});
}

void offer_to_remove_line(Diagnostics& diagnostics, Location where) {
    diagnostics.offer({"Remove this line", {removal_of_lines(where, where)}});
}

void offer_to_include(Diagnostics& diagnostics, Location where, std::string_view library_file) {
    diagnostics.offer({fmt::format("Include <{}>", library_file),
                       {inclusion(diagnostics, where.file, library_file)}});
}

} // namespace bacon::syntax
