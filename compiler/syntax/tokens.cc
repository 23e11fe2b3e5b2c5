#include "syntax/tokens.hh"

#include "syntax/limits.hh"

#include <algorithm>
#include <cctype>

namespace bacon::syntax {
namespace {

Token::Kind kind_of(std::string_view text) {
    if (text.front() == '"') return Token::Kind::quoted;
    const bool is_word = std::isalpha(static_cast<unsigned char>(text.front())) || text[0] == '_';
    return is_word ? Token::Kind::name : Token::Kind::symbol;
}

bool holds_statements(const Tokens& tokens, int open) {
    for (int i = open + 1; i < tokens[open].partner; i = tokens.after(i))
        if (tokens[i].is(";")) return true;
    return false;
}

/// `depth` is the number of tokens so far in the statements around `span`.
bool check_statements(const Tokens& tokens, Span span, bool is_list, int depth,
                      const Reporter& report) {
    int length = 0;
    for (int i = span.begin; i < span.end; i = tokens.after(i)) {
        const Token& token = tokens[i];
        if (depth + ++length > limits::statement_tokens) {
            report(token, Message::statement_too_long, limits::statement_tokens);
            return false;
        }
        if (token.opens() && !check_statements(tokens, {i + 1, token.partner},
                                               token.is("{") && !holds_statements(tokens, i),
                                               depth + length, report))
            return false;
        const Token& next = tokens[tokens.after(i)];
        const bool ends_block = token.is("{") && (next.is_word() || next.is("{"));
        if (((token.is(";") || ends_block) && !next.is("else")) || (is_list && token.is(",")))
            length = 0;
    }
    return true;
}

} // namespace

void append_tokens(std::vector<Token>& tokens, std::string_view text, int source) {
    while (!text.empty()) {
        const std::string_view first = text.substr(0, text.find(' '));
        tokens.push_back({first, kind_of(first), Token::Making::from_text, false, source});
        text.remove_prefix(std::min(first.size() + 1, text.size()));
    }
}

const Token& Tokens::operator[](int index) const {
    static constexpr Token nothing;
    return index >= 0 && index < size() ? list[index] : nothing;
}

int Tokens::after(int index) const { return std::max(index, (*this)[index].partner) + 1; }

std::vector<Span> Tokens::entries(int open) const {
    const int close = list[open].partner;
    if (close == open + 1) return {};
    std::vector<Span> spans{{open + 1, close}};
    for (int i = open + 1; i < close; i = after(i)) {
        if (!list[i].is(",")) continue;
        spans.back().end = i;
        spans.push_back({i + 1, close});
    }
    return spans;
}

int Tokens::end_of_angles(int open) const {
    int depth = 0;
    int i = open;
    for (; i < size() && !list[i].closes() && !list[i].is(";", "{"); i = after(i)) {
        depth += list[i].is("<") ? 1 : list[i].is(">") ? -1 : list[i].is(">>") ? -2 : 0;
        if (depth <= 0) break;
    }
    return i;
}

bool match_brackets(Tokens& tokens, const Reporter& report) {
    std::vector<int> open;
    for (int i = 0; i < tokens.size(); ++i) {
        Token& token = tokens.list[i];
        if (token.opens()) open.push_back(i);
        if (open.size() > limits::bracket_depth) {
            report(token, Message::brackets_too_deep, limits::bracket_depth);
            return false;
        }
        if (!token.closes()) continue;
        token.partner = open.back();
        tokens.list[open.back()].partner = i;
        open.pop_back();
    }
    return check_statements(tokens, {0, tokens.size()}, false, 0, report);
}

void Edits::erase(Span span) {
    std::fill(erased.begin() + span.begin, erased.begin() + span.end, true);
    before.erase(before.upper_bound(span.begin),
                 before.lower_bound(std::max(span.end, span.begin + 1)));
    after.erase(after.lower_bound(span.begin), after.lower_bound(span.end));
}

void Edits::replace(int index, std::string_view text) {
    erased[index] = true;
    insert_after(index, text);
}

void Edits::insert_before(int index, std::string_view text) {
    append_tokens(before[index], text, tokens[index].source);
}

void Edits::insert_ahead(int index, const std::vector<Token>& inserted) {
    std::vector<Token>& list = before[index];
    list.insert(list.begin(), inserted.begin(), inserted.end());
}

void Edits::insert_after(int index, std::string_view text) {
    append_tokens(after[index], text, tokens[index].source);
}

void Edits::insert_after(int index, const std::vector<Token>& inserted) {
    after[index].insert(after[index].end(), inserted.begin(), inserted.end());
}

std::vector<Token> Edits::apply(Span span) const {
    std::vector<Token> result;
    const auto add = [&](const std::map<int, std::vector<Token>>& insertions, int index) {
        if (const auto found = insertions.find(index); found != insertions.end())
            result.insert(result.end(), found->second.begin(), found->second.end());
    };
    for (int i = span.begin; i < span.end; ++i) {
        add(before, i);
        if (!erased[i]) result.push_back(tokens[i]);
        add(after, i);
    }
    return result;
}

} // namespace bacon::syntax
