#include "passes/steps/inlining.hh"

#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Inliner : public Rewriter {
  public:
    Inliner(Symbols& symbols, const Pointwise& producer) : Rewriter(symbols), producer(producer) {}

  private:
    /// For each of the producer's axes: an index, and what to take from it.
    using Position = std::vector<std::pair<Value, std::int64_t>>;
    /// The variable that holds one instance's element of each output.
    using Elements = std::map<MemoryId, MemoryId>;

    void visit(Op op) override {
        if (op.code != Opcode::load || !producer.outputs.contains(op.memory)) {
            if (op.regions.empty()) return append(std::move(op));
            for (Region& inner : op.regions) {
                const auto outer = computed;
                inner = rewritten(std::move(inner));
                computed = outer;
            }
            return append(std::move(op));
        }
        const Address address = address_of(op);
        Position position(producer.sizes.size());
        for (int i = 0; i < op.rank; ++i) {
            const OwnIndex& own = producer.outputs.at(op.memory)[i];
            position[*own.axis] = {address.indices[i], own.shift};
        }
        if (!computed.contains(position))
            computed[position] = run_instance(position, producer.filled.contains(op.memory));
        replace(op.result(),
                load({.memory = computed.at(position).at(op.memory), .offset = address.offset},
                     type(op.result())));
    }

    [[nodiscard]] Elements run_instance(const Position& position, bool is_in_range) {
        Elements elements;
        for (const auto& [output, indices] : producer.outputs) {
            const Memory array = symbols.memory(output);
            declare(elements[output] = symbols.add({.name = array.name,
                                                    .element_bytes = array.element_bytes,
                                                    .is_untyped = array.is_untyped}));
        }
        Values axes(3, integer(0));
        Value exists = boolean(true);
        for (std::size_t axis = 0; axis < position.size(); ++axis) {
            axes[axis] = subtract(position[axis].first, integer(position[axis].second));
            if (is_in_range) continue;
            // As two comparisons, which `interior` knows for edge tests.
            if (position[axis].second > 0) exists = both(exists, less(integer(-1), axes[axis]));
            exists = both(exists, less(axes[axis], producer.sizes[axis]));
        }
        when(exists,
             [&] { inline_region(*this, instance_at(axes, elements), producer.work.label, {}); });
        return elements;
    }

    [[nodiscard]] Region instance_at(const Values& axes, const Elements& elements) const {
        Region body = producer.work.body;
        Substitution places;
        walk(body, [&](Op& op) {
            if (op.code == Opcode::axis) places[op.result()] = axes[op.number];
            if (!is_access(op) || !elements.contains(op.memory)) return;
            const Values results = op.results;
            const Location line = op.where;
            op = make_access(op.code,
                             {.memory = elements.at(op.memory), .offset = op.operands.front()},
                             data_of(op));
            std::tie(op.results, op.where) = std::pair(results, line);
        });
        substitute(body, places);
        return body;
    }

    const Pointwise& producer;
    std::map<Position, Elements> computed; ///< In scope.
};

} // namespace

void inline_producer(Symbols& symbols, const Pointwise& producer, Op& consumer) {
    Function body{std::move(consumer.regions.front()), consumer.label};
    Inliner(symbols, producer).run(body.body);
    promote(symbols, body);
    fold(symbols, body);
    hoist(symbols, body);
    consumer.regions.front() = std::move(body.body);
}

} // namespace bacon::passes
