#include "analysis/cost.hh"
#include "ir/algebra.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int most_rounds = 6;
/// Each makes the code one level deeper, and each level is looked through again.
constexpr int most_nested_exits = 64;

int exits_in(const Region& region, Label label) {
    return count_ops(region, [&](const Op& op) { return exits_to(op, label); });
}

bool exits_only_at_end(const Region& region, Label label) {
    return exits_to(region.ops.back(), label) && exits_in(region, label) == 1;
}

/// The side of a guard that ends by leaving `outer`.
std::optional<int> early_side(const Op& guard, Label outer) {
    if (guard.code != Opcode::branch || !guard.results.empty()) return std::nullopt;
    const int early = exits_to(guard.regions[0].ops.back(), outer) ? 0 : 1;
    const bool leaves = exits_to(guard.regions[early].ops.back(), outer) &&
                        exits_to(guard.regions[1 - early].ops.front(), guard.label) &&
                        exits_in(guard.regions[early], guard.label) == 0;
    return leaves ? std::optional(early) : std::nullopt;
}

class Folder : public Algebra {
  public:
    Folder(Symbols& symbols, const Function& function)
        : Algebra(symbols), written(written_memories(symbols, function.body)) {
        walk(function.body, [&](const Op& op) {
            has_pointers = has_pointers || (is_access(op) && !op.memory);
            hides_writes |=
                op.has(Call::array_adopt) || (op.code == Opcode::launch && op.regions.empty());
        });
    }

    bool found_more = false; ///< Whether a change may have opened the way to others.

    Value emit(Op op, Type result) override {
        const Value value = Algebra::emit(std::move(op), result);
        depths.emplace(value, symbols.constant(value) ? 0 : depth);
        return value;
    }

  private:
    void visit(Op op) override {
        for_each_use(op, [&](Value& use) { use = known(use); });
        if (op.mask && symbols.integer(op.mask) == 1) op.mask = {};
        if (is_pure(op) || is_steady_load(op)) {
            const Value old = op.result();
            return replace(old, emit(std::move(op), type(old)));
        }
        if (op.code == Opcode::branch) return visit_branch(std::move(op));
        if (op.code == Opcode::loop) return visit_loop(std::move(op));
        if (op.code == Opcode::block) return visit_block(std::move(op));
        if (op.code == Opcode::launch) return visit_launch(std::move(op));
        for (Region& region : op.regions) fold_region(region);
        define(op.results);
        append(std::move(op));
    }

    [[nodiscard]] bool is_steady_load(const Op& op) const {
        if (op.code != Opcode::load || !op.memory) return false;
        const Space space = symbols.memory(op.memory).space;
        if (space == Space::table || space == Space::argument) return true;
        return space == Space::global && !has_pointers && !hides_writes &&
               !written.contains(op.memory);
    }

    void define(const Values& values) {
        for (const Value value : values) depths[value] = depth;
    }

    void fold_region(Region& region, Value condition = {}, bool truth = true) {
        ++depth;
        define(region.parameters);
        in_scope([&] {
            if (condition) assume(condition, truth);
            region = rewritten(std::move(region));
        });
        --depth;
    }

    /// Puts the region's ops in place of the construct, which only its last op leaves.
    void dissolve(const Values& results, Region region) {
        Values leaving = std::move(region.ops.back().operands);
        region.ops.pop_back();
        splice(std::move(region.ops));
        for (Value& value : leaving) value = current(value);
        replace(results, leaving);
    }

    void visit_launch(Op launch) {
        auto outside = std::exchange(written, {});
        for (const Region& region : launch.regions)
            written.merge(written_memories(symbols, region));
        const bool on_host = std::exchange(hides_writes, false);
        for (Region& region : launch.regions) fold_region(region);
        hides_writes = on_host;
        written = std::move(outside);
        append(std::move(launch));
    }

