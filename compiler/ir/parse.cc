#include "ir/text.hh"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>

namespace bacon::ir {
namespace {

constexpr int deepest_region = 500;

/// The enumerator, up to `last`, that has this name.
template <class Enum>
std::optional<Enum> named(std::string_view name, Enum last) {
    for (int number = 0; number <= static_cast<int>(last); ++number) {
        if (name_of(static_cast<Enum>(number)) == name) return static_cast<Enum>(number);
    }
    return std::nullopt;
}

std::optional<Type> type_named(std::string_view name) {
    const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    const auto scalar = named(name.substr(0, digits), Scalar::f64);
    for (const int width : {1, 2, 3, 4, 8, 16}) {
        if (scalar && name_of(Type{*scalar, width}) == name) return Type{*scalar, width};
    }
    return std::nullopt;
}

class Parser {
  public:
    explicit Parser(const std::string& text) : text(text) {}

    // file = { memory } "kernel" word label region
    Kernel file() && {
        for (skip_lines(); accept("memory"); skip_lines()) memory();
        expect("kernel");
        kernel.name = word();
        expect("^");
        labels[number<int>()] = kernel.label;
        kernel.body = region(0);
        skip_lines();
        if (at < text.size()) refuse("the end");
        return std::move(kernel);
    }

  private:
    // memory = "memory" "@" [word] "#" number space "bytes=" number "rank=" number
    void memory() {
        expect("@");
        Memory memory{.name = std::string(word())};
        expect("#");
        if (number<std::size_t>() != kernel.memories.size()) refuse("the next memory's number");
        memory.space = required(named(word(), Space::list), "a space");
        expect("bytes=");
        memory.element_bytes = number<int>();
        expect("rank=");
        memory.rank = number<int>();
        kernel.memories.push_back(std::move(memory));
    }

    // region = ["(" definitions ")"] "{" { op } "}"
    Region region(int depth) {
        if (depth > deepest_region) refuse("less nesting");
        Region region;
        if (accept("(")) {
            region.parameters = definitions();
            expect(")");
        }
        expect("{");
        for (skip_lines(); !accept("}"); skip_lines()) region.ops.push_back(op(depth));
        return region;
    }

    // op = [definitions "="] opcode [label] ["@" [word] "#" number] [use { "," use }] attributes
    //      { region }
    Op op(int depth) {
        Op op{.where = {.line = line}};
        if (comes("%")) {
            op.results = definitions();
            expect("=");
        }
        op.code = required(named(word(), Opcode::unreachable), "an opcode");
        if (accept("^")) op.label = label();
        if (accept("@")) op.memory = memory_use();
        if (comes("%") || type_named(next_word())) {
            do op.operands.push_back(use());
            while (accept(","));
        }
        attributes(op);
        while (comes("(") || comes("{")) op.regions.push_back(region(depth + 1));
        expect("\n");
        ++line;
        return op;
    }

    void attributes(Op& op) {
        if (accept("rank=")) op.rank = number<int>();
        if (accept("number=")) op.number = number<std::int64_t>();
        if (comes("\"")) op.text = string();
        if (accept("offsets=[")) {
            do op.offsets.push_back(number<int>());
            while (accept(","));
            expect("]");
        }
        if (accept("mask=")) op.mask = use();
        op.proved = accept("proved");
    }

    // definitions = "%" number ":" type { "," "%" number ":" type }
    Values definitions() {
        Values defined;
        do {
            expect("%");
            Value& value = values[number<int>()];
            if (value) refuse("a new value");
            expect(":");
            defined.push_back(value = kernel.new_value(type()));
        } while (accept(","));
        return defined;
    }

    // use = "%" number | type "(" number ")"
    Value use() {
        if (accept("%")) {
            const Value value = values[number<int>()];
            if (!value) refuse("a value that is defined earlier");
            return value;
        }
        const Type of = type();
        expect("(");
        const Constant constant = of.is_float() ? Constant::of_real(of, number<double>())
                                                : Constant::of_integer(of, number<std::int64_t>());
        expect(")");
        return kernel.value_of(constant);
    }

    MemoryId memory_use() {
        word();
        expect("#");
        const MemoryId id{number<int>()};
        if (!id || id.index >= std::ssize(kernel.memories)) refuse("a memory that is listed");
        return id;
    }

    Label label() {
        Label& label = labels[number<int>()];
        return label ? label : label = kernel.new_label();
    }

    Type type() { return required(type_named(word()), "a type"); }

    template <class Number>
    Number number() {
        const std::string_view digits = word();
        const char* last = digits.data() + digits.size();
        Number number{};
        const auto [end, error] = std::from_chars(digits.data(), last, number);
        if (error != std::errc() || end != last) refuse("a number");
        return number;
    }

    std::string string() {
        std::istringstream rest{std::string(text.substr(at))};
        std::string string;
        if (!(rest >> std::quoted(string))) refuse("a closing quote");
        at += rest.tellg();
        line += static_cast<int>(std::ranges::count(string, '\n'));
        return string;
    }

    std::string_view next_word() {
        skip_spaces();
        const std::string_view rest = text.substr(at);
        return {rest.begin(), std::ranges::find_if_not(rest, is_in_word)};
    }

    std::string_view word() {
        const std::string_view word = next_word();
        at += word.size();
        return word;
    }

    bool comes(std::string_view symbol) {
        skip_spaces();
        return text.substr(at).starts_with(symbol);
    }

    bool accept(std::string_view symbol) {
        if (!comes(symbol)) return false;
        at += symbol.size();
        return true;
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol)) refuse(fmt::format("{:?}", symbol));
    }

    void skip_spaces() { at = std::min(text.find_first_not_of(' ', at), text.size()); }

    void skip_lines() {
        while (accept("\n")) ++line;
    }

    template <class T>
    [[nodiscard]] T required(std::optional<T> found, const char* what) const {
        if (!found) refuse(what);
        return *found;
    }

    [[noreturn]] void refuse(std::string_view expected) const {
        throw std::runtime_error(fmt::format("line {}: expected {}", line, expected));
    }

    std::string_view text;
    std::size_t at = 0;
    int line = 1;
    Kernel kernel;
    std::map<int, Value> values;
    std::map<int, Label> labels;
};

} // namespace

Kernel from_text(const std::string& text) { return Parser(text).file(); }

} // namespace bacon::ir
