#include "analysis/linear.hh"
#include "ir/builder.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;
using analysis::Axes;
using analysis::only;

namespace {

class Jammer : public Builder {
  public:
    Jammer(Symbols& symbols, const Function& function, const Layout& layout)
        : Builder(symbols), layout(layout), strides(symbols, function.body),
          dependence(strides.dependence) {
        Tile counts = layout.tile;
        counts[layout.lane_axis] /= layout.lanes;
        for (int z = 0; z < counts[2]; ++z) {
            for (int y = 0; y < counts[1]; ++y) {
                for (int x = 0; x < counts[0]; ++x) all_copies.push_back({x, y, z});
            }
        }
        // Row by row, so that a row's scalar is done with before the next is loaded.
        std::ranges::sort(all_copies, {}, [&](const Copy& copy) {
            return std::pair(projected(copy, ~only(layout.lane_axis)), copy);
        });
    }

    [[nodiscard]] Region jammed(const Region& old) {
        const Values parameters = define(old.parameters);
        Region fresh = region([&] {
            for (const Op& op : old.ops) visit(op);
        });
        fresh.parameters = parameters;
        return fresh;
    }

  private:
    /// Which vector of the tile, along each axis.
    using Copy = std::array<int, 3>;

    [[nodiscard]] static Copy projected(Copy copy, Axes axes) {
        for (int axis = 0; axis < 3; ++axis) copy[axis] = (axes & only(axis)) != 0 ? copy[axis] : 0;
        return copy;
    }

    [[nodiscard]] std::vector<Copy> copies(Axes axes) const {
        std::vector<Copy> distinct = all_copies;
        std::erase_if(distinct, [&](const Copy& copy) { return projected(copy, axes) != copy; });
        return distinct;
    }

    [[nodiscard]] Value at(Value value, const Copy& copy) const {
        const auto found = values.find({value, projected(copy, dependence.of(value))});
        return found == values.end() ? value : found->second;
    }

    Value renamed(Value old, const Copy& copy) {
        const Value fresh = values[{old, copy}] = symbols.new_value(type(old));
        if (const auto name = symbols.names.find(old); name != symbols.names.end())
            symbols.names[fresh] = name->second;
        return fresh;
    }

    [[nodiscard]] Values define(const Values& olds) {
        Values fresh;
        for (const Value old : olds) {
            for (const Copy& copy : copies(dependence.of(old))) fresh.push_back(renamed(old, copy));
        }
        return fresh;
    }

    /// The copies of `sources` that go to those of `targets`.
    [[nodiscard]] Values spread(const Values& sources, const Values& targets) const {
        Values all;
        for (std::size_t i = 0; i < sources.size(); ++i) {
            for (const Copy& copy : copies(dependence.of(targets[i])))
                all.push_back(at(sources[i], copy));
        }
        return all;
    }

    /// The lanes of every copy that agrees with `copy` along `axes`.
    [[nodiscard]] Value united(Value lanes, const Copy& copy, Axes axes) {
        Value all = boolean(false);
        for (const Copy& other : copies(dependence.of(lanes) | axes)) {
            if (projected(other, axes) == copy) all = either(all, at(lanes, other));
        }
        return all;
    }

    void visit(const Op& op) {
        where = op.where;
        if (op.code == Opcode::any) {
            values[{op.result(), {}}] = any(united(op.operands.front(), {}, 0));
        } else if (op.code == Opcode::across) {
            values[{op.result(), {}}] = across_copies(op);
        } else if (op.code == Opcode::declare && symbols.memory(op.memory).space == Space::local) {
            append(op);
        } else if (op.code == Opcode::declare) {
            for (const Copy& copy : all_copies) {
                Op own = op;
                own.memory = variables[{op.memory, copy}] = symbols.add(symbols.memory(op.memory));
                append(std::move(own));
            }
        } else if (op.code == Opcode::lane) {
            for (const Copy& copy : copies(only(op.number)))
                values[{op.result(), copy}] = lane(op, copy);
        } else if (op.code == Opcode::exit || op.code == Opcode::repeat) {
            const Op* target = constructs[op.label];
            const Values none;
            const Values& targets = target == nullptr         ? none
                                    : op.code == Opcode::exit ? target->results
                                                              : target->regions.front().parameters;
            append({.code = op.code, .operands = spread(op.operands, targets), .label = op.label});
        } else if (is_construct(op) && op.code != Opcode::per_lane) {
            visit_construct(op);
        } else {
            const Axes axes =
                op.code == Opcode::load ? dependence.of(op.results) : dependence.of(op);
            for (const Copy& copy : copies(axes)) repeat(op, copy, axes);
        }
    }

