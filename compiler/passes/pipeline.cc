// The passes, in their order.
#include "passes/pipeline.hh"

#include "ir/text.hh"
#include "ir/verify.hh"
#include "messages/diagnostics.hh"
#include "passes/launch.hh"
#include "passes/pass_names.hh"
#include "passes/races.hh"
#include "passes/scalar.hh"
#include "passes/serialise.hh"
#include "passes/stage.hh"
#include "passes/variant.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int most_simplifications = 8;

/// Thrown once an error has been reported.
struct Stop {};

void stop_if_refused(const Context& context, const std::function<void()>& passes) {
    const int before = context.diagnostics.refusals();
    passes();
    if (context.diagnostics.refusals() > before) throw Stop{};
}

class Pipeline {
  public:
    Pipeline(Kernel& kernel, Context& context) : kernel(kernel), context(context) {}

    void simplify() {
        check("lower");
        run("scalarise", [](Kernel& k) { split_vectors(k, Split::narrow_arithmetic); });
        run("promote", promote);
        run("contract",
            [&](Kernel& k) { contract(k, !context.options.exact && context.allows("fuse")); });
        // Promoting a variable may reveal where a pointer points or how long a loop runs, and
        // knowing either may let more variables be promoted.
        for (int round = 0; round < most_simplifications; ++round) {
            tidy();
            bool changed = false;
            run("pointers", [&](Kernel& k) { changed = resolve_known_pointers(k); });
            if (changed) run("prune", prune);
            if (!changed && context.allows("unroll"))
                run("unroll", [&](Kernel& k) { changed = unroll(k); });
            if (!changed) break;
            run("fold", fold);
        }
        run("pointers", resolve_pointers);
        run("fold", fold);
        split(Split::host);
        tidy();
    }

    void plan_launch(Plan& plan, Values& specialised) {
        if (context.allows("zeroing")) run("zeroing", skip_zeroing, plan);
        run("atomics", find_atomics, plan);
        run("reductions", lower_reductions, plan);
        run("capture", capture, plan);
        run(
            "specialise",
            [&](Kernel&, Plan&, Context&) { specialised = specialise(kernel, plan, context); },
            plan);
        if (!context.options.exact && context.allows("builtins"))
            run("powers", multiply_out_powers, plan);
        if (!plan.group.empty()) run("members", place_members, plan);
        as_kernel(kernel, plan.general, plan.label, [&] { tidy(); });
        if (context.allows("prove")) run("interior", find_interior, plan);
        run("prove", prove, plan);
        if (context.allows("accumulate")) run("accumulate", accumulate, plan);
        run("choose", choose, plan);
        run("operands", find_operands, plan);
        run("stage", plan_staging, plan);
        if (!plan.group.empty()) run("barriers", cut_at_barriers, plan);
        run("grid", cut_range, plan);
        run("combine", combine_reductions, plan);
    }

    void build_variant(const Plan& plan, int variant) {
        tile(kernel, plan, variant, [&](Region& nest, Label label, const Layout& layout) {
            as_kernel(kernel, nest, label, [&] { vectorise(layout); });
        });
        check("tile");
        const int lanes = plan.schedule.vectorises ? variant_lanes[variant] : 1;
        run("maths", [&](Kernel& k) { compute_maths_in_lanes(k, lanes); });
        run("addresses", flatten_addresses);
        run("guard", guard_arithmetic);
        run("fold", fold);
        run("hoist", hoist);
    }

    void make_oracle() {
        run("pointers", resolve_pointers);
        run("privatise", privatise);
        run("serialise", serialise);
        split(Split::everything);
    }

    void run(PassName name, const std::function<void(Kernel&)>& pass) {
        pass(kernel);
        check(name);
    }

  private:
    void vectorise(const Layout& layout) {
        if (layout.axes() == 0) return run("promote", promote);
        run("isolate", isolate);
        split(Split::outside_per_lane);
        run("refill", refill);
        tidy();
        run("mask", mask);
        tidy();
        run("jam", [&](Kernel& k) { jam(k, layout); });
        run("widen", [&](Kernel& k) { widen(k, layout); });
    }

