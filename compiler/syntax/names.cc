#include "syntax/names.hh"

namespace bacon::syntax {
namespace {

const Words type_keywords{
#define TYPE(word) #word,
#define CONTEXTUAL(word)
#include "grammar/keywords.def"
};

const Words contextual_keywords{
#define TYPE(word)
#define CONTEXTUAL(word) #word,
#include "grammar/keywords.def"
};

/// No type is spelled with more tokens; looking no further back keeps the search linear.
constexpr int longest_type = 64;

bool is_contextual(const Token& token) {
    return token.kind == Token::Kind::keyword && contextual_keywords.contains(token.text);
}

bool is_type_keyword(const Token& token) {
    return token.is("bool") || (!token.is_name() && type_keywords.contains(token.text));
}

int skip_pointers_backward(const Tokens& tokens, int index) {
    while (tokens[index].is("*", "&", "&&", "const", "volatile") ||
           tokens[index].is_named("restrict"))
        --index;
    return index;
}

class DeclarationFinder {
  public:
    DeclarationFinder(Tokens& tokens, Vocabulary& vocabulary)
        : tokens(tokens), vocabulary(vocabulary) {}

    Words run() {
        for (int i = 0; i < tokens.size(); ++i) visit(i);
        return std::move(declared);
    }

  private:
    enum class Body { other, structure, enumeration };

    /// What is known of the statement so far, inside one pair of brackets.
    struct Statement {
        bool has_declarator = false;
        bool is_typedef = false;
        bool mentions_struct = false;
        std::string_view alias; ///< From `using alias =`.
    };

    struct Level {
        int open = -1;
        Body body = Body::other;
        Statement statement;
    };

    void visit(int i) {
        const Token& token = tokens[i];
        Statement& statement = levels.back().statement;
        if (token.is(";") || (token.is("{") && tokens[i - 1].is(")"))) statement = {};
        if (token.is("typedef")) statement.is_typedef = true;
        if (token.is("struct") || (token.is_name() && vocabulary.structs.contains(token.text))) {
            statement.mentions_struct = true;
            if (!statement.alias.empty()) vocabulary.structs.insert(statement.alias);
        }
        if (token.opens()) levels.push_back({i, token.is("{") ? body_at(i) : Body::other});
        if (token.closes()) levels.pop_back();
        if (token.is_name() || is_contextual(token)) visit_word(i);
    }

    void visit_word(int i) {
        Token& token = tokens.list[i];
        const Token& previous = tokens[i - 1];
        Statement& statement = levels.back().statement;
        if (previous.is(".", "->", "::")) {
            if (!token.is_name() && declared.contains(token.text)) token.become_name_apart();
        } else if (names_new_type(i)) {
            declare(i);
            vocabulary.types.insert(token.text);
            if (previous.is("using")) statement.alias = token.text;
            if (tokens[i + 1].is("{", ":", ";") && !previous.is("enum") &&
                !tokens[i - 2].is("enum"))
                vocabulary.structs.insert(token.text);
        } else if (is_enumerator(i) || is_declarator(i)) {
            declare(i);
            statement.has_declarator = true;
            if (statement.is_typedef) vocabulary.types.insert(token.text);
            if (statement.is_typedef && statement.mentions_struct)
                vocabulary.structs.insert(token.text);
        } else if (previous.is("namespace") && tokens[i + 1].is("{", "=")) {
            declare(i);
        }
    }

    [[nodiscard]] Body body_at(int open) const {
        int i = open - 1;
        while (tokens[i].is_name() || tokens[i].is(":", "::") || is_type_keyword(tokens[i])) --i;
        if (tokens[i].is("enum") || tokens[i - 1].is("enum")) return Body::enumeration;
        return tokens[i].is("struct", "class", "union") ? Body::structure : Body::other;
    }

    [[nodiscard]] bool names_new_type(int i) const {
        const Token& previous = tokens[i - 1];
        const Token& next = tokens[i + 1];
        if (previous.is("using")) return next.is("=");
        if (!tokens[i].is_name()) return previous.is("struct") && next.is("{");
        return previous.is("struct", "class", "union", "enum", "typename") &&
               next.is("{", ":", ";", ",", ">", "=");
    }

