// In `if (j >= 0) total += a[j]` or `a[(j + shift) % n]`, most tiles are nowhere near an edge, even
// where the host cannot tell which. A few scalars show that, and such a tile then runs a copy of
// the code that has no masks and no gathers.
#include "analysis/loops.hh"
#include "passes/lanes/ramps.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_copy = 200;

/// Rewrites code for a tile in which each test goes its usual way.
class Settler : public Ramps {
  public:
    Settler(Symbols& symbols, const analysis::Strides& strides, int analysed, const Layout& layout,
            const Region& code, const std::set<Label>& loops)
        : Ramps(symbols, strides, analysed, layout, code), strides(strides),
          lanes(analysis::only(layout.lane_axis)), lane_axis(layout.lane_axis), loops(loops),
          all_given(boolean(true)) {}

    /// Says whether the op has gained more than a check.
    bool settle(Op& op) {
        if (op.code == Opcode::per_lane) return false;
        if (op.code == Opcode::load || op.code == Opcode::store) return settle_indices(op);
        if (op.code == Opcode::branch && (strides.dependence.of(op.operands) & lanes) != 0) {
            if (const auto gains = settle_branch(op)) return *gains;
        }
        bool gains = false;
        for (Region& inner : op.regions) gains |= settle(inner);
        return gains;
    }

    bool settle(Region& code) {
        bool gains = false;
        for (Op& op : code.ops) gains |= settle(op);
        return gains;
    }

    /// For the whole tile, which may have several rows.
    [[nodiscard]] Value is_usual() { return invert(any(invert(all_given))); }

  private:
    bool settle_indices(Op& access) {
        if (symbols.memory(access.memory).space != Space::global) return false;
        bool gains = false;
        for (int i = 1; i <= access.rank; ++i) {
            Value& index = access.operands[i];
            const auto ramp = strides.stride(index, lane_axis) ? std::nullopt : of(index);
            if (!ramp) continue;
            all_given = both(all_given, ramp->given);
            index = in_lanes(*ramp);
            access.in_bounds = false;
            gains = true;
        }
        return gains;
    }

    std::optional<bool> settle_branch(Op& branch) {
        const auto leaving = analysis::leaving_side(branch);
        const Op& way_out = branch.regions[leaving.value_or(0)].ops.back();
        // Lanes that leave a loop at different times need their masks on every trip.
        if (leaving && way_out.code == Opcode::exit && loops.contains(way_out.label))
            return std::nullopt;
        if (analysis::seam_of(strides, branch)) return settle_seam(branch);
        const auto accesses = [&](int side) { return count_ops(branch.regions[side], is_access); };
        const int usual = leaving ? 1 - *leaving : accesses(1) > accesses(0) ? 1 : 0;
        const Value condition = branch.operands.front();
        const auto proof =
            leaving || accesses(usual) > 0 ? proof_of(condition, usual == 0) : std::nullopt;
        if (!proof) return std::nullopt;
        all_given = both(all_given, *proof);
        branch.operands.front() = boolean(usual == 0);
        return settle(branch.regions[usual]) || !is_check(condition);
    }

    /// Either side will do, as long as the whole tile is on it.
    std::optional<bool> settle_seam(Op& branch) {
        const std::array proofs{proof_of(branch.operands.front(), true),
                                proof_of(branch.operands.front(), false)};
        if (!proofs[0] || !proofs[1]) return std::nullopt;
        const Value so_far = all_given;
        Value is_on_a_side = boolean(false);
        for (const int side : {0, 1}) {
            all_given = *proofs[side];
            settle(branch.regions[side]);
            is_on_a_side = either(is_on_a_side, all_given);
        }
        all_given = both(so_far, is_on_a_side);
        branch.operands.front() = *proofs[0];
        return true;
    }

    /// Of an index that is a plain ramp already.
    [[nodiscard]] bool is_check(Value condition) const {
        if (const Op* pair = strides.definitions.of(condition, Opcode::bit_and))
            return is_check(pair->operands[0]) && is_check(pair->operands[1]);
        const Op* test = strides.definitions.of(condition, Opcode::in_range);
        return test != nullptr && strides.stride(test->operands[0], lane_axis);
    }

    const analysis::Strides& strides;
    analysis::Axes lanes;
    int lane_axis;
    const std::set<Label>& loops;
    Value all_given;
};

class EndTester : public Builder {
  public:
    EndTester(Symbols& symbols, Region body, const Layout& layout)
        : Builder(symbols), before(std::move(body)), strides(symbols, before),
          analysed(symbols.value_count()), layout(layout) {
        walk(before, [&](const Op& op) {
            if (op.code == Opcode::loop) loops.insert(op.label);
        });
    }