    void split(Split which) {
        run("scalarise", [&](Kernel& k) { split_vectors(k, which); });
        // Or folding would reuse, in a region that keeps its vectors, those left unused outside it.
        run("prune", prune);
    }

    void tidy() {
        run("promote", promote);
        run("fold", fold);
        run("hoist", hoist);
    }

    void run(PassName name, const std::function<void(Kernel&, Plan&, Context&)>& pass, Plan& plan) {
        pass(kernel, plan, context);
        as_kernel(kernel, plan.fast ? *plan.fast : plan.general, plan.label, [&] { check(name); });
    }

    void check(PassName pass) {
        const bool prints = context.options.print_after == pass.text;
        if (!prints && !context.options.verify) return;
        // What a body takes from the host counts as its parameters.
        const std::set<Value> free = free_values(kernel, kernel.body);
        kernel.body.parameters.assign(free.begin(), free.end());
        if (prints) fmt::print(stderr, "{}", to_text(kernel));
        const auto flaw = find_flaw(kernel);
        kernel.body.parameters.clear();
        if (!flaw) return;
        context.diagnostics.report(kernel.where, Message::broken_ir, pass.text, *flaw);
        throw Stop{};
    }

    Kernel& kernel;
    Context& context;
};

void note_accesses(const Region& region, Program& program) {
    walk(region, [&](const Op& op) {
        if (is_write(op)) program.written.insert(op.memory);
        if (is_access(op) && op.code != Opcode::store) program.read.insert(op.memory);
    });
}

/// Puts the plan's host code around the launch.
void close_plan(Region& region, Plan& plan, const Values& scalars) {
    for (Op& op : region.ops) {
        for (Region& inner : op.regions) close_plan(inner, plan, scalars);
    }
    auto launch = std::ranges::find(region.ops, Opcode::launch, &Op::code);
    if (launch == region.ops.end()) return;
    launch->operands = scalars;
    launch = region.ops.insert(launch + 1, plan.after.begin(), plan.after.end()) - 1;
    region.ops.insert(launch, plan.before.begin(), plan.before.end());
}

void compile_launch(Program& program, Context& context) {
    Kernel& kernel = program.host;
    Pipeline pipeline(kernel, context);
    pipeline.run("privatise", privatise);
    Plan& plan = program.plan.emplace(open_plan(kernel, *find_launch(kernel)));
    stop_if_refused(context, [&] { pipeline.plan_launch(plan, program.specialised); });

    if (context.options.oracle) return;
    std::set<Value> arguments;
    const int variants = plan.schedule.vectorises ? 4 : 2;
    for (int variant = 0; variant < variants; ++variant) {
        Kernel& device = program.variants[variant].emplace(kernel);
        Pipeline(device, context).build_variant(plan, variant);
        arguments.merge(free_values(device, device.body));
    }
    arguments.erase(plan.is_packing);
    for (const Value fixed : program.specialised) arguments.erase(fixed);
    program.arguments.assign(arguments.begin(), arguments.end());
    Values scalars = program.specialised;
    scalars.insert(scalars.end(), arguments.begin(), arguments.end());
    close_plan(kernel.body, plan, scalars);
    pipeline.run("fold", fold);
}

} // namespace

std::optional<Program> compile(Kernel kernel, Context& context) try {
    Kernel oracle = context.options.oracle ? kernel : Kernel{};
    Program program{.host = std::move(kernel)};
    Pipeline(program.host, context).simplify();
    note_accesses(program.host.body, program);
    if (const Op* launch = find_launch(program.host)) {
        program.rank = launch->rank;
        stop_if_refused(context, [&] { lint(program.host, *launch, context); });

        Kernel simplified = program.host;
        compile_launch(program, context);
        warn_of_races(simplified, context.diagnostics); // Only a kernel that can run can race.
    }
    if (!context.options.oracle) return program;
    Pipeline(oracle, context).make_oracle();
    return Program{.host = std::move(oracle),
                   .read = program.read,
                   .written = program.written,
                   .rank = program.rank};
} catch (const Stop&) {
    return std::nullopt;
}

} // namespace bacon::passes
