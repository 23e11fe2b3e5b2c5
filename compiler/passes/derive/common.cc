#include "passes/derive/common.hh"

namespace bacon::passes::derive {

void for_each_merge(const Op& root, const std::function<void(Value, Value)>& visit) {
    std::unordered_map<Label, const Op*> constructs;
    const auto pair_up = [&](const Values& from, const Values& to) {
        for (std::size_t i = 0; i < to.size(); ++i) visit(from[i], to[i]);
    };
    walk(root, [&](const Op& op) {
        if (is_construct(op)) constructs[op.label] = &op;
        if (op.code == Opcode::loop) pair_up(op.operands, op.regions.front().parameters);
        const auto target = constructs.find(op.label);
        if (target == constructs.end()) return;
        if (op.code == Opcode::exit) pair_up(op.operands, target->second->results);
        if (op.code == Opcode::repeat)
            pair_up(op.operands, target->second->regions.front().parameters);
    });
}

std::set<Value> reached_from(Values pending, const std::multimap<Value, Value>& links,
                             const std::function<bool(Value)>& counts) {
    std::set<Value> reached;
    while (!pending.empty()) {
        const Value value = pending.back();
        pending.pop_back();
        if (!counts(value) || !reached.insert(value).second) continue;
        for (auto [link, end] = links.equal_range(value); link != end; ++link)
            pending.push_back(link->second);
    }
    return reached;
}

Op shell_of(const Op& op) {
    if (op.regions.empty()) return op;
    return {.code = op.code,
            .operands = op.operands,
            .results = op.results,
            .label = op.label,
            .memory = op.memory,
            .rank = op.rank,
            .number = op.number,
            .attribute = op.attribute,
            .offsets = op.offsets,
            .where = op.where};
}

int ways_out(const Op& loop, const Op& part) {
    std::set<Label> inside;
    return count_ops(part, [&](const Op& op) {
        if (!op.regions.empty() && &op != &loop) inside.insert(op.label);
        return op.code == Opcode::exit && !inside.contains(op.label);
    });
}

std::optional<analysis::CountedLoop> plain_count(const Symbols& symbols, const Op& loop) {
    const auto counting = analysis::counted(symbols, loop);
    if (!counting || !analysis::counts_up_plainly(symbols, loop, *counting) ||
        counting->test == analysis::CountedLoop::Test::until || ways_out(loop, loop) != 1)
        return std::nullopt;
    const Op& guard = loop.regions.front().ops[counting->guard];
    const Op& leaving = guard.regions[*analysis::leaving_side(guard)].ops.front();
    return exits_to(leaving, loop.label) ? counting : std::nullopt;
}

Reducer reducer_of(const Op& reduce) {
    const std::string& name = reduce.get<Operator>().name;
    if (name == "min" || name == "fmin") return Reducer::least;
    if (name == "max" || name == "fmax") return Reducer::greatest;
    // A function of the user's may just add each scalar.
    const Region& combiner = reduce.regions.front();
    const Definitions definitions(combiner);
    const std::size_t count = reduce.offsets.size();
    const Values& combined = combiner.ops.back().operands;
    for (std::size_t i = 0; i < count; ++i) {
        const Op* sum =
            combined.size() == count ? definitions.of(combined[i], Opcode::add) : nullptr;
        if (sum == nullptr ||
            !std::ranges::is_permutation(
                sum->operands, Values{combiner.parameters[i], combiner.parameters[count + i]}))
            return Reducer::other;
    }
    return std::ranges::all_of(combiner.ops.begin(), combiner.ops.end() - 1, is_pure)
               ? Reducer::sum
               : Reducer::other;
}

std::map<MemoryId, Values> declarations_in(Scope scope) {
    std::map<MemoryId, Values> declarations;
    for (const Op& root : scope) {
        walk(root, [&](const Op& op) {
            if (op.code == Opcode::declare) declarations[op.memory] = op.operands;
        });
    }
    return declarations;
}

MemoryId memory_like(Symbols& symbols, MemoryId model, const std::string& prefix) {
    const Memory& memory = symbols.memory(model);
    return symbols.add({.name = prefix + memory.name,
                        .space = memory.space,
                        .element_bytes = memory.element_bytes,
                        .rank = memory.rank,
                        .is_untyped = memory.is_untyped,
                        .reals = memory.reals,
                        .where = memory.where});
}

MemoryId view_of(Builder& builder, MemoryId model, Values extents, Value share,
                 const std::string& prefix) {
    const MemoryId view = memory_like(builder.symbols, model, prefix);
    builder.symbols.memory(view).is_view = true;
    builder.adopt(view, std::move(extents), share);
    return view;
}

Value share_of(Builder& builder, MemoryId array) {
    return builder.call(Call::array_share, array, {}, Scalar::i64);
}

Value cloned(Builder& builder, Value share) {
    return builder.call(Call::call_clone, {share}, Scalar::i64);
}

void let_go_of(Builder& builder, Value share, std::string name) {
    builder.when(builder.apply(Opcode::not_equal, {share, builder.zero(Scalar::i64)}), [&] {
        const MemoryId view = builder.symbols.add({.name = std::move(name),
                                                   .space = Space::global,
                                                   .element_bytes = 1,
                                                   .rank = 1,
                                                   .where = builder.where});
        builder.symbols.memory(view).is_view = true;
        builder.adopt(view, {builder.integer(0)}, share);
    });
}

int bytes_for(Type type) { return type.scalar_bytes() * (type.width == 3 ? 4 : type.width); }

MemoryId new_cell(Builder& builder, Type type) {
    const MemoryId cell = builder.symbols.add({.element_bytes = bytes_for(type)});
    builder.declare(cell);
    return cell;
}

Value loose_sum(Builder& builder, Value a, Value b) {
    return builder.emit({.code = Opcode::add, .operands = {a, b}, .attribute = Order::any},
                        builder.type(a));
}

void add_into(Builder& builder, const Address& address, Value term) {
    builder.store(address, loose_sum(builder, builder.load(address, builder.type(term)), term));
}

void append_reduce(Builder& builder, const Address& address, const Values& data,
                   std::vector<int> offsets, std::string name, const Combine& combine) {
    Op op = make_access(Opcode::reduce, address, data);
    op.label = builder.symbols.new_label();
    op.attribute = Operator{std::move(name)};
    op.offsets = std::move(offsets);
    std::array<Values, 2> sides;
    for (Values& side : sides)
        for (const Value scalar : data)
            side.push_back(builder.symbols.new_value(builder.type(scalar)));
    Region& region = op.regions.emplace_back(
        builder.region_of(op.label, [&](Label) { return combine(sides[0], sides[1]); }));
    for (const Values& side : sides)
        region.parameters.insert(region.parameters.end(), side.begin(), side.end());
    builder.append(std::move(op));
}

void append_sum(Builder& builder, const Address& address, const Values& scalars) {
    std::vector<int> offsets;
    offsets.reserve(scalars.size());
    for (int i = 0; i < std::ssize(scalars); ++i)
        offsets.push_back(i * builder.type(scalars[i]).scalar_bytes());
    append_reduce(builder, address, scalars, offsets, "+", [&](Values sums, const Values& terms) {
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = builder.add(sums[i], terms[i]);
        return sums;
    });
}

Value instance_number(Builder& builder, const Values& sizes) {
    Value number = builder.zero(Scalar::i64);
    for (int axis = static_cast<int>(sizes.size()) - 1; axis >= 0; --axis) {
        number = builder.add(builder.multiply(number, builder.convert(sizes[axis], Scalar::i64)),
                             builder.convert(builder.axis(axis), Scalar::i64));
    }
    return number;
}

Value instance_count(Builder& builder, const Values& sizes) {
    Value count = builder.integer(1, Scalar::i64);
    for (const Value size : sizes) {
        count = builder.multiply(
            count, builder.convert(builder.maximum(size, builder.integer(0)), Scalar::i64));
    }
    return count;
}

} // namespace bacon::passes::derive
