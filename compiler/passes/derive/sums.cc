// Decides how each sum of a reversed launch reaches its array.
#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "passes/derive/gather.hh"
#include "passes/derive/stages.hh"

#include <list>

namespace bacon::passes::derive {
namespace {

/// What becomes of one launch's sums. Those that it leaves out stay a `@reduce`.
class SumPlanner {
  public:
    SumPlanner(const Symbols& symbols, const Op& launch, const Definitions& host,
               const Reversal& reversal)
        : accesses(symbols, launch), symbols(symbols), launch(launch) {
        if (accesses.folding && !is_multiple(host, launch.operands[2], accesses.folding->deep))
            accesses.folding.reset();
        for (const auto& [memory, all] : accesses.by_memory) {
            const Accesses::List sums = accesses.all(memory, Opcode::reduce);
            if (sums.empty() || !reversal.adjoints.contains(memory) ||
                symbols.memory(memory).space != Space::global)
                continue;
            if (accesses.are_apart(all) && accesses.all(memory, Opcode::load).empty()) {
                for (const Op* sum : sums) plain.insert(sum->label);
                continue;
            }
            for (const Op* sum : sums) enrol(*sum);
        }
        for (const Scatter& scatter : scatters) enrol(scatter);
        for (Gather& gather : gathers) schedule(gather);
        std::erase_if(gathers, [](const Gather& gather) { return gather.scatters.empty(); });
    }

    Accesses accesses;
    std::set<Label> plain, gathered;
    std::vector<Gather> gathers;

  private:
    /// Whether a size that is above zero is a multiple of `factor`.
    [[nodiscard]] bool is_multiple(const Definitions& host, Value size, Value factor) const {
        if (symbols.integer(factor) > 0 && symbols.integer(size))
            return *symbols.integer(size) % *symbols.integer(factor) == 0;
        const Op* op = host.of(size);
        if (size == factor || op == nullptr) return size == factor;
        const auto has_factor = [&](Value operand) { return is_multiple(host, operand, factor); };
        if (op->code == Opcode::multiply) return std::ranges::any_of(op->operands, has_factor);
        const bool keeps_it =
            op->code == Opcode::convert ||
            (op->code == Opcode::maximum && symbols.integer(op->operands[1]) == 0);
        return keeps_it && has_factor(op->operands[0]);
    }

    void enrol(const Op& sum) {
        const std::optional<Scatter> own = scatter_of(symbols, launch, accesses, sum);
        if (!own) return;
        for (Scatter& other : scatters)
            if (can_join(*own, other)) return other.sums.push_back(own->sums.front());
        scatters.push_back(*own);
    }

    /// Sums to other elements share a gather only where it loops, since they then share its work.
    [[nodiscard]] bool can_join(const Scatter& single, const Scatter& other) const {
        const Sum& sum = single.sums.front();
        const auto lines_up = [&](const Sum& own) { return own.lines_up_with(sum); };
        const auto is_same_element = [&](const Sum& own) {
            return own.op->memory == sum.op->memory && own.fixed == sum.fixed;
        };
        if (other.variables != single.variables || other.indices != single.indices ||
            !std::ranges::all_of(other.sums, lines_up))
            return false;
        return std::ranges::any_of(other.sums, is_same_element) ||
               (single.has_free_variables() && can_run(single, Slice::Time::after) &&
                can_run(other, Slice::Time::after));
    }

    /// Before the launch, a gather can read the adjoints that the launch clears. But its own sums
    /// must not be among those.
    [[nodiscard]] bool can_run(const Scatter& scatter, Slice::Time time) const {
        const auto is_only_summed = [&](const Sum& sum) {
            const MemoryId target = sum.op->memory;
            return accesses.all(target, Opcode::reduce) == accesses.by_memory.at(target);
        };
        return (time == Slice::Time::after || std::ranges::all_of(scatter.sums, is_only_summed)) &&
               Slice(symbols, launch, accesses, scatter, time).is_possible;
    }

    void enrol(const Scatter& scatter) {
        const bool runs_alone = is_correlation(accesses, scatter);
        for (Gather& gather : gathers)
            if (!runs_alone && !gather.is_correlation && gather.has_room_for(scatter))
                return gather.scatters.push_back(&scatter);
        gathers.push_back({.scatters = {&scatter}, .is_correlation = runs_alone});
    }

