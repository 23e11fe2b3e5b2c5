#include "emit/wrapper/implementation.hh"

#include "emit/needs.hh"
#include "emit/opencl.hh"
#include "emit/print_formats.hh"
#include "emit/quote.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

/// A raw literal, which no text of the user's can end early.
std::string constant_text(const std::string& name, const std::string& text) {
    std::string fence = "opencl";
    for (int tries = 0; text.find(')' + fence + '"') != std::string::npos; ++tries)
        fence = format("opencl{}", tries);
    return format("constexpr const char* {0} = R\"{1}({2}){1}\";\n", name, fence, text);
}

std::string fault_table(const Symbols& symbols, const std::vector<std::string>& files) {
    static constexpr std::array kinds{"index",  "pointer", "division", "user",
                                      "extent", "rule",    "slice"};
    std::string rows;
    for (const Fault& fault : symbols.faults) {
        rows += format("    {{FaultSite::{}, {}, {}, {}, {}}},\n",
                       kinds[static_cast<int>(fault.kind)], site_of(fault.where, files),
                       emit::quoted(fault.text), fault.rank, fault.has_batch);
    }
    return format("const FaultSite faults[] = {{\n{}    {{}}}};\n", rows);
}

/// The variant that runs with `variant_lanes[number]`.
std::size_t serving(const CompiledLaunch& launch, std::size_t number) {
    return std::min(number, launch.variants.size() - 1);
}

std::string tiling_table(const CompiledLaunch& launch) {
    std::string rows;
    for (const int lanes : variant_lanes) {
        const Tiling& tiling = launch.variant_for(lanes).tiling;
        rows += format("    {{Tiling::{}, {{{}}}, {{{}}}, {{{}}}, {{{}}}, {}, {}, {}, {}, {}, {}, "
                       "{}, {}, {}, {}, {}}},\n",
                       name_of(tiling.work), fmt::join(tiling.tile, ", "),
                       fmt::join(tiling.group, ", "), fmt::join(tiling.dimensions, ", "),
                       fmt::join(tiling.largest_block, ", "), tiling.inner_axis, tiling.least_block,
                       tiling.instance_cost, tiling.shifts_last_tile, tiling.packs,
                       tiling.needs_one_rank, tiling.cost_is_guess, tiling.masks_small_box,
                       tiling.lane_axis, tiling.keeps_its_cut, tiling.totals);
    }
    return format("[[maybe_unused]] const Tiling tilings[] = {{\n{}}};\n", rows);
}

/// In the order of the arguments: the phase, the buffers, and the scalars.
std::string role_table(const CompiledLaunch& launch) {
    std::vector<std::string> rows(1 + launch.buffers.size(), "{}");
    for (const Value argument : launch.arguments) {
        const Role role = launch.roles.contains(argument) ? launch.roles.at(argument) : Role{};
        const auto array = std::ranges::find(launch.buffers, role.memory, &Buffer::memory);
        rows.push_back(
            role.kind == Role::Kind::other
                ? "{}"
                : format("{{Role::{}, {}, {}}}", name_of(role.kind), role.number,
                         array == launch.buffers.end() ? 0 : 1 + array - launch.buffers.begin()));
    }
    return format("const Role roles[] = {{{}}};\n", fmt::join(rows, ", "));
}

/// Code that is left out where the host is built for another architecture.
std::string only_for(const Processor& processor, const std::string& code) {
    return format("#if defined(__{}__) && defined(__LP64__) && defined(__ELF__)\n{}#endif\n",
                  processor.architecture == Architecture::x86_64 ? "x86_64" : "aarch64", code);
}

class Implementer {
  public:
    Implementer(const std::vector<std::string>& files, const Options& options)
        : files(files), options(options) {
        const std::string prelude = options.oracle ? "\n" : opencl_prelude(options);
        made.opencl = prelude;
        made.preamble = "\nnamespace {\nnamespace bacon_tables {\n"
                        "using namespace ::Bacon::detail;\n[[maybe_unused]] " +
                        constant_text("prelude", prelude);
    }

    void add(const Program& program, const std::vector<MachineCode>& code, const Caller& caller) {
        const std::string tables = format("kernel_{}", made.bodies.size());
        made.preamble += format("\nnamespace {} {{\n", tables);
        made.preamble += fault_table(program.kernel.symbols, files);
        for (int number = 0; number < std::max<int>(std::ssize(program.launches), 1); ++number) {
            made.preamble += format("namespace launch_{} {{\n", number);
            add_machine_code(tables, number, code);
            add_launch(program, number);
            made.preamble += "}\n";
        }
        made.preamble += "using launch_0::info;\n}\n";
        made.bodies.push_back(
            print_host(program, "bacon_tables::" + tables, caller, files, options));
    }

