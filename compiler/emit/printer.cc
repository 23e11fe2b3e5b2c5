#include "emit/printer.hh"

#include "emit/quote.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_set>

namespace bacon::emit {

using namespace ir;

namespace {

constexpr std::size_t longest_inlined = 48;
/// Clang, which most drivers use, stops at 256 brackets. Deeper code is printed flat, with jumps.
constexpr int deepest_nesting = 100;

/// The user's name, made safe, with a suffix that no keyword or macro has.
std::string identifier(std::string_view name, char kind, int number) {
    std::string safe;
    for (const char letter : name) {
        const bool is_plain = std::isalpha(static_cast<unsigned char>(letter)) != 0 && letter > 0;
        if (is_plain || (!safe.empty() && letter >= '0' && letter <= '9')) {
            safe += letter;
        } else if (!safe.empty() && safe.back() != '_') {
            safe += '_';
        }
    }
    if (!safe.empty() && safe.back() != '_') safe += '_';
    return fmt::format("{}{}{}", safe, kind, number);
}

bool has_loose_operator(std::string_view code) {
    int open = 0;
    for (const char letter : code) {
        open += letter == '(' ? 1 : letter == ')' ? -1 : 0;
        if (open == 0 && letter == ' ') return true;
    }
    return std::isalpha(static_cast<unsigned char>(code.front())) == 0;
}

} // namespace

std::string finite_literal(Constant constant) {
    const bool is_float = constant.type.scalar == Scalar::f32;
    std::string digits = is_float ? fmt::format("{}", static_cast<float>(constant.real()))
                                  : fmt::format("{}", constant.real());
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return digits + (is_float ? "f" : "");
}

std::string Printer::name(Value value) const {
    const auto given = symbols.names.find(value);
    return identifier(given == symbols.names.end() ? "" : given->second, 'v', value.index);
}

std::string name_in_c(const Symbols& symbols, MemoryId memory) {
    return identifier(symbols.memory(memory).name, 'm', memory.index);
}

std::string Printer::name(MemoryId memory) const { return name_in_c(symbols, memory); }

std::string Printer::bare(Value value) const {
    if (const auto constant = symbols.constant(value)) return literal(*constant);
    const auto found = inlined.find(value);
    return found == inlined.end() ? name(value) : found->second.text;
}

std::string Printer::use(Value value) const {
    const std::string code = bare(value);
    const auto found = inlined.find(value);
    const bool needs_brackets = found != inlined.end() ? found->second.needs_brackets
                                                       : code.front() == '-' || code.front() == '(';
    return needs_brackets ? "(" + code + ")" : code;
}

std::string Printer::list(const Values& values) const {
    std::string joined;
    for (const Value value : values) joined += (joined.empty() ? "" : ", ") + bare(value);
    return joined;
}

std::string Printer::contents(MemoryId table) const {
    const std::vector<std::uint8_t>& bytes = symbols.memory(table).contents;
    return bytes.empty() ? "{0}" : fmt::format("{{{}}}", fmt::join(bytes, ","));
}

void Printer::write_line(const std::string& code) {
    if (marks_every_line) text += fmt::format("#line {}\n", place.line);
    text.append(2 * std::min(depth, 24), ' ');
    text += code;
    text += '\n';
}

void Printer::mark_place(Location where) {
    if (where.line == 0 || (where.line == place.line && where.file == place.file)) return;
    const bool names_file = place.line == 0 || where.file != place.file;
    text += fmt::format("#line {}{}\n", where.line,
                        names_file ? " " + emit::quoted(files[where.file]) : "");
    place = where;
}

void Printer::count_uses(const Region& region) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::declare && symbols.memory(op.memory).is_view) continue;
        for_each_use(op, [&](Value value) { uses[value] += repeats_operands(op) ? 2 : 1; });
        if (op.code == Opcode::function) continue;
        for (const Region& inner : op.regions) count_uses(inner);
    }
}

void Printer::print_body() {
    print_whole(function.body, {.code = Opcode::block, .label = function.label});
}

void Printer::print_body(const Op& owner) {
    for (const Value result : owner.results) line("{} {};", type_name(type(result)), name(result));
    print_whole(owner.regions.front(), owner);
}

void Printer::print_whole(const Region& body, const Op& owner) {
    count_uses(body);
    constructs[owner.label] = &owner;
    print_nested("", body, owner);
    if (jumped_to.contains(owner.label)) line("after_{}:;", owner.label.index);
}

