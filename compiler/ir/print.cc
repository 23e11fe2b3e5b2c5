#include "ir/text.hh"

#include <fmt/format.h>
#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>

namespace bacon::ir {
namespace {

class Printer {
  public:
    explicit Printer(const Kernel& kernel) : kernel(kernel) {}

    std::string print() {
        for (MemoryId id{0}; id.index < std::ssize(kernel.memories); ++id.index) {
            const Memory& memory = kernel.memory(id);
            text += fmt::format("memory {} {} bytes={} rank={}\n", use(id), name_of(memory.space),
                                memory.element_bytes, memory.rank);
        }
        text += fmt::format("kernel {} ^{}", kernel.name, kernel.label.index);
        print(kernel.body, 0);
        return text + "\n";
    }

  private:
    [[nodiscard]] std::string use(Value value) const {
        const auto constant = kernel.constant(value);
        if (!constant) return fmt::format("%{}", value.index);
        const std::string type = name_of(constant->type);
        if (constant->type.is_float()) return fmt::format("{}({})", type, constant->real());
        return fmt::format("{}({})", type, constant->integer());
    }

    [[nodiscard]] std::string use(MemoryId id) const {
        std::string name = kernel.memory(id).name;
        std::ranges::replace_if(
            name, [](char letter) { return !is_in_word(letter); }, '_');
        return fmt::format("@{}#{}", name, id.index);
    }

    [[nodiscard]] std::string list(const Values& values, bool typed) const {
        std::vector<std::string> items;
        for (const Value value : values) {
            items.push_back(use(value) + (typed ? ": " + name_of(kernel.type(value)) : ""));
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
        if (!op.text.empty()) text += fmt::format(" {}", fmt::streamed(std::quoted(op.text)));
        if (!op.offsets.empty()) text += fmt::format(" offsets={}", op.offsets);
        if (op.mask) text += " mask=" + use(op.mask);
        if (op.proved) text += " proved";
        for (const Region& region : op.regions) print(region, depth);
        text += "\n";
    }

    const Kernel& kernel;
    std::string text;
};

} // namespace

std::string to_text(const Kernel& kernel) { return Printer(kernel).print(); }

} // namespace bacon::ir
