#include "passes/steps/aliases.hh"

#include "analysis/pointees.hh"
#include "ir/rewriter.hh"
#include "messages/diagnostics.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// As many as four arrays need, of which any may be the same.
constexpr int most_copies_of_a_launch = 15;

using ArrayPair = std::pair<MemoryId, MemoryId>;

/// Follows two arrays back together, so that a swap is seen to keep them apart.
class AliasSearch {
  public:
    explicit AliasSearch(const Lineage& lineage) : lineage(lineage) {
        for (const MemoryId array : lineage.arrays) order.emplace(array, order.size());
    }

    [[nodiscard]] bool may_be_same(MemoryId a, MemoryId b) {
        seen.clear();
        return search(a, b);
    }

  private:
    bool search(MemoryId earlier, MemoryId later) {
        if (earlier == later) return true;
        if (order.at(later) < order.at(earlier)) std::swap(earlier, later);
        if (!seen.emplace(earlier, later).second || !lineage.joins.contains(later)) return false;
        const Lineage::Join& join = lineage.joins.at(later);
        const auto twin = lineage.joins.find(earlier);
        const bool come_together = twin != lineage.joins.end() && twin->second.key == join.key;
        for (std::size_t way = 0; way < join.sources.size(); ++way) {
            if (search(come_together ? twin->second.sources[way] : earlier, join.sources[way]))
                return true;
        }
        return false;
    }

    const Lineage& lineage;
    std::map<MemoryId, std::size_t> order;
    std::set<ArrayPair> seen;
};

class LaunchCopier : public Rewriter {
  public:
    LaunchCopier(Symbols& symbols, Function host, Diagnostics& diagnostics)
        : Rewriter(symbols), before(std::move(host)), pointees(symbols, before),
          diagnostics(diagnostics) {}

  private:
    struct Use {
        bool writes = false;
        bool reduces = false;
        bool does_else = false; ///< Than reduce.
    };

    /// A launch, under what the host has found so far.
    struct Case {
        Op launch;
        std::map<MemoryId, Use> uses;
        std::map<Value, MemoryId> ids; ///< That it takes from the host.
        std::set<ArrayPair> apart;
        bool compares_ids = false;
    };

    void visit(Op op) override {
        if (op.code != Opcode::launch) return keep(std::move(op));
        copies = 0;
        decide(survey(std::move(op)));
    }

    [[nodiscard]] Case survey(Op launch) const {
        Case found{std::move(launch)};
        walk(found.launch, [&](const Op& op) {
            if (is_comparison(op.code) && !pointees.of(op.operands[0]).memories.empty() &&
                !pointees.of(op.operands[1]).memories.empty()) {
                found.compares_ids = true;
                for (const Value id : op.operands)
                    for (const MemoryId array : pointees.of(id).memories) found.uses[array];
            }
            if (!is_access(op)) return;
            for (const MemoryId array :
                 op.memory ? std::set{op.memory} : pointees.of(op).memories) {
                Use& use = found.uses[array];
                use.writes |= is_write(op);
                (op.code == Opcode::reduce ? use.reduces : use.does_else) = true;
            }
        });
        for (const Value value : free_values(symbols, found.launch.regions.front())) {
            const std::set<MemoryId> arrays = pointees.of(value).memories;
            if (arrays.size() == 1) found.ids[value] = *arrays.begin();
        }
        return found;
    }

    [[nodiscard]] std::optional<ArrayPair> doubt_in(const Case& known) const {
        for (const auto& [array, use] : known.uses) {
            for (const MemoryId alias : symbols.memory(array).aliases) {
                const auto other = known.uses.find(alias);
                if (alias < array || other == known.uses.end() ||
                    known.apart.contains({array, alias}))
                    continue;
                const bool clash = (use.writes || other->second.writes) &&
                                   (use.does_else || other->second.does_else);
                if (clash || known.compares_ids) return ArrayPair{array, alias};
            }
        }
        return std::nullopt;
    }

    void decide(Case known) {
        const std::optional<ArrayPair> doubt = doubt_in(known);
        if (!doubt) return append(std::move(known.launch));
        const auto name = [&](MemoryId array) { return symbols.memory(array).name; };
        if (++copies == most_copies_of_a_launch)
            diagnostics.report(known.launch.where, Message::too_many_aliases, name(doubt->first),
                               name(doubt->second));
        if (copies >= most_copies_of_a_launch) return;
        const auto identity = [&](MemoryId array) {
            return call(Call::array_identity, array, {}, Scalar::i64);
        };
        const auto as_one = [&](Label) {
            if (known.uses[doubt->first].reduces || known.uses[doubt->second].reduces) {
                fault({Fault::Kind::rule,
                       name(doubt->first) + " and " + name(doubt->second) +
                           " are the same array, and one is the target of a @reduce",
                       known.launch.where});
            } else {
                decide(merged(known, doubt->first, doubt->second));
            }
            return Values{};
        };
        const auto as_two = [&](Label) {
            known.apart.insert(*doubt);
            decide(std::move(known));
            return Values{};
        };
        const Value first = identity(doubt->first);
        branch(equal(first, identity(doubt->second)), as_one, as_two);
    }

    [[nodiscard]] Case merged(Case known, MemoryId kept, MemoryId dropped) {
        Substitution renamed;
        const Value id = id_of(kept);
        for (const auto& [value, array] : known.ids)
            if (array == dropped) renamed[value] = id;
        known.ids[id] = kept;
        known.launch = clone(symbols, std::move(known.launch), renamed);
        known.launch.attribute = Origin::aliased;
        walk(known.launch, [&](Op& op) {
            if (op.memory == dropped) op.memory = kept;
        });
        known.uses[kept].writes |= known.uses[dropped].writes;
        known.uses[kept].does_else |= known.uses[dropped].does_else;
        known.uses.erase(dropped);
        return known;
    }

    Function before;
    analysis::Pointees pointees;
    Diagnostics& diagnostics;
    int copies = 0;
};

} // namespace

void find_aliases(Symbols& symbols, const Lineage& lineage) {
    AliasSearch search(lineage);
    for (auto later = lineage.arrays.begin(); later != lineage.arrays.end(); ++later) {
        if (!lineage.joins.contains(*later)) continue;
        for (const MemoryId earlier : std::span(lineage.arrays.begin(), later)) {
            if (!search.may_be_same(earlier, *later)) continue;
            symbols.memory(earlier).aliases.push_back(*later);
            symbols.memory(*later).aliases.push_back(earlier);
        }
    }
}

void copy_aliased_launches(Symbols& symbols, Function& host, Diagnostics& diagnostics) {
    LaunchCopier(symbols, host, diagnostics).run(host.body);
}

} // namespace bacon::passes
