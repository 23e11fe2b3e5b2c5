// Where control flow joins, an array's id becomes a share of the array itself. The view that adopts
// it is a memory like any other, and lasts as long as the value did.
#include "analysis/pointees.hh"
#include "ir/rewriter.hh"
#include "messages/diagnostics.hh"
#include "passes/steps/aliases.hh"
#include "passes/steps/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class ViewMaker : public Rewriter {
  public:
    ViewMaker(Symbols& symbols, const Function& host, bool has_slices)
        : Rewriter(symbols), has_slices(has_slices), pointees(symbols, host) {
        for (MemoryId id{0}; id.index < std::ssize(symbols.memories); ++id.index) {
            if (symbols.memory(id).space == Space::global && symbols.memory(id).parameter >= 0)
                lineage.arrays.push_back(id);
        }
    }

    Lineage lineage;
    std::set<Value> ids_or_null; ///< The `select`s that give a view's id, unless it is null.

  private:
    struct Array {
        MemoryId memory;
        Value exists;
    };

    /// An id among the values that a construct gives or carries.
    struct Join {
        std::size_t position;
        MemoryId view;
        Value id;
        /// What stands in its place, and then what follows all of the construct's other values.
        Value share;
        Values extents;
        Value exists; ///< If it may be null.
    };
    using Joins = std::vector<Join>;

    void visit(Op op) override {
        switch (op.code) {
        case Opcode::launch: update_uses(op); return append(std::move(op));
        case Opcode::block:
        case Opcode::branch:
        case Opcode::loop: return visit_construct(std::move(op));
        case Opcode::exit: hand_over(at_exit[op.label], op.operands); break;
        case Opcode::repeat: hand_over(at_repeat[op.label], op.operands); break;
        case Opcode::memory_id: arrays[op.result()] = {op.memory, boolean(true)}; break;
        case Opcode::declare: note_declaration(op.memory, op.operands); break;
        case Opcode::select:
            if (visit_select(op)) return;
            break;
        case Opcode::equal:
        case Opcode::not_equal:
            if (visit_comparison(op)) return;
            break;
        default: break;
        }
        append(std::move(op));
    }

    void note_declaration(MemoryId memory, const Values& extents) {
        if (symbols.memory(memory).space != Space::global) return;
        declared[memory] = extents;
        lineage.arrays.push_back(memory);
    }

    /// Whether the id can only name arrays of one type.
    [[nodiscard]] bool suits_a_view(const analysis::Targets& targets) const {
        return targets.is_traced && !targets.memories.empty() &&
               std::ranges::all_of(targets.memories, [&](MemoryId id) {
                   const Memory& first = symbols.memory(*targets.memories.begin());
                   const Memory& memory = symbols.memory(id);
                   return memory.space == Space::global &&
                          (has_slices || memory.rank == first.rank) &&
                          memory.element_bytes == first.element_bytes;
               });
    }

    /// Has each id among the values become a share.
    [[nodiscard]] Joins joins_among(Values& values, std::pair<Label, Value> key) {
        Joins joins;
        for (std::size_t i = 0, count = values.size(); i < count; ++i) {
            const analysis::Targets targets = pointees.of(values[i]);
            if (!suits_a_view(targets)) continue;
            const auto [lowest, highest] = std::ranges::minmax(
                targets.memories, {}, [&](MemoryId id) { return symbols.memory(id).rank; });
            const bool has_many_ranks = symbols.memory(lowest).rank != symbols.memory(highest).rank;
            const Memory model =
                symbols.memory(has_many_ranks ? highest : *targets.memories.begin());
            Join join{
                i,
                symbols.add({.name = symbols.names.contains(values[i]) ? symbols.names.at(values[i])
                                                                       : model.name,
                             .space = Space::global,
                             .element_bytes = model.element_bytes,
                             .rank = model.rank,
                             .is_view = true,
                             .has_many_ranks = has_many_ranks,
                             .reals = model.reals,
                             .where = model.where}),
                values[i], symbols.new_value(Scalar::i64)};
            values[i] = join.share;
            for (int dimension = 0; dimension < model.rank; ++dimension)
                join.extents.push_back(values.emplace_back(symbols.new_value(Scalar::i32)));
            if (targets.may_be_null)
                join.exists = values.emplace_back(symbols.new_value(Scalar::boolean));
            lineage.joins[join.view].key = key;
            joins.push_back(std::move(join));
        }
        return joins;
    }

    /// With 1s in front, for the dimensions that only the view has.
    [[nodiscard]] Values extents_of(MemoryId memory, MemoryId view) {
        const int rank = symbols.memory(memory).rank;
        Values extents(symbols.memory(view).rank - rank, integer(1));
        for (int i = 0; i < rank; ++i)
            extents.push_back(
                declared.contains(memory)
                    ? declared.at(memory)[i]
                    : emit({.code = Opcode::extent, .memory = memory, .number = i}, Scalar::i32));
        return extents;
    }

    /// A null id stands for a new, empty array.
    [[nodiscard]] Array array_with(Value id, MemoryId view) {
        if (arrays.contains(id)) return arrays.at(id);
        Memory empty = symbols.memory(view);
        empty.is_view = false;
        const Values extents(empty.rank, integer(0));
        const MemoryId memory = symbols.add(std::move(empty));
        declare(memory, extents);
        note_declaration(memory, extents);
        return {memory, boolean(false)};
    }

    void hand_over(const Joins& joins, Values& operands) {
        for (const Join& join : joins) {
            const Array array = array_with(operands[join.position], join.view);
            lineage.joins[join.view].sources.push_back(array.memory);
            operands[join.position] = call(Call::array_share, array.memory, {}, Scalar::i64);
            for (const Value extent : extents_of(array.memory, join.view))
                operands.push_back(extent);
            if (join.exists) operands.push_back(array.exists);
        }
    }

    void take_over(const Joins& joins) {
        for (const Join& join : joins) {
            adopt(join.view, join.extents, join.share);
            note_declaration(join.view, join.extents);
            Value id = id_of(join.view);
            if (join.exists) ids_or_null.insert(id = select(join.exists, id, integer(0)));
            arrays[id] = {join.view, join.exists ? join.exists : boolean(true)};
            replace(join.id, id);
        }
    }

    void visit_construct(Op op) {
        const Joins given = at_exit[op.label] = joins_among(op.results, {op.label, {}});
        for (Region& inner : op.regions) {
            const Joins carried = at_repeat[op.label] =
                joins_among(inner.parameters, {op.label, boolean(true)});
            hand_over(carried, op.operands);
            inner.ops = region([&] {
                            take_over(carried);
                            splice(std::move(inner.ops));
                        }).ops;
        }
        append(std::move(op));
        take_over(given);
    }

    bool visit_select(const Op& op) {
        const Value condition = op.operands[0];
        Values results = op.results;
        Joins joins = joins_among(results, {{}, condition});
        if (joins.empty()) return false;
        Join& join = joins.front();
        const std::array sides{array_with(op.operands[1], join.view),
                               array_with(op.operands[2], join.view)};
        const auto share = [&](const Array& side) {
            lineage.joins[join.view].sources.push_back(side.memory);
            return [&](Label) {
                return Values{call(Call::array_share, side.memory, {}, Scalar::i64)};
            };
        };
        const auto share_first = share(sides[0]);
        join.share = branch(condition, share_first, share(sides[1])).front();
        const std::array extents{extents_of(sides[0].memory, join.view),
                                 extents_of(sides[1].memory, join.view)};
        for (std::size_t i = 0; i < join.extents.size(); ++i)
            join.extents[i] = select(condition, extents[0][i], extents[1][i]);
        if (join.exists) join.exists = select(condition, sides[0].exists, sides[1].exists);
        take_over(joins);
        return true;
    }

    /// Ids tell memories apart, and two of those may now be one array.
    bool visit_comparison(const Op& op) {
        if (!arrays.contains(op.operands[0]) || !arrays.contains(op.operands[1])) return false;
        const std::array sides{arrays.at(op.operands[0]), arrays.at(op.operands[1])};
        if (std::ranges::any_of(sides, [&](const Array& side) {
                return symbols.memory(side.memory).space != Space::global;
            }))
            return false;
        Values identities;
        for (const Array& side : sides)
            identities.push_back(select(side.exists,
                                        call(Call::array_identity, side.memory, {}, Scalar::i64),
                                        zero(Scalar::i64)));
        replace(op.result(), apply(op.code, identities));
        return true;
    }

    bool has_slices;
    analysis::Pointees pointees;
    std::map<Value, Array> arrays; ///< By id.
    std::map<MemoryId, Values> declared;
    std::map<Label, Joins> at_exit, at_repeat;
};

