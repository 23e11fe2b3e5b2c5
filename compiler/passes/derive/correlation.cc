// The gradient of a filter has few elements, and each sums a whole picture:
//     @range [m, n];  for (y) for (x) @reduce d_f[y, x] += d_c[$y, $x] * a[$y + y, $x + x];
// becomes
//     @range [m];  for (y) for (x) { for (j < n) total += d_c[$x, j] * a[$x + y, j + x];
//                                    @reduce d_f[y, x] += total; }
// That makes two loads for each product. So an instance takes several rows, and the loop along them
// several values of `y`, whose products need mostly the same elements.
#include "ir/access.hh"
#include "passes/derive/margins.hh"

namespace bacon::passes::derive {
namespace {

/// With more of either, the rows' addresses no longer fit the registers.
constexpr int most_taps = 4;
constexpr int rows_in_a_block = 4;
/// This keeps a running total short, and lets the cores share one long row.
constexpr int columns_in_a_stretch = 2048;
/// In ops. A longer slice is not held back by its loads.
constexpr std::size_t longest_repeated_slice = 60;

/// The counter in the target's indices that the launch adds to an axis, or else -1.
int counter_added_to(int axis, const Accesses& accesses, const Scatter& scatter) {
    int found = -1;
    for (const Index& index : scatter.indices) {
        const Variable& variable = scatter.variables[index.pivot];
        const auto adds_them = [&](const Op& op) {
            if (op.code != Opcode::add && op.code != Opcode::subtract) return false;
            const analysis::Linear& form = accesses.strides.form(op.result());
            return form.axes[axis] != 0 && form.terms.contains(variable.value);
        };
        if (variable.loop != nullptr && count_ops(*variable.loop, adds_them) > 0)
            found = index.pivot;
    }
    return found;
}

class CorrelationEmitter {
  public:
    CorrelationEmitter(Builder& builder, Source& source, const Scatter& scatter, const Slice& slice)
        : b(builder), source(source), scatter(scatter), slice(slice),
          margins(builder, source, scatter, slice), col(scatter.rank - 1), row(scatter.rank - 2),
          tap(counter_added_to(0, source.accesses, scatter)) {
        const bool repeats = slice.ops().size() <= longest_repeated_slice;
        const int down = counter_added_to(1, source.accesses, scatter);
        const auto is_in_target = [&](const Index& index) { return index.sum.factors[row] != 0; };
        if (repeats && row >= 0 && std::ranges::none_of(scatter.indices, is_in_target))
            block.rows = rows_in_a_block;
        if (block.rows > 1 && down >= 0) tap = down;
        if (repeats) block.taps = most_taps;
    }

    void emit() {
        b.where = scatter.sums.front().op->where;
        for (const Sum& sum : scatter.sums) targets.push_back(source.target_of(sum));
        for (const Index& index : scatter.indices) rests.push_back(source.on_host(index.sum.rest));
        for (const auto& [first, last] : scatter.bounds)
            bounds.push_back(
                {source.on_host(first.rest), b.add(source.on_host(last.rest), b.integer(1))});
        find_positions();
        Values extents(source.sizes.rbegin(), source.sizes.rend());
        const Value stretches = parts_of(extents.back(), columns_in_a_stretch);
        extents.pop_back();
        if (row >= 0)
            extents.back() = parts_of(extents.back(), block.rows);
        else
            extents.push_back(stretches);
        for_each_point(b, extents, [&](const Values& place) {
            point = place;
            point.resize(scatter.variables.size());
            if (row < 0) return visit_stretch(place.front());
            point[row] = b.multiply(place.back(), b.integer(block.rows));
            b.count(b.integer(0), stretches, b.integer(1), [&](Value at) { visit_stretch(at); });
        });
    }

  private:
    struct Block {
        int rows = 1, taps = 1;
    };
    struct Range {
        Value first, end;
    };
    /// An integer of the slice that is a sum of the variables' multiples.
    struct Position {
        Affine sum;
        Value rest;
    };
    /// Variables, by the sum's place in the scatter, and the scalar's in the sum.
    using Totals = std::vector<std::vector<MemoryId>>;

    void find_positions() {
        for (const Op* op : slice.ops()) {
            if (!is_pure(*op) || b.type(op->result()) != Scalar::i32) continue;
            const auto sum =
                scatter.affine(source.accesses, source.accesses.strides.form(op->result()));
            if (sum && !sum->is_fixed())
                positions[op->result()] = {*sum, source.on_host(sum->rest)};
        }
    }

    [[nodiscard]] Value parts_of(Value size, int length) {
        const Value last = b.divide(b.subtract(size, b.integer(1)), b.integer(length));
        return b.select(b.less(b.integer(0), size), b.add(last, b.integer(1)), b.integer(0));
    }

