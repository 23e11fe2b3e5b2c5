#include "emit/print_formats.hh"

#include "emit/quote.hh"
#include "ir/walk.hh"

#include <fmt/format.h>

namespace bacon::emit {

using namespace ir;

int argument_words(const Symbols& symbols, const Op& print) {
    int words = 0;
    for (const Value value : print.operands) words += symbols.type(value).scalar_bytes() / 4;
    return words;
}

PrintFormats::PrintFormats(const CompiledLaunch& launch) {
    for (const Variant& variant : launch.variants) {
        walk(variant.work_item.body, [&](const Op& op) {
            if (op.code != Opcode::print) return;
            const std::string& text = op.get<Format>().text;
            if (!indices.emplace(text, indices.size()).second) return;
            rows += fmt::format("    {{{}, {}}},\n", emit::quoted(text),
                                argument_words(variant.symbols, op));
        });
    }
}

std::string PrintFormats::table() const {
    return empty() ? "" : fmt::format("const PrintFormat formats[] = {{\n{}}};\n", rows);
}

} // namespace bacon::emit
