// The passes over a whole kernel, in their order.
#include "passes/pipeline.hh"

#include "analysis/pointees.hh"
#include "messages/diagnostics.hh"
#include "passes/derivative_pipeline.hh"
#include "passes/launch/passes.hh"
#include "passes/launch_pipeline.hh"
#include "passes/lint/passes.hh"
#include "passes/reduce/passes.hh"
#include "passes/runner.hh"
#include "passes/serialise.hh"
#include "passes/simplify/passes.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int most_simplifications = 12;

/// A variable's id may lie in another, which has to go first.
void promote_handles(const Runner& runner, Function& host) {
    for (int size = 0; size != size_of(host.body);) {
        size = size_of(host.body);
        runner.run("promote", promote, host);
    }
}

void simplify(Kernel& kernel, Context& context) {
    const Runner runner(kernel, kernel.symbols, context);
    Function& host = kernel.host;
    const auto check_steps = [&] {
        stop_if_refused(context,
                        [&] { check_outer_variables(kernel.symbols, host, context.diagnostics); });
    };
    runner.check("lower", host);
    check_steps();
    stop_if_refused(context, [&] {
        runner.run("own_reductions", reduce_own_variables, host, std::ref(context.diagnostics));
    });
    runner.run("scalarise", split_vectors, host, Split::narrow_arithmetic);
    runner.run("promote", promote, host);
    runner.run("contract", contract, host,
               !context.options.exact && context.allows(Optimisation::fuse));
    if (kernel.has_steps) {
        promote_handles(runner, host);
        runner.run("arguments", separate_arguments, host);
    }
    // Fusion needs to see each channel's store.
    const auto unroller = kernel.has_steps || !context.allows(Optimisation::loop_axis)
                              ? unroll
                              : unroll_but_for_channels;
    // Promoting a variable may reveal where a pointer points or how long a loop runs, and knowing
    // either may let more variables be promoted.
    for (int round = 0; round < most_simplifications; ++round) {
        tidy(runner, host);
        if (context.allows(Optimisation::plain_loops) &&
            runner.run("int_counters", use_int_counters, host))
            tidy(runner, host);
        if (runner.run("pointers", resolve_known_pointers, host)) {
            runner.run("prune", prune, host);
        } else if (!(context.allows(Optimisation::unroll) &&
                     runner.run("unroll", unroller, host)) &&
                   !runner.run("pointers", resolve_chosen_variables, host)) {
            break;
        }
        check_steps();
        runner.run("fold", fold, host);
    }
    if (!kernel.has_steps) return;
    stop_if_refused(context, [&] {
        runner.run("views", make_views, host, kernel.has_slices, std::ref(context.diagnostics));
    });
    runner.run("pointers", resolve_known_pointers, host);
    do tidy(runner, host);
    while (runner.run("equal_results", merge_equal_results, host));
}

void name_memories(Kernel& kernel, ByAddress which, Context& context) {
    const Runner runner(kernel, kernel.symbols, context);
    Function& host = kernel.host;
    runner.run("pointers", resolve_pointers, host,
               context.allows(Optimisation::choices) ? which : ByAddress::none);
    stop_if_refused(context,
                    [&] { check_outer_variables(kernel.symbols, host, context.diagnostics); });
    runner.run("fold", fold, host);
    if (kernel.has_slices) runner.run("slices", fit_slices, host);
    split(runner, host, Split::host);
    tidy(runner, host);
}

/// Leaves a kernel like one that the front end gives, which all the passes then see afresh.
void take_derivatives(Kernel& kernel, Context& context) {
    const Runner runner(kernel, kernel.symbols, context);
    simplify(kernel, context);
    name_memories(kernel, ByAddress::none, context);
    runner.run("privatise", privatise, kernel.host);
    differentiate(kernel, context);
}

void relate_steps(Kernel& kernel, Context& context) {
    const Runner runner(kernel, kernel.symbols, context);
    // Before inlining can make another exponent constant.
    for (Op* launch :
         multiplies_out_powers(context) ? launches_of(kernel.host) : std::vector<Op*>{}) {
        Function body{std::move(launch->regions.front()), launch->label};
        multiply_out_powers(kernel.symbols, body, context);
        launch->regions.front() = std::move(body.body);
    }
    if (context.allows(Optimisation::fusion) && !context.options.oracle) {
        runner.run("fusion", fuse_steps, kernel.host, std::ref(context));
        if (context.is_explained) explain_intermediates(kernel.symbols, kernel.host, context);
    }
}

