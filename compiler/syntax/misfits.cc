#include "syntax/misfits.hh"

#include <llvm/Support/Regex.h>

#include <algorithm>

namespace bacon::syntax {
namespace {

struct NumberType {
    std::string element;
    int width = 0; ///< 0 if the type is no number.
};

NumberType number_type(const std::string& type) {
    static const llvm::Regex number("^(u?(char|short|int|long)|float|double)([0-9]*)$");
    llvm::SmallVector<llvm::StringRef> groups;
    if (!number.match(type, &groups)) return {};
    return {groups[1].str(), groups[3].empty() ? 1 : std::stoi(groups[3].str())};
}

/// What goes before and after a value.
struct Wrapping {
    std::string before;
    std::string after;
};

Wrapping wrapping_for(const NumberType& from, const NumberType& to, bool is_operand) {
    Wrapping made;
    if (to.width < from.width) {
        made = is_operand ? Wrapping{"", "."} : Wrapping{"(", ")."};
        made.after += to.width == 8 ? "lo" : std::string("xyzw").substr(0, to.width);
    }
    if (const int width = std::min(from.width, to.width); from.element != to.element) {
        const std::string vector = fmt::format("convert_{}{}", to.element, width);
        made = {(width > 1 ? vector : to.element) + "(" + made.before, made.after + ")"};
    }
    if (to.width > from.width) {
        made.before = fmt::format("{}{}({}", to.element, to.width, made.before);
        for (int i = from.width; i < to.width; ++i) made.after += ", 0";
        made.after += ")";
    }
    return made;
}

bool is_swizzle(const Tokens& tokens, Span value) {
    static const llvm::Regex swizzle(
        "^([xyzw]{2,4}|[rgba]{2,4}|[sS][0-9a-fA-F]{2,}|lo|hi|even|odd)$");
    return value.end - value.begin > 2 && tokens[value.end - 2].is(".", "->") &&
           swizzle.match(tokens[value.end - 1].text) && is_operand(tokens, value);
}

int count_named(const Tokens& tokens, Span span, std::string_view name) {
    int count = 0;
    for (int i = span.begin; i < span.end; ++i)
        count += tokens[i].is_named(name) && !tokens[i - 1].is(".", "->");
    return count;
}

/// The swizzle is named twice in the result, and assigned only when the statement has ended.
void offer_variable(const UsersText& text, Span swizzle, int callee) {
    const Tokens& tokens = text.tokens;
    for (int i = swizzle.begin; i < swizzle.end; ++i)
        if (tokens[i].is("(", "++", "--", "=")) return;
    Span statement{callee, tokens.after(callee + 1) + 1};
    if (!tokens[statement.end - 1].is(";")) return;
    const bool is_alone = starts_statement(tokens, callee);
    while (!is_alone && statement.begin > 0 && !starts_statement(tokens, statement.begin)) {
        const Token& previous = tokens[--statement.begin];
        if (previous.opens() || previous.is("return", "?", "&&", "||")) return;
        if (previous.closes()) statement.begin = previous.partner;
    }
    const bool is_in_block = tokens[statement.begin - 1].is(";", "{", "}", ":");
    if (!is_alone && (!is_in_block || count_named(tokens, {statement.begin, callee},
                                                  tokens[swizzle.begin].text) > 0))
        return;

    std::string name(tokens[swizzle.end - 1].text);
    while (count_named(tokens, {0, tokens.size()}, name) > 0) name += '_';
    const std::string written = text_of(tokens, swizzle);
    text.fix()
        .insert_before(statement.begin,
                       fmt::format("{}auto {} = {}; ", is_alone ? "{ " : "", name, written))
        .replace(swizzle, name)
        .insert_after(statement.end - 1,
                      fmt::format(" {} = {};{}", written, name, is_alone ? " }" : ""))
        .offer(fmt::format("Pass a variable, and assign it to '{}'", written));
}

} // namespace

bool report_vector_conversion(const UsersText& text, Location where, const Conversion& conversion) {
    const auto& [from_name, to_name, value, whole] = conversion;
    const NumberType from = number_type(from_name);
    const NumberType to = number_type(to_name);
    if (from.width < 2 || to.width == 0 || from_name == to_name || value.begin >= value.end)
        return false;
    const auto [before, after] = wrapping_for(from, to, is_operand(text.tokens, value));
    const bool is_short = value.end - value.begin < 12;
    const std::string written = before + (is_short ? text_of(text.tokens, value) : "(...)") + after;
    text.report.diagnostics.report(where, Message::vector_cast, from_name, to_name, written);

    FixWriter fix = text.fix();
    if (whole.begin < value.begin)
        fix.replace({whole.begin, value.begin}, before);
    else if (!before.empty())
        fix.insert_before(value.begin, before);
    // To Clang, the cast `float3(v)` ends before its bracket does.
    if (whole.begin < value.begin && text.tokens[value.begin - 1].opens())
        fix.replace(value.end, after);
    else
        fix.insert_after(value.end - 1, after);
    fix.offer(fmt::format("Write '{}'", written));
    return true;
}

bool report_swizzle_by_reference(const UsersText& text, Location where, Span value, int callee) {
    if (!is_swizzle(text.tokens, value)) return false;
    text.report.diagnostics.report(where, Message::swizzle_by_reference,
                                   text_of(text.tokens, value));
    if (callee >= 0) offer_variable(text, value, callee);
    return true;
}

void report_array_not_flat(const UsersText& text, Location where, Span array, int callee) {
    const std::string written = text_of(text.tokens, array);
    text.report.diagnostics.report(where, Message::array_not_flat, text.tokens[callee].text,
                                   written, written + ".flat()");
    text.fix()
        .make_operand(array)
        .insert_after(array.end - 1, ".flat()")
        .offer("Pass all its elements, with 'flat()'");
}

bool report_foreign_call(const UsersText& text, int callee) {
    const Tokens& tokens = text.tokens;
    if (!tokens[callee + 1].is("(")) return false;
    const std::size_t arguments = tokens.entries(callee + 1).size();
    const auto write = [&](std::string_view theirs, Span span, const std::string& ours) {
        text.report(tokens[callee], Message::foreign_word, theirs, fmt::format("write '{}'", ours));
        text.fix().replace(span, ours).offer(fmt::format("Write '{}'", ours));
        return true;
    };
    const Token& name = tokens[callee];
    const Span bare{callee, callee + 3};
    if (tokens[callee - 1].is("."))
        return arguments == 0 && name.is_named("size", "rows", "cols", "deep", "batch") &&
               write(text_of(tokens, bare), bare, std::string(name.text));
    if (name.is_named("sincos") && arguments == 3) {
        text.report(name, Message::foreign_word, "sincos(x, s, c)", "write 's = sincos(x, &c)'");
        return true;
    }
    if (name.is_named("barrier") && arguments == 0)
        return write("barrier()", bare, "barrier(CLK_LOCAL_MEM_FENCE)");
    if (!name.is_named("atan") || arguments != 2 || text.library_files.contains("bacon/shader.bch"))
        return false;
    text.report(name, Message::foreign_word, "atan(y, x)",
                "write 'atan2', or include <bacon/shader.bch>");
    text.fix().replace(callee, "atan2").offer("Write 'atan2'");
    return true;
}

bool report_foreign_spelling(const UsersText& text, int token) {
    const Tokens& tokens = text.tokens;
    if (tokens[token - 1].is(".") && llvm::Regex("^[stpq]{2,4}$").match(tokens[token].text)) {
        std::string ours(tokens[token].text);
        for (char& letter : ours) letter = "xyzw"[std::string_view("stpq").find(letter)];
        text.report(tokens[token], Message::foreign_word, tokens[token].text,
                    "write '" + ours + "'");
        text.fix().replace(token, ours).offer("Write '" + ours + "'");
        return true;
    }
    const int type = tokens[token].is("[") ? token - 1 : token;
    const int list = tokens.after(type + 1);
    if (!tokens[type - 1].is("=") || !ends_type(tokens, type, text.rewritten.vocabulary) ||
        !tokens[type + 1].is("[") || !tokens[list].is("("))
        return false;
    text.report(tokens[type], Message::foreign_word, text_of(tokens, {type, list}) + "(...)",
                "put the elements in braces");
    text.fix()
        .replace({type, list + 1}, "{")
        .replace(tokens[list].partner, "}")
        .offer("Write braces");
    return true;
}

void offer_to_join_indices(const UsersText& text, int bracket, int rank) {
    const int first = bracket;
    const Tokens& tokens = text.tokens;
    FixWriter fix = text.fix();
    for (int given = static_cast<int>(tokens.entries(bracket).size()); given != rank;
         given += static_cast<int>(tokens.entries(bracket).size())) {
        bracket = tokens.after(bracket);
        if (given > rank || !tokens[bracket].is("[")) return;
        fix.replace({bracket - 1, bracket + 1}, ", ");
    }
    text.report(tokens[first], Message::indices_apart);
    fix.offer("Put the indices in one bracket");
}

void offer_to_part_indices(const UsersText& text, int bracket) {
    const std::vector<Span> indices = text.tokens.entries(bracket);
    if (indices.size() < 2) return;
    FixWriter fix = text.fix();
    for (std::size_t i = 1; i < indices.size(); ++i) fix.replace_comma(indices[i].begin - 1, "][");
    fix.offer("Give each index a bracket");
}

} // namespace bacon::syntax
