// The passes over one launch, in their order.
#include "passes/launch_pipeline.hh"

#include "analysis/pictures.hh"
#include "passes/barriers/passes.hh"
#include "passes/functions/passes.hh"
#include "passes/launch_alternatives.hh"
#include "passes/prove/passes.hh"
#include "passes/reduce/on_device.hh"
#include "passes/runner.hh"
#include "passes/steps/footprints.hh"
#include "passes/steps/reach.hh"
#include "passes/tile/passes.hh"
#include "side_by_side.hh"

namespace bacon::passes {

using namespace ir;

namespace {

void tidy_counts(const Runner& runner, Function& code, const Context& context) {
    if (context.allows(Optimisation::counts) && runner.run("counts", narrow_counts, code))
        tidy(runner, code);
}

void vectorise(const Runner& runner, Function& tile, const Layout& layout, const Context& context) {
    if (runner.run("packets", fit_packets, tile, layout)) runner.run("fold", fold, tile);
    runner.run("narrow", narrow_scopes, tile);
    if (layout.axes() == 0) return void(runner.run("promote", promote, tile));
    runner.run("isolate", isolate, tile);
    split(runner, tile, Split::outside_per_lane);
    runner.run("refill", refill, tile);
    tidy(runner, tile);
    tidy_counts(runner, tile, context);
    if (layout.lanes > 1 && layout.tests_ends && context.allows(Optimisation::unroll) &&
        runner.run("unroll", unroll_short_paths, tile))
        tidy(runner, tile);
    if (runner.run("split_loops", split_loops, tile, layout)) tidy(runner, tile);
    if (layout.lanes > 1 && context.allows(Optimisation::inductions) &&
        runner.run("counters", share_counters, tile))
        tidy(runner, tile);
    if (layout.lanes > 1 && context.allows(Optimisation::spans) &&
        runner.run("spans", check_spans, tile, layout))
        tidy(runner, tile);
    if (layout.lanes > 1 && layout.tests_ends && context.allows(Optimisation::ends) &&
        runner.run("ends", test_ends, tile, layout))
        tidy(runner, tile);
    runner.run("mask", mask, tile);
    tidy(runner, tile);
    if (layout.lanes >= 8 && context.allows(Optimisation::reciprocals))
        runner.run("reciprocals", multiply_by_reciprocals, tile);
    if (layout.lanes > 1 && context.allows(Optimisation::narrow) &&
        runner.run("shorten", shorten_integers, tile))
        tidy(runner, tile);
    if (context.allows(Optimisation::coalesce)) runner.run("coalesce", coalesce, tile, layout);
    runner.run("jam", jam, tile, layout);
    if (context.allows(Optimisation::interleave))
        runner.run("interleave", interleave, tile, layout);
    runner.run("widen", widen, tile, layout);
    if (layout.lanes > 1) runner.run("prefetch", prefetch, tile);
}

/// Leaves only what OpenCL C has.
void lower(const Runner& runner, Variant& variant, int dividing_lanes) {
    Function& item = variant.work_item;
    runner.run("promote", promote, item);
    runner.run("maths", compute_maths_in_lanes, item, variant.lanes);
    runner.run("addresses", flatten_addresses, item);
    runner.run("guard", guard_arithmetic, item, dividing_lanes);
    runner.run("fold", fold, item);
    runner.run("hoist", hoist, item);
}

Variant build_variant(const Kernel& kernel, Plan plan, int number, Context& context) {
    plan.sums_in_doubles = number != simt;
    Variant variant{.symbols = kernel.symbols,
                    .lanes = plan.schedule.has_vectors() ? variant_lanes[number] : 1,
                    .tiling = plan.tiling_of(kernel.symbols, number)};
    const Runner runner(kernel, variant.symbols, context);
    Function& item = variant.work_item;
    const Vectorise in_lanes = [&](Function& tile, Layout layout) {
        layout.has_tables = plan.launch.has_tables;
        layout.has_windows = plan.launch.has_windows && layout.tests_ends;
        vectorise(runner, tile, layout, context);
    };
    item = build_work_item(variant.symbols, plan, number, in_lanes);
    runner.check("work_item", item);
    if (!plan.schedule.vectorises && variant.lanes > 1) {
        tidy(runner, item);
        tidy_counts(runner, item, context);
        runner.run("spread", spread_loops, item, variant.lanes, in_lanes,
                   context.allows(Optimisation::nests));
    }
    lower(runner, variant,
          context.allows(Optimisation::builtins) && plan.launch.group.empty() ? variant.lanes : 1);
    return variant;
}

struct Variants {
    std::vector<Variant> usual;
    std::map<int, Variant> with_long_vectors;
};

Variants build_variants(const Kernel& kernel, const Plan& plan, Context& context) {
    const int count = plan.schedule.has_vectors() ? 4 : 2;
    Variants made{std::vector<Variant>(count)};
    std::vector<Variant*> all;
    std::vector<std::function<void()>> jobs;
    const auto add = [&](Variant& variant, int number, const Plan& own) {
        all.push_back(&variant);
        jobs.emplace_back(
            [&, number, own] { variant = build_variant(kernel, own, number, context); });
    };
    for (int number = 0; number < count; ++number) add(made.usual[number], number, plan);
    for (int number = simd8; number < count && plan.schedule.has_long_vectors; ++number) {
        Plan longer = plan;
        longer.long_lanes = 4 * variant_lanes[number];
        add(made.with_long_vectors[variant_lanes[number]], count - 1, longer);
    }
    if (context.options.print_after.empty()) {
        run_side_by_side(jobs);
    } else {
        for (const auto& job : jobs) job();
    }
    // This pass alone adds notes, and so they take turns at it.
    for (Variant* variant : context.allows(Optimisation::functions) ? all : decltype(all){}) {
        Runner(kernel, variant->symbols, context)
            .run("functions", make_functions, variant->work_item,
                 FunctionSettings{.lanes = variant->lanes}, std::ref(context.notes));
    }
    return made;
}

/// As in the gradient of a filter, which also has no checks.
bool has_loops_in_lanes(const Launch& launch) {
    return count_ops(launch.general.body, [](const Op& op) { return op.has(LoopMode::spread); }) >
           0;
}

/// Takes one launch from its simplified body to its variants.
class LaunchCompiler {
  public:
    LaunchCompiler(Program& program, Outlined& outlined, Context& context)
        : program(program), symbols(program.kernel.symbols), launch(outlined.launch),
          host(outlined.host), context(context), runner(program.kernel, symbols, context) {}

