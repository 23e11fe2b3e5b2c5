#include "syntax/expansion_cost.hh"

#include "syntax/limits.hh"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>

#include <algorithm>
#include <string_view>

namespace bacon::syntax {
namespace {

using TokenList = llvm::ArrayRef<clang::Token>;

constexpr std::size_t bytes_read_per_step = 16;
constexpr std::size_t bytes_moved_per_step = 2048;

std::size_t bytes_of(const clang::Token& token) {
    return token.isAnnotation() ? 0 : token.getLength();
}

/// To escape a quote or a backslash, Clang moves all the text after it.
std::size_t steps_to_quote(TokenList tokens) {
    std::size_t steps = 0;
    for (const clang::Token& token : tokens) {
        steps += steps_to_read(token);
        if (!token.isLiteral() || token.getLiteralData() == nullptr) continue;
        const std::string_view text(token.getLiteralData(), token.getLength());
        const std::size_t escapes =
            std::ranges::count_if(text, [](char c) { return c == '"' || c == '\\' || c == '\n'; });
        steps += escapes * text.size() / bytes_moved_per_step;
    }
    return steps;
}

std::size_t closing_bracket(TokenList body, std::size_t open) {
    std::size_t i = open;
    for (int depth = 1; depth > 0 && i + 1 < body.size();) {
        ++i;
        depth += body[i].is(clang::tok::l_paren) ? 1 : body[i].is(clang::tok::r_paren) ? -1 : 0;
    }
    return i;
}

} // namespace

std::size_t steps_to_read(const clang::Token& token) {
    return 1 + bytes_of(token) / bytes_read_per_step;
}

std::size_t steps_to_expand(const clang::MacroInfo& macro, const clang::MacroArgs* arguments,
                            clang::Preprocessor& preprocessor) {
    // The arguments keep their expansions, so Clang will not make them again.
    auto* given = const_cast<clang::MacroArgs*>(arguments);
    const TokenList body = macro.tokens();
    const auto is_at = [&](std::size_t i, clang::tok::TokenKind kind) {
        return i < body.size() && body[i].is(kind);
    };
    std::size_t steps = 0;
    std::size_t pasted_bytes = 0;
    for (std::size_t i = 0; i < body.size() && steps <= limits::expansion_work; ++i) {
        if (body[i].is(clang::tok::hashhash)) continue;
        const clang::IdentifierInfo* name = given ? body[i].getIdentifierInfo() : nullptr;
        if (name && name->isStr("__VA_OPT__") &&
            !given->invokedWithVariadicArgument(&macro, preprocessor)) {
            i = closing_bracket(body, i + 1);
            continue;
        }
        const int parameter = name ? macro.getParameterNum(name) : -1;
        TokenList part = body[i];
        if (parameter >= 0) {
            const clang::Token* first = given->getUnexpArgument(parameter);
            part = {first, clang::MacroArgs::getArgLength(first)};
        }
        const bool joins = is_at(i - 1, clang::tok::hashhash);
        if (parameter >= 0 && is_at(i - 1, clang::tok::hash)) {
            steps += steps_to_quote(part);
        } else if (joins || is_at(i + 1, clang::tok::hashhash)) {
            // Each `##` of a chain writes out all that came before it.
            if (!joins) pasted_bytes = 0;
            for (const clang::Token& token : part) pasted_bytes += bytes_of(token);
            steps += part.size() + pasted_bytes / bytes_read_per_step;
        } else if (parameter >= 0 && given->ArgNeedsPreexpansion(part.data(), preprocessor)) {
            steps += given->getPreExpArgument(parameter, preprocessor).size();
        } else {
            steps += std::max<std::size_t>(part.size(), 1);
        }
    }
    return steps;
}

} // namespace bacon::syntax
