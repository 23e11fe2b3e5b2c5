#include "ir/text.hh"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>

namespace bacon::ir {
namespace {

constexpr int deepest_region = 500;

std::optional<Type> type_named(std::string_view name) {
    using enum Scalar;
    for (const Scalar scalar : {boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64}) {
        if (!name.starts_with(name_of(scalar))) continue;
        for (const int width : {1, 2, 3, 4, 8, 16}) {
            if (name_of(Type{scalar, width}) == name) return Type{scalar, width};
        }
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
        labels[number<int>()] = kernel.host.label;
        kernel.host.body = region(0);
        skip_lines();
        if (at < text.size()) refuse("the end");
        return std::move(kernel);
    }

  private:
    // memory = "memory" "@" [word] "#" number space "bytes=" number "rank=" number
    //          ["parameter=" number] ["const"] ["choices" { "@" [word] "#" number }]
    void memory() {
        expect("@");
        Memory memory{.name = std::string(word())};
        expect("#");
        if (number<std::size_t>() != symbols.memories.size()) refuse("the next memory's number");
        memory.space = required(named<Space>(word()), "a space");
        expect("bytes=");
        memory.element_bytes = number<int>();
        expect("rank=");
        memory.rank = number<int>();
        if (accept("parameter=")) memory.parameter = number<unsigned short>();
        memory.is_const = accept("const");
        if (accept("choices")) {
            while (accept("@")) memory.choices.push_back(memory_use());
        }
        symbols.memories.push_back(std::move(memory));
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
        op.code = required(named<Opcode>(word()), "an opcode");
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
        op.attribute = attribute(op.code);
        if (accept("offsets=[")) {
            do op.offsets.push_back(number<int>());
            while (accept(","));
            expect("]");
        }
        if (accept("mask=")) op.mask = use();
        op.in_bounds = accept("in_bounds");
        op.is_sole_writer = accept("is_sole_writer");
        op.never_wraps = accept("never_wraps");
        op.skips_zeroing = accept("skips_zeroing");
    }

    Attribute attribute(Opcode code) {
        switch (code) {
        case Opcode::builtin: return enumerator<Builtin>("a built-in function");
        case Opcode::work_item: return enumerator<WorkItemIndex>("a work-item's index");
        case Opcode::atomic: return enumerator<Atomic>("an atomic");
        case Opcode::runtime: return enumerator<Call>("a call");
        case Opcode::loop: return comes("<") ? enumerator<LoopMode>("a loop's mode") : Attribute{};
        case Opcode::add:
        case Opcode::multiply:
        case Opcode::multiply_add: return comes("<") ? enumerator<Order>("an order") : Attribute{};
        case Opcode::launch: return comes("<") ? enumerator<Origin>("an origin") : Attribute{};
        case Opcode::across: return enumerator<Combiner>("an operator");
        case Opcode::print: return Format{comes("\"") ? string() : ""};
        case Opcode::reduce: return Operator{comes("\"") ? string() : ""};
        case Opcode::set_result: return path();
        default: return {};
        }
    }

    // enumerator = "<" word ">"
    template <Named Enum>
    Attribute enumerator(const char* what) {
        expect("<");
        const Enum found = required(named<Enum>(word()), what);
        expect(">");
        return found;
    }

    // path = { string }
    Path path() {
        Path members;
        while (comes("\"")) members.push_back({string()});
        return members;
    }

    // definitions = "%" number ":" type { "," "%" number ":" type }
    Values definitions() {
        Values defined;
        do {
            expect("%");
            Value& value = values[number<int>()];
            if (value) refuse("a new value");
            expect(":");
            defined.push_back(value = symbols.new_value(type()));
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
        return symbols.value_of(constant);
    }

    MemoryId memory_use() {
        word();
        expect("#");
        const MemoryId id{number<int>()};
        if (!id || id.index >= std::ssize(symbols.memories)) refuse("a memory that is listed");
        return id;
    }

    Label label() {
        Label& label = labels[number<int>()];
        return label ? label : label = symbols.new_label();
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

    void skip_spaces() {
        at = std::min(text.find_first_not_of(' ', at), text.size());
        if (text.substr(at).starts_with("//")) at = std::min(text.find('\n', at), text.size());
    }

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
    Symbols& symbols = kernel.symbols;
    std::map<int, Value> values;
    std::map<int, Label> labels;
};

} // namespace

Kernel from_text(const std::string& text) { return Parser(text).file(); }

} // namespace bacon::ir
