#include "syntax/foreign_names.hh"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <unordered_map>

namespace bacon::syntax {
namespace {

struct Habit {
    enum class Kind {
        rename,
        matrix,
        infix,
        call,
        atomic,
        axes,
        pixels,
        hint,
        semantic,
        scope,
        advice
    };
    Kind kind;
    std::string_view ours;
};

std::vector<std::string_view> parts_of(std::string_view text, llvm::StringRef separator = " ") {
    const auto parts = llvm::split(text, separator);
    return {parts.begin(), parts.end()};
}

const Habit* habit_of(std::string_view name) {
    static const auto habits = [] {
        std::unordered_map<std::string_view, Habit> rows;
#define HABIT(kind, words, ours)                                                                   \
    for (const std::string_view word : parts_of(words)) rows[word] = {Habit::Kind::kind, ours};
#include "syntax/habits.def"
        return rows;
    }();
    const auto found = habits.find(name);
    return found == habits.end() ? nullptr : &found->second;
}

/// Whether the user declares the name somewhere as it is used here, and so means that one.
bool is_users_own(const Tokens& tokens, int use) {
    for (int i = 0; i < tokens.size(); ++i)
        if (tokens[i].declares && tokens[i].text == tokens[use].text &&
            (tokens[i + 1].is("(", "{") || !tokens[use + 1].is("(")))
            return true;
    return false;
}

/// The last word of the type with which the name at `use` was last declared: `int` for an
/// `Array<int>`. Empty if that is not plain to see.
std::string_view declared_type(const Tokens& tokens, int use) {
    int i = use;
    while (i >= 0 && !(tokens[i].declares && tokens[i].text == tokens[use].text)) --i;
    while (tokens[i - 1].is(",") && (tokens[i - 2].declares || tokens[i - 2].is("]")))
        i = tokens[i - 2].declares ? i - 2 : tokens[i - 2].partner - 1;
    do --i;
    while (tokens[i].is("&", "*", ">"));
    return tokens[i].is_word() ? tokens[i].text : "";
}

/// Each method says what to write for the name at `at`, and is false if it is used in another way.
class Adviser {
  public:
    Adviser(const UsersText& text, int at) : text(text), tokens(text.tokens), at(at) {}

    bool advise(const Habit& habit) {
        using enum Habit::Kind;
        switch (habit.kind) {
        case rename: return write_name(habit.ours);
        case matrix: return write_matrix(habit.ours);
        case infix: return write_operator(habit.ours);
        case call: return is_call_of(0) && write({at, at + 3}, habit.ours);
        case atomic: return write_atomic(parts_of(habit.ours));
        case axes: return write_global_index() || write_axes(parts_of(habit.ours), "int");
        case pixels: return write_axes(parts_of(habit.ours, ", "), "float");
        case hint: return drop_hint();
        case semantic: return drop_semantic();
        case scope: return drop_scope();
        case advice: return say(habit.ours);
        }
        return false;
    }

    /// C's `sqrtf` and `sqrtl`, and CUDA's `__expf` and `make_float3`.
    bool advise_by_spelling() {
        llvm::StringRef name = tokens[at].text;
        if (!tokens[at + 1].is("(")) return false;
        if (name.consume_front("make_"))
            return llvm::Regex("^[a-z]+[2-4]$").match(name) &&
                   text.rewritten.vocabulary.types.contains(name) && write_name(name);
        name.consume_front("__");
        if (!name.consume_back("f") && !name.consume_back("l")) return false;
        if (name == "nearbyint") name = habit_of(name)->ours;
        return has_function(name) && write_name(name);
    }

  private:
    bool write_name(std::string_view ours) {
        const auto hides = [&](const Token& token) { return token.declares && token.text == ours; };
        if (std::ranges::any_of(tokens.list, hides))
            return say(
                fmt::format("write '{0}', and rename any '{0}' of yours that hides it", ours));
        FixWriter fix = text.fix();
        say(fmt::format("write '{}'{}", ours, with_include(ours, fix)));
        fix.replace(at, std::string(ours)).offer(fmt::format("Write '{}'", ours));
        return true;
    }

    bool write(Span span, std::string_view ours, std::string_view lead = "") {
        text.report(tokens[span.begin], Message::foreign_word, text_of(tokens, span),
                    fmt::format("{}write '{}'", lead, ours));
        text.fix().replace(span, std::string(ours)).offer(fmt::format("Write '{}'", ours));
        return true;
    }

    bool write_matrix(std::string_view ours) {
        FixWriter fix = text.fix();
        say(fmt::format("write '{0}'{1}; m[i] is then a column, 'transpose({0}(...))' builds one "
                        "from rows, and '*' is the matrix product",
                        ours, with_include(ours, fix)));
        const std::string transposed = fmt::format("transpose({}", ours);
        if (tokens[at + 1].is("(", "{")) {
            fix.replace(at, transposed).insert_after(tokens[at + 1].partner, ")");
        } else {
            fix.replace(at, std::string(ours));
            if (const int list = at + 3; tokens[at + 2].is("=") && tokens[list].is("{"))
                fix.insert_before(list, transposed).insert_after(tokens[list].partner, ")");
        }
        fix.offer(fmt::format("Write '{}'", ours));
        return true;
    }

