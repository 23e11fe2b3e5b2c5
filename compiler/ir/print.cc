#include "ir/text.hh"

#include <fmt/format.h>
#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>

namespace bacon::ir {
namespace {

std::string in_quotes(const std::string& text) {
    return fmt::format(" {}", fmt::streamed(std::quoted(text)));
}

std::string spelt(std::monostate /*none*/) { return ""; }
std::string spelt(Named auto enumerator) { return fmt::format(" <{}>", name_of(enumerator)); }
std::string spelt(const Format& format) { return in_quotes(format.text); }
std::string spelt(const Operator& combiner) { return in_quotes(combiner.name); }

std::string spelt(const Path& path) {
    std::string text;
    for (const PathStep& member : path) text += in_quotes(member.name);
    return text;
}

class Printer {
  public:
    explicit Printer(const Symbols& symbols) : symbols(symbols) {}

    std::string print(const Function& function, std::string_view name) {
        for (MemoryId id{0}; id.index < std::ssize(symbols.memories); ++id.index) {
            const Memory& memory = symbols.memory(id);
            text += fmt::format("memory {} {} bytes={} rank={}", use(id), name_of(memory.space),
                                memory.element_bytes, memory.rank);
            if (memory.parameter >= 0) text += fmt::format(" parameter={}", memory.parameter);
            if (memory.is_const) text += " const";
            if (!memory.choices.empty()) text += " choices";
            for (const MemoryId choice : memory.choices) text += " " + use(choice);
            text += "\n";
        }
        text += fmt::format("kernel {} ^{}", name, function.label.index);
        print(function.body, 0);
        return text + "\n";
    }

  private:
    [[nodiscard]] std::string use(Value value) const {
        const auto constant = symbols.constant(value);
        if (!constant) return fmt::format("%{}", value.index);
        const std::string type = name_of(constant->type);
        if (constant->type.is_float()) return fmt::format("{}({})", type, constant->real());
        return fmt::format("{}({})", type, constant->integer());
    }

    [[nodiscard]] std::string use(MemoryId id) const {
        std::string name = symbols.memory(id).name;
        std::ranges::replace_if(
            name, [](char letter) { return !is_in_word(letter); }, '_');
        return fmt::format("@{}#{}", name, id.index);
    }

    [[nodiscard]] std::string list(const Values& values, bool typed) const {
        std::vector<std::string> items;
        for (const Value value : values) {
            items.push_back(use(value) + (typed ? ": " + name_of(symbols.type(value)) : ""));
        }
        return fmt::format("{}", fmt::join(items, ", "));
    }

    void print(const Region& region, int depth) {
        if (!region.parameters.empty()) text += " (" + list(region.parameters, true) + ")";
        text += " {\n";
        for (const Op& op : region.ops) print(op, depth + 2);
        text += std::string(depth, ' ') + "}";
    }

    void print(const Op& op, int depth) {
        text += std::string(depth, ' ');
        if (!op.results.empty()) text += list(op.results, true) + " = ";
        text += name_of(op.code);
        if (op.label) text += fmt::format(" ^{}", op.label.index);
        if (op.memory) text += " " + use(op.memory);
        if (!op.operands.empty()) text += " " + list(op.operands, false);
        if (op.rank != 0) text += fmt::format(" rank={}", op.rank);
        if (op.number != 0) text += fmt::format(" number={}", op.number);
        text += std::visit([](const auto& attribute) { return spelt(attribute); }, op.attribute);
        if (!op.offsets.empty()) text += fmt::format(" offsets={}", op.offsets);
        if (op.mask) text += " mask=" + use(op.mask);
        if (op.in_bounds) text += " in_bounds";
        if (op.is_sole_writer) text += " is_sole_writer";
        if (op.never_wraps) text += " never_wraps";
        if (op.skips_zeroing) text += " skips_zeroing";
        for (const Region& region : op.regions) print(region, depth);
        text += "\n";
    }

    const Symbols& symbols;
    std::string text;
};

} // namespace

std::string to_text(const Symbols& symbols, const Function& function, std::string_view name) {
    return Printer(symbols).print(function, name);
}

} // namespace bacon::ir
