// The scanner and the actions of grammar/bacon.y.
#pragma once

#include "syntax/names.hh"

#include <optional>

namespace bacon::syntax {

/// A prototype or a definition, outside any struct.
struct Function {
    Span header;    ///< All that comes before the body or the semicolon.
    int name = 0;   ///< The parameters' bracket is the next token.
    int scope = -1; ///< The brace of the namespace that holds it, if one does.
    bool has_body = false;
    bool is_kernel = false;
    bool has_launch = false; ///< A kernel with a `BODY:`.
};

/// The shape of a file, outside of bodies.
struct Outline {
    std::vector<Function> functions;
    std::map<int, std::vector<Span>> declarations; ///< In order, by scope.
    std::vector<int> gradients;                    ///< The kernel's name in each `@gradient`.
};

/// Turns Bacon's own syntax into C++. What follows an error in its declaration is left as it is.
/// `declared` are the file's own names.
[[nodiscard]] Outline rewrite_islands(const Tokens& tokens, const Words& declared, Edits& edits,
                                      const Reporter& report);

class Scanner {
  public:
    explicit Scanner(const Tokens& tokens);

    /// The grammar's next terminal, and the tokens that it covers.
    int next(Span& span);
    [[nodiscard]] Span type_before(Span comma) const {
        const int type = commas.at(comma.begin).type;
        return {type, type + 1};
    }
    /// Makes the next terminal a SKIPPED that reaches to `end`.
    void skip_to(int end) { skipped_end = end; }

    /// Whether a container's name and a `<` are at `index`.
    [[nodiscard]] bool is_container(int index) const;

  private:
    struct Comma {
        int terminal;
        int type; ///< Where its declaration has that.
    };

    void note_commas(int type);
    [[nodiscard]] int terminal(Span& span) const;
    [[nodiscard]] bool is_label(int index) const;

    const Tokens& tokens;
    Words own_types; ///< These hide the containers.
    std::map<int, Comma> commas;
    int position = 0;
    int skipped_end = 0;
};

class Islands {
  public:
    Islands(const Tokens& tokens, Edits& edits, const Reporter& report)
        : tokens(tokens), report(report), edits(edits) {}

    void declaration(Span header, Span whole);
    void definition(Span header, Span whole);
    void abandon_declaration(Span rest);
    void open_namespace(Span brace);
    void close_namespace(Span whole);

    void open_kernel(Span brace);
    void kernel(Span keyword, Span signature, Span whole);
    void label(Span span);
    void unlabelled(Span statements);
    void open_body(Span span);
    void launch_shape(Span directive, Span subscript);

    void gradient(Span directive, Span target, Span whole);

    void container(Span type, Span subscript);
    void reduction(Span directive);
    void step(Span shape);

    /// Where the grammar can go on after an error at this token.
    [[nodiscard]] int end_of_spoiled(int at) const;

    const Tokens& tokens;
    const Reporter& report;
    Outline outline;
    int kernel_brace = -1; ///< While inside a kernel.

  private:
    [[nodiscard]] std::optional<Function> function_in(Span header) const;
    void add_declaration(int end);

    Edits& edits;
    std::vector<int> scopes{-1};
    int range_rank = 0;
    bool lacks_label = false; ///< Whether the kernel has statements, and no `SETUP:` before them.
    bool has_launch = false;
};

} // namespace bacon::syntax