    Implementation finish() {
        made.preamble = format("#include <Bacon/detail/Host.hh>\n{}{}{}"
                               "}} // namespace bacon_tables\n}} // namespace\n",
                               options.oracle ? "#include <Bacon/detail/Oracle.hh>\n" : "",
                               assembly, made.preamble);
        return std::move(made);
    }

  private:
    void add_launch(const Program& program, int number) {
        static const CompiledLaunch none;
        const std::string& kernel = program.kernel.name;
        const CompiledLaunch& launch = program.launches.empty() ? none : program.launches[number];
        const bool launches = !launch.variants.empty();
        const std::string sources = launches ? add_sources(kernel, number, launch) : "";
        if (launches) made.preamble += tiling_table(launch);
        if (!launch.roles.empty()) made.preamble += role_table(launch);
        add_info(kernel, launch, sources, exactness_of(launch, options), "machine_code");
        for (const CompiledLaunch& merge : launch.merge) {
            const std::string source = print_opencl(kernel, merge, merge.variants[simt], files);
            made.opencl +=
                format("\n#if defined(BACON_MERGE_{}_OF_{})\n{}#endif\n", number, kernel, source);
            made.preamble += "namespace merge {\n" + constant_text("source", source);
            add_info(kernel, merge, "source", "Exactness::none", "nullptr");
            made.preamble += "}\n";
        }
    }

    void add_info(const std::string& kernel, const CompiledLaunch& launch,
                  const std::string& sources, const std::string& exactness,
                  const char* machine_code) {
        const PrintFormats formats(launch);
        made.preamble += formats.table();
        made.preamble += format(
            "[[maybe_unused]] const KernelInfo info{{{}, {}, prelude, {{{}}}, faults, {}, {}, {}, "
            "{}, {}, {}, {}, {}, {}, {}, {}}};\n",
            emit::quoted(kernel), emit::quoted(entry_point(kernel)), sources, launch.rank,
            uses_double(launch), uses_long_atomics(launch), !formats.empty(),
            formats.empty() ? "nullptr" : "formats", exactness, tables_of(launch, files),
            launch.has_groups, machine_code, launch.roles.empty() ? "nullptr" : "roles",
            launch.is_step);
    }

    void add_machine_code(const std::string& tables, int number,
                          const std::vector<MachineCode>& code) {
        std::string rows;
        for (const auto& [source, directives] : code) {
            if (source.launch != number) continue;
            const Processor& processor = *source.processor;
            const std::string name = format("{}_{}_{}", tables, number, processor.name);
            assembly += only_for(
                processor,
                format("{}namespace bacon_machine_code {{\n"
                       "[[gnu::visibility(\"hidden\")]] ::Bacon::detail::MachineEntry {} "
                       "__asm__(\"{}\");\n}}\n",
                       directives.empty() ? "" : format("__asm__(R\"(\n{})\");\n", directives),
                       name, source.symbol_of(CpuSource::entry)));
            rows += only_for(processor,
                             format("    {{{}, {}, ::bacon_machine_code::{}, {}}},\n",
                                    processor.lanes, source.lanes, name, processor.is_extended()));
        }
        made.preamble += format("const MachineCode machine_code[] = {{\n{}    {{}}}};\n", rows);
    }

    /// Gives the initialiser of `KernelInfo::sources`.
    std::string add_sources(const std::string& kernel, int version, const CompiledLaunch& launch) {
        std::vector<std::string> constants;
        for (std::size_t number = 0; number < variant_lanes.size(); ++number) {
            constants.push_back(format("lanes_{}", variant_lanes[serving(launch, number)]));
            if (number >= launch.variants.size()) continue;
            const bool serves_the_rest =
                number + 1 < variant_lanes.size() && serving(launch, number + 1) == number;
            const std::string source = print_opencl(kernel, launch, launch.variants[number], files);
            made.preamble += constant_text(constants.back(), source);
            made.opencl +=
                format("\n#if defined(BACON_{}_{}) && BACON_LANES {} {}\n{}#endif\n",
                       version == 0 ? "KERNEL" : format("VERSION_{}_OF", version), kernel,
                       serves_the_rest ? ">=" : "==", variant_lanes[number], source);
        }
        return format("{}", fmt::join(constants, ", "));
    }

    const std::vector<std::string>& files;
    const Options& options;
    Implementation made;
    std::string assembly;
};

} // namespace

Implementation implement(const std::vector<Program>& programs,
                         const std::vector<std::vector<MachineCode>>& code,
                         const std::vector<std::string>& files, const Options& options,
                         const std::function<Caller(std::size_t)>& caller_of) {
    Implementer implementer(files, options);
    for (std::size_t i = 0; i < programs.size(); ++i)
        implementer.add(programs[i], code[i], caller_of(i));
    return implementer.finish();
}

} // namespace bacon::emit
