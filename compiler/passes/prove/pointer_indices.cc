// `*(a.data + $row * n + k)` is a byte offset, of which the other passes can make little. Where it
// can be bounded, it becomes an index into all of the array's elements.
#include "passes/prove/fast_box.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

#include <climits>

namespace bacon::passes {

using namespace ir;
using analysis::Linear;

namespace {

/// In whole elements, with what is left of the constant in `bytes`.
struct Position {
    Linear index;
    std::int64_t bytes;
};

std::optional<Position> in_elements(Linear form, std::int64_t unit) {
    const std::int64_t bytes = (form.constant % unit + unit) % unit;
    form.constant -= bytes;
    bool is_whole = true;
    const auto divide = [&](std::int64_t& number) {
        is_whole = is_whole && number % unit == 0;
        number /= unit;
    };
    divide(form.constant);
    std::ranges::for_each(form.axes, divide);
    for (auto& [term, factor] : form.terms) divide(factor);
    return is_whole ? std::optional(Position{form, bytes}) : std::nullopt;
}

class Indexer : public Builder {
  public:
    Indexer(Symbols& symbols, const Launch& launch, Host& host) : Builder(symbols), host(host) {
        FastBox box(symbols, launch, host);
        box.bounds.for_each_op([&](const Op& op) {
            if ((op.code != Opcode::load && op.code != Opcode::store) || op.rank > 0) return;
            const Memory& memory = symbols.memory(op.memory);
            if (memory.space != Space::global || memory.rank == 0 || !memory.choices.empty())
                return;
            const Value offset = op.operands.front();
            const Type moved = accessed_type(symbols, op);
            const auto position =
                in_elements(box.bounds.strides.form(offset), memory.element_bytes);
            // Only an offset that fits an `int` is equal to its linear form.
            const analysis::Interval interval = box.bounds.interval(offset);
            if (position &&
                position->bytes + moved.scalar_bytes() * moved.width <= memory.element_bytes &&
                interval.is_closed() && box.require(box.bounds.for_holding(interval)))
                positions[&op] = *position;
        });
    }

    std::map<MemoryId, Value> lengths;

    void visit(Region& old) {
        std::vector<Op> ops;
        extend(ops, [&] {
            for (Op& op : old.ops) {
                for (Region& inner : op.regions) visit(inner);
                where = op.where;
                if (const auto found = positions.find(&op); found != positions.end())
                    index(op, found->second);
                append(std::move(op));
            }
        });
        old.ops = std::move(ops);
    }

  private:
    void index(Op& access, const Position& position) {
        const Address address{.memory = access.memory,
                              .offset = integer(position.bytes),
                              .indices = {analysis::compute(*this, position.index)},
                              .extents = {length_of(access.memory)},
                              .element_bytes = symbols.memory(access.memory).element_bytes};
        access.operands = make_access(access.code, address, data_of(access)).operands;
        access.rank = 1;
        access.number = address.element_bytes;
    }

    [[nodiscard]] Value length_of(MemoryId array) {
        if (lengths.contains(array)) return lengths.at(array);
        Builder builder(symbols);
        builder.where = where;
        builder.extend(host.before, [&] {
            Value count = builder.integer(1, Scalar::i64);
            for (const Value extent : extents_on_host(builder, host.function, array))
                count = builder.multiply(count, builder.convert(extent, Scalar::i64));
            lengths[array] = builder.convert(
                builder.minimum(count, builder.integer(INT_MAX, Scalar::i64)), Scalar::i32);
        });
        return lengths.at(array);
    }

    Host& host;
    std::map<const Op*, Position> positions;
};

} // namespace

std::map<MemoryId, Value> index_pointers(Symbols& symbols, Launch& launch, Host& host) {
    const auto is_pointer = [&](const Op& op) {
        return is_access(op) && op.rank == 0 && symbols.memory(op.memory).space == Space::global;
    };
    if (count_ops(launch.fast->body, is_pointer) == 0) return {};
    Indexer indexer(symbols, launch, host);
    indexer.visit(launch.fast->body);
    fold(symbols, *launch.fast);
    hoist(symbols, *launch.fast);
    return indexer.lengths;
}

} // namespace bacon::passes
