// Along the lanes, long vectors take what they can of a box, then whole tiles, and then masked
// ones.
#include "analysis/slice.hh"
#include "passes/tile/boxes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// The fast body for lanes that may lie outside the box, of which its proofs say nothing.
Function for_masked_lanes(const Symbols& symbols, Function fast, int lane_axis) {
    const analysis::Dependence dependence(symbols, fast.body);
    walk(fast.body, [&](Op& op) {
        op.is_sole_writer = false;
        if ((dependence.of(op.operands) & analysis::only(lane_axis)) != 0)
            op.in_bounds = op.never_wraps = false;
    });
    return fast;
}

Function without_wide_loops(Function body) {
    walk(body.body, [](Op& op) {
        if (op.has(LoopMode::spread_wide)) op.attribute = LoopMode::spread;
    });
    return body;
}

/// Only these ops are spelt out for more lanes than OpenCL C has.
bool suits_long_vectors(const Symbols& symbols, const Op& op) {
    const auto is_vector = [&](Value value) { return symbols.type(value).is_vector(); };
    if (std::ranges::none_of(op.operands, is_vector) && std::ranges::none_of(op.results, is_vector))
        return true;
    if (is_access(op))
        return !op.mask && (op.rank == 0 || !is_vector(op.operands[1]) ||
                            (op.number == 1 && !op.offsets.empty()));
    if (op.code == Opcode::compose)
        return std::ranges::count(op.operands, op.operands.front()) == std::ssize(op.operands);
    return op.code != Opcode::extract && op.code != Opcode::permute && op.code != Opcode::sign_bits;
}

/// If not, a register's worth of bytes would leave too few registers for the rest.
bool is_mostly_bytes(const Symbols& symbols, const Region& code) {
    int bytes_less_others = 0;
    walk(code, [&](const Op& op) {
        if (!is_pure(op) || !symbols.type(op.result()).is_vector()) return;
        bytes_less_others += symbols.type(op.result()).scalar_bytes() == 1 ? 1 : -1;
    });
    return bytes_less_others >= 0;
}

class FastBoxRunner {
  public:
    FastBoxRunner(Builder& builder, const Plan& plan, const Vectorise& vectorise,
                  const FastTiles& tiles, const Box& box, Place start)
        : b(builder), plan(plan), vectorise(vectorise), tiles(tiles), axis(tiles.layout.lane_axis),
          shifts(plan.schedule.edge != Schedule::Edge::general), rest(box),
          place(std::move(start)) {
        for (int i = 0; i < plan.launch.rank; ++i) rest.limit[i] = plan.grid.cuts[i].high;
        if (plan.schedule.joins_rows) join_rows();
        holds_a_tile = tiles.masked ? holds(tiles.layout) : has_short_loops();
    }

    void run() {
        if (tiles.long_lanes != 0) run_long_vectors();
        take_until(b.select(holds_a_tile, end_of_widest_tiles(), rest.begin[axis]),
                   [&](const Box& part) { run_whole_tiles(part); });
        if (tiles.flat) {
            const Layout flat{*tiles.flat, axis, tiles.layout.lanes};
            take_until(end_of_tiles(flat), [&](const Box& part) {
                run(plan.launch.fast_in_any_case(), flat, part, Fit::flat);
            });
        }
        if (tiles.thin) {
            const Layout thin{*tiles.thin, axis, tiles.layout.lanes};
            take_until(b.select(holds(thin), end_of_whole_tiles(thin), rest.begin[axis]),
                       [&](const Box& part) {
                           run(plan.launch.fast_in_any_case(), thin, part, Fit::whole);
                       });
        }
        if (!tiles.masked) return;
        take_until(rest.end[axis], [&](const Box& part) {
            run(for_masked_lanes(b.symbols, plan.launch.fast_in_any_case(), axis),
                {*tiles.masked, axis, tiles.layout.lanes}, part,
                leaves_one_tile() ? Fit::last : Fit::masked);
        });
    }

  private:
    [[nodiscard]] Value has_short_loops() {
        const Definitions definitions(tiles.body.body);
        Substitution known;
        const auto wide = [&](Value end) {
            return b.convert(analysis::recompute(b, definitions, end, known), Scalar::i64);
        };
        Value all = b.boolean(true);
        for (const auto& [first, limit] : plan.schedule.ends_abreast) {
            const Value from = wide(first);
            const Value to = wide(limit);
            const Value length = b.maximum(b.subtract(to, from), b.subtract(from, to));
            all = b.both(all, b.less(length, b.integer(shortest_wide_loop - 1, Scalar::i64)));
        }
        return all;
    }

    /// Whether the tiles before the masked ones take all that fills one of those.
    [[nodiscard]] bool leaves_one_tile() const {
        const Tile narrowest = tiles.thin.value_or(tiles.layout.tile);
        return narrowest == *tiles.masked &&
               narrowest[0] * narrowest[1] * narrowest[2] == narrowest[axis];
    }

