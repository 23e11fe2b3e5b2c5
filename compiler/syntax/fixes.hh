// Writes the fixes that messages offer, in terms of tokens.
#pragma once

#include "syntax/tokens.hh"

namespace bacon::syntax {

/// A fix that is being put together. It is not offered if it would touch a token that a macro made.
class FixWriter {
  public:
    FixWriter(const Tokens& tokens, const Reporter& report) : tokens(tokens), report(report) {}

    FixWriter& replace(Span span, std::string text);
    FixWriter& replace(int index, std::string text) {
        return replace({index, index + 1}, std::move(text));
    }
    /// With the blanks after it, or with its line if nothing else is on that.
    FixWriter& remove(Span span);
    /// With the blanks after it.
    FixWriter& replace_comma(int index, std::string text) {
        return insert_before(index, std::move(text)).remove({index, index + 1});
    }
    FixWriter& insert_before(int index, std::string text);
    FixWriter& insert_after(int index, std::string text);
    /// Puts it in brackets, unless it binds as tightly as a name.
    FixWriter& make_operand(Span span);
    FixWriter& include(int index, std::string_view library_file);

    /// Attaches it to the last message.
    void offer(std::string title);

  private:
    [[nodiscard]] Location start_of(int index);
    [[nodiscard]] Location end_of(int index);

    const Tokens& tokens;
    const Reporter& report;
    Fix fix;
    bool is_possible = true;
};

/// The tokens as a person would write them.
[[nodiscard]] std::string text_of(const Tokens& tokens, Span span);
/// Whether the expression binds as tightly as a name.
[[nodiscard]] bool is_operand(const Tokens& tokens, Span span);
/// Whether a statement may begin at `index`.
[[nodiscard]] bool starts_statement(const Tokens& tokens, int index);

// These attach a fix to the last message.

/// Does nothing unless `word` is what is written there.
void offer_to_replace(Diagnostics& diagnostics, Location where, std::string_view word,
                      const std::string& replacement);
void offer_to_remove_line(Diagnostics& diagnostics, Location where);
void offer_to_include(Diagnostics& diagnostics, Location where, std::string_view library_file);

} // namespace bacon::syntax
