// for (samples) { before; for (bounces) { bounce; } after; }    becomes
// for (;;) { if (fresh) before; bounce; if (the bounces have ended) { after; fresh = true; } }
#include "ir/cells.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

bool is_refilled(const Op& op) { return op.has(LoopMode::refilled); }

class Refiller : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    /// The two loops being merged.
    struct Merge {
        Label next_trip;
        Cells is_fresh;
        std::map<Label, Cells> carried;
        std::vector<Cells> kept; ///< For each region on the way in, what its first ops computed.
        std::size_t depth = 0;
        const Op* outer = nullptr;
    };

    void visit(Op op) override {
        if (op.has(LoopMode::refills) && merge == nullptr) {
            if (count_ops(op, is_refilled) == 1) return merge_loops(std::move(op));
        }
        if (op.code == Opcode::repeat && merge != nullptr && merge->carried.contains(op.label)) {
            merge->carried.at(op.label).set(op.operands);
            merge->is_fresh.set({boolean(op.label == merge->outer->label)});
            return exit(merge->next_trip);
        }
        keep(std::move(op));
    }

    [[nodiscard]] static std::size_t way_in(const Region& region) {
        return std::ranges::find_if(region.ops,
                                    [](const Op& op) { return count_ops(op, is_refilled) > 0; }) -
               region.ops.begin();
    }

    void declare_cells(const Region& region) {
        const std::size_t at = way_in(region);
        if (at == region.ops.size()) return;
        Values computed;
        for (std::size_t i = 0; i < at; ++i)
            std::ranges::copy(region.ops[i].results, std::back_inserter(computed));
        merge->kept.emplace_back(*this, computed);
        const Op& next = region.ops[at];
        if (is_refilled(next)) merge->carried[next.label] = Cells(*this, next.operands);
        for (const Region& inner : next.regions) declare_cells(inner);
    }

    void merge_loops(Op outer) {
        Region body = std::move(outer.regions.front());
        Merge state{.is_fresh = Cells(*this, {boolean(true)}), .outer = &outer};
        merge = &state;
        state.is_fresh.set({boolean(true)});
        const Cells& counters = state.carried[outer.label] = Cells(*this, outer.operands);
        counters.set(std::exchange(outer.operands, {}));
        declare_cells(body);
        outer.regions.front() = region([&] {
            block([&](Label next_trip) {
                state.next_trip = next_trip;
                replace(body.parameters, counters.get());
                enter(std::move(body));
                return Values{};
            });
            append({.code = Opcode::repeat, .label = outer.label});
        });
        merge = nullptr;
        append(std::move(outer));
    }

    void enter(Region region) {
        const auto at = region.ops.begin() + static_cast<long>(way_in(region));
        if (at == region.ops.end()) return splice(std::move(region.ops));
        const Cells& kept = merge->kept[merge->depth++];
        Values computed;
        for (auto op = region.ops.begin(); op != at; ++op)
            std::ranges::copy(op->results, std::back_inserter(computed));
        Op next = std::move(*at);
        when(merge->is_fresh.only(), [&] {
            splice({std::move_iterator(region.ops.begin()), std::move_iterator(at)});
            kept.set(computed);
            if (!is_refilled(next)) return;
            for (Value& first : next.operands) first = current(first);
            merge->carried.at(next.label).set(std::exchange(next.operands, {}));
        });
        replace(computed, kept.get());
        for (Value& condition : next.operands) condition = current(condition);
        if (is_refilled(next)) {
            next.code = Opcode::block;
            next.attribute = {};
            replace(next.regions.front().parameters, merge->carried.at(next.label).get());
        }
        for (Region& inner : next.regions)
            inner = Builder::region([&] { enter(std::move(inner)); });
        append(std::move(next));
        splice({std::move_iterator(at + 1), std::move_iterator(region.ops.end())});
    }

    Merge* merge = nullptr;
};

} // namespace

void refill(Symbols& symbols, Function& function) {
    if (count_ops(function.body, is_refilled) > 0) Refiller(symbols).run(function.body);
}

} // namespace bacon::passes