    void visit_block(Op block) {
        Region& body = block.regions.front();
        if (exits_only_at_end(body, block.label)) return dissolve(block.results, std::move(body));
        if (exits_in(body, block.label) == 0) return splice(std::move(body.ops));
        fold_region(body);
        nest_early_exits(body, block);
        found_more = found_more || exits_only_at_end(body, block.label);
        finish(std::move(block));
    }

    void visit_loop(Op loop) {
        Region& body = loop.regions.front();
        const bool repeats = body.ops.back().code == Opcode::repeat;
        for (std::size_t i = 0; i < loop.operands.size(); ++i) {
            if (!repeats || is_unchanged(loop, i)) replace(body.parameters[i], loop.operands[i]);
        }
        if (!repeats) {
            body.parameters.clear();
            loop.operands.clear();
            loop.code = Opcode::block;
            loop.attribute = {};
            return visit_block(std::move(loop));
        }
        fold_region(body);
        found_more = found_more || body.ops.back().code != Opcode::repeat;
        for (std::size_t i = 0; i < loop.operands.size() && !found_more; ++i) {
            found_more = is_unchanged(loop, i);
        }
        finish(std::move(loop));
    }

    [[nodiscard]] bool is_unchanged(const Op& loop, std::size_t parameter) const {
        const Region& body = loop.regions.front();
        const Value next = current(body.ops.back().operands[parameter]);
        return next == body.parameters[parameter] || next == loop.operands[parameter];
    }

    void visit_branch(Op branch) {
        Value& condition = branch.operands.front();
        if (const Op* inverse = definition(condition, Opcode::bit_not)) {
            condition = inverse->operands[0];
            std::swap(branch.regions[0], branch.regions[1]);
        }
        if (const auto truth = symbols.integer(condition)) {
            branch.regions.erase(branch.regions.begin() + (*truth != 0 ? 1 : 0));
            branch.operands.clear();
            branch.code = Opcode::block;
            return visit_block(std::move(branch));
        }
        for (int side = 0; side < 2; ++side) {
            if (exits_in(branch.regions[1 - side], branch.label) == 0 &&
                exits_only_at_end(branch.regions[side], branch.label)) {
                return visit_guard(std::move(branch), side);
            }
        }
        for (int side = 0; side < 2; ++side) {
            fold_region(branch.regions[side], condition, side == 0);
            nest_early_exits(branch.regions[side], branch);
        }
        std::optional<Op> store = take_common_store(branch);
        if (is_worth_flattening(branch)) {
            flatten(std::move(branch));
        } else {
            finish(std::move(branch));
        }
        if (store) splice({*store});
    }

    /// Where both sides end by storing to one place, the branch can give the value instead.
    [[nodiscard]] std::optional<Op> take_common_store(Op& branch) {
        std::array<Op*, 2> stores{};
        for (int side = 0; side < 2; ++side) {
            std::vector<Op>& ops = branch.regions[side].ops;
            if (ops.size() < 2 || ops[ops.size() - 2].code != Opcode::store ||
                !exits_only_at_end(branch.regions[side], branch.label))
                return std::nullopt;
            stores[side] = &ops[ops.size() - 2];
        }
        const auto place = [&](const Op& op) {
            return std::tuple(op.memory, op.number, op.mask, op.in_bounds, type(op.operands.back()),
                              Values(op.operands.begin(), op.operands.end() - 1));
        };
        if (!stores[0]->memory || place(*stores[0]) != place(*stores[1])) return std::nullopt;
        Op common = *stores[0];
        for (Region& side : branch.regions) {
            side.ops.back().operands.push_back(side.ops[side.ops.size() - 2].operands.back());
            side.ops.erase(side.ops.end() - 2);
        }
        common.operands.back() = symbols.new_value(type(common.operands.back()));
        branch.results.push_back(common.operands.back());
        found_more = true;
        return common;
    }

