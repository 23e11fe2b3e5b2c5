// A processor fetches ahead along a row by itself, but not down a column, from one page to the
// next.
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int trips_ahead = 8;
constexpr int line_bytes = 64;

/// A short loop would mostly ask for rows that do not exist, which is slow.
Value distance_ahead(Builder& b, const analysis::CountedLoop& loop) {
    if (b.type(loop.first).is_vector() || b.type(loop.limit).is_vector())
        return b.integer(trips_ahead);
    const Value trips =
        loop.step > 0 ? b.subtract(loop.limit, loop.first) : b.subtract(loop.first, loop.limit);
    return b.select(b.less(trips, b.integer(2 * trips_ahead, b.type(trips))), b.integer(0),
                    b.integer(trips_ahead));
}

/// The place of the same load some trips on, if it is in another row.
std::optional<Address> later_place(Builder& b, const analysis::Strides& strides, const Op& load,
                                   const analysis::CountedLoop& loop, Value ahead) {
    Address place = address_of(load);
    bool moves = false;
    for (int i = 0; i + 1 < load.rank; ++i) {
        const analysis::Linear& form = strides.form(place.indices[i]);
        if (!form.terms.contains(loop.counter)) continue;
        moves = true;
        place.indices[i] =
            b.add(place.indices[i],
                  b.multiply(ahead, b.integer(loop.step * form.terms.at(loop.counter))));
    }
    return moves ? std::optional(place) : std::nullopt;
}

} // namespace

void prefetch(Symbols& symbols, Function& function) {
    const Region before = function.body;
    const analysis::Strides strides(symbols, before);
    Builder b(symbols);
    walk(function.body, [&](Op& loop) {
        if (!loop.has(LoopMode::descends)) return;
        const auto counting = analysis::counted(symbols, loop);
        if (!counting) return;
        std::vector<Op>& ops = loop.regions.front().ops;
        Value ahead;
        Region fetches = b.region([&] { ahead = distance_ahead(b, *counting); });
        for (const Op& op : ops) {
            if (op.code != Opcode::load || op.rank < 2 || !symbols.type(op.result()).is_vector() ||
                symbols.memory(op.memory).space != Space::global ||
                symbols.integer(op.operands.front()).value_or(0) % line_bytes != 0)
                continue;
            b.where = op.where;
            b.extend(fetches.ops, [&] {
                if (const auto place = later_place(b, strides, op, *counting, ahead))
                    b.append(make_access(Opcode::prefetch, *place));
            });
        }
        ops.insert(ops.end() - 1, fetches.ops.begin(), fetches.ops.end());
    });
}

} // namespace bacon::passes
