#include "ir/cells.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

bool is_marked(const Op& op) { return op.has(LoopMode::per_lane); }

/// Moves into the loop's region each variable that only it needs, which then holds a single lane.
std::vector<Op> take_own_variables(const Symbols& symbols, std::vector<Op>& ops, std::size_t loop) {
    std::set<MemoryId> own;
    for (std::size_t i = 0; i < ops.size(); ++i) {
        if (ops[i].code == Opcode::declare && i < loop && !symbols.memory(ops[i].memory).is_packet)
            own.insert(ops[i].memory);
        if (i == loop ||
            (i < loop && (ops[i].code == Opcode::declare || ops[i].code == Opcode::store)))
            continue;
        walk(ops[i], [&](const Op& op) { own.erase(op.memory); });
    }
    const auto end = ops.begin() + static_cast<long>(loop);
    const auto taken = std::stable_partition(
        ops.begin(), end, [&](const Op& op) { return !own.contains(op.memory); });
    std::vector<Op> moved{std::move_iterator(taken), std::move_iterator(end + 1)};
    ops.erase(taken + 1, end + 1);
    return moved;
}

void wrap_marked_loops(Symbols& symbols, Region& region) {
    for (auto i = std::ssize(region.ops) - 1; i >= 0; --i) {
        if (!is_marked(region.ops[i])) {
            for (Region& inner : region.ops[i].regions) wrap_marked_loops(symbols, inner);
            continue;
        }
        Region inside{.ops = take_own_variables(symbols, region.ops, i)};
        i -= std::ssize(inside.ops) - 1;
        Op serial{.code = Opcode::per_lane,
                  .results = inside.ops.back().results,
                  .label = symbols.new_label()};
        for (Value& result : inside.ops.back().results)
            result = symbols.new_value(symbols.type(result));
        inside.ops.push_back(
            {.code = Opcode::exit, .operands = inside.ops.back().results, .label = serial.label});
        serial.regions.push_back(std::move(inside));
        region.ops[i] = std::move(serial);
    }
}

/// An exit through a `per_lane` region becomes a note of where to go once every lane has run.
class Sealer : public Rewriter {
  public:
    using Rewriter::Rewriter;

  private:
    struct Escape {
        Value number;
        Cells results;
    };

    void visit(Op op) override {
        if (op.code == Opcode::per_lane && sealed != nullptr) op.code = Opcode::block;
        if (op.code == Opcode::per_lane) return seal(std::move(op));
        const auto escape = op.code == Opcode::exit ? escapes.find(op.label) : escapes.end();
        if (escape == escapes.end()) return keep(std::move(op));
        way_out.set({escape->second.number});
        escape->second.results.set(op.operands);
        exit(sealed->label, zeros_like(sealed->results));
    }

    void seal(Op serial) {
        std::set<Label> inside;
        walk(serial, [&](const Op& op) {
            if (is_construct(op)) inside.insert(op.label);
            if (op.code != Opcode::exit || inside.contains(op.label) || escapes.contains(op.label))
                return;
            const Value number = integer(std::ssize(escapes) + 1);
            escapes[op.label] = {number, Cells(*this, op.operands)};
        });
        if (!escapes.empty()) way_out = Cells(*this, {integer(0)});
        sealed = &serial;
        serial.regions.front() = rewritten(std::move(serial.regions.front()));
        sealed = nullptr;
        append(std::move(serial));
        for (const auto& entry : std::exchange(escapes, {})) {
            when(equal(way_out.only(), entry.second.number),
                 [&] { exit(entry.first, entry.second.results.get()); });
        }
    }

    const Op* sealed = nullptr;
    std::map<Label, Escape> escapes;
    Cells way_out;
};

} // namespace

void isolate(Symbols& symbols, Function& function) {
    wrap_marked_loops(symbols, function.body);
    if (contains(function.body, Opcode::per_lane)) Sealer(symbols).run(function.body);
}

} // namespace bacon::passes