void compile_launch(Program& program, Outlined& outlined, Context& context) {
    Kernel& kernel = program.kernel;
    const Runner runner(kernel, kernel.symbols, context);
    auto& [launch, host] = outlined;
    launch.is_one_of_many = kernel.has_steps;
    if (context.allows(Optimisation::zeroing)) {
        store_zeros(kernel.symbols, launch, host);
        skip_zeroing(kernel.symbols, launch, host, context);
        runner.check("zeroing", kernel.host);
    }
    if (context.allows(Optimisation::combine) && context.allows(Optimisation::atomics)) {
        combine_atomics(kernel.symbols, launch, context);
        runner.check("combine", launch.general);
    }
    if (context.allows(Optimisation::few_slots)) {
        total_each_slot(kernel.symbols, launch, context.notes);
        runner.check("few_slots", launch.general);
    }
    const std::size_t first = program.launches.size();
    compile_with_alternatives(program, outlined, context);
    for (std::size_t i = first; i < program.launches.size(); ++i)
        program.launches[i].has_narrow_lanes = program.launches[first].has_narrow_lanes;
}

void compile_launches(Program& program, Context& context) {
    Kernel& kernel = program.kernel;
    const Runner runner(kernel, kernel.symbols, context);
    runner.run("privatise", privatise, kernel.host);
    const bool unfolds = context.allows(Optimisation::batches) && !context.options.oracle &&
                         std::ranges::any_of(launches_of(kernel.host), [&](const Op* launch) {
                             return gains_from_unfolding(kernel.symbols, *launch);
                         });
    kernel.has_steps |= unfolds;
    if (kernel.has_steps) relate_steps(kernel, context);
    if (unfolds) runner.run("batches", unfold_batches, kernel.host, std::ref(context.notes));
    if (kernel.has_steps) runner.run("lifetimes", mark_lifetimes, kernel.host);
    std::vector<Outlined> launches;
    stop_if_refused(context,
                    [&] { launches = outline(kernel.symbols, kernel.host, context.diagnostics); });
    for (Outlined& outlined : launches) {
        // What is said of a step's checks would only confuse.
        Context silent{context.options, context.diagnostics, context.trace};
        compile_launch(program, outlined,
                       outlined.launch.origin == Attribute(Origin::checks) ? silent : context);
    }
    if (program.launches.empty() || context.options.oracle) return;
    runner.check("grid", kernel.host);
    runner.run("fold", fold, kernel.host);
    if (!kernel.has_steps) return;
    runner.run("rows", share_rows, kernel.host, std::cref(program), std::ref(context.notes));
    defer_loads(program, context.options.exact);
    runner.check("deferred", kernel.host);
}

Kernel make_oracle(Kernel kernel, Context& context) {
    const Runner runner(kernel, kernel.symbols, context);
    if (kernel.has_steps) {
        promote_handles(runner, kernel.host);
        runner.run("arguments", separate_arguments, kernel.host);
        runner.run("numbers", number_arrays_at_run_time, kernel.host);
    }
    runner.run("pointers", resolve_pointers, kernel.host, ByAddress::none);
    runner.run("privatise", privatise, kernel.host);
    runner.run("serialise", serialise, kernel.host, kernel.has_steps);
    split(runner, kernel.host, Split::everything);
    return kernel;
}

void note_accesses(Program& program) {
    const Symbols& symbols = program.kernel.symbols;
    walk(program.kernel.host.body, [&](const Op& op) {
        if (op.has(Call::array_share)) program.read.insert(op.memory);
        if (!is_access(op)) return;
        for (const MemoryId memory : memories_behind(symbols, op.memory)) {
            if (op.code != Opcode::store) program.read.insert(memory);
            if (!is_write(op)) continue;
            const Memory& own = symbols.memory(memory);
            program.written.insert(memory);
            if (own.is_view) program.written.insert(own.aliases.begin(), own.aliases.end());
        }
    });
}

} // namespace

std::optional<Program> compile(Kernel kernel, Context& context) try {
    context.notes.add(kernel.where, Note::kernel, kernel.name);
    if (has_derivatives(kernel.host)) take_derivatives(kernel, context);
    Kernel unoptimised = context.options.oracle ? kernel : Kernel{};
    simplify(kernel, context);
    Program program{.kernel = kernel};
    name_memories(program.kernel, ByAddress::all, context);
    explain_choices(program.kernel, context.notes);
    note_accesses(program);

    // Lint compares the accesses to an array that is written, and so needs each to name it.
    if (count_ops(kernel.host.body, analysis::takes_pointer) > 0) {
        name_memories(kernel, ByAddress::unwritten, context);
    } else {
        kernel = program.kernel;
    }
    std::vector<Op*> launches = launches_of(kernel.host);
    std::erase_if(launches, [](const Op* launch) {
        return launch->has(Origin::aliased) || launch->has(Origin::derived);
    });
    stop_if_refused(context, [&] {
        for (const Op* launch : launches) lint(kernel.symbols, *launch, context.diagnostics);
    });
    compile_launches(program, context);
    // Only a kernel that can run can race.
    for (const Op* launch : launches) warn_of_races(kernel, *launch, context.diagnostics);

    if (context.options.oracle) {
        program.kernel = make_oracle(std::move(unoptimised), context);
        program.launches.clear();
        // The passes have added memories that the oracle lacks.
        std::erase_if(program.written, [&](MemoryId id) {
            return id.index >= std::ssize(program.kernel.symbols.memories);
        });
    }
    return program;
} catch (const Stop&) {
    return std::nullopt;
}

} // namespace bacon::passes
