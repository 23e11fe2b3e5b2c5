#include "syntax/gradients.hh"

#include <algorithm>
#include <set>

namespace bacon::syntax {
namespace {

/// A token's text has to outlive it.
std::string_view kept(std::string text) {
    static std::set<std::string> texts;
    return *texts.insert(std::move(text)).first;
}

struct Parameter {
    Span declaration; ///< Without its default.
    int name = -1;
};

std::vector<Parameter> parameters_of(const Tokens& tokens, const Function& kernel) {
    std::vector<Parameter> parameters;
    const int close = tokens[kernel.name + 1].partner;
    for (int i = kernel.name + 2; i < close; ++i) {
        Parameter parameter{{i, i}};
        for (; i < close && !tokens[i].is(",", "="); i = tokens.after(i)) {
            if (tokens[i].is("<")) i = tokens.end_of_angles(i);
        }
        parameter.declaration.end = i;
        if (i > parameter.declaration.begin + 1 && tokens[i - 1].is_name()) parameter.name = i - 1;
        parameters.push_back(parameter);
        while (i < close && !tokens[i].is(",")) i = tokens.after(i);
    }
    return parameters;
}

class GradientWriter {
  public:
    GradientWriter(const Tokens& tokens, const Function& kernel, const Edits& edits, int directive)
        : tokens(tokens), kernel(kernel), edits(edits), parameters(parameters_of(tokens, kernel)),
          source(tokens[directive].source),
          structure(kept(std::string(tokens[kernel.name].text) + "_Gradient")),
          result_type(kept("__result_of_" + std::string(tokens[kernel.name].text))) {}

    [[nodiscard]] const Parameter* find(std::string_view name) const {
        const auto found = std::ranges::find_if(
            parameters, [&](const Parameter& own) { return tokens[own.name].text == name; });
        return found == parameters.end() ? nullptr : &*found;
    }

    [[nodiscard]] std::vector<Token> write(const std::vector<const Parameter*>& listed) {
        std::string result = "result";
        while (std::ranges::count(listed, find(result)) > 0) result += '_';
        // Clang tells the tokens that it looks ahead at apart by their places.
        add({"using", result_type, "= __result_of <"});
        append_tokens(written, "decltype", tokens[kernel.name].source);
        add({"("});
        add_target();
        add({") > ; struct", structure, "{", result_type, kept(result), ";"});
        for (const Parameter* parameter : listed) {
            add({"__parameter_of < void ("});
            copy(parameter->declaration);
            add({") >"});
            copy({parameter->name, parameter->name + 1});
            add({";"});
        }
        add({"} ;"});
        // Only Clang knows whether the result is one number.
        add_kernel(false);
        add_kernel(true);
        return std::move(written);
    }

  private:
    void add(std::initializer_list<std::string_view> parts) {
        for (const std::string_view part : parts) append_tokens(written, part, source);
    }

    void copy(Span span) { std::ranges::copy(edits.apply(span), std::back_inserter(written)); }

    void add_target() {
        Token name = tokens[kernel.name];
        if (name.making == Token::Making::as_read) name.making = Token::Making::from_text;
        name.source = source;
        written.push_back(name);
    }

    void add_kernel(bool has_weights) {
        add({"__attribute__ ( ( annotate ( \"bacon:kernel\\tgradient\" ) , enable_if (",
             has_weights ? "! __scalar <" : "__scalar <", result_type});
        add({"> , \"\" ) ) )", structure, kept(std::string(tokens[kernel.name].text) + "_gradient"),
             "("});
        if (has_weights) {
            std::string weights = "d_result";
            while (find(weights) != nullptr) weights += '_';
            add({result_type, kept(weights), ","});
        }
        copy({kernel.name + 2, tokens[kernel.name + 1].partner});
        add({") { return __gradient_of <", structure, "> ("});
        // A parameter may have the kernel's name.
        if (kernel.scope < 0) add({":: __user ::"});
        add_target();
        add({") ; }"});
    }

    const Tokens& tokens;
    const Function& kernel;
    const Edits& edits;
    std::vector<Parameter> parameters;
    int source;
    std::string_view structure, result_type;
    std::vector<Token> written;
};

} // namespace

void add_gradient_kernels(const Tokens& tokens, const Outline& outline, Edits& edits,
                          const Reporter& report) {
    Words done;
    for (const int directive : outline.gradients) {
        const Token& name = tokens[directive];
        const auto kernel = std::ranges::find_if(outline.functions, [&](const Function& function) {
            return function.is_kernel && tokens[function.name].text == name.text;
        });
        if (kernel == outline.functions.end()) {
            report(name, Message::gradient_of_no_kernel, name.text);
            continue;
        }
        if (!done.insert(name.text).second) {
            report(name, Message::gradient_repeated, name.text);
            continue;
        }
        GradientWriter writer(tokens, *kernel, edits, directive);
        std::vector<const Parameter*> listed;
        for (const Span entry : tokens.entries(directive + 1)) {
            const Token& word = tokens[entry.begin];
            const Parameter* parameter = writer.find(word.text);
            if (parameter == nullptr)
                report(word, Message::gradient_parameter_unknown, name.text, word.text);
            else if (std::ranges::count(listed, parameter) > 0)
                report(word, Message::gradient_parameter_repeated, word.text);
            else
                listed.push_back(parameter);
        }
        edits.insert_after(tokens[kernel->header.end].partner, writer.write(listed));
    }
}

} // namespace bacon::syntax
