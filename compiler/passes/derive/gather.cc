//     @range [m, n];  for (k < p) @reduce d_a[$y, k] += d_c[$y, $x] * b[k, $x];
// becomes
//     @range [m, p];  for (j < n) total += d_c[$y, j] * b[$x, j];  d_a[$y, $x] += total;
#include "passes/derive/gather.hh"

#include "analysis/slice.hh"
#include "ir/access.hh"

namespace bacon::passes::derive {
namespace {

/// Where a whole range adds to the same few elements, each instance takes this many of its points
/// or rows. The cores can then share the work, and no running total gets long.
constexpr int points_in_a_share = 1024;
constexpr int rows_in_a_share = 4;

bool is_shared_out(const Scatter& scatter) {
    const auto pivots =
        std::ranges::count_if(scatter.indices, [](const Index& index) { return index.pivot >= 0; });
    const auto has_axis = [&](const Index& index) {
        return index.pivot >= 0 && index.pivot < scatter.rank;
    };
    return pivots < 3 && std::ranges::none_of(scatter.indices, has_axis);
}

/// Both ends are in it.
struct Interval {
    Value low, high;
};

class GatherEmitter {
  public:
    GatherEmitter(Builder& builder, const Gather& gather, const Accesses& accesses,
                  const Values& sizes, const SavedValues& saved)
        : b(builder), gather(gather), accesses(accesses), sizes(sizes), saved(saved),
          model(*gather.scatters.front()), target(address_of(*model.sums.front())),
          shares_out(is_shared_out(model)) {}

    void emit() {
        b.where = model.sums.front()->where;
        target.offset = b.integer(0);
        for (Value& extent : target.extents) extent = on_host(extent);
        for (const Scatter* scatter : gather.scatters) plans.push_back(plan_for(*scatter));
        Values extents = find_box();
        // A filter is short, so lanes are to run along the picture. They keep off an axis that is
        // divided.
        Value taps;
        if (extents.size() > 1 && slides()) {
            taps = b.maximum(extents.back(), b.integer(0));
            extents.pop_back();
            extents.back() = b.multiply(extents.back(), taps);
        }
        for_each_point(b, extents, [&](Values point) {
            if (const Value both = point.back(); taps) {
                point.back() = b.divide(both, taps);
                point.push_back(b.apply(Opcode::remainder, {both, taps}));
            }
            collect_at(point);
        });
    }

  private:
    /// A scatter, with what the host has worked out for it.
    struct Plan {
        const Scatter* scatter;
        std::vector<Interval> ranges;  ///< Of the variables.
        std::vector<Interval> reaches; ///< Of the indices' sums.
        Values rests, ceilings, periods;
    };

    [[nodiscard]] Value on_host(Value value) {
        return value ? analysis::recompute(b, accesses.definitions, value, computed) : value;
    }

    [[nodiscard]] Value rest_of(const Affine& sum) {
        Value rest = b.integer(sum.rest.constant);
        for (const auto& [term, factor] : sum.rest.terms)
            rest =
                b.add(b.multiply(b.convert(on_host(term), Scalar::i32), b.integer(factor)), rest);
        return rest;
    }

    [[nodiscard]] Value at(const Affine& sum, Value rest, const Values& point, int left_out = -1) {
        for (int i = 0; i < std::ssize(point); ++i)
            if (sum.factors[i] != 0 && i != left_out)
                rest = b.add(b.multiply(point[i], b.integer(sum.factors[i])), rest);
        return rest;
    }

    [[nodiscard]] Interval reach_of(const Affine& sum, const std::vector<Interval>& ranges) {
        std::array<Values, 2> corners;
        for (std::size_t i = 0; i < ranges.size(); ++i) {
            corners[0].push_back(sum.factors[i] < 0 ? ranges[i].high : ranges[i].low);
            corners[1].push_back(sum.factors[i] < 0 ? ranges[i].low : ranges[i].high);
        }
        const Value rest = rest_of(sum);
        return {at(sum, rest, corners[0]), at(sum, rest, corners[1])};
    }

