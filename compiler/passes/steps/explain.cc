#include "passes/steps/fuser.hh"
#include "passes/steps/passes.hh"
#include "passes/steps/reach.hh"

#include <fmt/format.h>

namespace bacon::passes {

using namespace ir;

namespace {

/// Whether it is likely to be tiled as a product is, with its operands copied beforehand.
bool shares_operands(const Symbols& symbols, const Op& launch) {
    return count_ops(launch, [&](const Op& op) {
               return op.code == Opcode::load && launch.rank > 1 && op.rank > 1 &&
                      demand_for(symbols, {{op.memory, std::vector<OwnIndex>(op.rank)}}, launch)
                          .is_operand;
           }) > 0;
}

/// Why the call will not make the array a few rows at a time, if it will not.
std::string obstacle_to_line_buffers(const Fuser& fuser, MemoryId memory) {
    Symbols& symbols = fuser.symbols;
    const Dataflow::Array& array = fuser.flow.arrays.at(memory);
    if (array.writers.size() > 1) return "several steps write it";
    const Op& writer = fuser.ops[array.writers.front()];
    const Region& body = writer.regions.front();
    if (const char* effect = other_effect(symbols, body)) return fmt::format("its step {}", effect);
    if (has_long_loop(symbols, body) && shares_operands(symbols, writer))
        return "its step loops over whole rows, as a product does";
    const Reach made = find_reach(symbols, body);
    if (!made.has_provable_checks)
        return "its step has a check that depends on what an array holds";
    if (std::ranges::none_of(made.outputs.at(memory),
                             [](const OwnIndex& own) { return own.axis.has_value(); }))
        return "its step does not write each row from the same row of its range";
    for (const std::size_t place : array.readers) {
        const Op& reader = fuser.ops[place];
        const Region& reading = reader.regions.front();
        const int line = reader.where.line;
        if (uses_groups(symbols, reading) || contains(reading, Opcode::push) ||
            contains(reading, Opcode::print))
            return fmt::format("the step on line {} {}", line, other_effect(symbols, reading));
        if (!find_reach(symbols, reading).read_nearby.contains(memory) ||
            (has_long_loop(symbols, reading) && shares_operands(symbols, reader)))
            return fmt::format("the step on line {} may read any part of it", line);
    }
    return {};
}

void explain_array(const Fuser& fuser, MemoryId memory, Context& context) {
    const Dataflow::Array& array = fuser.flow.arrays.at(memory);
    if (array.writers.empty()) return;
    const auto say = [&](Note note, std::string reason) {
        context.notes.add(fuser.ops[array.writers.front()].where, note,
                          fuser.symbols.memory(memory).name, std::move(reason));
    };
    const auto is_handed_on = [&](std::size_t place) {
        return count_ops(fuser.ops[place], [&](const Op& op) {
                   return op.memory == memory && !op.has(Call::array_share);
               }) == 0;
    };
    const bool has_buffers = context.allows(Optimisation::line_buffers);
    const std::string obstacle = obstacle_to_line_buffers(fuser, memory);
    if (!array.others.empty()) {
        if (std::ranges::all_of(array.others, is_handed_on) && obstacle.empty() && has_buffers)
            return say(Note::handed_on, {});
        if (!array.readers.empty()) say(Note::stored_whole, "SETUP uses it, or returns it");
        return;
    }
    if (array.readers.empty()) return;
    if (!obstacle.empty()) return say(Note::stored_whole, obstacle);
    const auto verdict = fuser.inlining(array.writers.front(), cost_of_storing);
    if (const auto* reason = std::get_if<std::string>(&verdict))
        say(has_buffers ? Note::in_line_buffers : Note::stored_whole, *reason);
}

void explain_region(Symbols& symbols, const Function& host, const Region& region,
                    Context& context) {
    for (const Op& op : region.ops) {
        if (op.code == Opcode::launch) continue;
        for (const Region& inner : op.regions) explain_region(symbols, host, inner, context);
    }
    const Fuser fuser(symbols, host, region);
    for (const auto& [memory, array] : fuser.flow.arrays) explain_array(fuser, memory, context);
    for (std::size_t place = 0; place < region.ops.size(); ++place) {
        if (region.ops[place].code != Opcode::launch) continue;
        for (const MemoryId memory : fuser.flow.written[place]) {
            if (symbols.memory(memory).is_view && context.allows(Optimisation::line_buffers))
                context.notes.add(region.ops[place].where, Note::reused,
                                  symbols.memory(memory).name);
        }
    }
}

} // namespace

void explain_intermediates(const Symbols& symbols, const Function& host, Context& context) {
    // So that what is tried here leaves no trace in the generated names.
    Symbols scratch = symbols;
    explain_region(scratch, host, host.body, context);
}

} // namespace bacon::passes