    void schedule(Gather& gather) {
        const auto suits = [&](Slice::Time time) {
            return [&, time](const Scatter* scatter) { return can_run(*scatter, time); };
        };
        if (!std::ranges::all_of(gather.scatters, suits(Slice::Time::before))) {
            gather.time = Slice::Time::after;
            std::erase_if(gather.scatters, std::not_fn(suits(Slice::Time::after)));
        }
        for (const Scatter* scatter : gather.scatters) {
            gather.slices.emplace_back(symbols, launch, accesses, *scatter, gather.time);
            for (const Sum& sum : scatter->sums) gathered.insert(sum.op->label);
        }
    }

    const Symbols& symbols;
    const Op& launch;
    std::list<Scatter> scatters;
};

class SumRewriter : public Rewriter {
  public:
    SumRewriter(Symbols& symbols, const Function& host, const Reversal& reversal, Notes& notes)
        : Rewriter(symbols), before(host.body), definitions(before), reversal(reversal),
          notes(notes) {}

  private:
    void visit(Op op) override {
        if (op.has(Origin::derived) && contains(op, Opcode::reduce)) return visit_launch(op);
        if (plan == nullptr) return keep(std::move(op));
        const Values results = op.results;
        if (op.code == Opcode::reduce) explain(op);
        if (op.code == Opcode::reduce && plan->plain.contains(op.label)) {
            for (std::size_t i = 0; i < op.offsets.size(); ++i)
                add_into(*this, displaced(*this, address_of(op), op.offsets[i]), data_of(op)[i]);
        } else if (op.code != Opcode::reduce || !plan->gathered.contains(op.label)) {
            keep(std::move(op));
        }
        for (const Value result : results) {
            if (!saved.arrays.contains(result)) continue;
            Values point;
            for (int which = static_cast<int>(sizes.size()) - 1; which >= 0; --which)
                point.push_back(axis(std::min(which, 2)));
            if (const auto& folding = plan->accesses.folding) {
                point = {divide(point[1], folding->deep),
                         apply(Opcode::remainder, {point[1], folding->deep}), point[2], point[3]};
            }
            store(saved.place(*this, result, point), result);
        }
    }

    void explain(const Op& sum) {
        const std::string& name = symbols.memory(sum.memory).name;
        const auto varies = [&](Value index) { return !plan->accesses.is_invariant(index); };
        if (plan->gathered.contains(sum.label))
            notes.add(sum.where, Note::derivative_gathered, name);
        else if (reversal.adjoints.contains(sum.memory) && !plan->plain.contains(sum.label) &&
                 std::ranges::any_of(address_of(sum).indices, varies))
            notes.add(sum.where, Note::derivative_scattered, name);
    }

    void visit_launch(const Op& launch) {
        const SumPlanner planner(symbols, launch, definitions, reversal);
        sizes = range_of(launch);
        if (const auto& folding = planner.accesses.folding) {
            sizes.push_back(divide(sizes.back(), folding->deep));
            sizes[2] = folding->deep;
        }
        saved = {.extents = {sizes.rbegin(), sizes.rend()}};
        for (Value& extent : saved.extents) extent = maximum(extent, integer(0));
        for (const Gather& gather : planner.gathers)
            for (const Slice& slice : gather.slices)
                for (const Value value : slice.saved) saved.add(*this, value);
        const auto emit_gathers = [&](Slice::Time time) {
            Source source(*this, planner.accesses, sizes, saved);
            for (const Gather& gather : planner.gathers) {
                if (gather.time != time) continue;
                if (gather.is_correlation)
                    emit_correlation(*this, source, *gather.scatters.front(),
                                     gather.slices.front());
                else
                    gather.emit(*this, source);
            }
        };
        emit_gathers(Slice::Time::before);
        plan = &planner;
        keep(launch);
        plan = nullptr;
        emit_gathers(Slice::Time::after);
    }

    Region before;
    Definitions definitions;
    const Reversal& reversal;
    Notes& notes;
    const SumPlanner* plan = nullptr; ///< Inside its launch.
    Values sizes;
    SavedValues saved;
};

} // namespace

void gather_sums(Symbols& symbols, Function& host, const Reversal& reversal, Notes& notes) {
    SumRewriter(symbols, host, reversal, notes).run(host.body);
}

} // namespace bacon::passes::derive
