#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Splits each op between `extract`s and a `compose`, which later ops see through.
class Splitter : public Rewriter {
  public:
    Splitter(Symbols& symbols, Split which) : Rewriter(symbols), which(which) {}

  private:
    [[nodiscard]] bool splits(Value value) const {
        const int width = type(value).width;
        return width > 1 && !is_exempt && (which != Split::narrow_arithmetic || width <= 4);
    }

    [[nodiscard]] Value component(Value vector, int index) {
        const auto found = parts.find(vector);
        return found != parts.end() ? found->second[index] : extract(vector, index);
    }

    void define(Value vector, Values components) {
        append({.code = Opcode::compose, .operands = components, .results = {vector}});
        parts[vector] = std::move(components);
    }

    void visit(Op op) override {
        if (!op.regions.empty()) return visit_construct(std::move(op));
        if (op.code == Opcode::exit || op.code == Opcode::repeat) {
            if (split_labels.contains(op.label)) flatten_on_the_way_out(op);
        } else if (op.code == Opcode::compose) {
            return define(op.result(), op.operands);
        } else if (op.code == Opcode::extract) {
            return replace(op.result(), component(op.operands[0], static_cast<int>(op.number)));
        } else if (op.code == Opcode::sign_bits &&
                   (splits(op.operands[0]) || !type(op.operands[0]).is_vector())) {
            return visit_sign_bits(op);
        } else if (kind_of(op.code) == OpKind::arithmetic &&
                   (splits(op.result()) || is_flawed_in_vectors(op))) {
            return visit_arithmetic(op);
        } else if (op.code == Opcode::load || op.code == Opcode::store) {
            const Value whole = op.code == Opcode::load ? op.result() : data_of(op).front();
            if (splits(whole) && !stays_whole(op)) return visit_access(op, whole);
        }
        append(std::move(op));
    }

    /// In PoCL's, one huge component spoils the others. The prelude works around that for lanes.
    [[nodiscard]] bool is_flawed_in_vectors(const Op& op) const {
        return type(op.result()).is_vector() &&
               (op.has(Builtin::sin) || op.has(Builtin::cos) || op.has(Builtin::tan));
    }

    [[nodiscard]] bool stays_whole(const Op& access) const {
        return which == Split::narrow_arithmetic &&
               (!access.memory || symbols.memory(access.memory).space == Space::global);
    }

    void visit_arithmetic(const Op& op) {
        const Type whole = type(op.result());
        Values components;
        for (int i = 0; i < whole.width; ++i) {
            Op scalar = op;
            scalar.results.clear();
            for (Value& operand : scalar.operands) operand = component(operand, i);
            components.push_back(emit(std::move(scalar), whole.scalar));
        }
        define(op.result(), components);
    }

    void visit_sign_bits(const Op& op) {
        Value bits = integer(0);
        for (int i = 0; i < type(op.operands[0]).width; ++i) {
            bits = either(bits, select(component(op.operands[0], i), integer(1 << i), integer(0)));
        }
        replace(op.result(), bits);
    }

    void visit_access(const Op& op, Value whole) {
        const Type scalar = type(whole).scalar;
        Values components;
        for (int i = 0; i < type(whole).width; ++i) {
            Op part = op;
            part.results.clear();
            Value& offset = part.operands.front();
            offset = add(offset, integer(i * scalar.scalar_bytes(), type(offset)));
            if (op.code == Opcode::load) {
                components.push_back(emit(std::move(part), scalar));
            } else {
                part.operands[1 + 2 * op.rank] = component(whole, i);
                append(std::move(part));
            }
        }
        if (op.code == Opcode::load) return define(whole, components);
        if (which == Split::outside_per_lane && type(whole).width == 3) fill_padding(op, scalar);
    }

    /// Four scalars are stored in one piece. In an array that SETUP made, the fourth is nobody's.
    void fill_padding(Op store, Type scalar) {
        const Memory& memory = symbols.memory(store.memory);
        if (memory.space != Space::global || memory.parameter >= 0 || memory.is_untyped ||
            !memory.choices.empty() || store.rank != memory.rank)
            return;
        Value& offset = store.operands.front();
        offset = add(offset, integer(3 * scalar.scalar_bytes(), type(offset)));
        store.operands.back() = zero(scalar);
        append(std::move(store));
    }

    [[nodiscard]] Values flattened(const Values& values) {
        Values flat;
        for (const Value value : values) {
            if (!splits(value)) flat.push_back(value);
            for (int i = 0; splits(value) && i < type(value).width; ++i) {
                flat.push_back(component(value, i));
            }
        }
        return flat;
    }

    /// Only scalars leave a region that keeps its vectors.
    void flatten_on_the_way_out(Op& exit) {
        const bool was_exempt = std::exchange(is_exempt, false);
        exit.operands = flattened(exit.operands);
        is_exempt = was_exempt;
    }

    /// Gives each vector among `values` new components, and puts those in its place.
    [[nodiscard]] Values expand(Values& values) {
        Values vectors;
        for (const Value value : values) {
            if (!splits(value)) continue;
            vectors.push_back(value);
            for (int i = 0; i < type(value).width; ++i) {
                parts[value].push_back(symbols.new_value(type(value).scalar));
            }
        }
        values = flattened(values);
        return vectors;
    }

    void visit_construct(Op op) {
        const bool was_exempt = is_exempt;
        is_exempt = is_exempt || (op.code == Opcode::launch && which == Split::host) ||
                    (op.code == Opcode::per_lane && which == Split::outside_per_lane);
        const std::set<Value> inputs =
            is_exempt == was_exempt ? std::set<Value>{} : free_values(symbols, op.regions.front());
        if (!was_exempt) split_labels.insert(op.label);
        op.operands = flattened(op.operands);
        for (Region& inner : op.regions) {
            const Values vectors = expand(inner.parameters);
            Region fresh = region([&] {
                for (const Value vector : vectors) define(vector, parts.at(vector));
                rebuild_inputs(inputs, inner);
                splice(std::move(inner.ops));
            });
            inner.ops = std::move(fresh.ops);
        }
        is_exempt = was_exempt;
        const Values vectors = expand(op.results);
        append(std::move(op));
        for (const Value vector : vectors) define(vector, parts.at(vector));
    }

    /// Only scalars cross into a region that keeps its vectors.
    void rebuild_inputs(const std::set<Value>& inputs, Region& region) {
        Substitution rebuilt;
        for (const Value input : inputs) {
            if (const auto found = parts.find(current(input)); found != parts.end()) {
                rebuilt[input] = compose(found->second);
            }
        }
        substitute(region, rebuilt);
    }

    Split which;
    bool is_exempt = false;
    std::set<Label> split_labels;
    std::unordered_map<Value, Values> parts;
};

} // namespace

void split_vectors(Symbols& symbols, Function& function, Split which) {
    Splitter(symbols, which).run(function.body);
}

} // namespace bacon::passes
