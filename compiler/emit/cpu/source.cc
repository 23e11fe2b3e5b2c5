// The kernel is printed as for a driver. What a driver would compile into it, or keep on a large
// stack, comes in through parameters that take the place of `BACON_RANK_SHARE`.
#include "emit/cpu/source.hh"

#include "emit/cpu/builtins.hh"
#include "emit/opencl.hh"
#include "emit/print_formats.hh"
#include "emit/printer.hh"

#include <fmt/ranges.h>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

/// A kernel runs on its caller's stack, which in a host's own thread pool may be small.
constexpr double most_bytes_on_stack = 32 << 10;

constexpr const char* long_vectors =
#include "long_vectors.cl.inc"
    ;
constexpr const char* tables =
#include "tables.cl.inc"
    ;

/// Letters, digits and dots mean the same to every assembler.
std::string symbol_part(std::string_view name) {
    std::string part;
    for (const unsigned char byte : name) {
        const bool is_plain = byte < 128 && (std::isalnum(byte) != 0 || byte == '_');
        part += is_plain ? std::string(1, static_cast<char>(byte)) : format(".{:02x}", byte);
    }
    return part;
}

std::string reinterpretations() {
    std::string macros;
    for (const char* scalar :
         {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"}) {
        for (const char* width : {"", "2", "3", "4", "8", "16", "32", "64"})
            macros += format("#define as_{0}{1}(x) __builtin_astype((x), {0}{1})\n", scalar, width);
    }
    return macros;
}

/// The declarations of the variables that are sized at run time, or that the stack has no room for.
std::vector<const Op*> kept_in_scratch(const Variant& variant) {
    std::multimap<double, const Op*> by_size;
    std::set<MemoryId> in_functions; // These are small, and lie in their function's frame.
    walk(variant.work_item.body, [&](const Op& op) {
        if (op.code == Opcode::function) in_functions.merge(declared_memories(op));
        if (op.code != Opcode::declare || in_functions.contains(op.memory)) return;
        double bytes = variant.symbols.memory(op.memory).element_bytes;
        for (const Value extent : op.operands) {
            const auto known = variant.symbols.integer(extent);
            bytes *= known ? static_cast<double>(std::max<std::int64_t>(*known, 1)) : HUGE_VAL;
        }
        by_size.emplace(std::isnan(bytes) ? HUGE_VAL : bytes, &op);
    });
    std::vector<const Op*> kept;
    double total = 0;
    for (const auto& [bytes, declaration] : by_size) {
        total += bytes;
        if (total > most_bytes_on_stack) kept.push_back(declaration);
    }
    return kept;
}

/// The function that takes a `WorkItem` apart and calls the kernel.
class Entry {
  public:
    Entry(const CompiledLaunch& launch, const Variant& variant)
        : launch(launch), symbols(variant.symbols) {
        pass("const WorkItem* restrict work_item", "work_item");
        for (std::size_t i = 0; i < launch.specialised.size(); ++i)
            pass(format("long BACON_CONSTANT_{}", i), format("work_item->constants[{}]", i));
        for (const Op* declaration : kept_in_scratch(variant)) place_in_scratch(*declaration);
        pass_arguments();
    }

    std::set<MemoryId> in_scratch;
    std::string extra_parameters;

    [[nodiscard]] std::string definition(const std::string& kernel) const {
        return format("__attribute__((nodebug)) ulong {}(const WorkItem* work_item) {{\n"
                      "  ulong used = 0;\n{}  if (work_item->arguments) {}({});\n"
                      "  return used;\n}}\n",
                      CpuSource::entry, placements, kernel, fmt::join(arguments, ", "));
    }

  private:
    void pass(const std::string& parameter, std::string argument) {
        extra_parameters += parameter + ", ";
        arguments.push_back(std::move(argument));
    }

    [[nodiscard]] std::string extent_of(Value extent) const {
        if (const auto known = symbols.integer(extent)) return std::to_string(*known);
        const auto found = std::ranges::find(launch.specialised, extent);
        if (found == launch.specialised.end())
            throw std::logic_error("the host does not know the size of a private array");
        return format("work_item->constants[{}]", found - launch.specialised.begin());
    }

    void place_in_scratch(const Op& declaration) {
        const std::string name = name_in_c(symbols, declaration.memory);
        std::string bytes = format("{}UL", symbols.memory(declaration.memory).element_bytes);
        for (const Value extent : declaration.operands)
            bytes += format(" * AT_LEAST_ONE({})", extent_of(extent));
        placements += format("  const ulong {} = used;\n  used += SCRATCH_FOR({});\n", name, bytes);
        pass("uchar* restrict " + name, "work_item->scratch + " + name);
        in_scratch.insert(declaration.memory);
    }

    void pass_arguments() {
        int count = 0;
        const auto buffer = [&] { arguments.push_back(format("BUFFER({})", count++)); };
        const auto scalar = [&](Type type) {
            arguments.push_back(
                format("ARGUMENT({}, {})", type.is_bool() ? "uchar" : name_of(type), count++));
        };
        arguments.emplace_back("work_item->fault");
        if (!PrintFormats(launch).empty()) buffer();
        scalar(Scalar::i32); // The phase.
        for (const Buffer& argument : launch.buffers) {
            buffer();
            if (symbols.memory(argument.memory).space != Space::list) continue;
            scalar(Scalar::i32);
            buffer();
        }
        for (const Value value : launch.arguments) scalar(symbols.type(value));
    }

    const CompiledLaunch& launch;
    const Symbols& symbols;
    std::string placements;
    std::vector<std::string> arguments;
};

} // namespace

