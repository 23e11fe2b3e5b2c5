// The grammar's terminals, and what to say when it meets the wrong one.
#include "syntax/islands.hh"

#include "grammar.hh"
#include "syntax/recovery.hh"

#include <algorithm>
#include <array>
#include <utility>

namespace bacon::syntax {

Scanner::Scanner(const Tokens& tokens) : tokens(tokens) {
    for (int i = 0; i < tokens.size(); ++i)
        if (tokens[i].declares && tokens[i - 1].is("struct", "class", "using"))
            own_types.insert(tokens[i].text);
    for (int i = 0; i < tokens.size(); ++i)
        if (is_container(i)) note_commas(i);
}

/// A declaration may mix handles and new arrays, as in `Array<int> a = b, c[n];`.
void Scanner::note_commas(int type) {
    int at = tokens.end_of_angles(type + 1) + 1;
    if (!tokens[at - 1].is(">", ">>") || !tokens[at].is_name()) return;
    std::map<int, Comma> found;
    bool has_only_extents = tokens[at + 1].is("[");
    for (; !tokens[at].is(";"); at = tokens.after(at)) {
        // It was a parameter, or a function.
        if (at >= tokens.size() || tokens[at].closes() ||
            (tokens[at].is("{") && tokens[at - 1].is(")", "const")))
            return;
        if (!tokens[at].is(",") || !tokens[at + 1].is_name()) continue;
        if (has_only_extents && tokens[at + 2].is("=", "(", "{")) {
            found[at] = {Grammar::token::BEFORE_HANDLE, type};
            has_only_extents = false;
        } else if (!has_only_extents && tokens[at + 2].is("[")) {
            found[at] = {Grammar::token::BEFORE_CONTAINER, type};
        }
    }
    commas.merge(found);
}

bool Scanner::is_container(int index) const {
    return tokens[index].is_named("Array", "Array2D", "Array3D", "Array4D", "Image2D", "Image3D") &&
           tokens[index + 1].is("<") && !own_types.contains(tokens[index].text);
}

bool Scanner::is_label(int index) const {
    // These words may also be enumerators: `case BODY:`, `c ? BODY : HEAD`.
    const Token& previous = tokens[index - 1];
    const bool is_operand =
        previous.is("case") ||
        (previous.kind == Token::Kind::symbol && !previous.closes() && !previous.is(";", "{", ":"));
    return tokens[index].is_named("SETUP", "BODY") && tokens[index + 1].is(":") && !is_operand;
}

int Scanner::terminal(Span& span) const {
    using Terminal = Grammar::token;
    const Token& token = tokens[span.begin];
    if (const auto comma = commas.find(span.begin); comma != commas.end())
        return comma->second.terminal;
    if (token.opens() || token.closes() || token.is(";", ",")) return token.text.front();
    if (token.is_named("@range")) return Terminal::RANGE;
    if (token.is_named("@group")) return Terminal::GROUP;
    if (token.is_named("@reduce")) return Terminal::REDUCE;
    if (token.is_named("@gradient")) return Terminal::GRADIENT;
    if (token.is_named("kernel") && tokens[span.end].is_word()) return Terminal::KERNEL;
    if (is_label(span.begin)) {
        ++span.end;
        return token.is_named("SETUP") ? Terminal::SETUP : Terminal::BODY;
    }
    if (token.is("namespace")) {
        while (tokens[span.end].is_name() || tokens[span.end].is("::")) ++span.end;
        return tokens[span.end].is("{") ? Terminal::NAMESPACE : Terminal::OTHER;
    }
    if (is_container(span.begin)) {
        const int name = tokens.end_of_angles(span.end) + 1;
        if (tokens[name - 1].is(">", ">>") && tokens[name].is_name() && tokens[name + 1].is("[")) {
            span.end = name;
            return Terminal::CONTAINER;
        }
    }
    return token.is_name() ? Terminal::NAME : Terminal::OTHER;
}

int Scanner::next(Span& span) {
    if (skipped_end > 0) {
        span = {position, std::exchange(skipped_end, 0)};
        position = span.end;
        return Grammar::token::SKIPPED;
    }
    span = {position, position + 1};
    const int result = position < tokens.size() ? terminal(span) : Grammar::token::YYEOF;
    position = span.end;
    return result;
}

namespace {

/// What should have come at `at`, in the middle of a declaration or a directive.
const char* expected_after(const Tokens& tokens, int at) {
    if (tokens[at - 1].is(",")) return "a name";
    return tokens[at - 1].is("]") ? "';'" : "'['";
}

/// Whether what is at `at` shows a new array's brackets to be meant as a C array's.
bool follows_c_array(const Tokens& tokens, int at) {
    const Token& last = tokens[at - 1];
    return last.is("]") && tokens[last.partner - 1].declares && tokens[at].is("=", "[", "{", ")");
}

} // namespace

void Grammar::report_syntax_error(const context& where) const {
    using Symbol = symbol_kind;
    std::array<symbol_kind_type, YYNTOKENS> buffer{};
    const auto last = buffer.begin() + where.expected_tokens(buffer.data(), YYNTOKENS);
    const auto expects = [&](symbol_kind_type symbol) {
        return std::find(buffer.begin(), last, symbol) != last;
    };
    const Tokens& tokens = islands.tokens;
    const Reporter& report = islands.report;
    const int at = std::min(where.location().begin, tokens.size());
    const symbol_kind_type found = where.token();

    const bool expects_statement = expects(Symbol::S_OTHER);
    if (expects(Symbol::S_RANGE) && !expects_statement)
        report(tokens[at - 2], Message::missing_range);
    else if (expects(by_kind(static_cast<token_kind_type>('{')).kind()) && !expects_statement)
        report(tokens[tokens[at - 1].partner - 1], Message::step_without_block);
    else if (!expects_statement && follows_c_array(tokens, at))
        report(tokens[tokens[at - 1].partner - 1], Message::c_array_of_arrays,
               tokens[tokens[at - 1].partner - 1].text);
    else if (!expects_statement)
        report(tokens[at - 1], Message::expected_after, expected_after(tokens, at),
               tokens[at - 1].text);
    else if (found == Symbol::S_RANGE || found == Symbol::S_GROUP)
        report(tokens[at], Message::misplaced_directive, tokens[at].text);
    else if (found == Symbol::S_SETUP || found == Symbol::S_BODY)
        report(tokens[at], Message::misplaced_section, tokens[at].text);
    else if (found == Symbol::S_GRADIENT)
        report(tokens[at], Message::gradient_malformed);
    else if (found == Symbol::S_KERNEL && !tokens[tokens[at - 1].partner - 2].is_named("@gradient"))
        report(tokens[at], Message::misplaced_kernel);
    else if (found == Symbol::S_CONTAINER || found == Symbol::S_REDUCE)
        report(tokens[at], Message::outside_function, tokens[at].text);
    else
        report(tokens[at - 1], Message::expected_after,
               expects(Symbol::S_KERNEL) ? "';'" : "the kernel's '{'", tokens[at - 1].text);

    mute_around(tokens, std::min(at, tokens.size() - 1), report);
    scanner.skip_to(islands.end_of_spoiled(at));
}

// Bison calls this only for a `syntax_error` that is thrown, and no action throws one.
void Grammar::error(const location_type& /*span*/, const std::string& /*text*/) {}

} // namespace bacon::syntax
