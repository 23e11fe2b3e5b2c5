//     @range [frames, length];  @reduce sound[$row * hop + $col] += f($row, $col);
// needs a copy of `sound` for each core. Instead, one instance can stand for each of its elements:
//     @range [.., hop];  for (k < length / hop) sound[$row * hop + $col] += f($row - k, k * hop +
//     $col);
#include "analysis/linear.hh"
#include "passes/launch/remapper.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A shorter one would leave lanes idle.
constexpr int shortest_hop = 16;
/// With more terms to an element, its copies cost little beside them.
constexpr int most_overlapping = 32;
/// In a smaller range, no position of the alternative wraps.
constexpr int largest_overlapped_size = 1 << 28;

/// What multiplies $row in the last index, if $col is added to that, and no other index has either.
Value hop_of(Builder& b, const analysis::Strides& strides, const Op& reduce, int rank) {
    Values others = address_of(reduce).indices;
    analysis::Linear last = strides.form(others.back());
    others.pop_back();
    const auto is_plane = [&](Value index) { return strides.form(index).follows(2); };
    const auto is_fixed = [&](Value index) { return !strides.definitions.has(index); };
    if (std::ranges::count_if(others, is_plane) != rank - 2 ||
        std::ranges::count_if(others, is_fixed) != std::ssize(others) - (rank - 2) ||
        last.axes[0] != 1 || last.axes[2] != 0)
        return {};

    std::erase_if(last.terms, [&](const auto& term) { return is_fixed(term.first); });
    if (last.terms.empty()) return last.axes[1] > 0 ? b.integer(last.axes[1]) : Value{};
    const Op* product = strides.definitions.of(last.terms.begin()->first, Opcode::multiply);
    if (product == nullptr || last.terms.size() > 1 || last.terms.begin()->second != 1 ||
        last.axes[1] != 0)
        return {};
    for (int side = 0; side < 2; ++side) {
        const Value hop = product->operands[side];
        if (is_fixed(hop) && b.type(hop) == Scalar::i32 &&
            strides.form(product->operands[1 - side]).follows(1))
            return hop;
    }
    return {};
}

class Collector : public Remapper {
  public:
    Collector(Symbols& symbols, const Launch& launch) : Remapper(symbols, launch) {}

    [[nodiscard]] Function body(Value hop, Value overlapping) {
        return body_of([&] {
            count(integer(0), overlapping, integer(1), [&](Value k) {
                position = {add(multiply(k, hop), axis(0)), subtract(axis(1), k),
                            launch.rank > 2 ? axis(2) : integer(0)};
                when(apply(Opcode::in_range, {position[1], launch.sizes[1]}), [&] {
                    when(less(position[0], launch.sizes[0]), [&] { run_instance(launch.general); });
                });
            });
        });
    }

  private:
    void visit(Op op) override {
        if (op.code != Opcode::reduce) return Remapper::visit(std::move(op));
        reduce_directly(*this, op);
    }
};

} // namespace

std::optional<Alternative> with_overlaps_collected(Symbols& symbols, const Launch& launch,
                                                   Notes& notes) {
    const auto has_effect = [](const Op& op) {
        return is_write(op) || kind_of(op.code) == OpKind::effect || op.code == Opcode::loop;
    };
    const Region& body = launch.general.body;
    if (launch.rank < 2 || !launch.group.empty() || count_ops(body, has_effect) != 1)
        return std::nullopt;
    const Op* reduce = nullptr;
    walk(body, [&](const Op& op) { reduce = op.code == Opcode::reduce ? &op : reduce; });
    if (reduce == nullptr || !can_be_direct(symbols, *reduce)) return std::nullopt;

    Builder b(symbols);
    b.where = launch.where;
    const Value hop = hop_of(b, {symbols, body}, *reduce, launch.rank);
    auto other = hop ? without_checks(symbols, launch) : std::nullopt;
    if (!other) return std::nullopt;

    const Launch source = other->launch;
    b.extend(other->choice, [&] {
        const auto lies_in = [&](Value value, int least, int limit) {
            return b.both(b.less(b.integer(least - 1), value), b.less(value, b.integer(limit)));
        };
        const Value beyond = b.divide(b.add(launch.sizes[0], b.integer(-1)), hop);
        for (const Value suits : {lies_in(hop, shortest_hop, largest_overlapped_size),
                                  lies_in(beyond, 0, most_overlapping),
                                  lies_in(launch.sizes[0], 1, largest_overlapped_size),
                                  lies_in(launch.sizes[1], 1, largest_overlapped_size)})
            other->is_better = b.both(other->is_better, suits);
        other->launch.general = Collector(symbols, source).body(hop, b.add(beyond, b.integer(1)));
        other->launch.sizes[0] = b.minimum(hop, launch.sizes[0]);
        other->launch.sizes[1] = b.add(launch.sizes[1], beyond);
    });
    other->launch.shape = Launch::Shape::few_updates;
    notes.add(reduce->where, Note::collected, symbols.memory(reduce->memory).name);
    return other;
}

} // namespace bacon::passes
