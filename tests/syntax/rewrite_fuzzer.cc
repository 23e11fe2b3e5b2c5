// A libFuzzer target for the grammar and the token rewriting. Each byte of input picks a token.
#include "syntax/rewrite.hh"

#include <cstdint>
#include <cstdlib>
#include <span>

namespace {

using namespace bacon;
using namespace bacon::syntax;

std::vector<Token> make_alphabet() {
    std::vector<Token> alphabet;
    const auto add = [&](Token::Kind kind, std::string_view text) {
        const std::size_t first = alphabet.size();
        append_tokens(alphabet, text, 0);
        for (Token& token : std::span(alphabet).subspan(first)) token.kind = kind;
    };
    add(Token::Kind::symbol, "( ) [ ] { } ; , : :: < > >> = * & . -> ~ -");
    add(Token::Kind::keyword, "int bool auto const constexpr struct class enum typedef using "
                              "namespace template typename operator new private return if else "
                              "case decltype register goto");
    add(Token::Kind::name, "a b f T kernel SETUP BODY @range @group @reduce Array Array2D float3 "
                           "max sqrt assert local restrict M_PI $x");
    add(Token::Kind::number, "1 0.5");
    return alphabet;
}

/// Closes what the input leaves open, since few inputs would get past the brackets otherwise.
Tokens tokens_of(std::span<const std::uint8_t> bytes) {
    static const std::vector<Token> alphabet = make_alphabet();
    Tokens tokens;
    std::vector<Token> closers;
    for (const std::uint8_t byte : bytes) {
        const std::size_t choice = byte % alphabet.size();
        Token token = alphabet[choice];
        if (token.opens()) closers.push_back(alphabet[choice + 1]);
        if (token.closes() && !closers.empty() && byte < alphabet.size()) token = closers.back();
        if (token.closes() && !closers.empty()) closers.pop_back();
        tokens.list.push_back(token);
    }
    tokens.list.insert(tokens.list.end(), closers.rbegin(), closers.rend());
    return tokens;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    Sources sources;
    append_tokens(sources.prelude.list, "max ( ) sqrt ( ) Array { } float3 { }", 0);
    sources.user = tokens_of({data, size});
    Diagnostics diagnostics;
    const Reporter report{diagnostics, [](int /*source*/) { return Location(); }};
    const std::optional<Rewritten> result = rewrite(sources, report);

    // A refusal has its reason, and what is accepted has brackets that Clang can match.
    if (!result && !diagnostics.has_errors()) std::abort();
    if (diagnostics.has_errors()) return 0;
    int depth = 0;
    for (const Token& token : result->tokens) {
        depth += token.opens() ? 1 : token.closes() ? -1 : 0;
        if (depth < 0) std::abort();
    }
    if (depth != 0) std::abort();
    return 0;
}
