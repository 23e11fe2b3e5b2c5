// Makes a work-item of a body that has been cut at its barriers.
#include "ir/access.hh"
#include "passes/launch/private_arrays.hh"
#include "passes/tile/instance.hh"

namespace bacon::passes {

using namespace ir;

namespace {

using Position = std::array<Value, 3>;

/// What both kinds of work-item do with a body's pieces.
class Group : public Rewriter {
  public:
    Group(Symbols& symbols, const Plan& plan, const Layout& layout)
        : Rewriter(symbols), plan(plan), layout(layout) {
        where = plan.launch.where;
    }

  protected:
    [[nodiscard]] Position ask(WorkItemIndex index) {
        Position answers;
        for (int axis = 0; axis < 3; ++axis) answers[axis] = work_item(index, axis);
        return answers;
    }

    void append_body() {
        append({.code = Opcode::block,
                .regions = {rewritten(plan.launch.general.body)},
                .label = plan.launch.general.label});
    }

    void visit(Op op) override {
        if (op.code == Opcode::tile) return replace(op.result(), group[op.number]);
        keep(std::move(op));
    }

    void run_member(Op piece, const Position& member) {
        update_uses(piece);
        Region& body = piece.regions.front();
        Substitution places;
        walk(body, [&](const Op& op) {
            if (op.code == Opcode::lane) places[op.result()] = member[op.number];
        });
        substitute(body, places);
        Place place{.tile = group};
        for (int axis = 0; axis < 3; ++axis)
            place.position[axis] =
                add(multiply(group[axis], plan.launch.group[axis]), member[axis]);
        Instance(symbols, plan, {std::move(body), piece.label}, layout).build(*this, place);
    }

    const Plan& plan;
    Layout layout;
    Position group;
};

/// On a GPU each member is a work-item, and the barriers are OpenCL's.
class OneMember : public Group {
  public:
    using Group::Group;

    void build() {
        group = ask(WorkItemIndex::group_id);
        member = ask(WorkItemIndex::local_id);
        if (contains(plan.launch.general.body, Opcode::poll)) {
            ballot = symbols.add({.name = "ballot", .space = Space::local, .element_bytes = 4});
            declare(ballot);
        }
        append_body();
    }

  private:
    void visit(Op op) override {
        if (op.code == Opcode::piece) return run_member(std::move(op), member);
        if (op.code == Opcode::poll) return replace(op.result(), poll(op.memory));
        Group::visit(std::move(op));
    }

    [[nodiscard]] Value poll(MemoryId flag) {
        const auto wait = [&] { append({.code = Opcode::barrier}); };
        const auto is_set = [&](MemoryId memory) {
            return convert(load(start_of(memory), Scalar::i32), Scalar::boolean);
        };
        wait();
        store(start_of(ballot), integer(0));
        wait();
        when(is_set(flag), [&] { store(start_of(ballot), integer(1)); });
        wait();
        return is_set(ballot);
    }

    Position member;
    MemoryId ballot;
};

/// A variable of which each member has its own, all in one array.
struct MembersVariable {
    Values extents;
    std::set<int> scalar_sizes;
    bool is_one_scalar = false;
};

/// Points one member's accesses at its share of each variable.
class Slotter : public Rewriter {
  public:
    Slotter(Symbols& symbols, const Plan& plan,
            const std::map<MemoryId, MembersVariable>& variables, Value slot)
        : Rewriter(symbols), plan(plan), variables(variables), slot(slot) {}

  private:
    void visit(Op op) override {
        if (const auto found = variables.find(op.memory); found != variables.end())
            op = redirected(op, found->second);
        if (op.code != Opcode::atomic || symbols.memory(op.memory).space != Space::local)
            return keep(std::move(op));
        // No other work-item sees the group's memory.
        Op serial{.code = Opcode::per_lane, .results = op.results, .label = symbols.new_label()};
        serial.regions = {
            region_of(serial.label, [&](Label) { return Values{unshared_atomic(*this, op)}; })};
        append(std::move(serial));
    }

    [[nodiscard]] Op redirected(const Op& access, const MembersVariable& variable) {
        Address own{.memory = access.memory, .offset = integer(0)};
        const Value inside = byte_offset(*this, address_of(access));
        own.element_bytes = *variable.scalar_sizes.begin();
        if (variable.is_one_scalar) {
            own.indices = {slot};
            own.extents = {plan.launch.members};
        } else if (variable.scalar_sizes.size() == 1) {
            // Interleaved, so that lanes at one index are neighbours.
            const Value scalar = divide(convert(inside, Scalar::i32), integer(own.element_bytes));
            own.indices = {scalar, slot};
            own.extents = {integer(0), plan.launch.members};
        } else {
            const Value bytes = bytes_of(access.memory, variable.extents);
            own.offset = add(multiply(convert(slot, Scalar::i64), bytes), inside);
        }
        Op moved = make_access(access.code, own, data_of(access));
        moved.results = access.results;
        moved.attribute = access.attribute;
        // Lanes past the last member stay within the vector of room that follows each variable.
        moved.in_bounds = variable.is_one_scalar;
        return moved;
    }

    const Plan& plan;
    const std::map<MemoryId, MembersVariable>& variables;
    Value slot;
};

/// On a CPU one work-item runs each piece for all the members, so a barrier has nothing to do.
class WholeGroup : public Group {
  public:
    WholeGroup(Symbols& symbols, const Plan& plan, const Layout& layout, const Vectorise& vectorise)
        : Group(symbols, plan, layout), vectorise(vectorise) {}

