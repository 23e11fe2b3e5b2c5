#include "syntax/foreign_qualifiers.hh"

#include "syntax/fixes.hh"
#include "syntax/recovery.hh"

#include <algorithm>

namespace bacon::syntax {
namespace {

enum class Cure { drop, reference, input, parameter, constant, rename, local, kernel, statement };

const std::map<std::string_view, Cure> cures{
#define QUALIFIER(word, cure) {#word, Cure::cure},
#include "syntax/habits.def"
};

class QualifierFinder {
  public:
    QualifierFinder(const Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                    Edits& edits, const Reporter& report)
        : tokens(tokens), outline(outline), vocabulary(vocabulary), edits(edits), report(report) {}

    void run() {
        for (int i = 0; i < tokens.size() && !report.diagnostics.is_full(); ++i) {
            if (tokens[i].opens()) open.push_back(i);
            if (tokens[i].closes()) open.pop_back();
            if (is_layout(i)) refuse_layout(i);
            if (i >= end_of_dropped && is_foreign(i) && precedes_type(i)) refuse(i);
        }
    }

  private:
    [[nodiscard]] bool is_foreign(int i) const {
        return tokens[i].is_name() && cures.contains(tokens[i].text) &&
               !vocabulary.types.contains(tokens[i].text);
    }

    [[nodiscard]] bool precedes_type(int i) const {
        do ++i;
        while (tokens[i].is("const", "volatile", "static", "inline", "constexpr", "struct") ||
               (is_foreign(i) && tokens[i + 1].is_word()));
        if (!tokens[i].is_name()) return ends_type(tokens, i, vocabulary) && tokens[i].is_word();
        return tokens[i + 1].is_name() || tokens[i + 1].is("<", "*", "&", "::");
    }

    [[nodiscard]] bool is_layout(int i) const {
        return open.empty() && tokens[i].is_named("layout") && tokens[i + 1].is("(") &&
               (i == 0 || tokens[i - 1].is(";", "}")) && !vocabulary.types.contains("layout");
    }

    void refuse_layout(int i) {
        say(i, "a kernel takes its arrays as parameters, and its shape from @range and @group");
        mute_around(tokens, i, report);
    }

    void refuse(int i) {
        edits.erase({i, i + 1});
        const bool is_global = open.empty();
        switch (cures.at(tokens[i].text)) {
        case Cure::drop: return drop(i);
        case Cure::input: return is_global ? refuse_global(i) : drop(i);
        case Cure::reference: return is_global ? refuse_global(i) : make_reference(i);
        case Cure::parameter: return is_global ? make_parameter(i) : drop(i);
        case Cure::constant: return is_global ? make_parameter(i) : rename(i, "const");
        case Cure::rename: return rename(i, std::string(tokens[i].text.substr(2)));
        case Cure::statement: return drop_statement(i);
        case Cure::local:
            return say(i,
                       "declare 'local Array<float> name[size];' in SETUP, and give BODY a @group");
        case Cure::kernel:
            say(i, "write 'kernel', take an Array for each pointer, and begin with "
                   "'BODY: @range [n];'");
        }
    }

    void drop(int i) {
        say(i, "leave it out");
        FixWriter(tokens, report).remove({i, i + 1}).offer(remove_title(i));
    }

    void drop_statement(int i) {
        const Span whole{i, end_of_declarator(i) + 1};
        say(i, "leave this out");
        if (!tokens[whole.end - 1].is(";")) return;
        FixWriter(tokens, report).remove(whole).offer(remove_title(i));
        edits.erase(whole);
        end_of_dropped = whole.end;
    }

    void rename(int i, const std::string& word) {
        say(i, fmt::format("write '{}'", word));
        FixWriter(tokens, report).replace(i, word).offer(fmt::format("Write '{}'", word));
    }

    void make_reference(int i) {
        const int name = name_after(i);
        // A C array is passed by its address already.
        if (tokens[name + 1].is("[") || tokens[name - 1].is("&")) return drop(i);
        if (is_in_kernels_header(i) && !tokens[name - 1].is(">"))
            return say(i, "return the value, or write it to an Array");
        say(i, fmt::format("take a reference, as in '{}& {}'", type_after(i), tokens[name].text));
        FixWriter(tokens, report)
            .remove({i, i + 1})
            .insert_after(name - 1, "&")
            .offer("Take a reference");
    }

