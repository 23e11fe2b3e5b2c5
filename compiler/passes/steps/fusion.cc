#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"
#include "passes/steps/fuser.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Fusion {
  public:
    Fusion(Symbols& symbols, Function& host, Context& context)
        : symbols(symbols), host(host), context(context) {}

    /// Inlining that adds no work comes first, since merging siblings could stand in its way.
    void run(Region& region) {
        for (Op& op : region.ops) {
            if (op.code == Opcode::launch) continue;
            for (Region& inner : op.regions) run(inner);
        }
        while (inline_one(region, 0) || merge_two(region, false) ||
               inline_one(region, cost_of_storing) || merge_two(region, true)) {
        }
    }

  private:
    [[nodiscard]] static std::vector<std::size_t> steps_in(const Region& region) {
        std::vector<std::size_t> places;
        for (std::size_t place = 0; place < region.ops.size(); ++place) {
            const Op& op = region.ops[place];
            if (op.code == Opcode::launch && !op.has(Origin::checks)) places.push_back(place);
        }
        return places.size() > 1 ? places : decltype(places){};
    }

    /// Leaves only the checks of the launch at `place`.
    static void vacate(Region& region, std::size_t place, const std::optional<Op>& checks) {
        if (checks)
            region.ops[place] = *checks;
        else
            region.ops.erase(region.ops.begin() + static_cast<std::ptrdiff_t>(place));
    }

    bool inline_one(Region& region, double extra_work) {
        const Fuser fuser(symbols, host, region);
        // From the end, so that a chain has shrunk to one reader before its start is weighed.
        const std::vector<std::size_t> steps = steps_in(region);
        for (auto place = steps.rbegin(); place != steps.rend(); ++place) {
            const auto verdict = fuser.inlining(*place, extra_work);
            const auto* plan = std::get_if<Fuser::Inlining>(&verdict);
            if (plan == nullptr) continue;
            for (const std::size_t consumer : plan->consumers)
                inline_producer(symbols, plan->producer, region.ops[consumer]);
            for (const auto& [output, indices] : plan->producer.outputs) {
                context.notes.add(region.ops[*place].where, Note::inlined,
                                  symbols.memory(output).name);
                // Extents that no array can have are still an error.
                Op& declaration = region.ops[fuser.flow.arrays.at(output).declaration];
                declaration.code = Opcode::runtime;
                declaration.attribute = Call::call_check_extents;
            }
            vacate(region, *place, plan->checks);
            return true;
        }
        return false;
    }

    bool merge_two(Region& region, bool may_feed) {
        if (!context.allows(Optimisation::siblings)) return false;
        const Fuser fuser(symbols, host, region);
        const std::vector<std::size_t> steps = steps_in(region);
        for (auto second = steps.begin(); second != steps.end(); ++second) {
            for (auto first = std::reverse_iterator(second); first != steps.rend(); ++first) {
                const std::optional<Unchecked> sibling =
                    fuser.as_sibling(*first, *second, may_feed);
                if (!sibling) continue;
                Op& launch = region.ops[*second];
                context.notes.add(region.ops[*first].where, Note::sibling,
                                  std::to_string(launch.where.line));
                run_before(sibling->work, launch);

                vacate(region, *first, sibling->checks);
                return true;
            }
        }
        return false;
    }

    void run_before(const Function& work, Op& launch) {
        Builder builder(symbols);
        Function body{std::move(launch.regions.front()), launch.label};
        prepend(body.body,
                builder.region([&] { inline_region(builder, work.body, work.label, {}); }));
        fold(symbols, body);
        launch.regions.front() = std::move(body.body);
    }

    Symbols& symbols;
    Function& host;
    Context& context;
};

} // namespace

void fuse_steps(Symbols& symbols, Function& host, Context& context) {
    Fusion(symbols, host, context).run(host.body);
}

} // namespace bacon::passes
