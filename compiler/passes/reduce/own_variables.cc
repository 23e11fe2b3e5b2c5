#include "ir/access.hh"
#include "ir/rewriter.hh"
#include "messages/diagnostics.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class OwnReductions : public Rewriter {
  public:
    OwnReductions(Symbols& symbols, const Op& launch, Diagnostics& diagnostics)
        : Rewriter(symbols), own(declared_memories(launch)), diagnostics(diagnostics) {
        check(launch.regions.front(), nullptr);
    }

  private:
    [[nodiscard]] bool is_own(const Op& op) const {
        return op.code == Opcode::reduce && own.contains(op.memory) &&
               symbols.memory(op.memory).space == Space::variable;
    }

    /// If the innermost loop will not do, then no loop around it will.
    void check(const Region& region, const Op* loop) {
        for (const Op& op : region.ops) {
            if (is_own(op)) check(op, loop);
            for (const Region& inner : op.regions)
                check(inner, op.code == Opcode::loop ? &op : loop);
        }
    }

    void check(const Op& reduce, const Op* loop) {
        const std::string& name = symbols.memory(reduce.memory).name;
        if (loop == nullptr || declared_memories(*loop).contains(reduce.memory))
            return diagnostics.report(reduce.where, Message::reduce_target_in_body, name);
        walk(*loop, [&](const Op& op) {
            if (op.memory != reduce.memory || !may_overlap(op, reduce)) return;
            if (op.code != Opcode::reduce) {
                diagnostics.report(op.where, Message::reduce_target_in_loop, name,
                                   reduce.where.line);
            } else if (op.attribute != reduce.attribute && op.where.line >= reduce.where.line) {
                diagnostics.report(op.where, Message::reduce_operators_differ, name,
                                   op.get<Operator>().name, reduce.get<Operator>().name,
                                   reduce.where.line);
            }
        });
    }

    /// The bytes of its variable that an op may touch.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> span(const Op& op) const {
        const auto start = is_access(op) ? symbols.integer(op.operands.front()) : std::nullopt;
        if (!start) return {0, INT64_MAX};
        const Type last = accessed_type(symbols, op);
        const int last_offset = op.code == Opcode::reduce ? op.offsets.back() : 0;
        return {*start, *start + last_offset + last.scalar_bytes() * last.width};
    }

    [[nodiscard]] bool may_overlap(const Op& a, const Op& b) const {
        return span(a).first < span(b).second && span(b).first < span(a).second;
    }

    void visit(Op op) override {
        if (!is_own(op)) return keep(std::move(op));
        reduce_directly(*this, op);
    }

    std::set<MemoryId> own;
    Diagnostics& diagnostics;
};

} // namespace

void reduce_directly(Builder& builder, const Op& reduce) {
    Region combiner = reduce.regions.front();
    walk(combiner, [&](Op& step) {
        const bool rounds = step.code == Opcode::add || step.code == Opcode::multiply;
        if (rounds && builder.type(step.result()).is_float()) step.attribute = Order::any;
    });
    const Values data = data_of(reduce);
    const auto place = [&](std::size_t i) {
        return displaced(builder, address_of(reduce), reduce.offsets[i]);
    };
    Values arguments;
    for (std::size_t i = 0; i < data.size(); ++i)
        arguments.push_back(builder.load(place(i), builder.type(data[i])));
    arguments.insert(arguments.end(), data.begin(), data.end());
    const Values combined = inline_region(builder, combiner, reduce.label, arguments);
    for (std::size_t i = 0; i < data.size(); ++i) builder.store(place(i), combined[i]);
}

void reduce_own_variables(Symbols& symbols, Function& host, Diagnostics& diagnostics) {
    for (Op* launch : launches_of(host)) {
        if (contains(*launch, Opcode::reduce))
            OwnReductions(symbols, *launch, diagnostics).run(launch->regions.front());
    }
}

} // namespace bacon::passes
