// Unlike `prune`, this sees that stores, launches and shares may be dead, and checks that have been
// made before. It leaves the results that nothing uses for `prune` to remove.
#include "passes/derive/stages.hh"

#include <unordered_set>

namespace bacon::passes::derive {
namespace {

class Liveness {
  public:
    Liveness(const Symbols& symbols, const Function& host, MemoryId first_new,
             const Reversal& reversal)
        : symbols(symbols), first_new(first_new), reversal(reversal), definitions(host.body),
          live(symbols.value_count()) {
        for (const Op& root : host.body.ops) {
            for_each_merge(root, [&](Value from, Value to) { sources[to].push_back(from); });
            survey(root, nullptr);
        }
        roots.push_back(&host.body.ops.back());
        for (const Op* exit : exits[host.label]) roots.push_back(exit);
        for (const Op* root : roots) need(*root);
        trace();
        // A check costs no more than its arithmetic, and guards whichever access is left.
        for (const Op* check : checks)
            if (is_needed(parents.at(check)) && has_its_operands(*check)) need(*check);
        trace();
        for (const Op* view : views)
            if (serving[view->memory].size() == 2 && is_handed_in(view->operands[0])) need(*view);
        trace();
    }

    [[nodiscard]] bool is_needed(const Op* op) const {
        return op == nullptr || needed.contains(op);
    }
    [[nodiscard]] bool is_live(Value value) const { return live[value.index]; }

  private:
    void survey(const Op& op, const Op* parent) {
        parents[&op] = parent;
        if (op.code == Opcode::launch) launch = &op;
        if (op.code == Opcode::exit) exits[op.label].push_back(&op);
        if (op.code == Opcode::barrier) exits[launch->label].push_back(&op);
        if (op.code == Opcode::loop)
            for (const Value parameter : op.regions.front().parameters) loops[parameter] = &op;
        if (op.code == Opcode::fault && reversal.repeated_faults.contains(op.number)) {
            if (parent != nullptr && parent->code == Opcode::branch) checks.push_back(parent);
        } else if (op.code == Opcode::fault || op.code == Opcode::print ||
                   op.code == Opcode::set_result || op.code == Opcode::vary ||
                   op.code == Opcode::slope) {
            roots.push_back(&op);
        } else if (is_write(op) || op.code == Opcode::declare || op.code == Opcode::share ||
                   op.has(Call::array_adopt)) {
            (op.memory < first_new ? roots : serving[op.memory]).push_back(&op);
        }
        if (op.has(Call::array_adopt)) views.push_back(&op);
        // A share that leaves a checkpoint has to be adopted, or its array would never be freed.
        if (const Op* load =
                op.has(Call::array_adopt) ? definitions.of(op.operands[0], Opcode::load) : nullptr)
            serving[load->memory].push_back(&op);
        for (const Region& region : op.regions)
            for (const Op& inner : region.ops) survey(inner, &op);
    }

    void need(const Op& op) {
        if (needed.insert(&op).second) pending.push_back(&op);
    }

    void need(Value first) {
        for (Values wanted{first}; !wanted.empty();) {
            const Value value = wanted.back();
            wanted.pop_back();
            if (live[value.index]) continue;
            live[value.index] = true;
            if (const Op* op = loops.contains(value) ? loops.at(value) : definitions.of(value))
                need(*op);
            if (const auto merged = sources.find(value); merged != sources.end())
                wanted.insert(wanted.end(), merged->second.begin(), merged->second.end());
        }
    }

    void trace() {
        while (!pending.empty()) {
            const Op& op = *pending.back();
            pending.pop_back();
            const Op* parent = parents.at(&op);
            if (parent != nullptr) need(*parent);
            if (op.code != Opcode::loop && op.code != Opcode::exit)
                for (const Value operand : op.operands) need(operand);
            if (const auto servants = serving.extract(op.memory))
                for (const Op* servant : servants.mapped()) need(*servant);
            if (!op.regions.empty()) trace_control(op);
        }
    }