    [[nodiscard]] Plan plan_for(const Scatter& scatter) {
        Plan plan{&scatter};
        for (std::size_t i = 0; i < scatter.variables.size(); ++i) {
            const Variable& variable = scatter.variables[i];
            const auto& [first, last] = scatter.bounds[i];
            plan.ranges.push_back(
                variable.loop == nullptr
                    ? Interval{b.integer(0), b.subtract(sizes[variable.axis], b.integer(1))}
                    : Interval{reach_of(first, plan.ranges).low, reach_of(last, plan.ranges).high});
        }
        for (const Index& index : scatter.indices) {
            plan.reaches.push_back(reach_of(index.sum, plan.ranges));
            plan.rests.push_back(rest_of(index.sum));
            plan.ceilings.push_back(on_host(index.ceiling));
            const Value period = on_host(index.period);
            plan.periods.push_back(period ? b.maximum(period, b.apply(Opcode::negate, {period}))
                                          : period);
        }
        return plan;
    }

    /// Gives the range of the gather, and leaves its first element in `target`.
    [[nodiscard]] Values find_box() {
        Values extents;
        Value exists = b.boolean(true);
        for (std::size_t i = 0; i < target.indices.size(); ++i) {
            Value& low = target.indices[i] = {};
            Value end;
            for (const Plan& plan : plans) {
                const bool has_edges = plan.scatter->indices[i].has_edges();
                const Value own_low = has_edges ? b.integer(0) : plan.reaches[i].low;
                const Value own_end =
                    has_edges ? target.extents[i] : b.add(plan.reaches[i].high, b.integer(1));
                low = low ? b.minimum(low, own_low) : own_low;
                end = end ? b.maximum(end, own_end) : own_end;
            }
            if (model.indices[i].pivot < 0) {
                exists = b.both(exists, b.apply(Opcode::in_range, {low, target.extents[i]}));
                continue;
            }
            low = b.maximum(low, b.integer(0));
            extents.push_back(b.subtract(b.minimum(end, target.extents[i]), low));
        }
        extents.front() = b.select(exists, extents.front(), b.integer(0));
        if (shares_out) {
            const Value last = b.subtract(sizes.back(), b.integer(1));
            extents.insert(extents.begin(),
                           b.add(b.divide(last, b.integer(share_length())), b.integer(1)));
        }
        return extents;
    }

    [[nodiscard]] int share_length() const {
        return model.rank == 1 ? points_in_a_share : model.rank == 2 ? rows_in_a_share : 1;
    }

    /// Whether the last index is a counter that some load adds to `$col`.
    [[nodiscard]] bool slides() const {
        const int pivot = model.indices.back().pivot;
        const auto adds_them = [&](const Op& op) {
            if (op.code != Opcode::load || op.rank == 0) return false;
            const analysis::Linear& index = accesses.strides.form(op.operands[op.rank]);
            return index.axes[0] != 0 && index.terms.contains(model.variables[pivot].value);
        };
        return pivot >= model.rank && count_ops(*model.variables[pivot].loop, adds_them) > 0;
    }

    void collect_at(const Values& point) {
        auto coordinate = point.begin();
        if (shares_out) share = *coordinate++;
        for (std::size_t i = 0; i < target.indices.size(); ++i)
            if (model.indices[i].pivot >= 0)
                target.indices[i] = b.add(*coordinate++, target.indices[i]);
        for (const Scatter* scatter : gather.scatters) {
            for (const Op* sum : scatter->sums) {
                for (std::size_t i = 0; i < sum->offsets.size(); ++i) {
                    const Type type = b.type(data_of(*sum)[i]);
                    if (!totals.contains(offset_of(*sum, i)))
                        totals[offset_of(*sum, i)] = {new_cell(b, type), type};
                }
            }
        }
        for (std::size_t which = 0; which < plans.size(); ++which)
            visit_edges(plans[which], gather.slices[which]);
        b.where = model.sums.front()->where;
        for (const auto& [offset, total] : totals) {
            const Value sum = b.load(b.start_of(total.first), total.second);
            if (shares_out)
                append_sum(b, displaced(b, target, offset), {sum});
            else
                add_into(b, displaced(b, target, offset), sum);
        }
    }