    /// Only one side goes on, so its ops can follow the branch, where they know its condition.
    void visit_guard(Op branch, int going_on) {
        const Value condition = branch.operands.front();
        const Values results = std::exchange(branch.results, {});
        const Op nothing{.code = Opcode::exit, .label = branch.label};
        Region rest = std::exchange(branch.regions[going_on], {.ops = {nothing}});
        fold_region(branch.regions[1 - going_on], condition, going_on != 0);
        append(std::move(branch));
        assume(condition, going_on == 0);
        dissolve(results, std::move(rest));
    }

    [[nodiscard]] bool is_worth_flattening(const Op& branch) const {
        return branch.results.size() <= analysis::most_cheap_blends &&
               std::ranges::all_of(branch.regions, [&](const Region& side) {
                   return exits_to(side.ops.back(), branch.label) &&
                          analysis::is_cheaper_than_a_branch(symbols, side);
               });
    }

    void flatten(Op branch) {
        std::array<Values, 2> outcomes;
        for (int side = 0; side < 2; ++side) {
            std::vector<Op>& ops = branch.regions[side].ops;
            outcomes[side] = std::move(ops.back().operands);
            ops.pop_back();
            for (const Op& op : ops) define(op.results);
            splice(std::move(ops));
        }
        for (std::size_t i = 0; i < branch.results.size(); ++i) {
            replace(branch.results[i], select(branch.operands.front(), current(outcomes[0][i]),
                                              current(outcomes[1][i])));
        }
    }

    /// Turns `if (c) return a; rest` into `if (c) a else rest`, which is easier to flatten or mask.
    void nest_early_exits(Region& region, const Op& owner) {
        const auto leaves = [&](const Op& op) { return early_side(op, owner.label).has_value(); };
        if (std::ranges::count_if(region.ops, leaves) > most_nested_exits) return;
        for (auto i = std::ssize(region.ops) - 2; i >= 0; --i) {
            Op& guard = region.ops[i];
            const auto early = early_side(guard, owner.label);
            if (!early) continue;
            std::vector<Op>& rest = guard.regions[1 - *early].ops;
            rest.assign(std::move_iterator(region.ops.begin() + i + 1),
                        std::move_iterator(region.ops.end()));
            for (Region& side : guard.regions) retarget(side, owner.label, guard.label);
            for (const Value result : owner.results) {
                guard.results.push_back(symbols.new_value(type(result)));
            }
            for (const Value result : guard.results) depths[result] = depth + 1;
            Op exit{.code = Opcode::exit, .operands = guard.results, .label = owner.label};
            region.ops.resize(i + 1);
            region.ops.push_back(std::move(exit));
            found_more = true;
        }
    }

    /// Appends the construct. A result on which all of its exits agree is that value.
    void finish(Op construct) {
        std::optional<Values> agreed;
        walk(construct, [&](const Op& op) {
            if (!exits_to(op, construct.label)) return;
            if (!agreed) agreed = op.operands;
            for (std::size_t i = 0; i < op.operands.size(); ++i) {
                if ((*agreed)[i] != op.operands[i]) (*agreed)[i] = {};
            }
        });
        define(construct.results);
        for (std::size_t i = 0; agreed && i < construct.results.size(); ++i) {
            if (is_visible((*agreed)[i])) replace(construct.results[i], (*agreed)[i]);
        }
        append(std::move(construct));
        if (!agreed) append({.code = Opcode::unreachable});
    }

    [[nodiscard]] bool is_visible(Value value) const {
        if (!value) return false;
        const auto found = depths.find(value);
        return found == depths.end() || found->second <= depth;
    }

    std::set<MemoryId> written;
    bool has_pointers = false;
    bool hides_writes =
        false; ///< On the host, behind a view or in a launch that has been taken out.
    std::unordered_map<Value, int> depths;
    int depth = 0;
};

} // namespace

void fold(Symbols& symbols, Function& function) {
    for (int round = 0; round < most_rounds; ++round) {
        Folder folder(symbols, function);
        folder.run(function.body);
        const bool removed_control = prune(symbols, function);
        if (!folder.found_more && !removed_control) break;
    }
}

} // namespace bacon::passes