    CompiledLaunch run() {
        stop_if_refused(context, [&] { separate_from_host(); });
        if (context.options.oracle) return {};
        Region footprints = footprints_for_ranks();
        prepare_bodies();
        launch.has_tables = context.allows(Optimisation::tables);
        launch.has_windows = context.allows(Optimisation::windows);
        launch.is_lost_in_a_fault = std::ranges::none_of(
            program.written, [&](MemoryId id) { return symbols.memory(id).parameter >= 0; });
        schedule = choose(symbols, launch, reductions, context);
        mark_loops(launch, schedule);
        launch.fast_copies = schedule.vectors_in_largest_tile();
        done("choose");
        if (!schedule.vectorises) tune_scalar_loops();
        if (!launch.group.empty()) {
            cut_at_barriers(symbols, launch, context);
            done("barriers");
        }
        Grid grid = cut_range(symbols, launch, schedule, host);
        std::vector<CompiledLaunch> merge = finish_reductions(grid);
        std::ranges::move(footprints.ops, std::back_inserter(host.before));
        std::map<Value, Role> roles;
        if (may_fuse()) describe_reach(symbols, launch, host, roles);
        if (launch.is_one_of_many) add_roles(grid, roles);

        const Plan plan{launch, reductions, schedule, grid};
        auto [variants, long_variants] = build_variants(program.kernel, plan, context);
        CompiledLaunch compiled =
            finish_launch(plan, std::move(variants), std::move(long_variants), specialised, host);
        compiled.roles = std::move(roles);
        compiled.merge = std::move(merge);
        return compiled;
    }

    Schedule schedule;

  private:
    [[nodiscard]] bool may_fuse() const {
        return launch.is_one_of_many && launch.group.empty() &&
               context.allows(Optimisation::fusion) && context.allows(Optimisation::line_buffers);
    }