    [[nodiscard]] std::int64_t offset_of(const Op& sum, std::size_t which) const {
        return *b.symbols.integer(sum.operands.front()) + sum.offsets[which];
    }

    /// Inside the array, an index is its sum. At an edge, it stands for all the sums beyond.
    void visit_edges(const Plan& plan, const Slice& slice) {
        Values sums = target.indices;
        if (std::ranges::none_of(plan.scatter->indices, &Index::has_edges))
            return visit_points(plan, slice, sums);
        Value is_inside = b.boolean(true);
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const Value period = plan.periods[i];
            if (plan.scatter->indices[i].has_floor)
                is_inside = b.both(is_inside, b.less(b.integer(0), sums[i]));
            if (plan.ceilings[i]) is_inside = b.both(is_inside, b.less(sums[i], plan.ceilings[i]));
            if (!period) continue;
            is_inside = b.both(
                is_inside, b.less(sums[i], b.minimum(b.add(plan.reaches[i].low, period), period)));
            is_inside =
                b.both(is_inside, b.less(b.subtract(plan.reaches[i].high, period), sums[i]));
        }
        const std::function<void(std::size_t)> visit_from = [&](std::size_t i) {
            if (i == sums.size()) return visit_points(plan, slice, sums);
            if (!plan.scatter->indices[i].has_edges()) return visit_from(i + 1);
            for_each_sum(plan, i, [&](Value sum) {
                sums[i] = sum;
                visit_from(i + 1);
            });
        };
        b.branch(
            is_inside, [&](Label) { return visit_points(plan, slice, sums), Values{}; },
            [&](Label) { return visit_from(0), Values{}; });
    }

    /// Visits at least those sums within reach that come to the target's index `i`, and no others.
    void for_each_sum(const Plan& plan, std::size_t i, const std::function<void(Value)>& visit) {
        const Value index = target.indices[i];
        const auto [low, high] = plan.reaches[i];
        const Value one = b.integer(1);
        if (const Value period = plan.periods[i]) {
            const Value first = b.subtract(b.divide(b.subtract(low, index), period), one);
            const Value end = b.add(b.divide(b.subtract(high, index), period), one);
            return b.count(first, b.select(b.less(index, period), end, first), one,
                           [&](Value turn) { visit(b.add(index, b.multiply(turn, period))); });
        }
        Value first = index;
        Value last = index;
        if (plan.scatter->indices[i].has_floor)
            first = b.select(b.equal(index, b.integer(0)), low, index);
        if (const Value ceiling = plan.ceilings[i])
            last = b.select(b.less(index, ceiling), index,
                            b.select(b.equal(index, ceiling), high, b.subtract(first, one)));
        b.count(first, b.add(last, one), one, visit);
    }

    /// Loops over the variables that the indices' sums leave free.
    void visit_points(const Plan& plan, const Slice& slice, const Values& sums) {
        const Scatter& scatter = *plan.scatter;
        Values point(scatter.variables.size());
        const std::function<void(int)> visit_from = [&](int variable) {
            if (variable == std::ssize(point)) {
                return b.when(solve(plan, sums, point), [&] { add_terms(slice, point); });
            }
            if (scatter.is_pivot(variable)) return visit_from(variable + 1);
            Value first = plan.ranges[variable].low;
            Value end = b.add(plan.ranges[variable].high, b.integer(1));
            if (shares_out && variable == 0) {
                first = b.multiply(share, b.integer(share_length()));
                end = b.add(first, b.minimum(b.subtract(end, first), b.integer(share_length())));
            }
            b.count(first, end, b.integer(1), [&](Value counter) {
                point[variable] = counter;
                visit_from(variable + 1);
            });
        };
        visit_from(0);
    }