std::string CpuSource::symbol_of(std::string_view function) const {
    return function == kernel_function ? symbol : symbol + "." + symbol_part(function);
}

bool gains_from_extensions(const CompiledLaunch& launch) {
    const Variant& widest = launch.variants.back();
    return count_ops(widest.work_item.body, [&](const Op& op) {
               if (op.results.empty() || !widest.symbols.type(op.result()).is_vector())
                   return false;
               return op.has(Builtin::popcount) ||
                      ((op.code == Opcode::shuffle || is_look_up(op)) &&
                       widest.symbols.type(op.result()).scalar_bytes() == 1);
           }) > 0;
}

CpuSource cpu_source(const Program& program, int number, const Module& module,
                     const Processor& processor, const Options& options) {
    const std::string& kernel = program.kernel.name;
    const CompiledLaunch& launch = program.launches[number];
    const int lanes = launch.lanes_on(processor.lanes);
    const bool is_long =
        lanes == variant_lanes.back() && launch.long_variants.contains(processor.lanes);
    const Variant& variant =
        is_long ? launch.long_variants.at(processor.lanes) : launch.variant_for(lanes);
    const Entry entry(launch, variant);
    // With no lines of their own, the helpers count towards the user's line that calls them.
    std::string text =
        format("#define BACON_CPU\n#define BACON_LANES {}\n#define BACON_RANK_SHARE {}\n{}{}"
               "#pragma clang attribute push(__attribute__((nodebug)), apply_to = "
               "hasType(functionType))\n{}\n{}{}{}"
               "#pragma clang attribute pop\n",
               lanes, entry.extra_parameters,
#include "language.cl.inc"
               , reinterpretations(), define_builtins(variant, processor), opencl_prelude(options),
               is_long ? long_vectors : "",
               count_ops(variant.work_item.body, is_look_up) > 0 ? tables : "");
    text += print_opencl(kernel, launch, variant, module.files,
                         ForCpu{.given = entry.in_scratch, .defined_at = program.kernel.where});
    text += entry.definition(entry_point(kernel));
    return {number,
            &processor,
            lanes,
            variant.lanes > 1,
            processor.lanes == 16 && !options.disabled.contains(Optimisation::masks),
            !options.disabled.contains(Optimisation::distances),
            std::move(text),
            entry_point(kernel),
            format("bacon.{}.{}.{}{}", symbol_part(module.name), symbol_part(kernel),
                   processor.name, number == 0 ? "" : format(".version{}", number))};
}

} // namespace bacon::emit
