#include "analysis/packets.hh"
#include "passes/lanes/shuffles.hh"
#include "passes/lanes/wide_access.hh"

namespace bacon::passes {

using namespace ir;

namespace {

class Widener : public WideAccess {
  public:
    using WideAccess::WideAccess;

  private:
    [[nodiscard]] bool varies(Value old) const { return strides.dependence.of(old) != 0; }

    void visit(Op op) override {
        if (is_one_lane) return visit_in_lane(std::move(op));
        switch (op.code) {
        case Opcode::lane: return widened(op.result(), lane_numbers());
        case Opcode::any: return replace(op.result(), any_lane(op.operands.front()));
        case Opcode::across: return replace(op.result(), fold_lanes(op));
        case Opcode::per_lane: return run_each_lane(std::move(op));
        case Opcode::runtime: return run_first_lane(std::move(op));
        case Opcode::declare:
            if (!symbols.memory(op.memory).is_packet) widen_variable(op);
            return append(std::move(op));
        case Opcode::load:
        case Opcode::store:
            if (symbols.memory(op.memory).is_packet) return access_packet(op);
            return is_widened(op.memory) ? access_variable(op) : access_array(op);
        case Opcode::exit:
        case Opcode::repeat:
            match(op.operands, op.code == Opcode::exit ? results[op.label] : parameters[op.label]);
            return append(std::move(op));
        default: break;
        }
        if (is_construct(op)) return visit_construct(std::move(op));
        if (op.results.empty() || !varies(op.result())) return append(std::move(op));
        const Value old = op.result();
        const Type result{type(old).scalar, op.code == Opcode::start ? layout.lanes : 1};
        op.results.clear();
        widened(old, emit(std::move(op), result));
    }

    /// LLVM rearranges a sum of these for an instruction that it then cannot use.
    [[nodiscard]] bool has_half_narrow_product() const {
        const auto is_narrow = [&](Value factor) {
            const Op* cast = strides.definitions.of(factor, Opcode::convert);
            return cast != nullptr && type(cast->operands.front()).scalar_bytes() < 4;
        };
        return count_ops(before, [&](const Op& op) {
                   return op.code == Opcode::multiply &&
                          std::ranges::count_if(op.operands, is_narrow) == 1 &&
                          !symbols.constant(op.operands.back());
               }) > 0;
    }

    [[nodiscard]] Value fold_lanes(const Op& op) {
        if (!type(op.operands.front()).is_vector() && picks(op.get<Combiner>()))
            return op.operands.front();
        Value all = wide(op.operands.front());
        const bool hides_sum = type(all).is_integer() && has_half_narrow_product();
        for (int distance = layout.lanes / 2; distance > 0; distance /= 2) {
            // In this form LLVM knows it, and has instructions for some sums of bytes.
            std::vector<int> partners(layout.lanes, -1);
            for (int i = 0; i < distance; ++i) partners[i] = i + distance;
            if (hides_sum && distance == 2) std::swap(partners[0], partners[1]);
            all = apply(opcode_of(op.get<Combiner>()), {all, pick(*this, {all}, partners)});
        }
        return extract(all, 0);
    }

    void match(Values& sources, const Values& targets) {
        for (std::size_t i = 0; i < sources.size(); ++i) {
            if (type(targets[i]).is_vector()) sources[i] = wide(sources[i]);
        }
    }

    void widen_all(Values& values) {
        for (Value& value : values) {
            if (!varies(value)) continue;
            const Value vector = symbols.new_value({type(value).scalar, layout.lanes});
            widened(std::exchange(value, vector), vector);
        }
    }

    void visit_construct(Op op) {
        widen_all(op.results);
        results[op.label] = op.results;
        if (op.code == Opcode::loop) {
            widen_all(op.regions.front().parameters);
            parameters[op.label] = op.regions.front().parameters;
            match(op.operands, parameters[op.label]);
        }
        keep(std::move(op));
    }

    /// An `int` with a bit for each active lane.
    [[nodiscard]] Value bits_of(Value mask) {
        if (!mask) return integer((1 << layout.lanes) - 1);
        return emit({.code = Opcode::sign_bits, .operands = {wide(mask)}}, Scalar::i32);
    }

    [[nodiscard]] Value lowest_lane(Value bits) {
        const Value lowest = both(bits, apply(Opcode::negate, {bits}));
        return subtract(integer(31), builtin(Builtin::clz, {lowest}, Scalar::i32));
    }

