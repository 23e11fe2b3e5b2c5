#include "syntax/rewrite.hh"

#include "syntax/helpers.hh"

namespace bacon::syntax {
namespace {

const Words mixing_builtins{
#define BUILTIN(name, arity, domain, source) #name,
#include "grammar/builtins.def"
    "select"};

bool is_double_literal(std::string_view number) {
    const bool is_hex = number.starts_with("0x") || number.starts_with("0X");
    return number.find_first_of(is_hex ? "pP" : ".eE") != std::string_view::npos &&
           (number.back() == '.' || (number.back() >= '0' && number.back() <= '9'));
}

/// The rewrites that a token and its neighbours decide.
class Spelling {
  public:
    Spelling(const Tokens& tokens, const Vocabulary& vocabulary, const Words& declared,
             const Words& hiding, Edits& edits, const Reporter& report)
        : tokens(tokens), vocabulary(vocabulary), declared(declared), hiding(hiding), edits(edits),
          report(report) {}

    void run() {
        for (int i = 0; i < tokens.size(); ++i) {
            const Token& token = tokens[i];
            if (token.opens()) open.push_back(i);
            if (token.closes()) open.pop_back();
            if (token.is("(")) vector_literal(i);
            if (token.is_word()) qualifier(i);
            refuse(token);
            if (token.is_name() && tokens[i + 1].is("(")) literal_arguments(i);
        }
    }

  private:
    void qualifier(int i) {
        const Token& token = tokens[i];
        const bool leads = tokens[i + 1].is_word();
        if (token.is("register") || (token.is_named("restrict") && tokens[i - 1].is("*") && leads))
            edits.erase({i, i + 1});
        if (!leads || !(token.text == "private" || token.is_named("global", "local"))) return;
        if (open.empty() || !tokens[open.back()].is("{")) return edits.erase({i, i + 1});
        edits.replace(i, "__attribute__ ( ( annotate (");
        edits.insert_after(i, token.text == "global"  ? "\"bacon:global\" ) ) )"
                              : token.text == "local" ? "\"bacon:local\" ) ) )"
                                                      : "\"bacon:private\" ) ) )");
    }

    void refuse(const Token& token) const {
        if (token.is("goto")) report(token, Message::no_goto);
        if (token.is("throw", "try")) report(token, Message::no_exceptions);
        if (token.declares && token.text.starts_with('$'))
            report(token, Message::dollar_declared, token.text);
    }

    /// To C++, `(float3)(a, b, c)` casts a comma expression, and drops `a` and `b` in silence.
    void vector_literal(int i) {
        const int close = tokens[i].partner;
        const int last = close - (tokens[close - 1].is("const") ? 2 : 1);
        if (!tokens[close + 1].is("(") || tokens[i - 1].is_name() || tokens[i - 1].is("sizeof"))
            return;
        const bool is_scalar = tokens[last].kind == Token::Kind::keyword ||
                               tokens[last].is_named("uchar", "ushort", "uint", "ulong");
        if (is_scalar || !ends_type(tokens, last, vocabulary)) return;
        if (tokens.entries(close + 1).size() < 2) return;
        edits.replace(i, "__same <");
        edits.replace(close, ">");
    }

    /// In `max(x, 0.0)` the literal takes the type of `x`, as a variable that is a double must not.
    void literal_arguments(int callee) {
        const Token& name = tokens[callee];
        if (!mixing_builtins.contains(name.text) || hiding.contains(name.text) || name.declares ||
            tokens[callee - 1].is(".", "->"))
            return;
        const std::vector<Span> arguments = tokens.entries(callee + 1);
        for (const Span argument : arguments) {
            if (arguments.size() < 2 || !is_double_constant(argument)) continue;
            edits.insert_before(argument.begin, "__literal ( (");
            edits.insert_after(argument.end - 1, ") )");
        }
    }

    [[nodiscard]] bool is_double_constant(Span span) const {
        bool is_double = false;
        for (int i = span.begin; i < span.end; ++i) {
            const Token& token = tokens[i];
            if (token.kind == Token::Kind::number)
                is_double |= is_double_literal(token.text);
            else if (token.text.starts_with("M_") && !declared.contains(token.text))
                is_double |= !token.text.ends_with("_F");
            else if (!token.is("+", "-", "*", "/", "(", ")"))
                return false;
        }
        return is_double;
    }

    const Tokens& tokens;
    const Vocabulary& vocabulary;
    const Words& declared;
    const Words& hiding;
    Edits& edits;
    const Reporter& report;
    std::vector<int> open;
};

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

    /// The prelude is C++ already, and is only searched for names.
    bool add_prelude(const Tokens& prelude) {
        Tokens searched = prelude;
        if (!match_brackets(searched, report)) return false;
        find_declarations(searched, vocabulary);
        // Its template parameters are no types of the user's.
        std::erase_if(vocabulary.types, [](std::string_view name) { return name.size() == 1; });
        for (int i = 0; i < searched.size(); i = searched.after(i)) {
            if (!searched[i].is("{") || !searched[i - 1].is_named("__library")) continue;
            for (int k = i + 1; k < searched[i].partner; k = searched.after(k))
                if (searched[k].declares && searched[k + 1].is("("))
                    vocabulary.functions.insert(searched[k].text);
        }
        result.tokens = prelude.list;
        return true;
    }

    bool add_library(Tokens& tokens) {
        Edits edits(tokens);
        const std::optional<Outline> outline = outline_of(tokens, edits);
        if (!outline) return false;
        Spelling(tokens, vocabulary, declared, {}, edits, report).run();
        for (const Function& function : outline->functions)
            if (function.scope < 0) vocabulary.functions.insert(tokens[function.name].text);
        append("namespace __library {", tokens, edits);
        return true;
    }

    bool add_user(Tokens& tokens) {
        Edits edits(tokens);
        const std::optional<Outline> outline = outline_of(tokens, edits);
        if (!outline) return false;
        const Words hiding = hiding_functions(tokens, *outline, vocabulary);
        Spelling(tokens, vocabulary, declared, hiding, edits, report).run();
        redirect_global_scope(tokens, vocabulary, edits);
        overload_ours(tokens, *outline, vocabulary, hiding, edits);
        add_prototypes(tokens, *outline, edits);
        for (const Function& function : outline->functions)
            if (function.is_kernel) add_exits(tokens, function.header.end);
        append("namespace __user { using namespace __library ;", tokens, edits);
        return true;
    }

    Rewritten result;

  private:
    std::optional<Outline> outline_of(Tokens& tokens, Edits& edits) {
        if (!match_brackets(tokens, report)) return std::nullopt;
        declared = find_declarations(tokens, vocabulary);
        return rewrite_islands(tokens, declared, edits, report);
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