    void trace_control(const Op& construct) {
        for (const Op* exit : exits[construct.label]) {
            need(*exit);
            if (construct.code != Opcode::reduce) continue;
            for (const Value combined : exit->operands) need(combined);
        }
        for (const Region& region : construct.regions) {
            const Op& last = region.ops.back();
            if (last.code == Opcode::fault) need(last);
            if (last.code == Opcode::unreachable && region.ops.size() > 1)
                need(region.ops.end()[-2]);
        }
    }

    /// Whether a share is made even if nothing adopts it, as the last of a loop is. A view that is
    /// only declared and adopted must then stay, to free the array.
    [[nodiscard]] bool is_handed_in(Value share) const {
        if (live[share.index]) return true;
        const auto merged = sources.find(share);
        return merged != sources.end() && !loops.contains(share) &&
               std::ranges::any_of(merged->second, [&](Value source) {
                   return !symbols.constant(source) && is_handed_in(source);
               });
    }

    /// Whether all that the check reads is live, or is arithmetic on what is.
    [[nodiscard]] bool has_its_operands(const Op& check) const {
        Values wanted;
        walk(check, [&](const Op& op) {
            wanted.insert(wanted.end(), op.operands.begin(), op.operands.end());
        });
        for (std::unordered_set<Value> seen; !wanted.empty();) {
            const Value value = wanted.back();
            wanted.pop_back();
            if (live[value.index] || symbols.constant(value) || !seen.insert(value).second)
                continue;
            const Op* op = definitions.of(value);
            if (op == nullptr || !is_pure(*op) || symbols.type(value).is_float()) return false;
            wanted.insert(wanted.end(), op->operands.begin(), op->operands.end());
        }
        return true;
    }

    const Symbols& symbols;
    MemoryId first_new;
    const Reversal& reversal;
    Definitions definitions;
    std::unordered_map<const Op*, const Op*> parents;
    std::unordered_map<Value, const Op*> loops; ///< By their parameters.
    std::unordered_map<Value, Values> sources;
    std::unordered_map<Label, std::vector<const Op*>> exits; ///< And a launch's barriers.
    std::map<MemoryId, std::vector<const Op*>> serving;      ///< What is needed if the memory is.
    std::vector<const Op*> roots, checks, views, pending;
    const Op* launch = nullptr;
    std::vector<bool> live;
    std::unordered_set<const Op*> needed;
};

class DeadCodeRemover {
  public:
    DeadCodeRemover(Symbols& symbols, const Liveness& liveness)
        : builder(symbols), liveness(liveness) {}

    void sweep(Region& region) {
        std::vector<Op> kept;
        for (Op& op : region.ops) {
            if (!liveness.is_needed(&op) && kind_of(op.code) != OpKind::terminator) continue;
            if (is_construct(op)) results[op.label] = op.results;
            if (op.code == Opcode::loop) blank(op.operands, op.regions.front().parameters);
            if (op.code == Opcode::repeat) blank(op.operands, region.parameters);
            if (op.code == Opcode::exit) blank(op.operands, results[op.label]);
            for (Region& inner : op.regions) sweep(inner);
            kept.push_back(std::move(op));
        }
        region.ops = std::move(kept);
    }

  private:
    void blank(Values& operands, const Values& targets) {
        for (std::size_t i = 0; i < targets.size(); ++i)
            if (!liveness.is_live(targets[i])) operands[i] = builder.zero(builder.type(targets[i]));
    }

    Builder builder;
    const Liveness& liveness;
    std::unordered_map<Label, Values> results;
};

} // namespace

void remove_dead_code(Symbols& symbols, Function& host, MemoryId first_new,
                      const Reversal& reversal) {
    const Liveness liveness(symbols, host, first_new, reversal);
    DeadCodeRemover(symbols, liveness).sweep(host.body);
}

} // namespace bacon::passes::derive
