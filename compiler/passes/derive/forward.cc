#include "ir/rewriter.hh"
#include "passes/derive/partials.hh"
#include "passes/derive/poles.hh"
#include "passes/derive/stages.hh"

#include <cmath>

namespace bacon::passes::derive {
namespace {

/// A value has a *channel* for its tangent by each input. On the way to a pole it has as many more,
/// which are 1 where it depends on that input at all, and 0 elsewhere.
class TangentPusher : public Rewriter {
  public:
    TangentPusher(Symbols& symbols, const Region& scope)
        : Rewriter(symbols), activity(symbols, scope.ops), poles(symbols, scope.ops, activity),
          declared(declarations_in(scope.ops)), inputs(scope.ops.front().results.size()) {
        walk(scope, [&](const Op& op) {
            if (is_access(op) && activity.of(op.memory) && !declared.contains(op.memory))
                outer.emplace(op.memory, op.where);
        });
        for (const Op& root : scope.ops) {
            walk(root, [&](const Op& op) {
                if (may_level_off(op) && activity.of(op.result()))
                    last_to_level_off = &op == &root ? op.result() : Value{};
            });
        }
    }

  private:
    /// Where an active value stands among a construct's, and how many channels it has.
    using Positions = std::vector<std::pair<std::size_t, std::size_t>>;

    [[nodiscard]] std::size_t channels_of(auto place) const {
        return poles.lie_after(place) ? 2 * inputs : inputs;
    }

    void visit(Op op) override {
        if (op.code == Opcode::vary) return begin(op);
        if (op.code == Opcode::slope) return end(op);
        if (is_construct(op)) return visit_construct(std::move(op));
        if (op.code == Opcode::exit) hand_over(at_exit[op.label], op.operands);
        if (op.code == Opcode::repeat) hand_over(at_repeat[op.label], op.operands);
        append(op);
        if (op.code == Opcode::declare && activity.of(op.memory))
            add_shadows(op.memory, op.operands);
        if (is_access(op) && activity.moves_derivative(op)) visit_access(op);
        if (!is_pure(op) || !activity.of(op.result())) return;
        for (std::size_t channel = 0; channel < channels_of(op.result()); ++channel)
            tangents[{op.result(), channel}] = tangent_of(op, channel);
    }

    /// Defines `result` as `value`, in a way that an outer derivative sees through.
    void define(Value result, Value value) {
        append({.code = Opcode::follow, .operands = {value, value}, .results = {result}});
    }

    void begin(const Op& vary) {
        for (std::size_t input = 0; input < inputs; ++input) {
            define(vary.results[input], vary.operands[input]);
            for (const std::size_t channel : {input, inputs + input})
                tangents[{vary.results[input], channel}] = real(1, type(vary.results[input]));
        }
        for (const auto& [id, place] : outer) {
            const Memory& memory = symbols.memory(id);
            if (memory.space != Space::variable || memory.rank > 0) {
                throw Refusal{place, "the function keeps numbers that vary in '" + memory.name +
                                         "', which is declared outside it"};
            }
            add_shadows(id, {});
        }
    }

    void end(const Op& slope) {
        for (std::size_t input = 0; input < inputs; ++input) {
            const Value result = slope.results[input];
            define(result, convert(tangent(slope.operands[0], input), type(result).scalar));
        }
    }

    void add_shadows(MemoryId memory, const Values& extents) {
        for (std::size_t channel = 0; channel < channels_of(memory); ++channel)
            declare(shadows[{memory, channel}] = memory_like(symbols, memory, "d_"), extents);
    }

    /// Nothing where it is known to be zero.
    [[nodiscard]] Value known_tangent(Value value, std::size_t channel) const {
        const auto found = tangents.find({value, channel});
        return found == tangents.end() ? Value{} : found->second;
    }

    [[nodiscard]] Value tangent(Value value, std::size_t channel) {
        const Value known = known_tangent(value, channel);
        return known ? known : zero(type(value));
    }

    [[nodiscard]] Value tangent_of(const Op& op, std::size_t channel) {
        const auto varies = [&](Value operand) { return bool(known_tangent(operand, channel)); };
        if (std::ranges::none_of(op.operands, varies)) return {};
        if (const auto choice = choice_of(*this, op, poles.favour_last(op))) {
            return select(choice->takes_first, tangent(op.operands[choice->first], channel),
                          tangent(op.operands[choice->second], channel));
        }
        if (op.code == Opcode::convert || op.code == Opcode::compose ||
            op.code == Opcode::extract) {
            Op same{.code = op.code, .operands = op.operands, .number = op.number};
            for (Value& operand : same.operands)
                if (type(operand).is_float()) operand = tangent(operand, channel);
            return emit(std::move(same), type(op.result()));
        }
        if (channel >= inputs) return dependence_of(op, channel);
        Value sum;
        for (std::size_t i = 0; i < op.operands.size(); ++i) {
            if (!varies(op.operands[i]) || !passes_derivative(op, i)) continue;
            const Value term = term_of(op, i, channel);
            sum = sum ? fusing_sum(*this, sum, term) : term;
        }
        return sum;
    }

