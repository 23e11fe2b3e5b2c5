#include "syntax/helpers.hh"

#include <algorithm>
#include <unordered_map>

namespace bacon::syntax {
namespace {

bool mentions_struct(const Tokens& tokens, Span span, const Vocabulary& vocabulary) {
    return std::any_of(tokens.list.begin() + span.begin, tokens.list.begin() + span.end,
                       [&](const Token& token) { return vocabulary.structs.contains(token.text); });
}

/// Programs from before we had these names may have functions of them. Ours take any type, and
/// would win or spoil some of their calls.
bool has_later_name(const Tokens& tokens, const Function& function) {
    return !function.is_kernel &&
           tokens[function.name].is_named("swap", "gradient", "stop_gradient", "half", "Array4D");
}

/// A deduced result needs the body, and a template's defaults may not be given twice.
bool can_have_prototype(const Tokens& tokens, const Function& function) {
    return function.has_body &&
           std::none_of(tokens.list.begin() + function.header.begin,
                        tokens.list.begin() + function.name,
                        [](const Token& token) { return token.is("auto", "="); });
}

/// Where each name stands, in order.
using Places = std::unordered_map<std::string_view, std::vector<int>>;

int last_before(const Places& places, std::string_view name, int end) {
    const auto found = places.find(name);
    if (found == places.end()) return -1;
    const auto after = std::ranges::lower_bound(found->second, end);
    return after == found->second.begin() ? -1 : after[-1];
}

class PrototypeWriter {
  public:
    PrototypeWriter(const Tokens& tokens, const Outline& outline, Edits& edits)
        : tokens(tokens), outline(outline), edits(edits) {
        for (int i = 0; i < tokens.size(); ++i) {
            if (tokens[i].is_name() && !tokens[i - 1].is(".", "->"))
                (tokens[i].declares ? declarations : uses)[tokens[i].text].push_back(i);
            if (is_call(tokens, i)) calls[tokens[i].text].push_back(i);
            if (tokens[i].is("using") && !tokens[i + 1].declares)
                declarations["using"].push_back(i);
        }
        forget_locals();
    }

    void run(const Vocabulary& vocabulary) {
        std::map<int, std::vector<Token>> prototypes;
        for (const Function& function : outline.functions) {
            if (!can_have_prototype(tokens, function)) continue;
            const int place = earliest_place(function);
            const Token& name = tokens[function.name];
            const int use = std::max(
                last_before(function.is_kernel ? calls : uses, name.text, function.header.begin),
                last_before(uses, cursor_word, function.header.begin));
            // A kernel hides a struct of its name, but only from its definition on.
            if (use < place || (function.is_kernel && vocabulary.types.contains(name.text)))
                continue;
            std::vector<Token> prototype = edits.apply(function.header);
            append_tokens(prototype, ";", tokens[function.name].source);
            prototypes[place].insert(prototypes[place].end(), prototype.begin(), prototype.end());
            erase_default_arguments(function);
        }
        for (const auto& [place, list] : prototypes) edits.insert_ahead(place, list);
    }

  private:
    /// Parameters and what bodies declare are nothing that another function's header can mean.
    void forget_locals() {
        std::vector<bool> is_local(tokens.list.size());
        for (const Function& function : outline.functions)
            std::fill(is_local.begin() + function.name + 1,
                      is_local.begin() + tokens.after(function.header.end), true);
        for (auto& [name, places] : declarations)
            std::erase_if(places, [&](int place) { return is_local[place]; });
    }

    /// The start of the first declaration in the function's scope that follows all it mentions.
    [[nodiscard]] int earliest_place(const Function& function) const {
        const int start = function.header.begin;
        Words own;
        int needed = last_before(declarations, "using", start);
        for (int i = start; i < function.header.end; ++i) {
            if (tokens[i].declares) own.insert(tokens[i].text);
            if (tokens[i].is_name() && !own.contains(tokens[i].text))
                needed = std::max(needed, last_before(declarations, tokens[i].text, start));
        }
        const std::vector<Span>& siblings = outline.declarations.at(function.scope);
        const auto first = std::ranges::upper_bound(siblings, needed, {}, &Span::begin);
        return first == siblings.end() ? start : first->begin;
    }

    void erase_default_arguments(const Function& function) {
        for (const Span parameter : tokens.entries(function.name + 1)) {
            int equals = parameter.begin;
            while (equals < parameter.end && !tokens[equals].is("=")) equals = tokens.after(equals);
            edits.erase({equals, parameter.end});
        }
    }

    const Tokens& tokens;
    const Outline& outline;
    Edits& edits;
    Places declarations;
    Places uses;
    Places calls;
};

} // namespace

Words hiding_functions(const Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary) {
    Words hiding;
    for (const Function& function : outline.functions) {
        const Span parameters{function.name + 1, tokens.after(function.name + 1)};
        if (has_later_name(tokens, function) ||
            (!function.is_kernel && !mentions_struct(tokens, parameters, vocabulary)))
            hiding.insert(tokens[function.name].text);
    }
    return hiding;
}

Words functions_with_own_numbers(const Tokens& tokens, const Outline& outline,
                                 const Vocabulary& vocabulary) {
    Words names = hiding_functions(tokens, outline, vocabulary);
    for (const Function& function : outline.functions) {
        if (!tokens[function.header.begin].is("template")) continue;
        for (const Span parameter : tokens.entries(function.name + 1))
            if (!mentions_struct(tokens, parameter, vocabulary))
                names.insert(tokens[function.name].text);
    }
    return names;
}

void overload_ours(const Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                   Edits& edits) {
    const Words hiding = hiding_functions(tokens, outline, vocabulary);
    for (const Function& function : outline.functions) {
        const Token& name = tokens[function.name];
        if (!function.is_kernel && vocabulary.functions.contains(name.text) &&
            !hiding.contains(name.text)) {
            edits.insert_before(function.header.begin, "using __library ::");
            edits.insert_before(function.header.begin, name.text);
            edits.insert_before(function.header.begin, ";");
            // Between equally good overloads, Clang prefers the one with this attribute.
            edits.insert_before(function.name, "__attribute__ ( ( enable_if ( true , \"\" ) ) )");
        }
    }
}

void hide_later_names(Tokens& tokens, const Outline& outline) {
    Words names;
    for (const Function& function : outline.functions)
        if (function.scope >= 0 && has_later_name(tokens, function))
            names.insert(tokens[function.name].text);
    for (Token& token : tokens.list)
        if (token.is_name() && names.contains(token.text)) token.become_name_apart();
}

bool is_call(const Tokens& tokens, int index) {
    return tokens[index].is_name() && !tokens[index].declares && tokens[index + 1].is("(") &&
           !tokens[index - 1].is(".", "->");
}

void add_prototypes(const Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                    Edits& edits) {
    PrototypeWriter(tokens, outline, edits).run(vocabulary);
}

} // namespace bacon::syntax