    void refuse_global(int i) {
        say(i, "a kernel takes parameters and returns an Array, and $row and $col say which "
               "element is an instance's");
    }

    void make_parameter(int i) {
        const int name = name_after(i);
        const int end = end_of_declarator(i);
        const bool has_value = tokens[end].is("=");
        if (has_value && cures.at(tokens[i].text) == Cure::constant) return rename(i, "constexpr");
        say(i, fmt::format("make '{}' a parameter of the kernel, and pass it on to the functions "
                           "that use it",
                           tokens[name].text));
        if (end == name + 1 && tokens[end].is(";")) offer_parameter(i, name);
    }

    /// Only where kernels alone use the variable, and nothing else has its name.
    void offer_parameter(int i, int name) {
        const auto uses_in = [&](Span span) {
            int count = 0;
            for (int use = span.begin; use < span.end; ++use)
                count += tokens[use].is_named(tokens[name].text) && !tokens[use - 1].is(".", "->");
            return count;
        };
        if (!starts_statement(tokens, i) && i > 0) return;
        FixWriter fix(tokens, report);
        fix.remove({i, name + 2});
        const std::string declared = fmt::format("{} {}", type_after(i), tokens[name].text);
        int others = uses_in({0, tokens.size()}) - 1;
        for (const Function& kernel : outline.functions) {
            if (!kernel.is_kernel || uses_in(kernel.header) > 0) continue;
            const int count = uses_in({kernel.header.end, tokens.after(kernel.header.end)});
            others -= count;
            if (count > 0) add_parameter(fix, kernel.name + 1, declared);
        }
        if (others == 0) fix.offer(fmt::format("Make '{}' a parameter", tokens[name].text));
    }

    /// Before those that have defaults.
    void add_parameter(FixWriter& fix, int bracket, const std::string& declared) const {
        const std::vector<Span> parameters = tokens.entries(bracket);
        const auto optional = std::ranges::find_if(parameters, [&](Span parameter) {
            return tokens[end_of_declarator(parameter.begin)].is("=");
        });
        if (optional != parameters.end())
            fix.insert_before(optional->begin, declared + ", ");
        else
            fix.insert_before(tokens[bracket].partner, (parameters.empty() ? "" : ", ") + declared);
    }

    [[nodiscard]] int end_of_declarator(int i) const {
        while (i < tokens.size() && !tokens[i].closes() && !tokens[i].is(",", ";", "=", ":"))
            i = tokens[i].is("<") ? tokens.end_of_angles(i) : tokens.after(i);
        return i;
    }

    [[nodiscard]] int name_after(int i) const {
        int last = end_of_declarator(i) - 1;
        while (tokens[last].is("]")) last = tokens[last].partner - 1;
        return last;
    }

    [[nodiscard]] std::string type_after(int i) const {
        const int name = name_after(i);
        while (i < name && is_foreign(i)) ++i;
        return text_of(tokens, {i, name});
    }

    [[nodiscard]] bool is_in_kernels_header(int i) const {
        return std::ranges::any_of(outline.functions, [&](const Function& function) {
            return function.is_kernel && function.header.begin <= i && i < function.header.end;
        });
    }

    [[nodiscard]] std::string remove_title(int i) const {
        return fmt::format("Remove '{}'", tokens[i].text);
    }

    void say(int i, const std::string& advice) const {
        report(tokens[i], Message::foreign_word, tokens[i].text, advice);
    }

    const Tokens& tokens;
    const Outline& outline;
    const Vocabulary& vocabulary;
    Edits& edits;
    const Reporter& report;
    std::vector<int> open;
    int end_of_dropped = 0;
};

} // namespace

void refuse_foreign_qualifiers(const Tokens& tokens, const Outline& outline,
                               const Vocabulary& vocabulary, Edits& edits, const Reporter& report) {
    QualifierFinder(tokens, outline, vocabulary, edits, report).run();
}

} // namespace bacon::syntax