    /// `length` from `first`, or as many as there are before `end`.
    [[nodiscard]] Range part_from(Value first, int length, Value end) {
        return {first, b.add(first, b.minimum(b.subtract(end, first), b.integer(length)))};
    }

    void for_each_in(Range range, int variable, const std::function<void()>& visit) {
        const Value outside = point[variable];
        b.count(range.first, range.end, b.integer(1), [&](Value value) {
            point[variable] = value;
            visit();
        });
        point[variable] = outside;
    }

    void visit_stretch(Value number) {
        columns = part_from(b.multiply(number, b.integer(columns_in_a_stretch)),
                            columns_in_a_stretch, source.sizes.front());
        visit_counters(scatter.rank);
    }

    void visit_counters(int variable) {
        if (variable == std::ssize(point)) return visit_block();
        if (variable != tap)
            return for_each_in(bounds[variable], variable, [&] { visit_counters(variable + 1); });
        // Blocks of nearly equal lengths, so that none is left with a single tap.
        const auto [first, end] = bounds[tap];
        const Value taps = b.select(b.less(first, end), b.subtract(end, first), b.integer(0));
        const Value blocks = parts_of(taps, block.taps);
        const Value length = b.divide(taps, blocks);
        const Value longer = b.apply(Opcode::remainder, {taps, blocks});
        b.count(b.integer(0), blocks, b.integer(1), [&, first = first](Value number) {
            point[tap] = b.add(b.add(first, b.multiply(number, length)), b.minimum(number, longer));
            block_length = b.add(length, b.convert(b.less(number, longer), Scalar::i32));
            visit_counters(variable + 1);
        });
    }

    /// Whether some block may have so many taps.
    [[nodiscard]] bool may_have(int length) const {
        const auto first = b.symbols.integer(bounds[tap].first);
        const auto end = b.symbols.integer(bounds[tap].end);
        if (!first || !end || *end <= *first) return true;
        const std::int64_t taps = *end - *first;
        const std::int64_t blocks = (taps - 1) / block.taps + 1;
        return length == taps / blocks || length == (taps - 1) / blocks + 1;
    }

    /// Any block that is not whole goes one point at a time.
    void visit_block() {
        Range rows;
        Value is_whole = b.boolean(true);
        if (block.rows > 1) {
            rows = part_from(point[row], block.rows, source.sizes[1]);
            is_whole = b.equal(b.subtract(rows.end, rows.first), b.integer(block.rows));
        }
        b.block([&](Label done) {
            for (Block shape = block; shape.taps > 1; --shape.taps) {
                if (!may_have(shape.taps)) continue;
                const Value fits = b.both(is_whole, b.equal(block_length, b.integer(shape.taps)));
                b.when(b.both(fits, is_far_from_wrapping(shape)), [&] {
                    add_up(shape);
                    b.exit(done);
                });
            }
            for_each_in({point[tap], b.add(point[tap], block_length)}, tap, [&] {
                block.rows > 1 ? for_each_in(rows, row, [&] { add_up({}); }) : add_up({});
            });
            return Values{};
        });
    }

    /// A position's value in column 0.
    [[nodiscard]] Value start_of(const Position& position, int down, int along) {
        Values origin = point;
        origin[col] = b.integer(0);
        const std::vector<std::int64_t>& factors = position.sum.factors;
        // As the block's first plus a number, equal indices are seen to be equal.
        return b.add(source.at(position.sum, position.rest, origin),
                     b.integer(along * factors[tap] + (down > 0 ? down * factors[row] : 0)));
    }

    /// If so, addresses can advance with the column.
    [[nodiscard]] Value is_far_from_wrapping(Block shape) {
        Value is_far = b.boolean(true);
        const Value room = b.subtract(b.integer(INT32_MAX), columns.end);
        for (const auto& [value, position] : positions) {
            for (int i = 0; position.sum.factors[col] == 1 && i < shape.rows * shape.taps; ++i)
                is_far = b.both(is_far,
                                b.less(start_of(position, i / shape.taps, i % shape.taps), room));
        }
        return is_far;
    }

    [[nodiscard]] Values point_in_block(int down, int along) {
        Values moved = point;
        if (down > 0) moved[row] = b.add(moved[row], b.integer(down));
        moved[tap] = b.add(moved[tap], b.integer(along));
        return moved;
    }

