#include "syntax/recovery.hh"

#include <algorithm>

namespace bacon::syntax {
namespace {

std::string_view closer_of(const Token& open) {
    return open.is("(") ? ")" : open.is("[") ? "]" : "}";
}

bool starts_kernel(const Tokens& tokens, int index) {
    return tokens[index].is_named("kernel") && tokens[index + 1].is_word();
}

bool is_balanced(const Tokens& tokens) {
    std::vector<std::string_view> closers;
    for (const Token& token : tokens.list) {
        if (token.opens()) closers.push_back(closer_of(token));
        if (!token.closes()) continue;
        if (closers.empty() || closers.back() != token.text) return false;
        closers.pop_back();
    }
    return closers.empty();
}

/// Guesses from semicolons where a round or square bracket should have ended, and from the left
/// margin where a function does.
class Mender {
  public:
    Mender(const Tokens& tokens, const Reporter& report) : tokens(tokens), report(report) {
        for (const Token& token : tokens.list) lacking_braces += token.is("{") - token.is("}");
        for (int i = 0; i < tokens.size(); ++i) visit(i);
        while (!open.empty()) close_innermost();
    }

    Tokens mended;
    std::vector<Token> unmatched;

  private:
    void visit(int i) {
        const Token& token = tokens[i];
        if (lacking_braces > 0 && starts_kernel(tokens, i)) close_braces_beyond(0);
        if (lacking_braces > 0 && token.is("}") && place_of(token).column == 1)
            close_braces_beyond(1);
        while (!open.empty() && !innermost().is("{") && ends_bracket(i)) close_innermost();
        if (token.opens()) open.push_back(i);
        if (token.closes()) return close_with(token);
        mended.list.push_back(token);
    }

    [[nodiscard]] bool ends_bracket(int i) const {
        const bool is_control = tokens[open.back() - 1].is("for", "if", "switch", "while");
        if (tokens[i].is(";")) return !is_control;
        if (!tokens[i].is("{")) return tokens[i].is("}") || starts_kernel(tokens, i);
        const bool is_header = open.size() == 1 && !tokens[open.back() - 2].is("=");
        if (!is_control && !is_header) return false;
        while (i < tokens.size() && !tokens[i].is(";", "}")) ++i;
        return tokens[i].is(";");
    }

    void close_with(Token closer) {
        if (open.empty() || (innermost().is("{") && !closer.is("}")) || ends_too_soon(closer)) {
            lacking_braces += closer.is("}");
            return unmatched.push_back(closer);
        }
        if (closer.text != closer_of(innermost())) {
            unmatched.push_back(closer);
            return add_closer();
        }
        mended.list.push_back(closer);
        open.pop_back();
    }

    [[nodiscard]] bool ends_too_soon(const Token& closer) const {
        return lacking_braces < 0 && closer.is("}") && depth(2) == 1 &&
               place_of(closer).column > 1 && place_of(closer).line > place_of(innermost()).line;
    }

    void close_braces_beyond(int kept) {
        while (lacking_braces > 0 && depth(kept + 1) > kept) close_innermost();
    }

    void close_innermost() {
        unmatched.push_back(innermost());
        lacking_braces -= innermost().is("{");
        add_closer();
    }

    void add_closer() {
        append_tokens(mended.list, closer_of(innermost()), mended.list.back().source);
        open.pop_back();
    }

    /// How many brackets are open inside the innermost namespace, up to `most`.
    [[nodiscard]] int depth(int most) const {
        int count = 0;
        for (auto at = open.rbegin(); at != open.rend() && count < most; ++at, ++count)
            if (tokens[*at - 1].is("namespace") || tokens[*at - 2].is("namespace")) break;
        return count;
    }

    [[nodiscard]] const Token& innermost() const { return tokens[open.back()]; }
    [[nodiscard]] Location place_of(const Token& token) const {
        return report.locate(token.source);
    }

    const Tokens& tokens;
    const Reporter& report;
    std::vector<int> open;
    int lacking_braces = 0;
};

void mute_around(const Tokens& tokens, Location where, const Reporter& report) {
    if (report.diagnostics.is_full()) report.diagnostics.mute_all();
    if (report.diagnostics.is_muted(where)) return;
    for (int i = 0, kernel = -1; i < tokens.size(); ++i) {
        if (starts_kernel(tokens, i)) kernel = i;
        if (!tokens[i].is("{") || !tokens[i - 1].is(")", "const")) continue;
        const Location first = report.locate(tokens[kernel < 0 ? i : kernel].source);
        i = tokens[i].partner;
        const Location last = report.locate(tokens[i].source);
        if (is_within(where, first, last)) return report.diagnostics.mute(first, last);
        kernel = -1;
    }
    report.diagnostics.mute_all();
}

} // namespace

bool mend_and_match_brackets(Tokens& tokens, const Reporter& report) {
    std::vector<Token> unmatched;
    if (!is_balanced(tokens)) {
        Mender mender(tokens, report);
        tokens = std::move(mender.mended);
        unmatched = std::move(mender.unmatched);
    }
    if (!match_brackets(tokens, report)) return false;
    for (const Location where : report.diagnostics.places_of_errors())
        mute_around(tokens, where, report);
    for (const Token& bracket : unmatched) {
        if (bracket.opens())
            report(bracket, Message::never_closed, bracket.text, closer_of(bracket));
        else
            report(bracket, Message::nothing_to_close, bracket.text);
        mute_around(tokens, report.locate(bracket.source), report);
    }
    return true;
}

void mute_around(const Tokens& tokens, int index, const Reporter& report) {
    mute_around(tokens, report.locate(tokens[index].source), report);
}

} // namespace bacon::syntax