    bool write_operator(std::string_view symbol) {
        if (!is_call_of(2)) return false;
        const std::vector<Span> operands = tokens.entries(at + 1);
        const int close = tokens[at + 1].partner;
        const auto is_vector = [&](Span operand) {
            return operand.end == operand.begin + 1 &&
                   llvm::Regex("^(float|vec)[2-4]$").match(declared_type(tokens, operand.begin));
        };
        if (symbol == "*" && std::ranges::all_of(operands, is_vector)) return write_name("dot");
        say(fmt::format("write 'a {} b'{}", symbol,
                        symbol == "*" ? ", or for two vectors 'dot(a, b)'" : ""));
        FixWriter fix = text.fix();
        if (tokens[at - 1].is("=", "(", ",", "return") && tokens[close + 1].is(";", ")", ","))
            fix.remove({at, at + 2}).replace(close, "");
        else
            fix.replace(at, "");
        fix.make_operand(operands[0]).make_operand(operands[1]);
        fix.replace_comma(operands[0].end, fmt::format(" {} ", symbol));
        fix.offer(fmt::format("Write '{}'", symbol));
        return true;
    }

    /// CUDA's take a pointer, and the shading languages' take the element itself.
    bool write_atomic(const std::vector<std::string_view>& ours) {
        if (!is_call_of(2) && !is_call_of(3)) return false;
        const Span target = tokens.entries(at + 1).front();
        const int close = tokens[at + 1].partner;
        const bool has_address = tokens[target.begin].is("&");
        const Span element{target.begin + has_address, target.end};
        const bool names_element = has_address || tokens[target.end - 1].is("]");
        const bool can_fix = names_element && is_call_of(ours[0] == "atomic_cmpxchg" ? 3 : 2);
        FixWriter fix = text.fix();
        if (ours.size() > 1 && is_call_of(2) && starts_statement(tokens, at) &&
            tokens[close + 1].is(";")) {
            const bool is_operator = ours[1].ends_with('=');
            const auto middle = [&](std::string_view written) {
                return is_operator ? fmt::format(" {} ", ours[1])
                                   : fmt::format(" = {}({}, ", ours[1], written);
            };
            const char* ending = is_operator ? "" : ")";
            say(fmt::format("write '@reduce a[i]{}value{};'", middle("a[i]"), ending));
            fix.replace({at, element.begin}, "@reduce ").replace(close, ending);
            fix.replace_comma(target.end, middle(text_of(tokens, element)));
            if (can_fix) fix.offer("Write '@reduce'");
            return true;
        }
        say(fmt::format("for integers, '{}(&a[i], ...)' gives the old value", ours[0]));
        if (!llvm::Regex("^u?(int|long)$").match(declared_type(tokens, element.begin))) return true;
        if (!has_address) fix.insert_before(target.begin, "&");
        if (can_fix)
            fix.replace(at, std::string(ours[0])).offer(fmt::format("Write '{}'", ours[0]));
        return true;
    }

    /// `blockIdx.x * blockDim.x + threadIdx.x`, in any order.
    bool write_global_index() {
        constexpr int term = 4; // A name, a dot, an axis and an operator.
        for (int first = at - 2 * term; first <= at; first += term) {
            const Span whole{first, first + 3 * term - 1};
            if (first < 0 || tokens[first - 1].is("*", "/", "%", "-") ||
                tokens[whole.end].is("*", "/", "%"))
                continue;
            for (const auto& [axis, ours] : {std::pair{'x', "$col"}, {'y', "$row"}, {'z', "$dep"}})
                for (const char* sum :
                     {"{1}.{0} * {2}.{0} + {3}.{0}", "{2}.{0} * {1}.{0} + {3}.{0}",
                      "{3}.{0} + {1}.{0} * {2}.{0}", "{3}.{0} + {2}.{0} * {1}.{0}"})
                    if (text_of(tokens, whole) ==
                        fmt::format(fmt::runtime(sum), axis, "blockIdx", "blockDim", "threadIdx"))
                        return write(whole, ours, "use the $ variables, and ");
        }
        return false;
    }

