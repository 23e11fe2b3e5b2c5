#include "analysis/loops.hh"
#include "passes/simplify/passes.hh"

#include <unordered_set>

namespace bacon::passes {

using namespace ir;

namespace {

/// Marks from the effects backwards, and sweeps the rest.
class Pruner {
  public:
    explicit Pruner(const Symbols& symbols)
        : symbols(symbols), origins(symbols.value_count()), live(symbols.value_count()) {}

    bool run(Function& function) {
        walk(function.body, [&](const Op& op) {
            if (op.memory && op.code != Opcode::declare && op.code != Opcode::store) {
                observed.insert(op.memory);
            }
            if (op.code == Opcode::declare) own.insert(op.memory);
        });
        index(function.body, nowhere);
        for (const int exit : exits[function.label]) need(exit);
        trace_pending();
        // Never to end is an effect too.
        for (int node = 0; node < std::ssize(nodes); ++node) {
            if (nodes[node].is_needed || !analysis::may_be_endless(symbols, *nodes[node].op))
                continue;
            need(node);
            trace_pending();
        }
        int next = 0;
        sweep(function.body, next);
        return emptied_branch;
    }

  private:
    static constexpr int nowhere = -1;

    struct Node {
        const Op* op;
        int parent;
        int end = 0; ///< The first node after those inside this one.
        bool is_needed = false;
    };

    struct Origin {
        int node = nowhere;
        int position = 0;
        bool is_parameter = false;
    };

    void index(const Region& region, int parent) {
        for (const Op& op : region.ops) {
            const int node = static_cast<int>(nodes.size());
            nodes.push_back({&op, parent});
            for (int i = 0; i < std::ssize(op.results); ++i) {
                origins[op.results[i].index] = {node, i, false};
            }
            if (op.code == Opcode::loop) {
                const Values& parameters = op.regions.front().parameters;
                for (int i = 0; i < std::ssize(parameters); ++i) {
                    origins[parameters[i].index] = {node, i, true};
                }
            }
            if (op.code == Opcode::exit) exits[op.label].push_back(node);
            for (const Region& inner : op.regions) index(inner, node);
            nodes[node].end = static_cast<int>(nodes.size());
            if (has_effect(op)) roots.push_back(node);
        }
        if (parent != nowhere) return;
        for (const int root : roots) need(root);
    }

    [[nodiscard]] bool has_effect(const Op& op) const {
        if ((op.code == Opcode::store || op.code == Opcode::declare) && op.memory) {
            return symbols.memory(op.memory).space != Space::variable ||
                   observed.contains(op.memory) || !own.contains(op.memory);
        }
        return is_write(op) || kind_of(op.code) == OpKind::effect || op.code == Opcode::fault ||
               op.code == Opcode::launch || op.code == Opcode::piece || op.code == Opcode::prefetch;
    }

    void need(Value value) {
        if (live[value.index]) return;
        live[value.index] = true;
        pending.push_back(value);
    }

    void need(int node) {
        if (node == nowhere || std::exchange(nodes[node].is_needed, true)) return;
        const Op& op = *nodes[node].op;
        need(nodes[node].parent);
        if (op.code != Opcode::loop && op.code != Opcode::exit) {
            for_each_use(op, [&](Value use) { need(use); });
        }
        if (op.regions.empty()) return;
        for (const int exit : exits[op.label]) {
            need(exit);
            if (op.code != Opcode::reduce) continue;
            for (const Value combined : nodes[exit].op->operands) need(combined);
        }
    }

    void trace_pending() {
        while (!pending.empty()) {
            const Value value = pending.back();
            pending.pop_back();
            trace(value);
        }
    }

    void trace(Value value) {
        const Origin origin = origins[value.index];
        if (origin.node == nowhere) return;
        need(origin.node);
        const Op& op = *nodes[origin.node].op;
        if (origin.is_parameter) {
            need(op.operands[origin.position]);
            const Op& last = op.regions.front().ops.back();
            if (last.code == Opcode::repeat) need(last.operands[origin.position]);
        } else if (is_construct(op)) {
            for (const int exit : exits[op.label]) need(nodes[exit].op->operands[origin.position]);
        }
    }

    void keep_live(Values& values, const Values& deciders) const {
        Values kept;
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (live[deciders[i].index]) kept.push_back(values[i]);
        }
        values = std::move(kept);
    }

    void sweep(Region& region, int& next, bool is_side = false) {
        std::size_t kept = 0;
        for (Op& op : region.ops) {
            const Node& node = nodes[next++];
            if (!node.is_needed && kind_of(op.code) != OpKind::terminator) {
                next = node.end;
                emptied_branch = emptied_branch || (is_side && !is_pure(op));
                continue;
            }
            if (op.code == Opcode::repeat) keep_live(op.operands, region.parameters);
            if (const auto target = results.find(op.label); target != results.end()) {
                if (op.code == Opcode::exit) keep_live(op.operands, target->second);
            }
            if (is_construct(op)) results[op.label] = op.results;
            for (Region& inner : op.regions) sweep(inner, next, op.code == Opcode::branch);
            if (is_construct(op)) keep_live(op.results, op.results);
            if (op.code == Opcode::loop) {
                Values& parameters = op.regions.front().parameters;
                keep_live(op.operands, parameters);
                keep_live(parameters, parameters);
            }
            if (&op != &region.ops[kept]) region.ops[kept] = std::move(op);
            ++kept;
        }
        region.ops.resize(kept);
    }

    const Symbols& symbols;
    std::vector<Node> nodes;
    std::vector<int> roots;
    std::vector<Origin> origins;
    std::vector<bool> live;
    Values pending;
    std::unordered_set<MemoryId> observed;
    std::unordered_set<MemoryId> own; ///< Code around the function may read any other variable.
    std::unordered_map<Label, std::vector<int>> exits;
    std::unordered_map<Label, Values> results;
    bool emptied_branch = false;
};

} // namespace

bool prune(Symbols& symbols, Function& function) { return Pruner(symbols).run(function); }

} // namespace bacon::passes
