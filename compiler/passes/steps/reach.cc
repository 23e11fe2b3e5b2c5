#include "passes/steps/reach.hh"

#include "analysis/slice.hh"
#include "passes/steps/intervals.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A line buffer has no more dimensions than a range.
constexpr int highest_buffered_rank = 3;
/// Up to this extent, a line buffer is as wide as its array. <Bacon/detail/Reach.hh> has it too.
constexpr int longest_whole_extent = 64;

class ReachFinder {
  public:
    ReachFinder(Builder& host, const Region& body, Reach& found)
        : host(host), symbols(host.symbols), body(body), strides(symbols, body),
          intervals(host, strides.definitions, Intervals::Conditions::only_limit), found(found),
          unseen(arrays_behind_pointers(symbols, body)) {
        unseen.merge(written_memories(symbols, body));
    }

    void run() {
        can_wait = other_effect(symbols, body) == nullptr;
        intervals.follow(body, [&](const Op& op) { visit(op); });
        for (const auto& [array, indices] : reads) {
            Values names;
            for (const Node& index : indices) names.push_back(index.name);
            host.call(Call::reach_reads, array, names);
            found.arrays.insert(array);
            const auto end = indices.end() - (indices.size() > 1 ? 1 : 0);
            if (std::any_of(indices.begin(), end, [](const Node& index) { return index.is_local; }))
                found.read_nearby.insert(array);
        }
        found.outputs = own_indices(symbols, strides, body);
        if (!can_wait || !found.has_provable_checks) return;
        for (const Values& check : checks) host.call(Call::reach_check, check);
        for (const auto& [array, indices] : found.outputs) {
            if (symbols.memory(array).parameter >= 0 || indices.empty() ||
                std::ssize(indices) > highest_buffered_rank)
                continue;
            Values pairs;
            for (const OwnIndex& own : indices)
                pairs.insert(pairs.end(),
                             {host.integer(own.axis.value_or(-1)), host.integer(own.shift)});
            host.call(Call::reach_fills, array, pairs);
            found.arrays.insert(array);
        }
    }

  private:
    using Node = Intervals::Node;

    void visit(const Op& op) {
        if (op.code == Opcode::load) note_read(op);
        if (is_fault(op)) found.has_provable_checks = false;
        if (const auto faulting = faulting_side(op); faulting && can_wait)
            require(op.operands.front(), *faulting == 1);
    }

    void note_read(const Op& load) {
        const Memory memory = symbols.memory(load.memory);
        if (memory.space != Space::global || memory.parameter >= 0 || memory.rank == 0 ||
            memory.rank > highest_buffered_rank || !memory.choices.empty() ||
            unseen.contains(load.memory))
            return;
        std::vector<Node>& indices = reads[load.memory];
        indices.resize(load.rank);
        for (int i = 0; i < load.rank; ++i) {
            const Node index = intervals.of(load.operands[1 + i]);
            if (!met.emplace(load.memory, i, index.name).second) continue;
            const bool is_first = !indices[i].name;
            const bool is_local = index.is_local && (is_first || indices[i].is_local);
            indices[i] = is_first ? index : intervals.either(indices[i], index);
            indices[i].is_local = is_local;
        }
    }

    void require_order(const Node& small, const Node& big, int gap) {
        found.has_provable_checks &= small.has_high && big.has_low;
        checks.insert({small.name, big.name, host.integer(gap)});
    }

    void require(Value condition, bool truth) {
        if (analysis::sources_of(symbols, strides.definitions, {condition}).is_invariant()) {
            const Node value = intervals.of(condition);
            return require_order(truth ? intervals.number(0) : value,
                                 truth ? value : intervals.number(1), 1);
        }
        const Op* op = strides.definitions.of(condition);
        const Opcode code = op != nullptr ? op->code : Opcode::unreachable;
        const auto operand = [&](int which) { return intervals.of(op->operands[which]); };
        if (code == Opcode::bit_not) return require(op->operands[0], !truth);
        if (code == (truth ? Opcode::bit_and : Opcode::bit_or)) {
            for (const Value part : op->operands) require(part, truth);
        } else if (code == Opcode::in_range && truth) {
            require_order(intervals.number(0), operand(0), 0);
            require_order(operand(0), operand(1), 1);
        } else if ((code == Opcode::less || code == Opcode::less_equal) &&
                   symbols.type(op->operands[0]).is_integer()) {
            require_order(operand(truth ? 0 : 1), operand(truth ? 1 : 0),
                          (code == Opcode::less) == truth ? 1 : 0);
        } else if (code == (truth ? Opcode::not_equal : Opcode::equal) &&
                   symbols.integer(op->operands[1]) == 0) {
            require_order(intervals.number(0), operand(0), 1); // A divisor is mostly positive.
        } else {
            found.has_provable_checks = false;
        }
    }

    Builder& host;
    Symbols& symbols;
    const Region& body;
    analysis::Strides strides;
    Intervals intervals;
    Reach& found;
    std::set<MemoryId> unseen; ///< The arrays whose reads are not described.
    bool can_wait = false;
    std::map<MemoryId, std::vector<Node>> reads;
    std::set<std::tuple<MemoryId, int, Value>> met;
    std::set<Values> checks;
};

} // namespace

Reach find_reach(Symbols& symbols, const Region& body) {
    Reach found;
    Builder host(symbols);
    host.extend(found.code, [&] { ReachFinder(host, body, found).run(); });
    drop_unused(found.code);
    return found;
}

void describe_reach(Symbols& symbols, Launch& launch, Host& host, std::map<Value, Role>& roles) {
    Reach reach = find_reach(symbols, launch.general.body);
    if (reach.arrays.empty()) return;
    Builder b(symbols);
    b.where = launch.where;
    std::map<MemoryId, Values> pitches;
    b.extend(host.before, [&] {
        b.when(b.call(Call::reach_open, Values{}, Scalar::boolean), [&] {
            for (Op& op : reach.code) b.append(std::move(op));
        });
        for (const MemoryId array : reach.arrays) {
            Values& own = pitches[array] = extents_on_host(b, host.function, array);
            symbols.memory(array).row_length = own.back();
            for (int i = 1; i < std::ssize(own); ++i) {
                own[i] = b.as_variable(own[i]);
                roles[own[i]] = {Role::Kind::pitch, i, array};
                symbols.names[own[i]] = "pitch";
            }
        }
    });
    const auto use_pitches = [&](Op& op) {
        for (int i = 1; is_access(op) && pitches.contains(op.memory) && i < op.rank; ++i) {
            Value& extent = op.operands[1 + op.rank + i];
            if (symbols.integer(extent).value_or(INT32_MAX) > longest_whole_extent)
                extent = pitches.at(op.memory)[i];
        }
    };
    walk(launch.general.body, use_pitches);
    if (launch.fast) walk(launch.fast->body, use_pitches);
    for (Launch::Version& version : launch.versions) walk(version.body.body, use_pitches);
}

} // namespace bacon::passes
