#include "passes/serialise.hh"

#include "ir/access.hh"
#include "ir/rewriter.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Serialiser : public Rewriter {
  public:
    Serialiser(Symbols& symbols, bool ends_steps) : Rewriter(symbols), ends_steps(ends_steps) {}

  private:
    void visit(Op op) override {
        switch (op.code) {
        case Opcode::launch: return run_instances(std::move(op));
        case Opcode::axis: return replace(op.result(), position[op.number]);
        case Opcode::atomic: return replace(op.result(), unshared_atomic(*this, op));
        case Opcode::reduce: return reduce(op);
        case Opcode::push: return push(op);
        case Opcode::fault: return instance ? remember_fault(op) : append(std::move(op));
        case Opcode::barrier: return call(Call::oracle_wait, Values{});
        default:
            if (op.code == Opcode::declare && symbols.memory(op.memory).space == Space::local)
                local_arrays.push_back(op);
            return keep(std::move(op));
        }
    }

    void run_instances(Op launch) {
        const Values sizes(launch.operands.begin(), launch.operands.begin() + 3);
        const Values group(launch.operands.begin() + 3, launch.operands.end());
        call(Call::oracle_open, {sizes[0], sizes[1], sizes[2], integer(launch.rank)});
        if (!group.empty()) call(Call::oracle_group, group);
        instance = launch.label;
        Op body{.code = Opcode::block, .regions = std::move(launch.regions), .label = instance};
        if (uses_groups(symbols, body.regions.front())) {
            run_groups(std::move(body), sizes, group);
        } else {
            for_each_point(sizes, Values(3, integer(1)), [&] { keep(std::move(body)); });
        }
        instance = {};
        if (ends_steps) call(Call::oracle_end_step, Values{});
    }

    void for_each_point(const Values& sizes, const Values& steps, const std::function<void()>& fill,
                        int axis = 2) {
        if (axis < 0) return fill();
        count(integer(0), sizes[axis], steps[axis], [&](Value index) {
            position[axis] = index;
            for_each_point(sizes, steps, fill, axis - 1);
        });
    }

    /// The runtime gives each member a stack, and switches between them at barriers. So the oracle
    /// shares nothing with the pass that cuts a body.
    void run_groups(Op body, const Values& sizes, Values group) {
        group.resize(3, integer(1));
        std::set<MemoryId> used;
        walk(body, [&](const Op& op) { used.insert(op.memory); });
        for_each_point(sizes, group, [&] {
            for (const Op& declaration : local_arrays) {
                if (used.contains(declaration.memory)) clear(declaration, Scalar::u8);
            }
            Op members{.code = Opcode::piece, .label = symbols.new_label()};
            members.regions = {region_of(members.label, [&](Label) {
                for (int axis = 0; axis < 3; ++axis) {
                    position[axis] = add(position[axis],
                                         call(Call::oracle_member, {integer(axis)}, Scalar::i32));
                }
                keep(std::move(body));
                return Values{};
            })};
            append(std::move(members));
        });
    }

    void remember_fault(const Op& fault) {
        Values arguments{integer(fault.number), position[0], position[1], position[2]};
        arguments.insert(arguments.end(), fault.operands.begin(), fault.operands.end());
        call(Call::oracle_fault, arguments);
        exit(instance);
    }

    void reduce(const Op& op) {
        const Values data = data_of(op);
        const auto place = [&](std::size_t i) {
            return displaced(*this, address_of(op), op.offsets[i]);
        };
        splice(region([&] {
                   Values scalars;
                   for (std::size_t i = 0; i < data.size(); ++i)
                       scalars.push_back(load(place(i), type(data[i])));
                   scalars.insert(scalars.end(), data.begin(), data.end());
                   scalars = inline_region(*this, op.regions.front(), op.label, scalars);
                   for (std::size_t i = 0; i < scalars.size(); ++i) store(place(i), scalars[i]);
               }).ops);
    }

    void push(const Op& op) {
        const Value end = emit({.code = Opcode::runtime,
                                .operands = {position[2], position[1], position[0]},
                                .memory = op.memory,
                                .attribute = Call::list_append},
                               Scalar::i64);
        const Values data = data_of(op);
        for (std::size_t i = 0; i < data.size(); ++i) {
            store(displaced(*this, {.memory = op.memory, .offset = end}, op.offsets[i]), data[i]);
        }
    }

    bool ends_steps;
    Label instance;
    std::vector<Op> local_arrays;
    std::array<Value, 3> position;
};

} // namespace

void serialise(Symbols& symbols, Function& function, bool has_steps) {
    Serialiser(symbols, has_steps).run(function.body);
    for (Memory& memory : symbols.memories) {
        if (memory.space == Space::local) memory.space = Space::variable;
    }
}

} // namespace bacon::passes
