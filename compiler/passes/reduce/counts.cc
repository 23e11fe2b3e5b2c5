// A loop over an `int` makes under 2^32 trips. So a `long` that gains at most one on each can be
// counted in a `uint`, of which a register holds twice as many.
#include "analysis/trips.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

bool is_a_count(const Symbols& symbols, const Op& loop, const analysis::Total& total) {
    const Definitions definitions(loop.regions.front());
    const auto is_one_at_most = [&](Value term) {
        if (const Op* choice = definitions.of(term, Opcode::select))
            return symbols.integer(choice->operands[1]) == 1 &&
                   symbols.integer(choice->operands[2]) == 0;
        for (const Op* cast = nullptr; (cast = definitions.of(term, Opcode::convert)) != nullptr;)
            term = cast->operands.front();
        return symbols.type(term).is_bool() || symbols.integer(term) == 1;
    };
    const auto changes_it = [&](const Op& op) {
        return is_pure(op) && op.code != Opcode::select && total.links.contains(op.result());
    };
    const auto adds_one = [&](const Op& op) {
        return changes_it(op) && op.code == Opcode::add &&
               is_one_at_most(op.operands[total.links.contains(op.operands[0]) ? 1 : 0]);
    };
    return count_ops(loop, changes_it) == 1 && count_ops(loop, adds_one) == 1;
}

/// Each trip then starts from zero, and the ways out of the loop put the parts together.
void narrow_count(Builder& b, Op& loop, const analysis::Total& total) {
    Region& trip = loop.regions.front();
    const Value start = std::exchange(loop.operands[total.parameter], b.zero(Scalar::u32));
    const Value count = b.symbols.new_value(Scalar::u32);
    const Value old = std::exchange(trip.parameters[total.parameter], count);
    const std::set<Label> inside = analysis::labels_in(trip);
    const std::function<void(Region&)> visit = [&](Region& region) {
        if (!analysis::ends_outside(region, inside)) {
            for (Op& op : region.ops) std::ranges::for_each(op.regions, visit);
            return;
        }
        Substitution whole;
        Region sums = b.region([&] {
            for (const Value used : free_values(b.symbols, region)) {
                if (total.links.contains(used))
                    whole[used] = b.add(b.add(start, b.convert(count, b.type(start).scalar)), used);
            }
        });
        substitute(region, whole);
        prepend(region, std::move(sums));
    };
    visit(trip);
    Op again = std::move(trip.ops.back());
    trip.ops.pop_back();
    b.extend(trip.ops, [&] {
        Value& next = again.operands[total.parameter];
        next = b.add(count, b.convert(next, Scalar::u32));
        b.append(std::move(again));
    });
    substitute(trip, {{old, b.zero(b.type(start))}});
}

} // namespace

bool narrow_counts(Symbols& symbols, Function& function) {
    Builder b(symbols);
    bool changed = false;
    walk(function.body, [&](Op& loop) {
        const auto counting = analysis::counted(symbols, loop);
        if (!counting || symbols.type(counting->counter) != Scalar::i32 || counting->step != 1 ||
            counting->test != analysis::CountedLoop::Test::before ||
            contains(loop.regions.front(), Opcode::loop))
            return;
        b.where = loop.where;
        for (int i = 0; i < std::ssize(loop.operands); ++i) {
            const Type type = symbols.type(loop.operands[i]);
            const auto total = type == Scalar::i64 || type == Scalar::u64
                                   ? analysis::total_in(symbols, loop, i)
                                   : std::nullopt;
            if (!total || !is_a_count(symbols, loop, *total)) continue;
            narrow_count(b, loop, *total);
            changed = true;
        }
    });
    return changed;
}

} // namespace bacon::passes
