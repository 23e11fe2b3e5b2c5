// In `a[k] = a[k - 1] * x`, each trip hands its result to the next in a variable.
#include "analysis/linear.hh"

#include "ir/rewriter.hh"
#include "passes/prove/passes.hh"

#include <ranges>

namespace bacon::passes {

using namespace ir;
using analysis::CountedLoop;

namespace {

constexpr int longest_delay = 4;

class RecurrenceCarrier : public Builder {
  public:
    RecurrenceCarrier(Symbols& symbols, Region body)
        : Builder(symbols), before(std::move(body)), strides(symbols, before) {}

    bool changed = false;

    void visit(Region& region) {
        std::vector<Op> ops;
        for (Op& op : region.ops) {
            for (Region& inner : op.regions) visit(inner);
            if (op.code == Opcode::loop) extend(ops, [&] { carry_in(op); });
            ops.push_back(std::move(op));
        }
        region.ops = std::move(ops);
    }

  private:
    void carry_in(Op& loop) {
        const auto counting = analysis::counted(symbols, loop);
        Region& body = loop.regions.front();
        if (!counting || std::abs(counting->step) != 1 || type(counting->counter) != Scalar::i32 ||
            counting->test == CountedLoop::Test::until || !chosen_arrays(symbols, body).empty())
            return;
        for (std::size_t at = counting->guard + 1; at < body.ops.size(); ++at) {
            const Op& store = body.ops[at];
            const auto writes_there = [&](const Op& op) {
                return is_write(op) && op.memory == store.memory;
            };
            if (store.code == Opcode::store && store.in_bounds &&
                count_ops(loop, writes_there) == 1)
                carry(loop, *counting, store);
        }
    }

    /// Which index is the counter plus something fixed, if all else about the access is fixed.
    [[nodiscard]] std::optional<int> moving_index(const Op& access, const Op& loop,
                                                  Value counter) const {
        Definitions inside(Region{});
        inside.add(loop);
        std::optional<int> moving;
        for (int i = 0; i <= 2 * access.rank; ++i) {
            if (!inside.has(access.operands[i])) continue;
            analysis::Linear form = strides.form(access.operands[i]);
            const auto step = form.terms.extract(counter);
            const auto moves = [&](const auto& term) { return inside.has(term.first); };
            if (moving || !step || step.mapped() != 1 || std::ranges::any_of(form.terms, moves))
                return std::nullopt;
            moving = i;
        }
        return moving > 0 && moving <= access.rank ? moving : std::nullopt;
    }

    /// How many trips after a store a load comes to its element, or 0.
    [[nodiscard]] std::int64_t delay_of(const Op& load, const Op& store, int moving,
                                        std::int64_t step) const {
        if (load.code != Opcode::load || load.memory != store.memory || !load.in_bounds ||
            load.rank != store.rank || type(load.result()) != type(store.operands.back()))
            return 0;
        for (int i = 0; i <= 2 * load.rank; ++i) {
            if (i != moving && load.operands[i] != store.operands[i]) return 0;
        }
        const analysis::Linear gap =
            strides.form(store.operands[moving]).plus(strides.form(load.operands[moving]), -1);
        const std::int64_t delay = gap.is_constant() ? gap.constant * step : 0;
        return delay > 0 && delay <= longest_delay ? delay : 0;
    }

    void carry(Op& loop, const CountedLoop& counting, const Op& store) {
        Region& body = loop.regions.front();
        const auto moving = moving_index(store, loop, counting.counter);
        if (!moving) return;
        std::map<Value, std::int64_t> delays;
        walk(body, [&](const Op& op) {
            if (const std::int64_t delay = delay_of(op, store, *moving, counting.step))
                delays[op.result()] = delay;
        });
        if (delays.empty()) return;
        changed = true;

        where = store.where;
        const std::int64_t longest = std::ranges::max(delays | std::views::values);
        const Type stored = type(store.operands.back());
        Values recent{store.operands.back()};
        for (int delay = 1; delay <= longest; ++delay) {
            loop.operands.push_back(before_the_loop(store, *moving, counting, delay));
            body.ops.back().operands.push_back(recent.back());
            recent.push_back(body.parameters.emplace_back(symbols.new_value(stored)));
        }
        Substitution carried;
        for (const auto& [loaded, delay] : delays) carried[loaded] = recent[delay];
        substitute(body, carried);
    }

    /// What an earlier trip would have stored, had there been one.
    [[nodiscard]] Value before_the_loop(const Op& store, int moving, const CountedLoop& counting,
                                        int delay) {
        const Type stored = type(store.operands.back());
        const auto [low, high] = counting.step > 0 ? std::pair(counting.first, counting.limit)
                                                   : std::pair(counting.limit, counting.first);
        const Value runs =
            apply(counting.test == CountedLoop::Test::up_to ? Opcode::less_equal : Opcode::less,
                  {low, high});
        const auto fetch = [&](Label) {
            analysis::Linear index = strides.form(store.operands[moving]);
            index.terms.erase(counting.counter);
            index.constant -= delay * counting.step;
            Address address = address_of(store);
            address.indices[moving - 1] = add(analysis::compute(*this, index), counting.first);
            return Values{load(address, stored)};
        };
        return branch(runs, fetch, [&](Label) { return Values{zero(stored)}; }).front();
    }

    const Region before;
    const analysis::Strides strides;
};

} // namespace

bool carry_recurrences(Symbols& symbols, Function& fast) {
    if (!contains(fast.body, Opcode::loop)) return false;
    RecurrenceCarrier carrier(symbols, fast.body);
    carrier.visit(fast.body);
    return carrier.changed;
}

} // namespace bacon::passes
