// Preprocessed tokens, free of Clang's types, and changes to them.
#pragma once

#include "messages/diagnostics.hh"

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

namespace bacon::syntax {

struct Token {
    enum class Kind : std::uint8_t { symbol, keyword, name, number, quoted };
    /// How Clang's token is made.
    enum class Making : std::uint8_t {
        as_read,
        from_text,
        name_apart, ///< A name that is unrelated to any keyword or other name of the same spelling.
    };

    std::string_view text;
    Kind kind = Kind::symbol;
    Making making = Making::as_read;
    bool declares = false; ///< A name, at the place where it is declared.
    int source = 0;        ///< Which of the preprocessor's tokens this is, or stands at.
    int partner = -1;      ///< Of a bracket: the index of the other.

    [[nodiscard]] bool is_name() const { return kind == Kind::name; }
    [[nodiscard]] bool is_word() const { return is_name() || kind == Kind::keyword; }
    [[nodiscard]] bool opens() const { return is("(", "[", "{"); }
    [[nodiscard]] bool closes() const { return is(")", "]", "}"); }

    /// Whether this is one of the given symbols or keywords. A name never is.
    template <class... Texts>
    [[nodiscard]] bool is(Texts... texts) const {
        return kind <= Kind::keyword && ((text == texts) || ...);
    }
    template <class... Texts>
    [[nodiscard]] bool is_named(Texts... texts) const {
        return is_name() && ((text == texts) || ...);
    }

    void become_name_apart() {
        kind = Kind::name;
        making = Making::name_apart;
    }
};

/// A name that an editor puts where it asks what may be written.
constexpr std::string_view cursor_word = "__here";

/// The tokens from `begin` up to `end`.
struct Span {
    int begin = 0;
    int end = 0;
};

struct Tokens {
    std::vector<Token> list;

    [[nodiscard]] int size() const { return static_cast<int>(list.size()); }
    /// Outside the list there are only empty symbols, so that patterns need no tests for its ends.
    [[nodiscard]] const Token& operator[](int index) const;
    /// The index after this token or, if it opens a bracket, after the partner.
    [[nodiscard]] int after(int index) const;
    /// The entries between the commas in the bracket that opens at `open`.
    [[nodiscard]] std::vector<Span> entries(int open) const;
    /// Where the template arguments that begin at `open` end: at a `>` or `>>`, if they are closed.
    [[nodiscard]] int end_of_angles(int open) const;
};

/// "1 index", "2 indices".
[[nodiscard]] inline std::string counted(int count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

/// Reports at a token's place.
struct Reporter {
    Diagnostics& diagnostics;
    std::function<Location(int source)> locate;

    template <class... Arguments>
    void operator()(const Token& token, Message message, const Arguments&... arguments) const {
        diagnostics.report(locate(token.source), message, arguments...);
    }
};

/// Sets each bracket's partner, which it must have. False, after a report, if brackets nest too
/// deeply or a statement is too long.
[[nodiscard]] bool match_brackets(Tokens& tokens, const Reporter& report);

/// `text` has a space between tokens, and outlives them.
void append_tokens(std::vector<Token>& tokens, std::string_view text, int source);

/// Changes that leave indices as they are. New tokens take the place of the token that they join,
/// so carets stay on the user's text.
class Edits {
  public:
    explicit Edits(const Tokens& tokens) : tokens(tokens), erased(tokens.list.size()) {}

    void erase(Span span);
    void replace(int index, std::string_view text);
    void insert_before(int index, std::string_view text);
    void insert_after(int index, std::string_view text);
    void insert_after(int index, const std::vector<Token>& inserted);
    /// Before the token, and before all that has been inserted there.
    void insert_ahead(int index, const std::vector<Token>& inserted);

    [[nodiscard]] std::vector<Token> apply(Span span) const;

  private:
    const Tokens& tokens;
    std::vector<bool> erased;
    std::map<int, std::vector<Token>> before;
    std::map<int, std::vector<Token>> after;
};

} // namespace bacon::syntax