    bool changed = false;

    void visit(Region& code) {
        const Opcode ending = code.ops.back().code;
        int left = size_of(code);
        for (std::size_t at = 0; at + 1 < code.ops.size(); left -= size_of(code.ops[at++])) {
            Op& op = code.ops[at];
            if (is_pure(op) || op.code == Opcode::per_lane) continue;
            const bool can_copy = left <= largest_copy && might_gain(op) &&
                                  (ending == Opcode::exit || ending == Opcode::repeat);
            if (can_copy && copy_from(code, at)) return;
            for (Region& inner : op.regions) visit(inner);
        }
    }

  private:
    /// A quick look, which spares most ops the copying.
    [[nodiscard]] bool might_gain(const Op& op) const {
        if (op.code == Opcode::branch) return strides.dependence.of(op.operands) != 0;
        return (op.code == Opcode::load || op.code == Opcode::store) &&
               !strides.stride(address_of(op), layout.lane_axis);
    }

    struct Halves {
        std::vector<Op> earlier;
        Region rest;
        std::size_t at; ///< Where the op has gone in `rest`.
    };

    /// The rest takes along the vector arithmetic that only it uses, which one copy may not need.
    [[nodiscard]] Halves cut_before(const Region& code, std::size_t at) const {
        Halves halves{.at = 0};
        std::set<Value> used;
        for (std::size_t i = code.ops.size(); i-- > 0;) {
            const Op& op = code.ops[i];
            const bool goes_along =
                i < at && is_pure(op) && !used.contains(op.result()) &&
                (strides.dependence.of(op.results) & analysis::only(layout.lane_axis)) != 0;
            halves.at += goes_along ? 1 : 0;
            (i >= at || goes_along ? halves.rest.ops : halves.earlier).push_back(op);
            if (i >= at || goes_along) continue;
            walk(op, [&](const Op& inner) {
                for_each_use(inner, [&](Value use) { used.insert(use); });
            });
        }
        std::ranges::reverse(halves.earlier);
        std::ranges::reverse(halves.rest.ops);
        return halves;
    }

    /// Does nothing unless the op at `at` gains.
    bool copy_from(Region& code, std::size_t at) {
        const auto [earlier, rest, own] = cut_before(code, at);
        Region usual = rest;
        Settler settler(symbols, strides, analysed, layout, rest, loops);
        settler.where = where = code.ops[at].where;
        Value is_usual;
        const Region test = settler.region([&, own = own] {
            if (!settler.settle(usual.ops[own])) return;
            for (Op& op : std::span(usual.ops).subspan(own + 1)) settler.settle(op);
            is_usual = settler.is_usual();
        });
        if (!is_usual) return false;
        changed = true;
        // Its loops may have tests of their own.
        for (Op& op : usual.ops) {
            if (op.code == Opcode::loop) visit(op.regions.front());
        }
        code.ops = earlier;
        std::ranges::copy(test.ops, std::back_inserter(code.ops));
        Region other = clone(symbols, rest);
        extend(code.ops, [&] { choose(is_usual, std::move(usual), std::move(other)); });
        return true;
    }

    /// Both sides end alike, and so that can come after them.
    void choose(Value is_usual, Region usual, Region other) {
        Op ending = usual.ops.back();
        const Definitions inside(usual);
        const auto is_inside = [&](Value value) { return inside.has(value); };
        Values kept(ending.operands.size());
        for (std::size_t i = 0; i < kept.size(); ++i) {
            // A loop's counter has to stay recognisable.
            const Op* step = inside.of(ending.operands[i], Opcode::add);
            if (step == nullptr || std::ranges::any_of(step->operands, is_inside)) continue;
            Op copy = *step;
            copy.results.clear();
            kept[i] = emit(std::move(copy), type(ending.operands[i]));
        }
        const auto run = [&](Region& side) {
            return [&](Label) {
                Values leaving = std::move(side.ops.back().operands);
                side.ops.pop_back();
                for (Op& op : side.ops) append(std::move(op));
                return leaving;
            };
        };
        ending.operands = branch(is_usual, run(usual), run(other));
        for (std::size_t i = 0; i < kept.size(); ++i) {
            if (kept[i]) ending.operands[i] = kept[i];
        }
        append(std::move(ending));
    }

    const Region before;
    const analysis::Strides strides;
    int analysed;
    const Layout& layout;
    std::set<Label> loops;
};

} // namespace

bool test_ends(Symbols& symbols, Function& function, const Layout& layout) {
    EndTester tester(symbols, function.body, layout);
    tester.visit(function.body);
    return tester.changed;
}

} // namespace bacon::passes
