#include "passes/reduce/neighbours.hh"

#include "analysis/loops.hh"
#include "ir/access.hh"

#include <bit>

namespace bacon::passes {

using namespace ir;

namespace {

/// As many doubles fill a register of AVX2.
constexpr std::size_t widest_update = 4;

class RunFinder {
  public:
    RunFinder(const Symbols& symbols, const Region& body, const Reductions& reductions,
              const std::set<Label>& candidates, bool passes_checks)
        : strides(symbols, body), reductions(reductions), candidates(candidates),
          passes_checks(passes_checks) {}

    std::vector<NeighbouringUpdates> runs;

    void visit(const Region& region) {
        std::size_t first_open = runs.size();
        for (const Op& op : region.ops) {
            if (op.code == Opcode::reduce) {
                if (is_plain_sum(op)) enrol(op, first_open);
            } else if (!is_pure(op) && op.code != Opcode::load &&
                       !(passes_checks && is_check(op))) {
                for (const Region& inner : op.regions) visit(inner);
                first_open = runs.size();
            }
        }
    }

  private:
    [[nodiscard]] static bool is_check(const Op& op) {
        const auto side = analysis::leaving_side(op);
        return side && op.regions[*side].ops.back().code == Opcode::fault &&
               count_ops(op, is_write) == 0 && !analysis::is_escaped(op);
    }

    [[nodiscard]] bool is_plain_sum(const Op& reduce) const {
        const Reduction& reduction = reduction_of(reductions, reduce);
        return candidates.contains(reduce.label) && reduction.in_doubles.is_sum_of_one_type() &&
               reduction.in_doubles.bytes() == reduction.bytes();
    }

    [[nodiscard]] bool is_next_after(const Op& higher, const Op& lower) const {
        const analysis::Linear gap = strides.difference(address_of(higher).indices.front(),
                                                        address_of(lower).indices.front());
        return higher.memory == lower.memory && gap.is_constant() && gap.constant == 1;
    }

    void enrol(const Op& reduce, std::size_t first_open) {
        statements[reduce.label] = &reduce;
        for (NeighbouringUpdates& run : std::span(runs).subspan(first_open)) {
            const bool goes_first = is_next_after(*statements.at(run.by_slot.front()), reduce);
            if (!goes_first && !is_next_after(reduce, *statements.at(run.by_slot.back()))) continue;
            run.by_slot.insert(goes_first ? run.by_slot.begin() : run.by_slot.end(), reduce.label);
            run.last = reduce.label;
            return;
        }
        runs.push_back({{reduce.label}, reduce.label});
    }

    const analysis::Strides strides;
    const Reductions& reductions;
    const std::set<Label>& candidates;
    bool passes_checks;
    std::map<Label, const Op*> statements;
};

} // namespace

std::vector<NeighbouringUpdates>
find_neighbouring_updates(const Symbols& symbols, const Region& body, const Reductions& reductions,
                          const std::set<Label>& candidates, bool passes_checks) {
    RunFinder finder(symbols, body, reductions, candidates, passes_checks);
    finder.visit(body);
    return std::move(finder.runs);
}

void add_side_by_side(Builder& b, const Address& first, const Values& terms) {
    const int bytes = b.type(terms.front()).scalar_bytes();
    for (auto next = terms.begin(); next != terms.end();) {
        const auto count = static_cast<long>(
            std::bit_floor(std::min<std::size_t>(terms.end() - next, widest_update)));
        const Value more = count == 1 ? *next : b.compose({next, next + count});
        const Address place = displaced(b, first, (next - terms.begin()) * bytes);
        b.store(place, b.add(b.load(place, b.type(more)), more));
        next += count;
    }
}

} // namespace bacon::passes