    bool write_axes(const std::vector<std::string_view>& ours, std::string_view element) {
        const bool has_swizzle = tokens[at + 1].is(".");
        const Span whole{at, at + (has_swizzle ? 3 : tokens[at + 1].is("(") ? 4 : 1)};
        const std::string_view all = has_swizzle || !is_call_of(1) ? "xyz" : "012";
        const std::string_view axes = whole.end == at + 1 ? all : tokens[at + 2].text;
        const bool are_known = axes.find_first_not_of(all.substr(0, ours.size())) == axes.npos;
        if (!are_known || axes.empty() || axes.size() > 4 || !is_operand(tokens, whole) ||
            (!has_swizzle && whole.end > at + 1 && !tokens[at + 3].is(")")))
            return say(fmt::format("use the $ variables: {}", fmt::join(ours, ", ")));
        std::vector<std::string_view> picked;
        for (const char axis : axes) picked.push_back(ours[all.find(axis)]);
        if (picked.size() == 1) return write(whole, picked.front(), "use the $ variables, and ");
        for (std::string_view& each : picked)
            if (each.starts_with('(')) each = each.substr(1, each.size() - 2);
        return write(whole,
                     fmt::format("{}{}({})", element, picked.size(), fmt::join(picked, ", ")),
                     "use the $ variables, and ");
    }

    bool drop_hint() {
        if (!tokens[at - 1].is("[")) return false;
        const Span whole{at - 1, tokens.after(at - 1)};
        if (!tokens[whole.end].is("for", "while", "do", "if", "switch")) return false;
        say("the compiler chooses how to run loops and branches, so leave it out");
        text.fix().remove(whole).offer(fmt::format("Remove '{}'", text_of(tokens, whole)));
        return true;
    }

    bool drop_semantic() {
        if (!tokens[at - 1].is(":")) return false;
        say("leave it out, since arguments go by their order");
        text.fix().remove({at - 1, at + 1}).offer(fmt::format("Remove '{}'", tokens[at].text));
        return true;
    }

    bool drop_scope() {
        if (tokens[at - 1].is("namespace") && tokens[at + 1].is(";")) {
            say("leave this out");
            text.fix().remove({at - 2, at + 2}).offer("Remove this");
            return true;
        }
        if (!tokens[at + 1].is("::")) return false;
        const std::string_view name = tokens[at + 2].text;
        if (!has_function(name) && !text.rewritten.vocabulary.types.contains(name) &&
            !name_not_included(name, text.library_files))
            return say("its built-ins are OpenCL's, its containers are arrays, and neither needs "
                       "a header");
        FixWriter fix = text.fix();
        say(fmt::format("write '{}' alone{}", name, with_include(name, fix)));
        fix.remove({at, at + 2}).offer(fmt::format("Write '{}'", name));
        return true;
    }

    [[nodiscard]] bool has_function(std::string_view name) const {
        const auto missing = name_not_included(name, text.library_files);
        return text.rewritten.vocabulary.functions.contains(name) ||
               (missing && missing->kind == "function");
    }

    /// Adds to the fix the file that `name` needs, and gives the words that say so.
    std::string with_include(std::string_view name, FixWriter& fix) const {
        const auto missing = name_not_included(name, text.library_files);
        if (!missing || text.rewritten.vocabulary.functions.contains(name)) return "";
        fix.include(at, missing->file);
        return fmt::format(", and include <{}>", missing->file);
    }

    [[nodiscard]] bool is_call_of(std::size_t arguments) const {
        return tokens[at + 1].is("(") && tokens.entries(at + 1).size() == arguments &&
               std::ranges::none_of(tokens.entries(at + 1),
                                    [](Span argument) { return argument.begin == argument.end; });
    }

    bool say(std::string_view advice) const {
        text.report(tokens[at], Message::foreign_word, tokens[at].text, advice);
        return true;
    }

    const UsersText& text;
    const Tokens& tokens;
    int at;
};

} // namespace

std::optional<MissingName> missing_name(const UsersText& text, int index) {
    const Tokens& tokens = text.tokens;
    const auto name = name_not_included(tokens[index].text, text.library_files);
    if (!name || is_users_own(tokens, index)) return std::nullopt;
    // A `sum` that is not called is more likely a variable that was never declared.
    if (name->kind == "function" && !tokens[index + 1].is("(", "<")) return std::nullopt;
    return MissingName{*name, text.report.locate(tokens[index].source)};
}

void report_missing(const MissingName& name, Diagnostics& diagnostics) {
    diagnostics.report(name.where, Message::not_included, name.name, name.kind, name.file);
    offer_to_include(diagnostics, name.where, name.file);
}

bool is_foreign_name(std::string_view name) { return habit_of(name) != nullptr; }

bool report_foreign_name(const UsersText& text, int index) {
    const Token& name = text.tokens[index];
    if (!name.is_name() || is_users_own(text.tokens, index)) return false;
    Adviser adviser(text, index);
    const Habit* habit = habit_of(name.text);
    return habit != nullptr ? adviser.advise(*habit) : adviser.advise_by_spelling();
}

std::string foreign_directive(std::string_view line) {
    static const llvm::Regex foreign(
        "^[ \t]*(# *(version|extension)|# *include *[<\"](c?(math|std(io|lib|int|def|bool)|string|"
        "float|limits|assert)(\\.h)?|algorithm|(cuda|device_launch|helper_math|curand)[a-z_]*\\.h|"
        "metal_stdlib)[>\"])");
    llvm::SmallVector<llvm::StringRef> groups;
    return foreign.match(line, &groups) ? groups[1].str() : "";
}

} // namespace bacon::syntax