    void build() {
        fits_lanes =
            layout.lanes == 1 ? boolean(true) : has_small_arrays(*this, plan.launch, Scalar::i64);
        find_variables();
        group = ask(WorkItemIndex::global_id);
        append_body();
        // Until now, this has told the passes that the lanes share them.
        for (Memory& memory : symbols.memories) {
            if (memory.space == Space::local) memory.space = Space::variable;
        }
    }

  private:
    void find_variables() {
        std::map<MemoryId, Values> declared;
        for (const Op& op : plan.launch.general.body.ops) {
            if (op.code == Opcode::declare && symbols.memory(op.memory).space == Space::variable)
                declared[op.memory] = op.operands;
        }
        walk(plan.launch.general.body, [&](const Op& piece) {
            if (piece.code != Opcode::piece) return;
            walk(piece, [&](const Op& op) {
                if (!declared.contains(op.memory)) return;
                const Type accessed = accessed_type(symbols, op);
                MembersVariable& variable = variables[op.memory];
                variable.extents = declared.at(op.memory);
                variable.scalar_sizes.insert(accessed.scalar_bytes());
                variable.scalar_sizes.insert(accessed.scalar_bytes() * accessed.width);
            });
        });
        for (auto& [id, variable] : variables) {
            Memory& memory = symbols.memory(id);
            memory.space = Space::local;
            variable.is_one_scalar =
                memory.rank == 0 && variable.scalar_sizes == std::set{memory.element_bytes};
            ++memory.rank;
        }
    }

    void visit(Op op) override {
        if (op.code == Opcode::barrier) return;
        if (op.code == Opcode::poll) return replace(op.result(), poll(op.memory));
        if (op.code == Opcode::piece) {
            update_uses(op);
            return run_piece(op);
        }
        if (variables.contains(op.memory)) op.operands.push_back(plan.launch.members);
        Group::visit(std::move(op));
    }

    /// A vector may have more lanes than the group has members, and each lane has its own arrays.
    void run_piece(const Op& piece) {
        const auto run = [&](Layout shape) {
            std::swap(layout, shape);
            nest(*this, vectorise, layout, [&] { sweep(piece, 2, {}, integer(0)); });
            layout = shape;
            return Values{};
        };
        if (symbols.integer(fits_lanes) == 1) return void(run(layout));
        branch(
            fits_lanes, [&](Label) { return run(layout); },
            [&](Label) { return run({.lane_axis = layout.lane_axis}); });
    }

    [[nodiscard]] Value poll(MemoryId flag) {
        const Values found = loop({integer(0), integer(0)}, [&](Label label, const Values& last) {
            const Value slot = last[0];
            when(equal(slot, plan.launch.members), [&] { exit(label, {last[1]}); });
            const Value own =
                load({.memory = flag, .offset = multiply(slot, integer(4))}, Scalar::i32);
            return Values{add(slot, integer(1)), either(last[1], own)};
        });
        return convert(found.front(), Scalar::boolean);
    }

    /// Slots are numbered in the order of these loops, the lanes' last.
    void sweep(const Op& piece, int axis, Position member, Value slot) {
        if (axis == layout.lane_axis) return sweep(piece, axis - 1, member, slot);
        if (axis < 0) return sweep_lanes(piece, member, slot);
        member[axis] = integer(0);
        if (symbols.integer(plan.launch.group[axis]) == 1)
            return sweep(piece, axis - 1, member, slot);
        count(integer(0), plan.launch.group[axis], integer(1), [&](Value index) {
            member[axis] = index;
            const Value first = without_wrapping(Opcode::multiply, slot, plan.launch.group[axis]);
            sweep(piece, axis - 1, member, without_wrapping(Opcode::add, first, index));
        });
    }

    void sweep_lanes(Op piece, Position member, Value row) {
        const int axis = layout.lane_axis;
        const Value size = plan.launch.group[axis];
        const Value lanes = integer(layout.lanes);
        const Value is_whole = equal(apply(Opcode::remainder, {size, lanes}), integer(0));
        count(integer(0), size, lanes, [&](Value start) {
            const Value lane = layout.lanes == 1
                                   ? integer(0)
                                   : emit({.code = Opcode::lane, .number = axis}, Scalar::i32);
            member[axis] = without_wrapping(Opcode::add, start, lane);
            const Value slot = without_wrapping(
                Opcode::add, without_wrapping(Opcode::multiply, row, size), member[axis]);
            Slotter(symbols, plan, variables, slot).run(piece.regions.front());
            when(either(is_whole, less(member[axis], size)),
                 [&] { run_member(std::move(piece), member); });
        });
    }

    const Vectorise& vectorise;
    Value fits_lanes;
    std::map<MemoryId, MembersVariable> variables;
};

} // namespace

void run_pieces(Builder& builder, const Plan& plan, int variant, const Layout& layout,
                const Vectorise& vectorise) {
    const auto append_all = [&](auto&& item) {
        for (Op& op : item.region([&] { item.build(); }).ops) builder.append(std::move(op));
    };
    if (plan.work_of(variant) == Work::whole_group)
        return append_all(WholeGroup(builder.symbols, plan, layout, vectorise));
    nest(builder, vectorise, {}, [&] { append_all(OneMember(builder.symbols, plan, layout)); });
}

} // namespace bacon::passes
