#include "analysis/loops.hh"

#include <span>

namespace bacon::analysis {

using namespace ir;

namespace {

class Recogniser {
  public:
    Recogniser(const Symbols& symbols, const Op& loop)
        : symbols(symbols), loop(loop), body(loop.regions.front()) {
        for (const Op& op : body.ops) {
            for (const Value result : op.results) top_level[result] = &op;
        }
        for (const Value parameter : body.parameters) top_level[parameter] = nullptr;
    }

    /// A counter that `condition` limits, given that the loop goes on when it is `truth`.
    [[nodiscard]] std::optional<CountedLoop> limited_by(Value condition, bool truth) const {
        const Op* op = definition(condition);
        if (op == nullptr) return std::nullopt;
        if (op->code == Opcode::bit_not) return limited_by(op->operands[0], !truth);
        if (op->code == (truth ? Opcode::bit_and : Opcode::bit_or)) {
            const auto left = limited_by(op->operands[0], truth);
            return left ? left : limited_by(op->operands[1], truth);
        }
        for (int side = 0; side < 2 && op->operands.size() == 2; ++side) {
            auto found = counter(op->operands[side]);
            if (!found || top_level.contains(op->operands[1 - side])) continue;
            found->limit = op->operands[1 - side];
            found->comparison = op;
            if (op->code == (truth ? Opcode::not_equal : Opcode::equal)) {
                found->test = CountedLoop::Test::until;
                return found;
            }
            if (op->code != Opcode::less && op->code != Opcode::less_equal) continue;
            const bool stays_below = (side == 0) == truth;
            const bool is_strict = (op->code == Opcode::less) == truth;
            found->test = is_strict ? CountedLoop::Test::before : CountedLoop::Test::up_to;
            if (stays_below == (found->step > 0)) return found;
        }
        return std::nullopt;
    }

  private:
    [[nodiscard]] const Op* definition(Value value) const {
        const auto found = top_level.find(value);
        return found == top_level.end() ? nullptr : found->second;
    }

    [[nodiscard]] std::optional<CountedLoop> counter(Value value) const {
        const auto at = std::ranges::find(body.parameters, value) - body.parameters.begin();
        const Type type = symbols.type(value);
        if (at == std::ssize(body.parameters) || !type.is_integer() || type.scalar_bytes() < 4) {
            return std::nullopt;
        }
        const Op* next = definition(body.ops.back().operands[at]);
        if (next == nullptr || next->code != Opcode::add || next->operands[0] != value) {
            return std::nullopt;
        }
        auto step = symbols.integer(next->operands[1]);
        if (step && type.scalar == Scalar::u32) step = static_cast<std::int32_t>(*step);
        if (!step || *step == 0 || *step != static_cast<std::int16_t>(*step)) return std::nullopt;
        return CountedLoop{.parameter = static_cast<int>(at),
                           .counter = value,
                           .first = loop.operands[at],
                           .step = *step};
    }