    /// Each row of every array ends where the next begins, so $col can run on through them all.
    void join_rows() {
        const Value joined = plan.grid.joins_rows;
        const Value rows = b.subtract(rest.end[1], rest.begin[1]);
        rest.end[0] = b.select(joined, b.multiply(rest.end[0], rows), rest.end[0]);
        rest.end[1] = b.select(joined, b.add(rest.begin[1], b.integer(1)), rest.end[1]);
        rest.limit[0] = b.select(joined, rest.end[0], rest.limit[0]);
        place.runs_past_row = true;
    }

    /// Whether the whole fast box, and not only this part of it, is as large as the tile.
    [[nodiscard]] Value holds(const Layout& layout) {
        Value all = b.boolean(true);
        for (int i = 0; i < plan.launch.rank; ++i) {
            const Value extent = b.subtract(rest.limit[i], plan.grid.cuts[i].low);
            all = b.both(all, b.less(b.integer(layout.tile[i] - 1), extent));
        }
        return all;
    }

    [[nodiscard]] Value width() { return b.subtract(rest.end[axis], rest.begin[axis]); }

    [[nodiscard]] Value end_of_whole_tiles(const Layout& layout) {
        return shifts ? rest.end[axis] : end_of_tiles(layout);
    }

    /// In a short row, a narrower tile ends it better than one that mostly repeats its neighbour.
    [[nodiscard]] Value end_of_widest_tiles() {
        constexpr int tiles_in_a_long_row = 6;
        const int widest = tiles.layout.tile[axis];
        const std::optional<Tile>& narrower = tiles.thin ? tiles.thin : tiles.masked;
        if (!shifts || !narrower || !tiles.masked || (*narrower)[axis] >= widest ||
            plan.schedule.row_axis || plan.schedule.swept_loop || !plan.schedule.operands.empty() ||
            !plan.launch.versions.empty())
            return end_of_whole_tiles(tiles.layout);
        const Value end = end_of_tiles(tiles.layout);
        const Value suits =
            b.both(b.less(b.subtract(rest.end[axis], end), b.integer(widest / 2 + 1)),
                   b.less(width(), b.integer(tiles_in_a_long_row * widest)));
        return b.select(suits, end, rest.end[axis]);
    }

    [[nodiscard]] Value end_of_tiles(const Layout& layout) {
        return b.subtract(rest.end[axis],
                          b.apply(Opcode::remainder, {width(), b.integer(layout.tile[axis])}));
    }

    void take_until(Value end, const std::function<void(const Box&)>& fill) {
        Box part = rest;
        part.end[axis] = rest.begin[axis] = end;
        b.when(b.less(part.begin[axis], end), [&] { fill(part); });
    }

    void run(const Function& body, Layout layout, const Box& part, Fit fit) {
        layout.tests_ends = fit == Fit::whole || fit == Fit::flat;
        Place own = place;
        if (layout.axes() == 0) own.is_abandoned = {};
        nest(b, vectorise, layout,
             [&] { sweep(b, plan, body, layout, part, fit, own, plan.schedule.inner_axis); });
    }

    void run_whole_tiles(const Box& part) {
        b.block([&](Label done) {
            for (const Launch::Version& version : plan.launch.versions) {
                b.when(version.when, [&] {
                    run(version.body, tiles.layout, part, Fit::whole);
                    b.exit(done);
                });
            }
            run(plan.schedule.runs_abreast ? without_wide_loops(tiles.body) : tiles.body,
                tiles.layout, part, Fit::whole);
            return Values{};
        });
    }

    void run_long_vectors() {
        const Value before = rest.begin[axis];
        Region code = in_long_vectors(tiles.long_lanes);
        if (tiles.long_lanes > 2 * tiles.layout.lanes && !is_mostly_bytes(b.symbols, code)) {
            rest.begin[axis] = before;
            code = in_long_vectors(tiles.long_lanes / 2);
        }
        if (count_ops(code, [&](const Op& op) { return !suits_long_vectors(b.symbols, op); }) > 0) {
            rest.begin[axis] = before;
            return;
        }
        for (Op& op : code.ops) b.append(std::move(op));
    }

    [[nodiscard]] Region in_long_vectors(int lanes) {
        Layout layout = tiles.layout;
        layout.lanes = lanes;
        layout.tile[axis] = std::max(layout.tile[axis], lanes);
        return b.region([&] {
            Value fits = b.both(holds_a_tile, b.less(b.integer(layout.tile[axis] - 1), width()));
            for (const Launch::Version& version : plan.launch.versions)
                fits = b.both(fits, b.invert(version.when));
            take_until(b.select(fits, end_of_whole_tiles(layout), rest.begin[axis]),
                       [&](const Box& part) { run(tiles.body, layout, part, Fit::whole); });
        });
    }

    Builder& b;
    const Plan& plan;
    const Vectorise& vectorise;
    const FastTiles& tiles;
    int axis;
    bool shifts;
    Box rest;
    Place place;
    Value holds_a_tile;
};

} // namespace

void run_fast_box(Builder& builder, const Plan& plan, const Vectorise& vectorise,
                  const FastTiles& tiles, const Box& box, const Place& start) {
    FastBoxRunner(builder, plan, vectorise, tiles, box, start).run();
}

} // namespace bacon::passes
