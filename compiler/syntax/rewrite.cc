#include "syntax/rewrite.hh"

#include "syntax/callees.hh"
#include "syntax/foreign_qualifiers.hh"
#include "syntax/gradients.hh"
#include "syntax/helpers.hh"
#include "syntax/recovery.hh"
#include "syntax/spelling.hh"

namespace bacon::syntax {
namespace {

/// The user's global scope is really a namespace, which a leading `::` must name.
void redirect_global_scope(const Tokens& tokens, const Vocabulary& vocabulary, Edits& edits) {
    for (int i = 0; i < tokens.size(); ++i) {
        const Token& previous = tokens[i - 1];
        if (tokens[i].is("::") && !previous.is_name() &&
            (previous.is_word() || !ends_type(tokens, i - 1, vocabulary)))
            edits.replace(i, ":: __user ::");
    }
}

class Rewriter {
  public:
    explicit Rewriter(const Reporter& report) : report(report) {}

    /// The prelude is C++ already.
    bool add_prelude(Tokens& tokens) {
        if (!match_brackets(tokens, report)) return false;
        vocabulary = vocabulary_of_prelude(tokens);
        result.tokens = tokens.list;
        return true;
    }

    bool add_library(Tokens& tokens) {
        if (!match_brackets(tokens, report)) return false;
        Edits edits(tokens);
        const Outline outline = outline_of(tokens, edits);
        respell({tokens, vocabulary, declared, {}}, edits, report);
        for (const Function& function : outline.functions) {
            if (function.scope >= 0) continue;
            vocabulary.functions.insert(tokens[function.name].text);
            if (is_generic(tokens, function))
                vocabulary.templates.insert(tokens[function.name].text);
        }
        append("namespace __library {", tokens, edits);
        return true;
    }

    bool add_user(Tokens& tokens) {
        if (!mend_and_match_brackets(tokens, report)) return false;
        Edits edits(tokens);
        const Outline outline = outline_of(tokens, edits);
        refuse_foreign_qualifiers(tokens, outline, vocabulary, edits, report);
        respell(
            {tokens, vocabulary, declared, functions_with_own_numbers(tokens, outline, vocabulary)},
            edits, report);
        hide_later_names(tokens, outline);
        redirect_global_scope(tokens, vocabulary, edits);
        wrap_passed_functions(tokens, outline, vocabulary, edits);
        overload_ours(tokens, outline, vocabulary, edits);
        rank_kernels_last(tokens, outline, vocabulary, edits);
        add_gradient_kernels(tokens, outline, edits, report);
        add_prototypes(tokens, outline, vocabulary, edits);
        for (const Function& function : outline.functions)
            if (function.has_launch) add_exits(tokens, function.header.end);
        result.vocabulary = vocabulary;
        result.hiding_functions = hiding_functions(tokens, outline, vocabulary);
        append("namespace __user { using namespace __library ;", tokens, edits);
        return true;
    }

    Rewritten result;

  private:
    Outline outline_of(Tokens& tokens, Edits& edits) {
        declared = find_declarations(tokens, vocabulary);
        add_step_exits(tokens);
        return rewrite_islands(tokens, declared, edits, report);
    }

    void add_step_exits(const Tokens& tokens) {
        for (int i = 0, end = 0; i < tokens.size(); ++i) {
            if (i < end && tokens[i].is("return") && tokens[i + 1].is(";"))
                result.step_exits.push_back(tokens[i].source);
            if (!tokens[i].is_named("@range", "@group") || !tokens[i + 1].is("[")) continue;
            if (const int open = tokens.after(i + 1); tokens[open].is("{"))
                end = std::max(end, tokens[open].partner);
        }
    }

    void add_exits(const Tokens& tokens, int open) {
        const int close = tokens[open].partner;
        for (int i = open; i <= close; ++i)
            if (i == close || (tokens[i].is("return") && tokens[i + 1].is(";")))
                result.kernel_exits.push_back(tokens[i].source);
    }

    void append(std::string_view opening, const Tokens& tokens, Edits& edits) {
        append_tokens(result.tokens, opening, 0);
        const std::vector<Token> edited = edits.apply({0, tokens.size()});
        result.tokens.insert(result.tokens.end(), edited.begin(), edited.end());
        append_tokens(result.tokens, "}", result.tokens.back().source);
    }

    const Reporter& report;
    Vocabulary vocabulary;
    Words declared;
};

} // namespace

std::optional<Rewritten> rewrite(Sources& sources, const Reporter& report) {
    Rewriter rewriter(report);
    if (!rewriter.add_prelude(sources.prelude) || !rewriter.add_library(sources.library) ||
        !rewriter.add_user(sources.user))
        return std::nullopt;
    return std::move(rewriter.result);
}

} // namespace bacon::syntax
