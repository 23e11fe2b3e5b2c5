#include "emit/implementation.hh"

#include "emit/host.hh"
#include "emit/needs.hh"
#include "emit/opencl.hh"
#include "emit/print_formats.hh"
#include "emit/quote.hh"
#include "messages/diagnostics.hh"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bacon::emit {

using namespace ir;
using fmt::format;
using passes::Program;

namespace {

/// A raw literal, which no text of the user's can end early.
std::string constant_text(const std::string& name, const std::string& text) {
    std::string fence = "opencl";
    for (int tries = 0; text.find(')' + fence + '"') != std::string::npos; ++tries)
        fence = format("opencl{}", tries);
    return format("const char {0}[] = R\"{1}({2}){1}\";\n", name, fence, text);
}

std::string fault_table(const Kernel& kernel, const std::vector<std::string>& files) {
    static constexpr std::array kinds{"index", "pointer", "division", "user", "extent"};
    std::string rows;
    for (const Fault& fault : kernel.faults) {
        rows += format("    {{FaultSite::{}, {}, {}, {}}},\n", kinds[static_cast<int>(fault.kind)],
                       site_of(fault.where, files), emit::quoted(fault.text), fault.rank);
    }
    return format("const FaultSite faults[] = {{\n{}    {{}}}};\n", rows);
}

std::string tiling_table(const passes::Plan& plan) {
    const passes::Schedule& schedule = plan.schedule;
    std::string rows;
    for (int variant = 0; variant < 4; ++variant) {
        passes::Tile tile = schedule.tiles[variant];
        const passes::Tile group = variant == 0 ? schedule.group : passes::Tile{1, 1, 1};
        std::array<int, 3> dimensions{};
        for (int axis = 0; axis < 3; ++axis) {
            tile[axis] *= group[axis];
            dimensions[axis] = schedule.dimension_of(axis, variant);
        }
        rows += format("    {{Tiling::{}, {{{}}}, {{{}}}, {{{}}}, {{{}}}, {}, {}, {}, {}, {}}},\n",
                       name_of(plan.work_of(variant)), fmt::join(tile, ", "),
                       fmt::join(group, ", "), fmt::join(dimensions, ", "),
                       fmt::join(schedule.largest_block, ", "), schedule.inner_axis,
                       schedule.instance_cost, schedule.edge != passes::Schedule::Edge::general,
                       plan.packs(variant), plan.needs_one_rank);
    }
    return format("const Tiling tilings[] = {{\n{}}};\n", rows);
}

class Implementer {
  public:
    Implementer(const Module& module, const Options& options) : module(module), options(options) {
        const std::string prelude = options.oracle ? "\n" : opencl_prelude(options);
        made.opencl = prelude;
        made.preamble = "#include <Bacon/detail/Host.hh>\n";
        if (options.oracle) made.preamble += "#include <Bacon/detail/Oracle.hh>\n";
        made.preamble += "\nnamespace {\nnamespace bacon_tables {\n"
                         "using namespace ::Bacon::detail;\n[[maybe_unused]] " +
                         constant_text("prelude", prelude);
    }

    void add(const Program& program) {
        const std::string tables = format("kernel_{}", made.bodies.size());
        made.preamble += format("\nnamespace {} {{\n", tables);
        const std::string sources = add_sources(program);
        made.preamble += fault_table(program.host, module.files);
        if (program.plan) made.preamble += tiling_table(*program.plan);
        const PrintFormats formats(program);
        made.preamble += formats.table();
        made.preamble += format(
            "const KernelInfo info{{{}, {}, prelude, {{{}}}, faults, {}, {}, {}, "
            "{}, {}, {}, {}, {}}};\n}}\n",
            emit::quoted(program.host.name), emit::quoted(entry_point(program.host.name)), sources,
            program.rank, uses_double(program), uses_long_atomics(program), !formats.empty(),
            formats.empty() ? "nullptr" : "formats", exactness_of(program, options),
            tables_of(program, module.files), program.plan && !program.plan->group.empty());
        made.bodies.push_back(
            print_host(program, "bacon_tables::" + tables, module.files, options));
    }

    Implementation finish(const std::vector<passes::Note>& notes) {
        made.preamble += "} // namespace bacon_tables\n} // namespace\n";
        for (const passes::Note& note : notes) {
            made.explanation += format("{}:{}: {}: {}\n", module.files[note.where.file],
                                       note.where.line, note.topic, note.text);
        }
        return std::move(made);
    }

  private:
    /// Gives the initialiser of `KernelInfo::sources`.
    std::string add_sources(const Program& program) {
        std::vector<std::string> names;
        for (int variant = 0; variant < 4 && program.plan; ++variant) {
            if (!program.variants[variant]) {
                names.push_back(names.back());
                continue;
            }
            const int lanes = passes::variant_lanes[variant];
            const bool serves_the_rest = variant < 3 && !program.variants[variant + 1];
            const std::string source = print_opencl(program, variant, module.files);
            names.push_back(format("lanes_{}", lanes));
            made.preamble += constant_text(names.back(), source);
            made.opencl += format("\n#if defined(BACON_KERNEL_{}) && BACON_LANES {} {}\n{}#endif\n",
                                  program.host.name, serves_the_rest ? ">=" : "==", lanes, source);
        }
        return format("{}", fmt::join(names, ", "));
    }

    const Module& module;
    const Options& options;
    Implementation made;
};

} // namespace

Implementation implement(Module& module, const Options& options, Diagnostics& diagnostics) {
    Implementer implementer(module, options);
    std::vector<passes::Note> notes;
    for (Kernel& kernel : module.kernels) {
        passes::Context context{options, diagnostics, {{kernel.where, "kernel", kernel.name}}};
        const std::optional<Program> program = passes::compile(kernel, context);
        if (!program) continue;
        for (const MemoryId id : program->written) {
            const Memory& memory = program->host.memory(id);
            if (memory.space == Space::global && memory.parameter >= 0)
                kernel.signature.parameters[memory.parameter].written = true;
        }
        implementer.add(*program);
        std::stable_sort(
            context.notes.begin() + 1, context.notes.end(), [](const auto& a, const auto& b) {
                return std::tie(a.where.file, a.where.line) < std::tie(b.where.file, b.where.line);
            });
        notes.insert(notes.end(), context.notes.begin(), context.notes.end());
    }
    return implementer.finish(notes);
}

} // namespace bacon::emit
