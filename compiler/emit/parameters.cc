#include "emit/parameters.hh"

#include "emit/print_formats.hh"
#include "emit/printer.hh"

namespace bacon::emit {

using namespace ir;

namespace {

Parameters for_macros(bool prints) {
    Parameters all{{"global Fault*", "fault"}};
    if (prints) all.push_back({"global uint*", "printed"});
    all.push_back({"int", "phase"});
    return all;
}

void add_memory(Parameters& all, const Symbols& symbols, MemoryId memory, bool is_written,
                bool has_other_names) {
    const Space space = symbols.memory(memory).space;
    const std::string name = name_in_c(symbols, memory);
    all.push_back({fmt::format("{} {}uchar*{}", qualifier_of(space), is_written ? "" : "const ",
                               has_other_names ? "" : " restrict"),
                   name});
    if (space != Space::list) return;
    all.push_back({"int", name + "_capacity"});
    all.push_back({"global uint*", name + "_counters"});
}

} // namespace

Parameters kernel_context(const CompiledLaunch& launch, const Variant& variant) {
    const std::set<MemoryId> written = written_memories(variant.symbols, variant.work_item.body);
    const std::set<MemoryId> chosen = chosen_arrays(variant.symbols, variant.work_item.body);
    Parameters all = for_macros(!PrintFormats(launch).empty());
    for (const Buffer& buffer : launch.buffers) {
        const bool is_written = written.contains(buffer.memory);
        // Across a barrier, another work-item may have written it.
        const bool is_shared = variant.tiling.work == Work::instance_in_group;
        add_memory(all, variant.symbols, buffer.memory, is_written,
                   is_written && (is_shared || chosen.contains(buffer.memory)));
    }
    return all;
}

Parameters function_context(const Variant& variant, const Op& function) {
    const Symbols& symbols = variant.symbols;
    Parameters all = for_macros(contains(function, Opcode::print));
    if (contains(function, Opcode::start)) all.push_back({"const ulong*", "starts"});
    std::set<MemoryId> written;
    walk(function, [&](const Op& op) {
        if (is_write(op)) written.insert(op.memory);
    });
    // In some caller, any of its arrays may also be among the choices.
    const bool uses_addresses = !chosen_arrays(symbols, function.regions.front()).empty();
    std::set<MemoryId> met = declared_memories(function);
    walk(function, [&](const Op& op) {
        if (!op.memory || !met.insert(op.memory).second) return;
        const Memory& memory = symbols.memory(op.memory);
        if (memory.space == Space::table || !memory.choices.empty()) return;
        add_memory(all, symbols, op.memory, written.contains(op.memory),
                   memory.space != Space::variable &&
                       (uses_addresses || memory.space == Space::local ||
                        variant.tiling.work == Work::instance_in_group));
    });
    return all;
}

std::string declarations(const Parameters& parameters, const char* separator) {
    std::string all;
    for (const Parameter& parameter : parameters)
        all += fmt::format("{}{} {}", all.empty() ? "" : separator, parameter.type, parameter.name);
    return all;
}

const char* qualifier_of(Space space) {
    switch (space) {
    case Space::variable: return "private";
    case Space::local: return "local";
    case Space::table: return "constant";
    default: return "global";
    }
}

} // namespace bacon::emit
