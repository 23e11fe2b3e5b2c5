// A packed operand is laid out [batch][panel][trip][place in the tile], so that the loop of a
// register tile reads it straight through.
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/tile/parts.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Each job copies this many trips of every panel, which suits rows and columns alike.
constexpr int trips_per_job = 32;

Value panel_count(Builder& b, const Cut& cut, int width) {
    const Value length = b.convert(b.subtract(cut.high, cut.low), Scalar::u32);
    return b.convert(
        b.divide(b.add(length, b.integer(width - 1, Scalar::u32)), b.integer(width, Scalar::u32)),
        Scalar::i32);
}

Op panel_access(Builder& b, const Plan& plan, const Layout& layout, const SizedOperand& operand,
                const Values& batch_panel_trip, const Values& data) {
    const int width = layout.tile[operand.axis];
    Address address{.memory = operand.panels,
                    .offset = b.integer(0),
                    .indices = batch_panel_trip,
                    .extents = {b.integer(0), panel_count(b, plan.grid.cuts[operand.axis], width),
                                operand.trips, b.integer(width)},
                    .element_bytes = b.type(operand.packed).scalar_bytes()};
    address.indices.push_back(b.emit({.code = Opcode::lane, .number = operand.axis}, Scalar::i32));
    Op access = make_access(data.empty() ? Opcode::load : Opcode::store, address, data);
    access.in_bounds = true;
    return access;
}

class Packer {
  public:
    Packer(Builder& builder, const Plan& plan, const Layout& layout, const SizedOperand& operand)
        : b(builder), plan(plan), layout(layout), operand(operand),
          definitions(plan.launch.fast->body) {}

    void run() {
        const auto ask = [&](WorkItemIndex index) { return b.work_item(index, 0, Scalar::i64); };
        const auto wide = [&](Value value) { return b.convert(value, Scalar::i64); };
        const Value step = wide(b.integer(trips_per_job));
        const Value stretches =
            b.divide(b.add(wide(operand.trips), wide(b.integer(trips_per_job - 1))), step);
        const Value batches =
            operand.batch_axis ? b.subtract(batch_cut().high, batch_cut().low) : b.integer(1);
        b.count(ask(WorkItemIndex::global_id), b.multiply(wide(batches), stretches),
                ask(WorkItemIndex::global_size), [&](Value job) {
                    const Value batch = b.convert(b.divide(job, stretches), Scalar::i32);
                    const Value first =
                        b.convert(b.multiply(b.apply(Opcode::remainder, {job, stretches}), step),
                                  Scalar::i32);
                    const Value limit = b.add(first, b.minimum(b.subtract(operand.trips, first),
                                                               b.integer(trips_per_job)));
                    const Value panels =
                        panel_count(b, plan.grid.cuts[operand.axis], layout.tile[operand.axis]);
                    b.count(b.integer(0), panels, b.integer(1), [&](Value panel) {
                        b.count(first, limit, b.integer(1),
                                [&](Value trip) { copy(batch, panel, trip); });
                    });
                });
    }

  private:
    [[nodiscard]] const Cut& batch_cut() const { return plan.grid.cuts[*operand.batch_axis]; }

    void copy(Value batch, Value panel, Value trip) {
        const Cut& cut = plan.grid.cuts[operand.axis];
        const Value width = b.integer(layout.tile[operand.axis]);
        const Value start =
            b.minimum(b.add(cut.low, b.multiply(panel, width)), b.subtract(cut.high, width));
        const Value lane = b.emit({.code = Opcode::lane, .number = operand.axis}, Scalar::i32);
        const auto position = [&](int axis) {
            if (axis != operand.axis) return b.add(batch_cut().low, batch);
            return b.without_wrapping(Opcode::add, start, lane);
        };
        Substitution known{{operand.counter,
                            b.convert(b.add(operand.start, trip), b.type(operand.counter).scalar)}};
        static_cast<void>(analysis::reload(b, definitions, operand.value, known, position));
        const Value element = analysis::recompute(b, definitions, operand.packed, known);
        b.append(panel_access(b, plan, layout, operand, {batch, panel, trip}, {element}));
    }

    Builder& b;
    const Plan& plan;
    const Layout& layout;
    const SizedOperand& operand;
    Definitions definitions;
};

class PanelReader : public Rewriter {
  public:
    PanelReader(Symbols& symbols, const Plan& plan, const Layout& layout)
        : Rewriter(symbols), plan(plan), layout(layout) {}

  private:
    void visit(Op op) override {
        const auto operand =
            op.results.size() == 1
                ? std::ranges::find(plan.grid.operands, op.result(), &Operand::packed)
                : plan.grid.operands.end();
        if (operand == plan.grid.operands.end() || !operand->is_packed) return keep(std::move(op));
        const Value batch = operand->batch_axis ? subtract(axis(*operand->batch_axis),
                                                           plan.grid.cuts[*operand->batch_axis].low)
                                                : integer(0);
        const Value panel = emit({.code = Opcode::tile, .number = operand->axis}, Scalar::i32);
        const Value trip = without_wrapping(Opcode::subtract,
                                            convert(operand->counter, Scalar::i32), operand->start);
        Op load = panel_access(*this, plan, layout, *operand, {batch, panel, trip}, {});
        load.results = op.results;
        append(std::move(load));
    }

    const Plan& plan;
    const Layout& layout;
};

} // namespace

void pack(Builder& builder, const Plan& plan, const Layout& layout, int axis) {
    for (const SizedOperand& operand : plan.grid.operands) {
        if (operand.is_packed && operand.axis == axis) Packer(builder, plan, layout, operand).run();
    }
}

Function with_packed_operands(Symbols& symbols, const Plan& plan, const Layout& layout) {
    Function fast = *plan.launch.fast;
    PanelReader(symbols, plan, layout).run(fast.body);
    return fast;
}

} // namespace bacon::passes