    [[nodiscard]] Value across_copies(const Op& op) {
        Values parts;
        for (const Copy& copy : all_copies) parts.push_back(at(op.operands.front(), copy));
        const Combiner combiner = op.get<Combiner>();
        for (std::size_t i = 0; i + 1 < parts.size(); i += 2)
            parts.push_back(apply(opcode_of(combiner), {parts[i], parts[i + 1]}));
        return layout.lanes == 1 ? parts.back() : across(combiner, parts.back());
    }

    [[nodiscard]] Value lane(const Op& op, const Copy& copy) {
        if (op.number != layout.lane_axis || layout.lanes == 1) return integer(copy[op.number]);
        const Value in_vector = emit({.code = Opcode::lane, .number = op.number}, Scalar::i32);
        return without_wrapping(Opcode::add, in_vector, integer(copy[op.number] * layout.lanes));
    }

    void visit_construct(const Op& op) {
        constructs[op.label] = &op;
        Op fresh{.code = op.code, .label = op.label, .attribute = op.attribute, .where = op.where};
        fresh.operands = spread(op.operands, op.code == Opcode::loop ? op.regions.front().parameters
                                                                     : op.operands);
        for (const Region& inner : op.regions) fresh.regions.push_back(jammed(inner));
        fresh.results = define(op.results);
        append(std::move(fresh));
    }

    /// Consecutive vectors are found at constant distances from the first, which costs no register.
    void share_address(const Op& load, Copy copy, Op& fresh) {
        const int bytes = type(load.result()).scalar_bytes();
        if (load.mask || load.results.size() > 1 ||
            strides.stride(address_of(load), layout.lane_axis) != bytes)
            return;
        const int vectors = std::exchange(copy[layout.lane_axis], 0);
        for (std::size_t i = 0; i < load.operands.size(); ++i)
            fresh.operands[i] = at(load.operands[i], copy);
        Value& offset = fresh.operands.front();
        offset = add(offset, integer(vectors * layout.lanes * bytes, type(offset)));
    }

    [[nodiscard]] bool is_blended(const Op& op) const {
        return op.is_sole_writer && op.in_bounds && data_of(op).size() == 1 &&
               strides.stride(address_of(op), layout.lane_axis) ==
                   accessed_type(symbols, op).scalar_bytes();
    }

    void repeat(const Op& op, const Copy& copy, Axes axes) {
        Substitution inputs;
        walk(op, [&](const Op& inner) {
            for_each_use(inner, [&](Value use) { inputs[use] = at(use, copy); });
        });
        Op fresh = clone(symbols, op, inputs);
        walk(fresh, [&](Op& inner) {
            if (const auto own = variables.find({inner.memory, copy}); own != variables.end())
                inner.memory = own->second;
        });
        if (op.mask) fresh.mask = united(op.mask, copy, axes);
        // Without a mask, every lane's index has passed its check.
        if (op.code == Opcode::load &&
            (op.in_bounds || (op.rank > 0 && symbols.constant(op.operands.front()))))
            share_address(op, copy, fresh);
        Values results = fresh.results;
        // Some lane of the tile is active, but perhaps none in this copy, whose scalars are
        // unchecked.
        const bool scalars_differ =
            (dependence.of(op.operands) & layout.axes() & ~only(layout.lane_axis)) != 0 ||
            layout.lanes == 1;
        // Nor is a blended store worth a test that the processor cannot foresee.
        if (op.mask && (scalars_differ || (op.code != Opcode::load && !is_blended(op)))) {
            const Value lanes = fresh.mask;
            results = branch(
                any(lanes),
                [&](Label) {
                    append(std::move(fresh));
                    return results;
                },
                [&](Label) { return zeros_like(results); });
        } else {
            append(std::move(fresh));
        }
        for (std::size_t i = 0; i < results.size(); ++i) values[{op.results[i], copy}] = results[i];
    }

    const Layout& layout;
    analysis::Strides strides;
    const analysis::Dependence& dependence;
    std::vector<Copy> all_copies;
    std::map<std::pair<Value, Copy>, Value> values;
    std::map<std::pair<MemoryId, Copy>, MemoryId> variables;
    std::map<Label, const Op*> constructs;
};

} // namespace

void jam(Symbols& symbols, Function& function, const Layout& layout) {
    if (layout.tile[0] * layout.tile[1] * layout.tile[2] == layout.lanes) return;
    function.body = Jammer(symbols, function, layout).jammed(function.body);
}

} // namespace bacon::passes
