#include "ir/verify.hh"

#include "ir/walk.hh"

#include <fmt/format.h>

namespace bacon::ir {
namespace {

bool has_its_attribute(const Op& op) {
    const auto holds = [&]<class Kind>(const Kind&) {
        return std::holds_alternative<Kind>(op.attribute);
    };
    switch (op.code) {
    case Opcode::builtin: return holds(Builtin{});
    case Opcode::work_item: return holds(WorkItemIndex{});
    case Opcode::atomic: return holds(Atomic{});
    case Opcode::reduce: return holds(Operator{});
    case Opcode::print: return holds(Format{});
    case Opcode::set_result: return holds(Path{});
    case Opcode::runtime: return holds(Call{});
    case Opcode::loop: return holds(LoopMode{}) || holds(std::monostate{});
    case Opcode::launch: return holds(Origin{}) || holds(std::monostate{});
    case Opcode::add:
    case Opcode::multiply:
    case Opcode::multiply_add: return holds(Order{}) || holds(std::monostate{});
    case Opcode::across: return holds(Combiner{});
    default: return holds(std::monostate{});
    }
}

class Verifier {
  public:
    explicit Verifier(const Symbols& symbols)
        : symbols(symbols), states(symbols.value_count(), State::unseen) {}

    std::optional<std::string> run(const Function& function) {
        targets[function.label] = {};
        check(function.body, Label{});
        return flaw;
    }

  private:
    enum class State : std::uint8_t { unseen, visible, gone };

    void require(bool holds, const Op& op, const char* rule) {
        if (holds || flaw) return;
        flaw =
            fmt::format("{} from line {}{}: {}", name_of(op.code), op.where.line,
                        op.results.empty() ? "" : fmt::format(" (%{})", op.result().index), rule);
    }

    [[nodiscard]] std::vector<Type> types_of(const Values& values) const {
        std::vector<Type> types;
        for (const Value value : values) types.push_back(symbols.type(value));
        return types;
    }

    void check(const Region& region, Label loop) {
        if (region.ops.empty()) return require(false, {}, "a region is empty");
        Values defined;
        const auto define = [&](const Values& values, const Op& op) {
            for (const Value value : values) {
                require(states[value.index] == State::unseen, op, "a value is defined twice");
                states[value.index] = State::visible;
                defined.push_back(value);
            }
        };
        define(region.parameters, region.ops.front());
        for (const Op& op : region.ops) {
            const bool is_last = &op == &region.ops.back();
            require(is_last == (kind_of(op.code) == OpKind::terminator), op,
                    "a region ends with its only terminator");
            if (op.code == Opcode::repeat) {
                require(op.label == loop && types_of(op.operands) == types_of(region.parameters),
                        op, "it must end its own loop, and match the parameters");
            }
            check(op);
            if (flaw) return;
            define(op.results, op);
        }
        for (const Value value : defined) states[value.index] = State::gone;
    }

    void check(const Op& op) {
        for_each_use(op, [&](Value use) {
            require(use && (symbols.constant(use) || states[use.index] == State::visible), op,
                    "an operand is not in scope");
        });
        if (flaw) return;
        if (kind_of(op.code) == OpKind::arithmetic) check_arithmetic(op);
        if (is_access(op)) check_access(op);
        require(has_its_attribute(op), op, "it has the wrong kind of attribute");
        if (op.code == Opcode::exit) {
            const auto target = targets.find(op.label);
            require(target != targets.end() && target->second == types_of(op.operands), op,
                    "it must match the results of a construct around it");
        }
        if (!flaw && !op.regions.empty()) check_regions(op);
    }

    void check_arithmetic(const Op& op) {
        require(op.results.size() == 1 && !op.operands.empty(), op, "it has the wrong arity");
        if (flaw) return;
        const Type result = symbols.type(op.result());
        std::vector<Type> operands = types_of(op.operands);
        if (op.code == Opcode::select) {
            const Type condition = operands.front();
            require(condition.is_bool() &&
                        (condition.width == 1 || condition.width == result.width),
                    op, "the condition is not a bool of the right width");
            operands.erase(operands.begin());
        }
        const bool compares = is_comparison(op.code) || op.code == Opcode::in_range;
        const bool mixes_types = op.code == Opcode::convert || op.code == Opcode::reinterpret ||
                                 op.code == Opcode::from_half || op.code == Opcode::to_half ||
                                 op.code == Opcode::builtin;
        const Type expected = compares ? operands.front() : result;
        for (const Type operand : operands) {
            require(operand.width == result.width, op, "the widths differ");
            require(mixes_types || operand == expected, op, "the types differ");
        }
    }

    void check_access(const Op& op) {
        require(op.rank >= 0 && std::ssize(op.operands) - (op.memory ? 1 : 2) >= 2L * op.rank, op,
                "its address is incomplete");
        if (flaw) return;
        require(symbols.type(op.operands.front()).is_integer(), op, "the offset is no integer");
        const bool has_offsets = op.code == Opcode::reduce || op.code == Opcode::push;
        require(!has_offsets || op.offsets.size() == data_of(op).size(), op,
                "each scalar needs an offset");
    }

    void check_regions(const Op& op) {
        require(op.regions.size() == (op.code == Opcode::branch ? 2 : 1) ||
                    op.code == Opcode::launch,
                op, "it has the wrong number of regions");
        if (op.code == Opcode::branch) {
            require(types_of(op.operands) == std::vector<Type>{Scalar::boolean}, op,
                    "the condition is not one bool");
        }
        if (op.code == Opcode::loop || op.code == Opcode::function) {
            require(types_of(op.operands) == types_of(op.regions.front().parameters), op,
                    "the first values do not match the parameters");
        }
        if (op.code == Opcode::function) {
            require(free_values(symbols, op.regions.front()).empty(), op,
                    "it uses a value that it is not given");
        }
        const Values results = op.code == Opcode::reduce ? data_of(op) : op.results;
        require(targets.emplace(op.label, types_of(results)).second, op, "its label is in use");
        for (const Region& region : op.regions) {
            check(region, op.code == Opcode::loop ? op.label : Label{});
        }
        targets.erase(op.label);
    }

    const Symbols& symbols;
    std::vector<State> states;
    std::map<Label, std::vector<Type>> targets;
    std::optional<std::string> flaw;
};

} // namespace

std::optional<std::string> find_flaw(const Symbols& symbols, const Function& function) {
    return Verifier(symbols).run(function);
}

} // namespace bacon::ir