    [[nodiscard]] Region footprints_for_ranks() {
        if (!launch.is_one_of_many || launch.needs_one_rank) return {};
        Targets targets;
        for (const Reduction& reduction : reductions) targets[reduction.copies] = reduction.target;
        return find_footprints(program, symbols, launch, targets, context.notes);
    }

    /// Gives the launch that merges their copies on a device, if there are any.
    [[nodiscard]] std::vector<CompiledLaunch> finish_reductions(Grid& grid) {
        if (reductions.empty()) return {};
        find_totals(symbols, launch, reductions);
        Builder b(symbols);
        b.extend(host.before, [&] { grid.strides = b.call(Call::grid_strides, {}, Scalar::i32); });
        symbols.names[grid.strides] = "strides";
        combine_reductions(symbols, reductions, host);
        CompiledLaunch merge = merge_on_device(symbols, launch, reductions, host);
        Variant& variant = merge.variants.front();
        const Runner own(program.kernel, variant.symbols, context);
        own.check("merge", variant.work_item);
        lower(own, variant, 1);
        return {std::move(merge)};
    }

    void separate_from_host() {
        if (context.allows(Optimisation::flat) && !context.options.oracle) {
            unflatten(symbols, launch, host, context);
            done("unflatten");
        }
        launch.needs_one_rank = has_global_atomics(symbols, launch, context);
        reductions = lower_reductions(symbols, launch, host, context);
        done("reductions");
        launch.keeps_its_cut =
            context.options.exact && std::ranges::any_of(reductions, &Reduction::depends_on_order);
        capture(symbols, launch, host);
        done("capture");
        specialised = specialise(symbols, launch, host, context);
        done("specialise");
    }

    void prepare_bodies() {
        if (multiplies_out_powers(context) && !launch.is_one_of_many) {
            multiply_out_powers(symbols, launch.general, context);
            done("powers");
        }
        if (!launch.group.empty()) {
            place_members(symbols, launch);
            done("members");
        }
        tidy(runner, launch.general);
        if (context.allows(Optimisation::unroll) &&
            analysis::loop_over_channels(symbols, launch.general.body) != nullptr &&
            runner.run("unroll", unroll, launch.general))
            tidy(runner, launch.general);
        // A counter has to be found before it can be turned round.
        for (int round = 0; round < 2 && context.allows(Optimisation::inductions) &&
                            runner.run("loop_tests", simplify_loop_tests, launch.general);
             ++round)
            tidy(runner, launch.general);
        if (context.allows(Optimisation::inductions) &&
            runner.run("inductions", replace_inductions, launch.general))
            tidy(runner, launch.general);
        if (context.allows(Optimisation::thread) &&
            runner.run("thread", thread_branches, launch.general))
            tidy(runner, launch.general);
        if (!context.allows(Optimisation::prove) || has_loops_in_lanes(launch)) return;
        const Notes notes = context.notes;
        const std::size_t host_ops = host.before.size();
        make_fast_body();
        if (!launch.fast || !context.allows(Optimisation::one_body) ||
            is_worth_two_bodies(symbols, launch))
            return;
        launch.fast.reset();
        launch.versions.clear();
        launch.row_extents.clear();
        host.before.resize(host_ops);
        context.notes = notes;
        context.notes.add(launch.where, Note::one_body);
    }

