#include "passes/steps/checks.hh"

#include "analysis/loops.hh"
#include "passes/simplify/passes.hh"
#include "passes/steps/producer.hh"

namespace bacon::passes {

using namespace ir;
using analysis::Linear;

namespace {

/// Settles the checks that follow from how SETUP has computed the range and the extents.
class SizeFacts {
  public:
    SizeFacts(const Symbols& symbols, const Function& host, const Op& launch, const Region& body)
        : symbols(symbols), launch(launch), strides(symbols, body) {
        strides.definitions.add(host.body);
        walk(body, [&](const Op& op) {
            if (!is_access(op)) return;
            const Values own = address_of(op).extents;
            extents.insert(own.begin(), own.end());
        });
    }

    [[nodiscard]] bool holds(const Op& op) const {
        if (op.operands.size() != 2 || symbols.type(op.operands[1]) != Scalar::i32) return false;
        const bool is_emptiness = op.code == Opcode::less && symbols.integer(op.operands[0]) == 0 &&
                                  extents.contains(op.operands[1]);
        const Linear& index = strides.form(op.operands[0]);
        for (int axis = 0; axis < launch.rank; ++axis) {
            // An extent is not negative, so it has not wrapped on its way from the size.
            const Linear margin =
                strides.form(op.operands[1]).plus(strides.form(launch.operands[axis]), -1);
            if (!margin.is_constant() || margin.constant < index.constant) continue;
            if (is_emptiness ||
                (op.code == Opcode::in_range && index.follows(axis) && index.constant >= 0))
                return true;
        }
        return false;
    }

  private:
    const Symbols& symbols;
    const Op& launch;
    analysis::Strides strides;
    std::set<Value> extents;
};

void erase_stores(const Symbols& symbols, Region& region) {
    std::erase_if(region.ops, [&](const Op& op) {
        return op.code == Opcode::store && symbols.memory(op.memory).space == Space::global;
    });
    for (Op& op : region.ops)
        for (Region& inner : op.regions) erase_stores(symbols, inner);
}

Op checks_of(Symbols& symbols, const Function& host, const Op& launch) {
    Substitution passed;
    Op checks = clone(symbols, launch, passed);
    Function body{std::move(checks.regions.front()), checks.label};
    passed.clear();
    const SizeFacts facts(symbols, host, launch, body.body);
    walk(body.body, [&](const Op& op) {
        if (is_pure(op) && facts.holds(op))
            passed[op.result()] = symbols.value_of({Scalar::boolean, 1});
    });
    substitute(body.body, passed);
    erase_stores(symbols, body.body);
    fold(symbols, body);
    checks.regions.front() = std::move(body.body);
    checks.attribute = Origin::checks;
    return checks;
}

} // namespace

std::optional<Unchecked> part_checks(Symbols& symbols, const Function& host, const Op& launch) {
    Unchecked parts{{launch.regions.front(), launch.label}};
    if (!contains(launch, Opcode::fault)) return parts;
    Op checks = checks_of(symbols, host, launch);
    const auto reads_array = [&](const Op& op) {
        return op.code == Opcode::load && symbols.memory(op.memory).space == Space::global;
    };
    if (count_ops(checks, reads_array) > 0) return std::nullopt;
    if (contains(checks, Opcode::fault)) parts.checks = std::move(checks);

    walk(parts.work.body, [&](Op& op) {
        if (const auto side = faulting_side(op))
            op.operands.front() = symbols.value_of({Scalar::boolean, *side == 1 ? 1U : 0U});
    });
    fold(symbols, parts.work);
    return contains(parts.work.body, Opcode::fault) ? std::nullopt : std::optional(parts);
}

} // namespace bacon::passes