    void add_up(Block shape) {
        std::vector<Totals> totals;
        Range inside = columns;
        while (std::ssize(totals) < shape.taps) totals.push_back(new_totals());
        std::map<int, int> lengths{{tap, shape.taps}};
        if (shape.rows > 1) lengths[row] = shape.rows;
        if (margins.exist()) margins.narrow(point, lengths, inside.first, inside.end);
        Region along_rows = b.region([&] { add_columns(inside, shape, totals, true); });
        along_rows.ops.back().attribute = LoopMode::spread;
        for (Op& op : along_rows.ops) b.append(std::move(op));
        if (margins.exist()) {
            b.count(b.integer(0), b.integer(2), b.integer(1), [&](Value side) {
                const Value is_left = b.equal(side, b.integer(0));
                add_columns({b.select(is_left, columns.first, inside.end),
                             b.select(is_left, inside.first, columns.end)},
                            shape, totals, false);
            });
        }
        for (int along = 0; along < shape.taps; ++along)
            hand_in(totals[along], point_in_block(0, along));
    }

    [[nodiscard]] Totals new_totals() {
        Totals totals;
        for (const Sum& sum : scatter.sums) {
            totals.emplace_back();
            for (const Value term : data_of(*sum.op))
                totals.back().push_back(new_cell(b, b.type(term)));
        }
        return totals;
    }

    void add_columns(Range range, Block shape, const std::vector<Totals>& totals, bool is_inside) {
        for_each_in(range, col, [&] {
            for (int along = 0; along < shape.taps; ++along) {
                for (int down = 0; down < shape.rows; ++down)
                    add_terms(down, along, totals[along], is_inside, shape.taps > 1);
            }
        });
    }

    void add_terms(int down, int along, const Totals& totals, bool is_inside, bool never_wraps) {
        const Values place = point_in_block(down, along);
        const auto fetch = [&](Value value) { return source.fetch(value, place); };
        const auto take = [&](const Op& sum, const Values& terms) {
            const auto which =
                std::ranges::find(scatter.sums, &sum, &Sum::op) - scatter.sums.begin();
            for (std::size_t i = 0; i < terms.size(); ++i)
                add_into(b, b.start_of(totals[which][i]), terms[i]);
        };
        const auto settle = [&](const Op& op, const Values& operands) {
            const auto found = positions.find(op.results.empty() ? Value{} : op.result());
            if (found == positions.end()) return is_inside ? margins.settle(op, operands) : Value{};
            const Value start = start_of(found->second, down, along);
            const std::int64_t step = found->second.sum.factors[col];
            return step == 1 && never_wraps ? b.without_wrapping(Opcode::add, start, point[col])
                                            : b.add(start, b.multiply(point[col], b.integer(step)));
        };
        slice.emit(b, place, {fetch, take, settle});
    }

    void hand_in(const Totals& totals, const Values& place) {
        Values indices;
        for (std::size_t i = 0; i < rests.size(); ++i)
            indices.push_back(source.at(scatter.indices[i].sum, rests[i], place));
        for (std::size_t which = 0; which < targets.size(); ++which) {
            const Op& sum = *scatter.sums[which].op;
            Address target = completed(targets[which], indices);
            target.offset = sum.operands.front();
            // A tap that the launch has always skipped need not exist.
            Value exists = b.boolean(true);
            for (std::size_t i = 0; i < target.indices.size(); ++i)
                exists = b.both(exists,
                                b.apply(Opcode::in_range, {target.indices[i], target.extents[i]}));
            b.where = sum.where;
            b.when(exists, [&] {
                for (std::size_t i = 0; i < sum.offsets.size(); ++i) {
                    const Value total =
                        b.load(b.start_of(totals[which][i]), b.type(data_of(sum)[i]));
                    append_sum(b, displaced(b, target, sum.offsets[i]), {total});
                }
            });
        }
    }

    Builder& b;
    Source& source;
    const Scatter& scatter;
    const Slice& slice;
    Margins margins;
    int col, row, tap; ///< Variables. A range of one axis has no row.
    Block block;
    std::vector<Address> targets;
    Values rests;              ///< Of the indices.
    std::vector<Range> bounds; ///< Of the counters.
    std::map<Value, Position> positions;
    Values point;
    Range columns;
    Value block_length;
};

} // namespace

bool is_correlation(const Accesses& accesses, const Scatter& scatter) {
    const auto is_plain = [&](const Index& index) {
        return !index.has_edges() && index.sum.factors[scatter.rank - 1] == 0;
    };
    for (std::size_t i = scatter.rank; i < scatter.variables.size(); ++i)
        if (!scatter.has_fixed_bounds(i)) return false;
    return std::ranges::all_of(scatter.indices, is_plain) &&
           counter_added_to(0, accesses, scatter) >= 0;
}

void emit_correlation(Builder& builder, Source& source, const Scatter& scatter,
                      const Slice& slice) {
    CorrelationEmitter(builder, source, scatter, slice).emit();
}

} // namespace bacon::passes::derive
