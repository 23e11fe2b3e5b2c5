// Every rank runs SETUP. A loop there that fills an array would leave all of it on every rank.
#include "analysis/loops.hh"
#include "passes/steps/footprints.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class RowSharer : public Builder {
  public:
    RowSharer(Symbols& symbols, const Program& program, Notes& notes)
        : Builder(symbols), program(program), notes(notes) {}

    void share_in(Region& within) {
        within.ops = region([&] {
                         for (Op& op : within.ops) visit(std::move(op));
                     }).ops;
    }

    /// Requires: `share_in`.
    void explain(const Region& host) {
        std::set<const Op*> sparse = analysis::sparse_accesses(symbols, host);
        std::set<const Op*> in_shared_loops;
        walk(host, [&](const Op& op) {
            if (op.code == Opcode::loop && shared.contains(op.label))
                walk(op, [&](const Op& inner) { in_shared_loops.insert(&inner); });
            if (op.code == Opcode::loop && !contains(op, Opcode::launch)) {
                // What is read from row after row is soon gathered.
                const Definitions inside(op.regions.front());
                walk(op, [&](const Op& inner) {
                    if (inner.code == Opcode::load && inner.rank > 0 &&
                        inside.has(address_of(inner).indices.front()))
                        sparse.erase(&inner);
                });
            }
            if (is_access(op) && op.rank > 0 && may_be_split(program, op.memory) &&
                !sparse.contains(&op) && !in_shared_loops.contains(&op))
                notes.add(op.where, Note::used_by_setup, symbols.memory(op.memory).name);
        });
    }

  private:
    void visit(Op op) {
        const auto counting = analysis::counted(symbols, op);
        const std::set<MemoryId> arrays =
            counting ? arrays_filled_by(op, *counting) : std::set<MemoryId>{};
        if (arrays.empty()) {
            for (Region& inner : op.regions) share_in(inner);
            return append(std::move(op));
        }
        where = op.where;
        for (const MemoryId array : arrays) {
            call(Call::call_writes_rows, array);
            notes.add(op.where, Note::rows_shared, symbols.memory(array).name);
        }
        op.operands[counting->parameter] =
            call(Call::call_first_row, {counting->first, counting->limit}, Scalar::i32);
        const Value limit = call(Call::call_row_limit, Values{}, Scalar::i32);
        // The trips may use the comparison, which holds for them as it did.
        for (Op& inner : op.regions.front().ops)
            if (&inner == counting->comparison)
                std::ranges::replace(inner.operands, counting->limit, limit);
        shared.insert(op.label);
        append(std::move(op));
        call(Call::call_end_rows, Values{});
    }

    /// None unless each trip has no effect but on its own row of these, and sees no other trip's.
    [[nodiscard]] std::set<MemoryId> arrays_filled_by(const Op& loop,
                                                      const analysis::CountedLoop& counting) const {
        const auto leaves = [&](const Op& op) { return exits_to(op, loop.label); };
        if (!analysis::counts_up_plainly(symbols, loop, counting) ||
            counting.test != analysis::CountedLoop::Test::before || loop.operands.size() != 1 ||
            !loop.results.empty() || analysis::is_escaped(loop) || count_ops(loop, leaves) != 1 ||
            size_of(loop.regions.front().ops[counting.guard]) != 3)
            return {};
        const std::set<MemoryId> own = declared_memories(loop);
        std::set<MemoryId> arrays;
        bool is_plain = true;
        walk(loop, [&](const Op& op) {
            if (kind_of(op.code) == OpKind::effect)
                is_plain &= op.code == Opcode::declare &&
                            symbols.memory(op.memory).space == Space::variable;
            is_plain &= op.code != Opcode::launch && op.code != Opcode::piece;
            if (!is_access(op) || own.contains(op.memory)) return;
            const Memory& memory = symbols.memory(op.memory);
            if (!may_be_split(program, op.memory)) {
                // Reading an argument has the ranks compare it.
                is_plain &=
                    !is_write(op) && memory.space != Space::argument && memory.space != Space::list;
                return;
            }
            is_plain &= op.rank > 0 && op.rank == memory.rank && memory.choices.empty() &&
                        address_of(op).indices.front() == counting.counter;
            arrays.insert(op.memory);
        });
        const std::set<MemoryId> written = written_memories(symbols, loop.regions.front());
        for (const MemoryId array : arrays) is_plain &= written.contains(array);
        return is_plain ? arrays : std::set<MemoryId>{};
    }

    const Program& program;
    Notes& notes;
    std::set<Label> shared;
};

} // namespace

void share_rows(Symbols& symbols, Function& host, const Program& program, Notes& notes) {
    RowSharer sharer(symbols, program, notes);
    sharer.share_in(host.body);
    sharer.explain(host.body);
}

} // namespace bacon::passes