    [[nodiscard]] Value in_lane(Value value, Value lane) {
        if (!type(value).is_vector()) return value;
        if (const auto number = symbols.integer(lane))
            return extract(value, static_cast<int>(*number));
        const Type scalar = type(value).scalar;
        const auto copy = spilt.find(value);
        if (copy == spilt.end())
            return emit({.code = Opcode::extract, .operands = {value, lane}}, scalar);
        return load(
            {.memory = copy->second, .offset = multiply(lane, integer(scalar.scalar_bytes()))},
            scalar);
    }

    void spill(Value vector) {
        if (!type(vector).is_vector() || type(vector).is_bool() || spilt.contains(vector)) return;
        const MemoryId copy = spilt[vector] = symbols.add(
            {.element_bytes = type(vector).scalar_bytes() * layout.lanes, .stays_in_memory = true});
        declare(copy);
        store(start_of(copy), vector);
    }

    /// Of the faults that lanes report together, one is enough.
    void run_first_lane(Op op) {
        const Value lane = lowest_lane(bits_of(std::exchange(op.mask, {})));
        for (Value& operand : op.operands) operand = in_lane(operand, lane);
        append(std::move(op));
    }

    void run_each_lane(Op op) {
        const Values olds = op.results;
        std::vector<MemoryId> outputs;
        for (Value& result : op.results) {
            outputs.push_back(
                symbols.add({.element_bytes = type(result).scalar_bytes() * layout.lanes}));
            declare(outputs.back());
            result = symbols.new_value(type(result));
        }
        Value all_waiting = bits_of(std::exchange(op.mask, {}));
        if (analysis::packet_of(symbols, op))
            all_waiting = both(all_waiting, apply(Opcode::negate, {all_waiting}));
        if (olds.empty() && is_short(op)) all_waiting = run_all_in_line(op, all_waiting);
        // Or each lane would wait for every vector to be stored again.
        for (const Value input : free_values(symbols, op.regions.front())) spill(current(input));
        loop({all_waiting}, [&](Label label, const Values& carried) {
            const Value waiting = carried.front();
            when(equal(waiting, integer(0)), [&] { exit(label); });
            lane = lowest_lane(waiting);
            const Values own = op.results;
            run_one_lane(std::move(op));
            for (std::size_t i = 0; i < own.size(); ++i) {
                store({.memory = outputs[i],
                       .offset = multiply(lane, integer(type(own[i]).scalar_bytes()))},
                      own[i]);
            }
            return Values{both(waiting, add(waiting, integer(-1)))};
        });
        spilt.clear();
        for (std::size_t i = 0; i < olds.size(); ++i) {
            const Type scalar = type(olds[i]);
            const Type stored{scalar.is_bool() ? Scalar::u8 : scalar.scalar, layout.lanes};
            widened(olds[i], convert(load(start_of(outputs[i]), stored), scalar.scalar));
        }
    }

    [[nodiscard]] static bool is_short(const Op& serial) {
        constexpr int longest = 16;
        const auto is_plain = [](const Op& op) {
            return is_pure(op) || op.code == Opcode::load || op.code == Opcode::store ||
                   op.code == Opcode::exit;
        };
        return size_of(serial) <= longest &&
               count_ops(serial.regions.front(), is_plain) == size_of(serial) - 1;
    }

    /// If every lane is active, runs them with no loop, and so picks their values from registers.
    /// Gives the lanes that are still waiting.
    [[nodiscard]] Value run_all_in_line(const Op& serial, Value waiting) {
        const Value are_all = equal(waiting, bits_of({}));
        when(are_all, [&] {
            for (int i = 0; i < layout.lanes; ++i) {
                lane = integer(i);
                Substitution names;
                run_one_lane(clone(symbols, serial, names));
            }
        });
        return select(are_all, integer(0), waiting);
    }

    void run_one_lane(Op op) {
        Region& body = op.regions.front();
        Substitution inputs;
        for (const Value input : free_values(symbols, body))
            inputs[input] = in_lane(current(input), lane);
        substitute(body, inputs);
        op.code = Opcode::block;
        is_one_lane = true;
        keep(std::move(op));
        is_one_lane = false;
    }

    void visit_in_lane(Op op) {
        if (op.code == Opcode::lane) return replace(op.result(), lane);
        if (is_widened(op.memory)) return access_one_lane(op, lane);
        keep(std::move(op));
    }

    std::map<Label, Values> results;
    std::map<Label, Values> parameters;
    std::map<Value, MemoryId> spilt; ///< The vectors that a loop over lanes reads.
    Value lane;
};

} // namespace

void widen(Symbols& symbols, Function& function, const Layout& layout) {
    if (layout.lanes > 1) Widener(symbols, function.body, layout).run(function.body);
}

} // namespace bacon::passes
