#include "syntax/spelling.hh"

#include "syntax/helpers.hh"

namespace bacon::syntax {
namespace {

const Words mixing_builtins{
#define BUILTIN(name, arity, domain, source) #name,
#include "grammar/builtins.def"
    "select",        "fast_distance", "half_divide", "half_powr",
    "native_divide", "native_powr",   "lerp",        "mod"};

/// Clang cannot work these out while it checks the program.
const Words computed_builtins{
#define FROM_device(name) #name,
#define FROM_prelude(name)
#define BUILTIN(name, arity, domain, source) FROM_##source(name)
#include "grammar/builtins.def"
    "distance",    "length", "normalize", "rsqrt",     "fract",
    "inversesqrt", "mod",    "rotation",  "from_srgb", "to_srgb"};

bool is_double_literal(std::string_view number) {
    const bool is_hex = number.starts_with("0x") || number.starts_with("0X");
    return number.find_first_of(is_hex ? "pP" : ".eE") != std::string_view::npos &&
           (number.back() == '.' || (number.back() >= '0' && number.back() <= '9'));
}

class Speller {
  public:
    Speller(const NamedTokens& source, Edits& edits, const Reporter& report)
        : source(source), tokens(source.tokens), edits(edits), report(report) {}

    void run() {
        for (int i = 0; i < tokens.size(); ++i) {
            const Token& token = tokens[i];
            if (token.is("{")) list_of_loop(i);
            if (token.opens()) open.push_back(i);
            if (token.closes()) open.pop_back();
            if (token.is("(")) vector_literal(i);
            if (token.is("constexpr") && i >= constant_end) computed_constant(i);
            if (token.is_word() && tokens[i + 1].is_word()) qualifier(i);
            if (may_call_ours(i)) arguments_of_ours(i);
            refuse(token);
        }
    }

  private:
    void qualifier(int i) {
        const Token& token = tokens[i];
        if (token.is("register") || token.is_named("restrict")) edits.erase({i, i + 1});
        if (token.text != "private" && !token.is_named("global", "local")) return;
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
        if (is_scalar || !ends_type(tokens, last, source.vocabulary)) return;
        if (tokens.entries(close + 1).size() < 2) return;
        edits.replace(i, "__same <");
        edits.replace(close, ">");
    }

    void list_of_loop(int brace) {
        if (!tokens[brace - 1].is(":") || open.empty() || !tokens[open.back() - 1].is("for"))
            return;
        const int close = tokens[brace].partner;
        edits.replace(brace, "__braces (");
        if (tokens[close - 1].is(",")) edits.erase({close - 1, close});
        edits.replace(close, ")");
    }

    /// `constexpr float root = sqrt(2.0f);` becomes `const`, and so does what is made from it.
    void computed_constant(int keyword) {
        if (tokens[keyword - 1].is("if")) return;
        int end = keyword;
        bool is_function = false;
        while (end < tokens.size() && !tokens[end].is(";") && !tokens[end].closes() &&
               !is_function) {
            is_function = tokens[end].is("{") && tokens[end - 1].is(")", "const");
            end = tokens.after(end);
        }
        constant_end = is_function ? tokens[end - 1].partner : end;
        bool is_computed = false;
        for (int i = keyword; i < end; ++i)
            is_computed |= computed.contains(tokens[i].text) ||
                           (computed_builtins.contains(tokens[i].text) && may_call_ours(i));
        if (!is_computed) return;
        for (int i = keyword; i < end; i = tokens.after(i))
            if (tokens[i].declares) computed.insert(tokens[i].text);
        if (!is_function) edits.replace(keyword, is_in_struct() ? "inline const" : "const");
    }

    [[nodiscard]] bool is_in_struct() const {
        return !open.empty() && tokens[open.back() - 2].is("struct", "class");
    }

    [[nodiscard]] bool may_call_ours(int i) const {
        return is_call(tokens, i) && !source.own_functions.contains(tokens[i].text);
    }

    void arguments_of_ours(int callee) {
        const std::string_view name = tokens[callee].text;
        // As in `if`, a struct's `explicit operator bool` will do.
        if (name == "assert" && !source.declared.contains(name) && !tokens[callee + 2].is(")"))
            edits.insert_after(callee + 1, "true &&");
        if (!mixing_builtins.contains(name)) return;
        // In `max(x, 0.0)` the literal takes the type of `x`, as a variable must not.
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
            else if (token.text.starts_with("M_") && !source.declared.contains(token.text))
                is_double |= !token.text.ends_with("_F");
            else if (!token.is("+", "-", "*", "/", "(", ")"))
                return false;
        }
        return is_double;
    }

    const NamedTokens& source;
    const Tokens& tokens;
    Edits& edits;
    const Reporter& report;
    std::vector<int> open;
    Words computed; ///< The constants and `constexpr` functions that need a computed built-in.
    int constant_end = 0; ///< Of the last `constexpr` variable, or function's header.
};

} // namespace

void respell(const NamedTokens& source, Edits& edits, const Reporter& report) {
    Speller(source, edits, report).run();
}

} // namespace bacon::syntax
