// An instance that ends early goes on as a ghost: it follows the group's control flow, reads only
// what is in range, and writes nothing.
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "ir/rewriter.hh"
#include "passes/cells.hh"
#include "passes/variant.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Whether arithmetic on its own counters ends the loop, whatever is stored and whoever returns.
bool ends_by_itself(const Kernel& kernel, const Op& loop) {
    const Region& body = loop.regions.front();
    if (body.ops.back().code != Opcode::repeat) return true;
    const Definitions definitions(body);
    const auto sources = [&](Value value) {
        analysis::Sources found = analysis::sources_of(kernel, definitions, {value});
        for (const Value parameter : body.parameters) {
            if (found.outside.contains(parameter)) found.opaque.insert(parameter);
        }
        return found.opaque;
    };
    std::set<Value> counters;
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
        if (sources(body.ops.back().operands[i]) == std::set{body.parameters[i]})
            counters.insert(body.parameters[i]);
    }
    return std::ranges::any_of(body.ops, [&](const Op& op) {
        const auto side = analysis::leaving_side(op);
        if (!side || !exits_to(op.regions[*side].ops.back(), loop.label)) return false;
        const std::set<Value> tested = sources(op.operands.front());
        return !tested.empty() &&
               std::ranges::all_of(tested, [&](Value v) { return counters.contains(v); });
    });
}

class Ghosts : public Rewriter {
  public:
    Ghosts(Kernel& kernel, const Values& group)
        : Rewriter(kernel), group(group), dependence(kernel, kernel.body, group),
          barriers_ahead(
              count_ops(kernel.body, [](const Op& op) { return op.code == Opcode::barrier; })) {
        walk(kernel.body, [&](const Op& op) {
            if (op.code == Opcode::loop && contains(op, Opcode::barrier) &&
                !ends_by_itself(kernel, op)) {
                open_ended.insert(op.label);
            }
        });
    }

    void rewrite() {
        kernel.body = region([&] {
            is_alive = Cells(*this, {boolean(true)});
            is_alive.set({boolean(true)});
            if (!open_ended.empty()) {
                ghosts = kernel.add({.name = "ghosts", .space = Space::local, .element_bytes = 4});
                declare(ghosts);
            }
            splice(std::move(kernel.body.ops));
        });
    }

  private:
    struct Scope {
        Label label;
        Values results;
        bool diverges;
        bool repeats_barrier;
    };

    void visit(Op op) override {
        if (op.code == Opcode::barrier) return visit_barrier(std::move(op));
        if (exits_to(op, kernel.label) && must_go_on()) return become_ghost();
        if (op.code == Opcode::load && may_be_ghost) return load_in_range(op);
        if (op.code == Opcode::store || op.code == Opcode::runtime || op.code == Opcode::per_lane) {
            return unless_ghost(std::move(op));
        }
        if (!is_construct(op)) return append(std::move(op));
        const bool has_barrier = contains(op, Opcode::barrier);
        const bool is_loop = op.code == Opcode::loop;
        const bool diverges = dependence.divergence(op.label) != 0;
        if (is_loop && has_barrier) may_be_ghost = true;
        scopes.push_back({op.label, op.results, diverges, is_loop && has_barrier});
        for (Region& inner : op.regions) {
            Region fresh = region([&] {
                // A ghost's data are rubbish, and could keep such a loop going for ever.
                if (is_loop && diverges && !has_barrier)
                    when(invert(is_alive.only()), [&] { leave(op.label, op.results); });
                splice(std::move(inner.ops));
            });
            inner.ops = std::move(fresh.ops);
        }
        scopes.pop_back();
        append(std::move(op));
    }

    /// Ghosts alone might never leave an open-ended loop, so the group ends with its last instance.
    void visit_barrier(Op barrier) {
        --barriers_ahead;
        const auto is_open_ended = [&](const Scope& scope) {
            return open_ended.contains(scope.label);
        };
        if (std::ranges::none_of(scopes, is_open_ended)) return append(std::move(barrier));
        append(barrier);
        const Value ended = load(start_of(ghosts), Scalar::i32);
        append(std::move(barrier));
        when(equal(ended, multiply(multiply(group[0], group[1]), group[2])),
             [&] { exit(kernel.label); });
    }

    [[nodiscard]] bool must_go_on() const {
        return std::ranges::any_of(scopes, &Scope::diverges) &&
               (barriers_ahead > 0 || std::ranges::any_of(scopes, &Scope::repeats_barrier));
    }

    void leave(Label label, const Values& results) { exit(label, zeros_like(results)); }

    void become_ghost() {
        may_be_ghost = true;
        if (ghosts) {
            Op count = make_access(Opcode::atomic, start_of(ghosts),
                                   {convert(is_alive.only(), Scalar::i32)});
            count.text = "add";
            emit(std::move(count), Scalar::i32);
        }
        is_alive.set({boolean(false)});
        leave(scopes.back().label, scopes.back().results);
    }

    void load_in_range(const Op& load) {
        Address address = address_of(load);
        const auto within = [&](Value index, Value extent) {
            return select(apply(Opcode::in_range, {index, extent}), index, zero(type(index)));
        };
        // Even element 0 is missing from an array with another extent of 0, but for a stand-in.
        Value is_inside = boolean(true);
        for (int i = 0; i < load.rank; ++i) {
            is_inside =
                both(is_inside, apply(Opcode::in_range, {address.indices[i], address.extents[i]}));
        }
        for (Value& index : address.indices) index = select(is_inside, index, integer(0));
        const Memory& memory = kernel.memory(load.memory);
        const Type loaded = type(load.result());
        const Type counted = type(address.offset);
        if (load.rank == memory.rank) {
            const auto bytes =
                memory.space == Space::table ? std::ssize(memory.contents) : memory.element_bytes;
            address.offset = within(
                address.offset, integer(bytes - loaded.scalar_bytes() * loaded.width + 1, counted));
        } else {
            address.offset = select(is_alive.only(), address.offset, zero(counted));
        }
        replace(load.result(), Builder::load(address, loaded));
    }

    void unless_ghost(Op op) {
        const Values results = op.results;
        for (Value& result : op.results) result = kernel.new_value(type(result));
        update_uses(op);
        const auto perform = [&](Label) {
            Values own = op.results;
            append(std::move(op));
            return own;
        };
        replace(results,
                branch(is_alive.only(), perform, [&](Label) { return zeros_like(results); }));
    }

    Values group;
    analysis::Dependence dependence;
    std::set<Label> open_ended; ///< Loops with barriers that only data or a return can end.
    MemoryId ghosts;            ///< Counts them, if there is such a loop.
    int barriers_ahead;
    bool may_be_ghost = false;
    Cells is_alive;
    std::vector<Scope> scopes;
};

} // namespace

void keep_in_step(Kernel& kernel, const Values& group) { Ghosts(kernel, group).rewrite(); }

} // namespace bacon::passes
