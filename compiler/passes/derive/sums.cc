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
        for (Scatter& other : scatters) {
            if (Gather::go_together(other, *own) && other.variables == own->variables &&
                other.indices == own->indices)
                return other.sums.push_back(&sum);
        }
        scatters.push_back(*own);
    }

    void enrol(const Scatter& scatter) {
        for (Gather& gather : gathers)
            if (Gather::go_together(*gather.scatters.front(), scatter))
                return gather.scatters.push_back(&scatter);
        gathers.push_back({{&scatter}});
    }

    /// Before the launch, a gather can read the adjoints that the launch clears. But its own sums
    /// must not be among those.
    void schedule(Gather& gather) {
        const MemoryId target = gather.scatters.front()->sums.front()->memory;
        const auto suits = [&](Slice::Time time) {
            return [&, time](const Scatter* scatter) {
                return Slice(symbols, launch, accesses, *scatter, time).is_possible;
            };
        };
        if (accesses.all(target, Opcode::reduce) != accesses.by_memory.at(target) ||
            !std::ranges::all_of(gather.scatters, suits(Slice::Time::before))) {
            gather.time = Slice::Time::after;
            std::erase_if(gather.scatters, std::not_fn(suits(Slice::Time::after)));
        }
        for (const Scatter* scatter : gather.scatters) {
            gather.slices.emplace_back(symbols, launch, accesses, *scatter, gather.time);
            for (const Op* sum : scatter->sums) gathered.insert(sum->label);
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
                for (const Value value : slice.saved) make_room_for(value);
        const auto emit_gathers = [&](Slice::Time time) {
            for (const Gather& gather : planner.gathers)
                if (gather.time == time) gather.emit(*this, planner.accesses, sizes, saved);
        };
        emit_gathers(Slice::Time::before);
        plan = &planner;
        keep(launch);
        plan = nullptr;
        emit_gathers(Slice::Time::after);
    }

    void make_room_for(Value value) {
        if (saved.arrays.contains(value)) return;
        saved.arrays[value] = symbols.add({.name = "terms",
                                           .space = Space::global,
                                           .element_bytes = bytes_for(type(value)),
                                           .rank = static_cast<int>(sizes.size()),
                                           .where = where});
        declare(saved.arrays.at(value), saved.extents);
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