    const Symbols& symbols;
    const Op& loop;
    const Region& body;
    std::unordered_map<Value, const Op*> top_level;
};

void find_sparse(const Symbols& symbols, const Region& region, int depth,
                 std::set<const Op*>& found) {
    for (const Op& op : region.ops) {
        if (is_access(op) && depth < op.rank && symbols.memory(op.memory).space == Space::global)
            found.insert(&op);
        if (op.code == Opcode::piece) continue;
        const bool counts = op.code == Opcode::loop && !contains(op, Opcode::launch);
        for (const Region& inner : op.regions)
            find_sparse(symbols, inner, depth + (counts ? 1 : 0), found);
    }
}

} // namespace

std::set<const Op*> sparse_accesses(const Symbols& symbols, const Region& host) {
    std::set<const Op*> found;
    find_sparse(symbols, host, 0, found);
    return found;
}

const Op* last_loop(const Region& body) {
    const bool ends_in_one = body.ops.size() >= 2 && body.ops.end()[-2].code == Opcode::loop;
    return ends_in_one ? &body.ops.end()[-2] : nullptr;
}

bool is_escaped(const Op& construct) {
    std::set<Label> inside;
    bool escaped = false;
    walk(construct, [&](const Op& op) {
        if (is_construct(op) || op.code == Opcode::reduce) inside.insert(op.label);
        escaped = escaped || (op.code == Opcode::exit && !inside.contains(op.label));
    });
    return escaped;
}

std::optional<int> leaving_side(const Op& branch) {
    if (branch.code != Opcode::branch) return std::nullopt;
    for (int side = 0; side < 2; ++side) {
        const auto completes = [&](const Op& op) { return exits_to(op, branch.label); };
        if (completes(branch.regions[1 - side].ops.front()) &&
            count_ops(branch.regions[side], completes) == 0) {
            return side;
        }
    }
    return std::nullopt;
}

std::optional<CountedLoop> counted(const Symbols& symbols, const Op& loop) {
    if (loop.code != Opcode::loop) return std::nullopt;
    const std::vector<Op>& ops = loop.regions.front().ops;
    if (ops.back().code != Opcode::repeat) return std::nullopt;
    const Recogniser recogniser(symbols, loop);
    for (std::size_t i = 0; i < ops.size(); ++i) {
        const auto side = leaving_side(ops[i]);
        if (!side) continue;
        if (auto found = recogniser.limited_by(ops[i].operands[0], *side == 1)) {
            found->guard = i;
            return found;
        }
    }
    return std::nullopt;
}

std::optional<std::int64_t> trip_count(const Symbols& symbols, const CountedLoop& loop) {
    const auto first = symbols.integer(loop.first);
    const auto limit = symbols.integer(loop.limit);
    if (!first || !limit) return std::nullopt;
    // Within these bounds the counter cannot wrap on its way past the limit.
    const std::int64_t highest = 1 << 30;
    const std::int64_t lowest = symbols.type(loop.counter).is_signed() ? -highest : 0;
    const std::int64_t beyond = *limit + (loop.test == CountedLoop::Test::until ? 0 : loop.step);
    for (const std::int64_t end : {*first, *limit, beyond}) {
        if (end < lowest || end > highest) return std::nullopt;
    }
    const std::int64_t step = std::abs(loop.step);
    const std::int64_t distance = loop.step > 0 ? *limit - *first : *first - *limit;
    if (loop.test == CountedLoop::Test::until && (distance < 0 || distance % step != 0)) {
        return std::nullopt;
    }
    const std::int64_t span = distance + (loop.test == CountedLoop::Test::up_to ? 1 : 0);
    return std::max<std::int64_t>(0, (span + step - 1) / step);
}

double likely_length(const Symbols& symbols, const Op& loop) {
    constexpr int usual_trips = 16;
    if (loop.has(LoopMode::remainder)) return 0.25;
    const auto counting = counted(symbols, loop);
    const auto trips = counting ? trip_count(symbols, *counting) : std::nullopt;
    return static_cast<double>(trips.value_or(usual_trips));
}

Value step_of(const Symbols& symbols, const Op& loop, int parameter) {
    const Region& body = loop.regions.front();
    const Value own = body.parameters[parameter];
    if (body.ops.back().code != Opcode::repeat || !symbols.type(own).is_integer() ||
        symbols.type(own).is_vector())
        return {};
    const auto definition = [&](Value value) {
        return std::ranges::find_if(
            body.ops, [&](const Op& op) { return std::ranges::count(op.results, value) > 0; });
    };
    const auto next = definition(body.ops.back().operands[parameter]);
    for (int side = 0; side < 2 && next != body.ops.end() && next->code == Opcode::add; ++side) {
        const Value other = next->operands[1 - side];
        if (next->operands[side] == own && definition(other) == body.ops.end() &&
            std::ranges::count(body.parameters, other) == 0)
            return other;
    }
    return {};
}

const Op* bookmark_choice(const Op& loop, const CountedLoop& counting, int parameter) {
    const Region& body = loop.regions.front();
    const auto choice =
        std::ranges::find(body.ops, Values{body.ops.back().operands[parameter]}, &Op::results);
    const bool chooses =
        choice != body.ops.end() && choice->code == Opcode::select &&
        std::ranges::is_permutation(std::span(choice->operands).subspan(1),
                                    Values{counting.counter, body.parameters[parameter]});
    return chooses && choice - body.ops.begin() > static_cast<long>(counting.guard) ? &*choice
                                                                                    : nullptr;
}

bool counts_up_plainly(const Symbols& symbols, const Op& loop, const CountedLoop& counting) {
    const std::vector<Op>& ops = loop.regions.front().ops;
    const auto guard = ops.begin() + static_cast<long>(counting.guard);
    return counting.step == 1 && symbols.type(counting.counter) == Scalar::i32 &&
           guard->operands.front() == counting.comparison->result() &&
           std::all_of(ops.begin(), guard, is_pure);
}

const Op* only_way_out(const Op& loop, const CountedLoop& counting) {
    const std::vector<Op>& ops = loop.regions.front().ops;
    const Op& guard = ops[counting.guard];
    const Op& first = guard.regions[*leaving_side(guard)].ops.front();
    const auto leaves = [&](const Op& op) { return exits_to(op, loop.label); };
    const bool suits = guard.operands.front() == counting.comparison->result() &&
                       std::all_of(ops.data(), &guard, is_pure) && leaves(first) &&
                       count_ops(loop, leaves) == 1;
    return suits ? &first : nullptr;
}

Value pointers_way(const Symbols& symbols, const Definitions& definitions, const Op& loop,
                   const CountedLoop& counting) {
    const Op* sum = definitions.of(counting.limit, Opcode::add);
    if (sum == nullptr || symbols.type(counting.limit) != Scalar::i64 ||
        std::ranges::count(sum->operands, counting.first) != 1)
        return {};
    // The end of any other `long` may have wrapped round, and then lies before its start.
    const auto points = [&](const Op& op) {
        return is_access(op) && op.operands.front() == counting.counter;
    };
    const bool is_sure = counting.test == CountedLoop::Test::until ||
                         (counting.test == CountedLoop::Test::before &&
                          std::ranges::any_of(loop.regions.front().ops, points));
    return is_sure ? sum->operands[sum->operands[0] == counting.first ? 1 : 0] : Value{};
}

bool may_be_endless(const Symbols& symbols, const Op& op) {
    if (op.code != Opcode::loop || op.regions.front().ops.back().code != Opcode::repeat)
        return false;
    const auto loop = counted(symbols, op);
    if (!loop) return true;
    // Any other counter may wrap around before it passes its limit.
    const bool meets_limit = std::abs(loop->step) == 1 && loop->test != CountedLoop::Test::up_to;
    return !meets_limit && !trip_count(symbols, *loop);
}

} // namespace bacon::analysis