/// Finds the ids that have got no view, and that may outlast what they name.
class LostIds {
  public:
    LostIds(const Symbols& symbols, const Function& host, const ViewMaker& views,
            Diagnostics& diagnostics)
        : symbols(symbols), pointees(symbols, host), views(views), diagnostics(diagnostics) {}

    void search(const Region& region, int depth) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::launch) continue;
            if (op.code == Opcode::declare) depths[op.memory] = depth;
            if (op.code == Opcode::store) check(op, data_of(op), depths[op.memory]);
            for (const Region& inner : op.regions) search(inner, depth + 1);
            for (const Region& inner : op.regions) check(op, inner.parameters, depth);
            if (is_construct(op) ||
                (op.code == Opcode::select && !views.ids_or_null.contains(op.result())))
                check(op, op.results, depth);
        }
    }

  private:
    void check(const Op& op, const Values& values, int depth) {
        for (const Value value : values) {
            for (const MemoryId id : pointees.of(value).memories) {
                const Memory& memory = symbols.memory(id);
                if (memory.space == Space::global &&
                    (depths[id] > depth || views.lineage.joins.contains(id)))
                    diagnostics.report(op.where.line != 0 ? op.where : memory.where,
                                       Message::handle_is_lost, memory.name);
            }
        }
    }

    const Symbols& symbols;
    analysis::Pointees pointees;
    const ViewMaker& views;
    Diagnostics& diagnostics;
    std::map<MemoryId, int> depths; ///< Of the region that declares each.
};

} // namespace

void make_views(Symbols& symbols, Function& host, bool has_slices, Diagnostics& diagnostics) {
    ViewMaker views(symbols, host, has_slices);
    views.run(host.body);
    LostIds(symbols, host, views, diagnostics).search(host.body, 0);
    if (views.lineage.joins.empty()) return;
    find_aliases(symbols, views.lineage);
    copy_aliased_launches(symbols, host, diagnostics);
}

} // namespace bacon::passes
