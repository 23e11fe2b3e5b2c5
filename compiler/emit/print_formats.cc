#include "emit/print_formats.hh"

#include "emit/quote.hh"

#include <fmt/format.h>

namespace bacon::emit {

using namespace ir;

int argument_words(const Kernel& kernel, const Op& print) {
    int words = 0;
    for (const Value value : print.operands) words += kernel.type(value).scalar_bytes() / 4;
    return words;
}

PrintFormats::PrintFormats(const passes::Program& program) {
    for (const auto& variant : program.variants) {
        if (!variant) continue;
        walk(variant->body, [&](const Op& op) {
            if (op.code != Opcode::print || !indices.emplace(op.text, indices.size()).second)
                return;
            rows += fmt::format("    {{{}, {}}},\n", emit::quoted(op.text),
                                argument_words(*variant, op));
        });
    }
}

std::string PrintFormats::table() const {
    return empty() ? "" : fmt::format("const PrintFormat formats[] = {{\n{}}};\n", rows);
}

} // namespace bacon::emit