void Printer::print(const Region& region, const Op* owner) {
    std::unordered_set<Value> used_here;
    for (const Op& op : region.ops) for_each_use(op, [&](Value value) { used_here.insert(value); });
    for (const Op& op : region.ops) {
        if (op.code == Opcode::exit || op.code == Opcode::repeat) {
            print_jump(op, owner);
        } else if (!op.regions.empty() && op.code != Opcode::function) {
            print_construct(op);
        } else if (!op.results.empty() && op.code != Opcode::function) {
            print_value(op,
                        is_pure(op) && uses[op.result()] == 1 && used_here.contains(op.result()));
        } else if (op.code != Opcode::unreachable) {
            mark_place(op.where);
            statement(op);
        }
    }
}

void Printer::print_value(const Op& op, bool may_inline) {
    const Value value = op.result();
    const std::string code = expression(op);
    if (may_inline && code.size() <= longest_inlined && !symbols.names.contains(value)) {
        inlined[value] = {code, has_loose_operator(code)};
        return;
    }
    mark_place(op.where);
    line("{}const {} {} = {};", uses[value] == 0 && !limits_nesting() ? "[[maybe_unused]] " : "",
         type_name(type(value)), name(value), code);
}

bool Printer::is_too_deep() const { return limits_nesting() && depth > deepest_nesting; }

void Printer::print_nested(const std::string& head, const Region& region, const Op& owner,
                           const std::string& tail) {
    line("{}{{", head);
    ++depth;
    print(region, &owner);
    --depth;
    line("}}{}", tail);
}

void Printer::print_construct(const Op& op) {
    constructs[op.label] = &op;
    mark_place(op.where);
    const Region& first = op.regions.front();
    for (const Value result : op.results) line("{} {};", type_name(type(result)), name(result));
    for (std::size_t i = 0; i < first.parameters.size(); ++i) {
        line("{} {} = {};", type_name(type(first.parameters[i])), name(first.parameters[i]),
             bare(op.operands[i]));
    }
    if (op.code == Opcode::branch) {
        print_branch(op);
    } else if (op.code == Opcode::loop || op.code == Opcode::piece) {
        const auto [head, tail] = frame_of(op);
        loops.push_back(op.code == Opcode::loop ? op.label : Label{});
        print_nested(head, first, op, tail);
        loops.pop_back();
    } else if (is_too_deep()) {
        print(first, &op);
    } else {
        print_nested("", first, op);
    }
    if (jumped_to.contains(op.label)) line("after_{}:;", op.label.index);
}

void Printer::print_branch(const Op& op) {
    const auto is_empty = [&](int side) {
        return op.results.empty() && exits_to(op.regions[side].ops.front(), op.label);
    };
    const Value condition = op.operands.front();
    if (is_too_deep()) {
        line("if (!{}) goto else_{};", use(condition), op.label.index);
        print(op.regions[0], nullptr);
        line("else_{}:;", op.label.index);
        print(op.regions[1], &op);
    } else if (is_empty(0)) {
        print_nested(fmt::format("if (!{}) ", use(condition)), op.regions[1], op);
    } else {
        print_nested(fmt::format("if ({}) ", bare(condition)), op.regions[0], op);
        if (!is_empty(1)) print_nested("else ", op.regions[1], op);
    }
}

void Printer::print_jump(const Op& op, const Op* owner) {
    const Op& target = *constructs.at(op.label);
    if (op.code == Opcode::repeat) {
        // The next values may be computed from any of the present ones.
        const Values& carried = target.regions.front().parameters;
        const bool is_one = carried.size() == 1;
        for (std::size_t i = 0; i < carried.size() && !is_one; ++i) {
            line("const {} next_{} = {};", type_name(type(carried[i])), name(carried[i]),
                 bare(op.operands[i]));
        }
        for (const Value value : carried)
            line("{} = {};", name(value), is_one ? bare(op.operands[0]) : "next_" + name(value));
        return;
    }
    for (std::size_t i = 0; i < op.operands.size(); ++i)
        line("{} = {};", name(target.results[i]), bare(op.operands[i]));
    if (!loops.empty() && loops.back() == op.label) return line("break;");
    if (&target == owner) return;
    jumped_to.insert(op.label);
    line("goto after_{};", op.label.index);
}

} // namespace bacon::emit
