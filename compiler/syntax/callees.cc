#include "syntax/callees.hh"

#include "syntax/helpers.hh"

#include <algorithm>
#include <set>

namespace bacon::syntax {
namespace {

/// A template of the kernel's usual name, which calls it under its name apart.
std::vector<Token> last_resort(const Token& kernel, bool shows_ours) {
    std::vector<Token> tokens;
    const auto add = [&](std::initializer_list<std::string_view> parts) {
        for (const std::string_view part : parts) append_tokens(tokens, part, kernel.source);
    };
    constexpr std::string_view arguments = "( static_cast < __A && > ( __a ) ... )";
    const auto call_kernel = [&] {
        tokens.push_back(kernel);
        add({arguments});
    };
    if (shows_ours) add({"using __library ::", kernel.text, ";"});
    // The brackets around the name keep this template itself out of the search.
    add({"template < class ... __A > requires ( ! requires ( __A && ... __a ) { (", kernel.text,
         ")", arguments, "; } )"});
    add({"auto", kernel.text, "( __A && ... __a ) -> decltype ("});
    call_kernel();
    add({") { return"});
    call_kernel();
    add({"; }"});
    return tokens;
}

/// The names that are only ever functions, but of which C++ could not deduce one type.
Words overloaded_names(const Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary) {
    Words names = vocabulary.functions;
    Words met;
    std::set<int> function_names;
    for (const Function& function : outline.functions) {
        function_names.insert(function.name);
        const std::string_view name = tokens[function.name].text;
        if (function.has_body && (!met.insert(name).second || is_generic(tokens, function)))
            names.insert(name);
    }
    for (int i = 0; i < tokens.size(); ++i)
        if (tokens[i].declares && !function_names.contains(i)) names.erase(tokens[i].text);
    return names;
}

} // namespace

bool is_generic(const Tokens& tokens, const Function& function) {
    return tokens[function.header.begin].is("template") ||
           std::any_of(tokens.list.begin() + function.name,
                       tokens.list.begin() + tokens.after(function.name + 1),
                       [](const Token& token) { return token.is("auto"); });
}

void rank_kernels_last(Tokens& tokens, const Outline& outline, const Vocabulary& vocabulary,
                       Edits& edits) {
    const Words hiding = hiding_functions(tokens, outline, vocabulary);
    for (const Function& kernel : outline.functions) {
        Token& name = tokens.list[kernel.name];
        const auto is_namesake = [&](const Function& other) {
            return !other.is_kernel && other.has_body && other.scope == kernel.scope &&
                   tokens[other.name].text == name.text;
        };
        const auto namesake = std::ranges::find_if(outline.functions, is_namesake);
        const bool is_ours = vocabulary.functions.contains(name.text);
        if (!kernel.is_kernel || (!is_ours && namesake == outline.functions.end())) continue;
        name.become_name_apart();

        const int end = tokens[kernel.header.end].partner;
        bool is_called = false;
        for (int i = end; i < tokens.size(); ++i)
            is_called |= is_call(tokens, i) && tokens[i].text == name.text;
        if (is_called && !vocabulary.types.contains(name.text) &&
            (is_ours || namesake->name < kernel.name))
            edits.insert_after(end, last_resort(name, is_ours && !hiding.contains(name.text)));
    }
}

void wrap_passed_functions(const Tokens& tokens, const Outline& outline,
                           const Vocabulary& vocabulary, Edits& edits) {
    Words templates = vocabulary.templates;
    for (const Function& function : outline.functions)
        if (is_generic(tokens, function)) templates.insert(tokens[function.name].text);
    const Words overloaded = overloaded_names(tokens, outline, vocabulary);
    for (int i = 0; i < tokens.size(); ++i) {
        if (!is_call(tokens, i) || !templates.contains(tokens[i].text)) continue;
        for (const Span argument : tokens.entries(i + 1)) {
            const Token& name = tokens[argument.begin];
            if (argument.end != argument.begin + 1 || !name.is_name() ||
                !overloaded.contains(name.text))
                continue;
            edits.insert_before(argument.begin, "[ ] ( auto ... __a ) { return");
            edits.insert_after(argument.begin, "( __a ... ) ; }");
        }
    }
}

} // namespace bacon::syntax
