// A packed operand is laid out [batch][panel][trip][place in the tile], so that the loop of a
// register tile reads it straight through.
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/variant.hh"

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

Op panel_access(Builder& b, const Plan& plan, const Layout& layout, const Operand& operand,
                const Values& batch_panel_trip, const Values& data) {
    const int width = layout.tile[operand.axis];
    Address address{.memory = operand.panels,
                    .offset = b.integer(0),
                    .indices = batch_panel_trip,
                    .extents = {b.integer(0), panel_count(b, plan.cuts[operand.axis], width),
                                operand.trips, b.integer(width)},
                    .element_bytes = b.type(operand.value).scalar_bytes()};
    address.indices.push_back(b.emit({.code = Opcode::lane, .number = operand.axis}, Scalar::i32));
    Op access = make_access(data.empty() ? Opcode::load : Opcode::store, address, data);
    access.proved = true;
    return access;
}

class Packer {
  public:
    Packer(Builder& builder, const Plan& plan, const Layout& layout, const Operand& operand)
        : b(builder), plan(plan), layout(layout), operand(operand), definitions(*plan.fast) {}

    void run() {
        const auto launch = [&](const char* function) {
            return b.emit({.code = Opcode::work_item, .text = function}, Scalar::i64);
        };
        const auto wide = [&](Value value) { return b.convert(value, Scalar::i64); };
        const Value step = wide(b.integer(trips_per_job));
        const Value stretches =
            b.divide(b.add(wide(operand.trips), wide(b.integer(trips_per_job - 1))), step);
        const Value batches =
            operand.batch_axis ? b.subtract(batch_cut().high, batch_cut().low) : b.integer(1);
        b.count(launch("get_global_id"), b.multiply(wide(batches), stretches),
                launch("get_global_size"), [&](Value job) {
                    const Value batch = b.convert(b.divide(job, stretches), Scalar::i32);
                    const Value first =
                        b.convert(b.multiply(b.apply(Opcode::remainder, {job, stretches}), step),
                                  Scalar::i32);
                    const Value limit = b.add(first, b.minimum(b.subtract(operand.trips, first),
                                                               b.integer(trips_per_job)));
                    const Value panels =
                        panel_count(b, plan.cuts[operand.axis], layout.tile[operand.axis]);
                    b.count(b.integer(0), panels, b.integer(1), [&](Value panel) {
                        b.count(first, limit, b.integer(1),
                                [&](Value trip) { copy(batch, panel, trip); });
                    });
                });
    }

  private:
    [[nodiscard]] const Cut& batch_cut() const { return plan.cuts[*operand.batch_axis]; }

    void copy(Value batch, Value panel, Value trip) {
        const Cut& cut = plan.cuts[operand.axis];
        const Value width = b.integer(layout.tile[operand.axis]);
        const Value start =
            b.minimum(b.add(cut.low, b.multiply(panel, width)), b.subtract(cut.high, width));
        const Value lane = b.emit({.code = Opcode::lane, .number = operand.axis}, Scalar::i32);
        const auto position = [&](int axis) {
            if (axis != operand.axis) return b.add(batch_cut().low, batch);
            return b.emit({.code = Opcode::add, .operands = {start, lane}, .proved = true},
                          Scalar::i32);
        };
        Substitution known{{operand.counter,
                            b.convert(b.add(operand.first, trip), b.type(operand.counter).scalar)}};
        const Value element = analysis::reload(b, definitions, operand.value, known, position);
        b.append(panel_access(b, plan, layout, operand, {batch, panel, trip}, {element}));
    }

    Builder& b;
    const Plan& plan;
    const Layout& layout;
    const Operand& operand;
    Definitions definitions;
};

class PanelReader : public Rewriter {
  public:
    PanelReader(Kernel& kernel, const Plan& plan, const Layout& layout)
        : Rewriter(kernel), plan(plan), layout(layout) {}

  private:
    void visit(Op op) override {
        const auto operand = op.code == Opcode::load
                                 ? std::ranges::find(plan.operands, op.result(), &Operand::value)
                                 : plan.operands.end();
        if (operand == plan.operands.end() || !operand->is_packed) return keep(std::move(op));
        const Value batch = operand->batch_axis ? subtract(axis(*operand->batch_axis),
                                                           plan.cuts[*operand->batch_axis].low)
                                                : integer(0);
        const Value panel = emit({.code = Opcode::tile, .number = operand->axis}, Scalar::i32);
        const Value trip =
            emit({.code = Opcode::subtract,
                  .operands = {convert(operand->counter, Scalar::i32), operand->first},
                  .proved = true},
                 Scalar::i32);
        Op load = panel_access(*this, plan, layout, *operand, {batch, panel, trip}, {});
        load.results = op.results;
        append(std::move(load));
    }

    const Plan& plan;
    const Layout& layout;
};

} // namespace

void pack(Builder& builder, const Plan& plan, const Layout& layout, int axis) {
    for (const Operand& operand : plan.operands) {
        if (operand.is_packed && operand.axis == axis) Packer(builder, plan, layout, operand).run();
    }
}

Region with_packed_operands(Kernel& kernel, const Plan& plan, const Layout& layout) {
    Region body = *plan.fast;
    PanelReader(kernel, plan, layout).run(body);
    return body;
}

} // namespace bacon::passes