    /// A factor of zero that does not vary switches the other one off.
    [[nodiscard]] Value dependence_of(const Op& op, std::size_t channel) {
        const Value one = real(1, type(op.result()));
        const Value none = zero(type(one));
        Value any;
        for (std::size_t i = 0; i < op.operands.size() && any != one; ++i) {
            Value own = known_tangent(op.operands[i], channel);
            if (!own || !passes_derivative(op, i)) continue;
            if (const Value factor = factor_of(op, i); factor && !known_tangent(factor, channel))
                own = select(equal(factor, none), none, own);
            any = any && own != one ? maximum(any, own) : own;
        }
        return any;
    }

    /// A product that is not finite spoils the result too, unless a later choice drops both. Any
    /// other op may level off, as a sigmoid's division does once its `exp` has overflowed. The
    /// infinity of a pole must not be lost in that way, and so goes on as NaN. So does a pole that
    /// meets the tangent zero of something that depends on the input.
    [[nodiscard]] Value term_of(const Op& op, std::size_t operand, std::size_t input) {
        const Value seed = tangent(op.operands[operand], input);
        const auto [product, slope] = chain(*this, op, operand, seed);
        Value term = product;
        if (slope && may_level_off(op)) {
            const Value is_nan = apply(Opcode::not_equal, {seed, seed});
            const Value holds =
                both(is_nonzero(*this, seed), either(is_nonzero(*this, slope), is_nan));
            term = guarded(*this, holds, product);
        }
        if (!poles.may_meet(op, operand)) return term;
        const Type kind = type(term);
        const auto is_finite = [&](Value number) {
            return less(builtin(Builtin::fabs, {number}, kind), real(INFINITY, kind));
        };
        const Value depends = is_nonzero(*this, tangent(op.operands[operand], inputs + input));
        Value is_steep =
            both(both(depends, invert(is_finite(product))),
                 op.result() == last_to_level_off ? equal(seed, zero(kind)) : is_finite(seed));
        if (may_overflow(symbols, op)) is_steep = both(is_steep, is_at_pole(*this, op, operand));
        return apply(Opcode::follow, {select(is_steep, real(NAN, kind), term), term});
    }

    [[nodiscard]] static bool may_level_off(const Op& op) {
        return op.code == Opcode::divide || op.code == Opcode::builtin;
    }

    void visit_access(const Op& op) {
        if (op.code == Opcode::reduce)
            throw Refusal{op.where, "the function reads a @reduce's target"};
        const std::size_t channels =
            op.code == Opcode::load ? channels_of(op.result()) : channels_of(op.memory);
        for (std::size_t channel = 0; channel < channels; ++channel) {
            Op same = op;
            same.memory = shadows.at({op.memory, channel});
            same.results.clear();
            if (op.code == Opcode::load) {
                tangents[{op.result(), channel}] = emit(std::move(same), type(op.result()));
            } else {
                same.operands.back() = tangent(op.operands.back(), channel);
                append(std::move(same));
            }
        }
    }

    /// Adds tangents for those of the values that are active, and says where those stand.
    [[nodiscard]] Positions extend_with_tangents(Values& values) {
        Positions positions;
        for (std::size_t i = 0, count = values.size(); i < count; ++i) {
            const Value value = values[i];
            if (!activity.of(value)) continue;
            positions.emplace_back(i, channels_of(value));
            for (std::size_t channel = 0; channel < channels_of(value); ++channel)
                values.push_back(tangents[{value, channel}] = symbols.new_value(type(value)));
        }
        return positions;
    }

    void hand_over(const Positions& positions, Values& operands) {
        for (const auto& [position, channels] : positions)
            for (std::size_t channel = 0; channel < channels; ++channel)
                operands.push_back(tangent(operands[position], channel));
    }

    void visit_construct(Op op) {
        at_exit[op.label] = extend_with_tangents(op.results);
        hand_over(at_repeat[op.label] = extend_with_tangents(op.regions.front().parameters),
                  op.operands);
        keep(std::move(op));
    }

    Activity activity;
    Poles poles;
    std::map<MemoryId, Values> declared;
    std::map<MemoryId, Location> outer; ///< Active memories that are declared before the scope.
    std::size_t inputs;
    Value last_to_level_off; ///< If that op is in no construct. Nothing after it can hide a pole.
    std::map<std::pair<Value, std::size_t>, Value> tangents;
    std::map<std::pair<MemoryId, std::size_t>, MemoryId> shadows;
    std::map<Label, Positions> at_exit, at_repeat;
};

} // namespace

void push_tangents(Symbols& symbols, Region& scope) { TangentPusher(symbols, scope).run(scope); }

} // namespace bacon::passes::derive