    /// Fills in the pivots, and says whether the launch has that point.
    [[nodiscard]] Value solve(const Plan& plan, const Values& sums, Values& point) {
        const Scatter& scatter = *plan.scatter;
        Value exists = b.boolean(true);
        const auto require_between = [&](Value low, Value value, Value high) {
            exists = b.both(exists, b.both(b.apply(Opcode::less_equal, {low, value}),
                                           b.less(value, b.add(high, b.integer(1)))));
        };
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const Index& index = scatter.indices[i];
            if (index.pivot < 0) continue;
            const std::int64_t factor = index.sum.factors[index.pivot];
            Value multiple = b.subtract(sums[i], at(index.sum, plan.rests[i], point, index.pivot));
            if (factor < 0) multiple = b.apply(Opcode::negate, {multiple});
            const Value step = b.integer(std::abs(factor));
            point[index.pivot] = b.divide(multiple, step);
            if (std::abs(factor) > 1)
                exists = b.both(exists, b.equal(b.multiply(point[index.pivot], step), multiple));
            // The range of the gather is the pivot's own, if nothing else goes into it.
            const bool is_alone = std::ranges::count(index.sum.factors, 0) + 1 == std::ssize(point);
            if (plans.size() > 1 || !is_alone || index.has_edges())
                require_between(plan.ranges[index.pivot].low, point[index.pivot],
                                plan.ranges[index.pivot].high);
        }
        for (std::size_t i = scatter.rank; i < point.size(); ++i) {
            const auto& [first, last] = scatter.bounds[i];
            const auto is_fixed = [](const Affine& bound) {
                return std::ranges::count(bound.factors, 0) == std::ssize(bound.factors);
            };
            if (!is_fixed(first) || !is_fixed(last))
                require_between(at(first, rest_of(first), point), point[i],
                                at(last, rest_of(last), point));
        }
        return exists;
    }

    void add_terms(const Slice& slice, const Values& point) {
        const auto fetch = [&](Value value) {
            return b.load(saved.place(b, value, point), b.type(value));
        };
        slice.emit(b, point, fetch, [&](const Op& sum, const Values& terms) {
            for (std::size_t i = 0; i < terms.size(); ++i)
                add_into(b, b.start_of(totals.at(offset_of(sum, i)).first), terms[i]);
        });
    }

    Builder& b;
    const Gather& gather;
    const Accesses& accesses;
    const Values& sizes;
    const SavedValues& saved;
    const Scatter& model;
    Address target;
    bool shares_out;
    Value share;
    Substitution computed;
    std::vector<Plan> plans;
    std::map<std::int64_t, std::pair<MemoryId, Type>> totals; ///< Variables, by offset.
};

} // namespace

Address SavedValues::place(Builder& builder, Value value, Values point) const {
    const MemoryId array = arrays.at(value);
    point.resize(extents.size());
    return {array, {},      builder.integer(0),
            point, extents, builder.symbols.memory(array).element_bytes};
}

bool Gather::go_together(const Scatter& a, const Scatter& b) {
    const auto agree = [](const Index& here, const Index& there) {
        return here.pivot < 0 ? there.pivot < 0 && here.sum.rest == there.sum.rest
                              : there.pivot >= 0;
    };
    const Op& first = *a.sums.front();
    const Op& second = *b.sums.front();
    return first.memory == second.memory &&
           address_of(first).extents == address_of(second).extents &&
           is_shared_out(a) == is_shared_out(b) && std::ranges::equal(a.indices, b.indices, agree);
}

void Gather::emit(Builder& builder, const Accesses& accesses, const Values& sizes,
                  const SavedValues& saved) const {
    GatherEmitter(builder, *this, accesses, sizes, saved).emit();
}

} // namespace bacon::passes::derive