    void make_fast_body() {
        find_interior(symbols, launch, host, context);
        if (!launch.fast) return;
        done("interior");
        if (context.allows(Optimisation::diagonals) &&
            runner.run("diagonals", cut_at_diagonals, *launch.fast))
            tidy(runner, *launch.fast);
        prove(symbols, launch, host, context);
        done("prove");
        if (context.allows(Optimisation::plain_loops) &&
            runner.run("plain_loops", run_plain_loops_ahead, *launch.fast))
            tidy(runner, *launch.fast);
        // In an alternative, a check was a way out of its loop.
        while (launch.shape == Launch::Shape::short_periods &&
               context.allows(Optimisation::unroll) &&
               runner.run("unroll", unroll_windows, *launch.fast))
            tidy(runner, *launch.fast);
        // One look-up may give the index of the next.
        while (context.allows(Optimisation::lift) &&
               lift_loads(symbols, launch, host, context.notes)) {
            done("lift");
            tidy(runner, *launch.fast);
        }
        if (context.allows(Optimisation::search) && runner.run("carry", carry_loads, *launch.fast))
            tidy(runner, *launch.fast);
        if (context.allows(Optimisation::forward) &&
            runner.run("forward", forward_stores, *launch.fast))
            tidy(runner, *launch.fast);
        if (context.allows(Optimisation::forward) &&
            runner.run("recurrences", carry_recurrences, *launch.fast))
            tidy(runner, *launch.fast);
        if (context.allows(Optimisation::nests) && join_nests(symbols, launch, host)) {
            done("nests");
            tidy(runner, *launch.fast);
        }
        set_atomics_aside(symbols, launch, host);
        if (launch.shape == Launch::Shape::short_rows) {
            join_by_dividing(symbols, launch);
            tidy(runner, *launch.fast);
        } else if (launch.shape != Launch::Shape::few_columns &&
                   context.allows(Optimisation::join) && context.allows(Optimisation::small)) {
            find_adjoining_rows(symbols, launch);
        }
        if (context.allows(Optimisation::channels) && launch.row_extents.empty()) {
            guess_short_axes(symbols, launch, host, context);
            done("channels");
        }
        if (context.allows(Optimisation::blend)) find_sole_writers(symbols, launch, context);
        if (!context.allows(Optimisation::accumulate)) return;
        accumulate(symbols, launch, context);
        done("accumulate");
    }

    void tune_scalar_loops() {
        if (context.allows(Optimisation::unfuse)) {
            runner.run("unfuse", unfuse_totals, launch.general);
            if (launch.fast) runner.run("unfuse", unfuse_totals, *launch.fast);
            for (Launch::Version& version : launch.versions)
                runner.run("unfuse", unfuse_totals, version.body);
        }
        if (launch.fast && context.allows(Optimisation::spans) &&
            runner.run("spans", check_before_loops, *launch.fast))
            tidy(runner, *launch.fast);
    }

    void done(PassName pass) const { runner.check(pass, launch.fast_or_general()); }

    const Program& program;
    Symbols& symbols;
    Launch& launch;
    Host& host;
    Context& context;
    Runner runner;
    Reductions reductions;
    Values specialised;
};

} // namespace

void compile_with_alternatives(Program& program, Outlined outlined, Context& context) {
    Symbols& symbols = program.kernel.symbols;
    const bool is_written = outlined.launch.number < 0;
    const Label block = enclose(symbols, outlined.launch, static_cast<int>(program.launches.size()),
                                program.kernel.host);
    if (has_loops_in_lanes(outlined.launch)) outlined.launch.shape = Launch::Shape::few_instances;
    const std::optional<Alternative> for_other_tables =
        is_written && !context.options.oracle && context.allows(Optimisation::tables)
            ? assume_whole_tables(symbols, outlined.launch, context.notes)
            : std::nullopt;
    const Outlined original = outlined;
    LaunchCompiler compiler(program, outlined, context);
    program.launches.push_back(compiler.run());

    std::vector<Alternative> others;
    if (!context.options.oracle && original.launch.shape == Launch::Shape::any &&
        !contains(original.launch.general.body, Opcode::print))
        others = alternatives_to(symbols, original, is_written, outlined.launch, compiler.schedule,
                                 context);
    // The host tries the last one first.
    if (for_other_tables) others.push_back(*for_other_tables);
    for (Alternative& other : others) {
        if (symbols.integer(other.is_better) == 0) continue;
        other.launch.number = static_cast<int>(program.launches.size());
        if (other.launch.shape == Launch::Shape::known_values)
            use_known_values(symbols, other.launch.general, other.launch.known,
                             context.allows(Optimisation::unroll));
        tidy(Runner(program.kernel, symbols, context), other.launch.general);
        Options options = context.options;
        if (other.without) options.disabled.insert(*other.without);
        Context own{options, context.diagnostics, context.trace};
        compile_with_alternatives(program,
                                  {other.launch, offer(symbols, other, original.host, block)}, own);
    }
}

} // namespace bacon::passes
