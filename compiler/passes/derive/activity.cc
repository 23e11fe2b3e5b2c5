#include "passes/derive/activity.hh"

#include "passes/derive/partials.hh"

namespace bacon::passes::derive {
namespace {

std::vector<bool> reached_from(std::vector<int> pending,
                               const std::vector<std::vector<int>>& links) {
    std::vector<bool> reached(links.size());
    while (!pending.empty()) {
        const int next = pending.back();
        pending.pop_back();
        if (reached[next]) continue;
        reached[next] = true;
        pending.insert(pending.end(), links[next].begin(), links[next].end());
    }
    return reached;
}

} // namespace

Activity::Activity(const Symbols& symbols, Scope scope)
    : symbols(symbols), value_count(symbols.value_count()),
      memory_count(static_cast<int>(symbols.memories.size())),
      successors(2L * (value_count + memory_count)), predecessors(successors.size()) {
    for (const Op& root : scope) {
        walk(root, [&](const Op& op) { link(op); });
        for_each_merge(root, [&](Value from, Value to) { link_layers(from, to); });
    }
    const Op& vary = scope.front();
    const Op& slope = scope.back();
    std::vector<Node> inputs;
    std::vector<Node> outputs;
    inputs.reserve(vary.number);
    outputs.reserve(slope.number);
    for (int i = 0; i < vary.number; ++i) inputs.push_back(node(vary.results[i]));
    for (int i = 0; i < slope.number; ++i) outputs.push_back(node(slope.operands[i]));
    varies = reached_from(inputs, successors);
    matters = reached_from(outputs, predecessors);
    // An array among the inputs has a derivative even if that is zero.
    for (const Op& op : scope) {
        if (op.has(Call::array_adopt) && std::ranges::count(inputs, node(op.operands[0])) > 0)
            matters[node(op.memory)] = true;
    }
    find_shares(scope);
    for (const Op& root : scope) walk(root, [&](const Op& op) { check(op); });
}

Activity::Node Activity::node(Value value, Layer layer) const { return 2 * value.index + layer; }

Activity::Node Activity::node(MemoryId memory, Layer layer) const {
    return 2 * (value_count + memory.index) + layer;
}

Activity::Reach Activity::reach(const Values& some,
                                const std::vector<std::vector<Node>>& links) const {
    std::vector<Node> first;
    first.reserve(some.size());
    for (const Value value : some) first.push_back(node(value));
    Reach found;
    found.activity = this;
    found.reached = reached_from(first, links);
    return found;
}

void Activity::link(Node from, Node to) {
    successors[from].push_back(to);
    predecessors[to].push_back(from);
}

template <class From, class To>
void Activity::link_layers(From from, To to) {
    for (const Layer layer : {numbers, bits}) link(node(from, layer), node(to, layer));
}

void Activity::link(const Op& op) {
    if (is_pure(op)) return link_pure(op);
    if (is_access(op)) return link_access(op);
    if (op.has(Call::array_share) || op.has(Call::list_to_array))
        link_layers(op.memory, op.result());
    if (op.has(Call::call_clone) || op.has(Call::call_clone_part))
        link_layers(op.operands[0], op.result());
    if (op.has(Call::array_adopt)) link_layers(op.operands[0], op.memory);
}

void Activity::link_pure(const Op& op) {
    const Type result = symbols.type(op.result());
    for (std::size_t i = 0; i < op.operands.size(); ++i) {
        const Type operand = symbols.type(op.operands[i]);
        const bool is_same_kind = operand.is_float() == result.is_float();
        if (!operand.is_bool() && !result.is_bool() && passes_derivative(op, i) &&
            (is_same_kind || op.code == Opcode::reinterpret || op.code == Opcode::to_half ||
             op.code == Opcode::from_half))
            link(node(op.operands[i]), node(op.result()));
    }
}

/// Variables with scalars of several sizes are copied a byte at a time.
bool Activity::is_raw_copy(const Op& access) const {
    const Memory& memory = symbols.memory(access.memory);
    return memory.space == Space::variable && memory.is_untyped &&
           accessed_type(symbols, access) == Scalar::u8;
}

void Activity::link_access(const Op& op) {
    const auto place_of = [&](Value value) {
        return node(op.memory, symbols.type(value).is_float() || is_raw_copy(op) ? numbers : bits);
    };
    for (const Value result : op.results) link(place_of(result), node(result));
    for (const Value datum : data_of(op)) link(node(datum), place_of(datum));
}

/// A share has one user, which it must give a derivative if that expects one.
void Activity::find_shares(Scope scope) {
    std::multimap<Value, Value> sources;
    Values used;
    Values wanted;
    for (const Op& root : scope) {
        for_each_merge(root, [&](Value from, Value to) { sources.emplace(to, from); });
        walk(root, [&](const Op& op) {
            if (op.has(Call::call_clone)) sources.emplace(op.result(), op.operands[0]);
            if (op.has(Call::array_share)) used.push_back(op.result());
            if (!op.has(Call::array_adopt)) return;
            used.push_back(op.operands[0]);
            if (of(op.memory)) wanted.push_back(op.operands[0]);
        });
    }
    const Op& slope = scope.back();
    for (int i = 0; i < slope.number; ++i) {
        if (symbols.type(slope.operands[i]).is_float()) continue;
        used.push_back(slope.operands[i]);
        wanted.push_back(slope.operands[i]);
    }
    const auto close = [&](Values pending, std::set<Value>& found) {
        while (!pending.empty()) {
            const Value share = pending.back();
            pending.pop_back();
            if (!found.insert(share).second) continue;
            for (auto [source, end] = sources.equal_range(share); source != end; ++source)
                pending.push_back(source->second);
        }
    };
    close(used, shares);
    close(wanted, active_shares);
}

void Activity::check(const Op& op) const {
    const auto refuse = [&](std::string reason) { throw Refusal{op.where, std::move(reason)}; };
    if (op.code == Opcode::reinterpret && of(op.result()) && varies[node(op.operands[0])])
        refuse("a float is made from the bits of one that varies; if it is to count as a constant, "
               "take the bits of stop_gradient(x)");
    if (op.code == Opcode::from_half && of(op.result()))
        refuse("this half holds a number that varies; keep that in a float");
    if (op.has(Call::call_clone_part) && varies[node(op.result())])
        refuse("a part of an array is copied");
    if (op.code == Opcode::declare && of(op.memory) && symbols.memory(op.memory).has_many_ranks)
        refuse("'" + symbols.memory(op.memory).name +
               "' may be a slice of arrays whose ranks differ");
    if (!is_access(op)) return;
    const Values data = data_of(op);
    const std::string& name = symbols.memory(op.memory).name;
    const auto varies_as_number = [&](Value value) { return varies[node(value)]; };
    if (op.code == Opcode::store && is_share(data[0]) && varies_as_number(data[0]))
        refuse("it is the gradient of a loop that changes arrays, which has no second derivative");
    if (!of(op.memory)) return;
    if (op.code == Opcode::store && is_raw_copy(op) && varies_as_number(data[0]))
        refuse("'" + name + "' is copied as bytes, since its fields differ in size; keep its " +
               "floats in a variable of their own");
    if (!moves_derivative(op)) return;
    if (op.code == Opcode::atomic) refuse("an atomic exchanges a number of '" + name + "'");
    if (op.code == Opcode::push)
        refuse("the List '" + name + "' takes numbers that vary; push indices, and look the " +
               "numbers up in a later step");
    if (op.code == Opcode::reduce && reducer_of(op) == Reducer::other)
        refuse("@reduce has a derivative with +, min and max, and not with " +
               op.get<Operator>().name + "; call 'reduce' from <bacon/algorithm.bch>");
}

bool Activity::of(Value value) const {
    if (value.index >= value_count) return false;
    if (!symbols.type(value).is_float()) return active_shares.contains(value);
    return varies[node(value)] && matters[node(value)];
}

bool Activity::of(MemoryId memory) const {
    return memory && memory.index < memory_count && varies[node(memory)] && matters[node(memory)];
}

bool Activity::moves_derivative(const Op& access) const {
    const auto is_float = [&](Value value) { return symbols.type(value).is_float(); };
    return of(access.memory) && (std::ranges::any_of(access.results, is_float) ||
                                 std::ranges::any_of(data_of(access), is_float));
}

bool Activity::of(const Op& root) const {
    const auto is_active = [&](Value value) { return of(value); };
    const auto takes_part = [&](const Op& op) {
        if (is_write(op)) return moves_derivative(op);
        if (op.code == Opcode::exit || op.has(Call::array_adopt))
            return std::ranges::any_of(op.operands, is_active);
        return std::ranges::any_of(op.results, is_active);
    };
    return count_ops(root, takes_part) > 0;
}

} // namespace bacon::passes::derive