    [[nodiscard]] bool is_enumerator(int i) const {
        return levels.back().body == Body::enumeration && tokens[i - 1].is("{", ",") &&
               tokens[i + 1].is("=", ",", "}");
    }

    [[nodiscard]] bool is_declarator(int i) const {
        if (!tokens[i + 1].is("=", ";", ",", ")", "[", "(", "{", ":") || names_operator(i))
            return false;
        const int previous = skip_pointers_backward(tokens, i - 1);
        const Statement& statement = levels.back().statement;
        if (tokens[previous].is(","))
            return statement.has_declarator && !is_type_keyword(tokens[i]);
        if (tokens[previous].is("}")) return statement.is_typedef;
        return ends_type(tokens, previous, vocabulary);
    }

    [[nodiscard]] bool names_operator(int i) const {
        if (!tokens[i].is("operator") || !tokens[tokens.after(i + 1)].is("(")) return false;
        return !tokens[i + 1].is("=") || levels.back().body == Body::structure;
    }

    void declare(int i) {
        Token& token = tokens.list[i];
        token.declares = true;
        declared.insert(token.text);
        if (token.is_name()) return;
        const std::string_view word = token.text;
        const Span scope = scope_of(i);
        // A helper may be called above its definition.
        const bool is_helper = levels.size() == 1 && tokens[i + 1].is("(");
        for (int use = is_helper ? 0 : scope.begin; use < scope.end; ++use)
            if (tokens[use].is(word) && (use >= scope.begin || tokens[use + 1].is("(")))
                tokens.list[use].become_name_apart();
    }

    [[nodiscard]] Span scope_of(int i) const {
        const Level& level = levels[levels.size() - (is_enumerator(i) ? 2 : 1)];
        if (level.open < 0) return {i, tokens.size()};
        const int close = tokens[level.open].partner;
        if (tokens[level.open].is("{"))
            return {level.body == Body::structure ? level.open : i, close};
        return {i, end_of_statement(close + 1)};
    }

    /// The end of the function or the loop whose header is just before `i`.
    [[nodiscard]] int end_of_statement(int i) const {
        while (i < tokens.size() && !tokens[i].closes()) {
            const int next = tokens.after(i);
            if (tokens[i].is(";", "{") && !tokens[next].is("else", ",", "{")) return next;
            i = next;
        }
        return i;
    }

    Tokens& tokens;
    Vocabulary& vocabulary;
    Words declared;
    std::vector<Level> levels{1};
};

} // namespace

bool ends_type(const Tokens& tokens, int index, const Vocabulary& vocabulary) {
    if (tokens[index].is(")")) return tokens[tokens[index].partner - 1].is("decltype");
    const int furthest = index - longest_type;
    for (int depth = 0; depth > 0 || tokens[index].is(">", ">>"); --index) {
        const Token& token = tokens[index];
        if (index <= furthest || token.is(";", "{", "}")) return false;
        depth += token.is("<") ? -1 : token.is(">") ? 1 : token.is(">>") ? 2 : 0;
    }
    const Token& last = tokens[index];
    return last.is_name() ? vocabulary.types.contains(last.text) : is_type_keyword(last);
}

Vocabulary vocabulary_of_prelude(const Tokens& tokens) {
    Vocabulary vocabulary;
    bool in_typedef = false;
    // Steps into the outermost namespaces, and over all other brackets.
    for (int i = 0; i < tokens.size();
         i = tokens[i - 1].is_named("__types", "__library") ? i + 1 : tokens.after(i)) {
        const Token& token = tokens[i];
        in_typedef = token.is("typedef") || (in_typedef && !token.is(";"));
        if (!token.is_name() || token.text.starts_with("__")) continue;
        if (tokens[i + 1].is("(") && !token.is_named("begin", "end"))
            vocabulary.functions.insert(token.text);
        if (tokens[i + 1].is("{")) vocabulary.structs.insert(token.text);
        if (in_typedef || tokens[i - 1].is("using") || tokens[i + 1].is("{"))
            vocabulary.types.insert(token.text);
    }
    return vocabulary;
}

Words find_declarations(Tokens& tokens, Vocabulary& vocabulary) {
    return DeclarationFinder(tokens, vocabulary).run();
}

} // namespace bacon::syntax
