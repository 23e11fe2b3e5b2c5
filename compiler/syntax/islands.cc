#include "syntax/islands.hh"

#include "grammar.hh"
#include "syntax/recovery.hh"

#include <algorithm>

namespace bacon::syntax {
namespace {

constexpr int most_axes = 4;

int rank_of(std::string_view container) {
    return container.ends_with('D') ? container.end()[-2] - '0' : 1;
}

/// Clang answers `Array2D<float< a` with errors about everything that follows.
void check_element_types(const Tokens& tokens, const Scanner& scanner, const Words& declared,
                         const Reporter& report) {
    for (int i = 0; i < tokens.size(); ++i) {
        if (!scanner.is_container(i) || declared.contains(tokens[i].text)) continue;
        const int end = tokens.end_of_angles(i + 1);
        if (tokens[end].is(">", ">>")) continue;
        report(tokens[i + 1], Message::never_closed, "<", ">");
        mute_around(tokens, i, report);
        i = end;
    }
}

void check_fields(const Tokens& tokens, const Scanner& scanner, const Reporter& report) {
    for (int open = 0; open < tokens.size(); ++open) {
        if (!tokens[open].is("{") || !tokens[open - 2].is("struct", "class")) continue;
        for (int i = open + 1; i < tokens[open].partner; i = tokens.after(i)) {
            if (!scanner.is_container(i)) continue;
            const int name = tokens.end_of_angles(i + 1) + 1;
            if (!tokens[name].is_name() || !tokens[name + 1].is("[")) continue;
            report(tokens[name], Message::c_array_of_arrays, tokens[name].text);
            mute_around(tokens, name, report);
        }
    }
}

} // namespace

std::optional<Function> Islands::function_in(Span header) const {
    for (int i = header.begin; i < header.end; i = tokens.after(i)) {
        if (tokens[i].is("template")) i = tokens.end_of_angles(i + 1);
        if (tokens[i].is("=", "operator", "typedef")) break;
        if (!tokens[i].is_name() || !tokens[i + 1].is("(")) continue;
        if (i == header.begin || tokens[i - 1].is("::", "~")) break;
        return Function{header, i, scopes.back()};
    }
    return std::nullopt;
}

void Islands::add_declaration(int end) {
    std::vector<Span>& earlier = outline.declarations[scopes.back()];
    earlier.push_back({earlier.empty() ? scopes.back() + 1 : earlier.back().end, end});
}

void Islands::declaration(Span header, Span whole) {
    if (const auto function = function_in(header)) outline.functions.push_back(*function);
    add_declaration(whole.end);
}

void Islands::definition(Span header, Span whole) {
    // Other braces hold a struct's members or an initialiser, and the declaration goes on.
    if (auto function = function_in(header)) {
        function->has_body = true;
        outline.functions.push_back(*function);
        add_declaration(whole.end);
    } else if (tokens[header.end - 1].is(")", "const") && !tokens[whole.end].is(";", ",", "(")) {
        add_declaration(whole.end);
    }
}

void Islands::abandon_declaration(Span rest) {
    kernel_brace = -1;
    add_declaration(rest.end);
}

int Islands::end_of_spoiled(int at) const {
    if (kernel_brace >= 0) return tokens.after(kernel_brace);
    const auto earlier = outline.declarations.find(scopes.back());
    int end =
        earlier == outline.declarations.end() ? scopes.back() + 1 : earlier->second.back().end;
    while (end <= at) end = tokens.after(end);
    return std::min(end, tokens.size());
}

void Islands::open_namespace(Span brace) { scopes.push_back(brace.begin); }

void Islands::close_namespace(Span whole) {
    scopes.pop_back();
    add_declaration(whole.end);
}

void Islands::open_kernel(Span brace) {
    kernel_brace = brace.begin;
    lacks_label = has_launch = false;
}

void Islands::kernel(Span keyword, Span signature, Span whole) {
    edits.replace(keyword.begin, "__attribute__ ( ( annotate ( \"bacon:kernel\" ) ) )");
    if (tokens[whole.begin].is("template")) report(tokens[keyword.begin], Message::kernel_template);
    if (auto function = function_in(signature)) {
        function->has_body = function->is_kernel = true;
        function->has_launch = has_launch;
        outline.functions.push_back(*function);
    } else {
        report(tokens[keyword.begin], Message::kernel_signature);
        edits.erase(whole);
    }
    kernel_brace = -1;
    add_declaration(whole.end);
}

void Islands::label(Span span) { edits.erase(span); }

void Islands::unlabelled(Span statements) { lacks_label = statements.end > kernel_brace + 1; }

void Islands::open_body(Span span) {
    if (lacks_label) report(tokens[kernel_brace + 1], Message::missing_section);
    has_launch = true;
    label(span);
}

void Islands::launch_shape(Span directive, Span subscript) {
    const Token& word = tokens[directive.begin];
    const int rank = static_cast<int>(tokens.entries(subscript.begin).size());
    if (word.is_named("@range")) range_rank = rank;
    if (rank < 1 || rank > most_axes)
        report(word, Message::axis_count, word.text, rank);
    else if (rank != range_rank)
        report(word, Message::group_rank, rank, range_rank);
    edits.replace(subscript.begin, "(");
    edits.replace(subscript.end - 1, ")");
}

void Islands::gradient(Span directive, Span target, Span whole) {
    const int name = directive.end;
    const auto is_one_word = [&](Span entry) {
        return entry.end == entry.begin + 1 && tokens[entry.begin].is_word();
    };
    if (tokens[name].is_word() && tokens[name + 1].is("(") && target.end > name + 3 &&
        tokens.after(name + 1) == target.end &&
        std::ranges::all_of(tokens.entries(name + 1), is_one_word))
        outline.gradients.push_back(name);
    else
        report(tokens[directive.begin], Message::gradient_malformed);
    edits.erase({directive.begin, whole.end - 1});
    add_declaration(whole.end);
}

void Islands::container(Span type, Span subscript) {
    const Token& name = tokens[subscript.begin - 1];
    const int rank = rank_of(tokens[type.begin].text);
    const int given = static_cast<int>(tokens.entries(subscript.begin).size());
    // Whatever else follows is an error of its own.
    if (given != rank && tokens[subscript.end].is(";", ",")) {
        report(name, Message::wrong_rank, name.text, counted(rank, "dimension", "dimensions"),
               counted(given, "extent", "extents"));
        if (given == 1) report(name, Message::extents_are_no_count);
    }
    edits.replace(subscript.begin, given > 0 ? "( __extents ," : "( __extents");
    edits.replace(subscript.end - 1, ")");
}

void Islands::reduction(Span directive) {
    if (!tokens[directive.begin - 1].is(";", "{", "}", ")", ":", "else", "do"))
        report(tokens[directive.begin], Message::reduce_inside_statement);
    edits.insert_after(directive.begin, "( ) ,");
}

void Islands::step(Span shape) {
    const int range_end = tokens.after(shape.begin + 1);
    edits.insert_before(shape.begin, "for (");
    if (range_end < shape.end) edits.insert_before(range_end, ",");
    edits.insert_before(shape.end, "; __step ( ) ; )");
}

Outline rewrite_islands(const Tokens& tokens, const Words& declared, Edits& edits,
                        const Reporter& report) {
    Scanner scanner(tokens);
    Islands islands(tokens, edits, report);
    check_element_types(tokens, scanner, declared, report);
    check_fields(tokens, scanner, report);
    Grammar(scanner, islands).parse();
    return std::move(islands.outline);
}

} // namespace bacon::syntax
