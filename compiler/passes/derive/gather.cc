//     @range [m, n];  for (k < p) @reduce d_a[$y, k] += d_c[$y, $x] * b[k, $x];
// becomes
//     @range [m, p];  for (j < n) total += d_c[$y, j] * b[$x, j];  d_a[$y, $x] += total;
#include "passes/derive/gather.hh"

#include "analysis/slice.hh"
#include "ir/access.hh"
#include "passes/derive/halo.hh"

namespace bacon::passes::derive {
namespace {

/// Where a whole range adds to the same few elements, each instance takes this many of its points
/// or rows. The cores can then share the work, and no running total gets long.
constexpr int points_in_a_share = 1024;
constexpr int rows_in_a_share = 4;

bool is_shared_out(const Scatter& scatter) {
    const auto has_axis = [&](const Index& index) { return index.pivot < scatter.rank; };
    return scatter.indices.size() < 3 && std::ranges::none_of(scatter.indices, has_axis);
}

/// Both ends are in it.
struct Interval {
    Value low, high;
};

class GatherEmitter {
  public:
    GatherEmitter(Builder& builder, const Gather& gather, Source& source)
        : b(builder), gather(gather), source(source), sizes(source.sizes),
          model(*gather.scatters.front()), shares_out(is_shared_out(model)) {}

    void emit() {
        b.where = model.sums.front().op->where;
        for (const Scatter* scatter : gather.scatters) {
            plans.push_back(plan_for(*scatter));
            for (const Sum& sum : scatter->sums) enrol(sum);
        }
        if (plans.size() == 1) halo = Halo::find(source.accesses, model, gather.slices.front());
        if (halo) halo->make(b, source, overhangs());
        for_each_point(b, find_box(), [&](const Values& point) { collect_at(point); });
    }

  private:
    /// A scatter, with what the host has worked out for it.
    struct Plan {
        const Scatter* scatter;
        std::vector<Interval> ranges;  ///< Of the variables.
        std::vector<Interval> bounds;  ///< The rests of their bounds.
        std::vector<Interval> reaches; ///< Of the indices' sums.
        Values rests, ceilings, periods;
    };

    /// One of the elements that an instance adds to.
    struct Target {
        const Sum* first;
        Address address;
        std::map<std::int64_t, std::pair<MemoryId, Type>> totals; ///< Variables, by offset.
    };

    void enrol(const Sum& sum) {
        const auto same = std::ranges::find_if(targets, [&](const Target& target) {
            return target.first->op->memory == sum.op->memory && target.first->fixed == sum.fixed;
        });
        const std::size_t which = target_numbers[sum.op] = same - targets.begin();
        if (which == targets.size()) targets.push_back({&sum, source.target_of(sum)});
        for (std::size_t i = 0; i < sum.op->offsets.size(); ++i)
            targets[which].totals[offset_of(*sum.op, i)].second = b.type(data_of(*sum.op)[i]);
    }

    [[nodiscard]] Interval reach_of(const Affine& sum, const std::vector<Interval>& ranges) {
        std::array<Values, 2> corners;
        for (std::size_t i = 0; i < ranges.size(); ++i) {
            corners[0].push_back(sum.factors[i] < 0 ? ranges[i].high : ranges[i].low);
            corners[1].push_back(sum.factors[i] < 0 ? ranges[i].low : ranges[i].high);
        }
        const Value rest = source.on_host(sum.rest);
        return {source.at(sum, rest, corners[0]), source.at(sum, rest, corners[1])};
    }

    [[nodiscard]] Plan plan_for(const Scatter& scatter) {
        Plan plan{&scatter};
        for (std::size_t i = 0; i < scatter.variables.size(); ++i) {
            const Variable& variable = scatter.variables[i];
            const auto& [first, last] = scatter.bounds[i];
            plan.bounds.push_back({source.on_host(first.rest), source.on_host(last.rest)});
            plan.ranges.push_back(
                variable.loop == nullptr
                    ? Interval{b.integer(0), b.subtract(sizes[variable.axis], b.integer(1))}
                    : Interval{reach_of(first, plan.ranges).low, reach_of(last, plan.ranges).high});
        }
        for (const Index& index : scatter.indices) {
            plan.reaches.push_back(reach_of(index.sum, plan.ranges));
            plan.rests.push_back(source.on_host(index.sum.rest));
            plan.ceilings.push_back(source.on_host(index.ceiling));
            plan.periods.push_back(source.on_host(index.period));
        }
        return plan;
    }

    /// How far beyond its own range each of the launch's variables may go, as a pivot.
    [[nodiscard]] Values overhangs() {
        Values widths(model.rank, b.integer(0));
        for (std::size_t i = 0; i < model.indices.size(); ++i) {
            const Index& index = model.indices[i];
            if (index.is_pivot_alone()) continue;
            const auto [low, high] = plans.front().reaches[i];
            const Value last = plans.front().ranges[index.pivot].high;
            widths[index.pivot] = b.maximum(b.subtract(b.subtract(high, low), last), b.integer(0));
        }
        return widths;
    }

    /// The greatest that any target has, along each index that is not fixed.
    [[nodiscard]] Values largest_extents() {
        Values largest(model.indices.size());
        for (const Target& target : targets) {
            auto most = largest.begin();
            for (std::size_t i = 0; i < target.address.extents.size(); ++i) {
                if (target.first->fixed[i]) continue;
                const Value extent = target.address.extents[i];
                *most = *most && *most != extent ? b.maximum(*most, extent) : extent;
                ++most;
            }
        }
        return largest;
    }

    /// Gives the range of the gather, and leaves its first point in `element`.
    [[nodiscard]] Values find_box() {
        limits = largest_extents();
        Values extents;
        for (std::size_t i = 0; i < limits.size(); ++i) {
            Value low;
            Value end;
            for (const Plan& plan : plans) {
                const bool has_edges = plan.scatter->indices[i].has_edges();
                const Value own_low = has_edges ? b.integer(0) : plan.reaches[i].low;
                const Value own_end =
                    has_edges ? limits[i] : b.add(plan.reaches[i].high, b.integer(1));
                low = low ? b.minimum(low, own_low) : own_low;
                end = end ? b.maximum(end, own_end) : own_end;
            }
            element.push_back(b.maximum(low, b.integer(0)));
            extents.push_back(b.subtract(b.minimum(end, limits[i]), element.back()));
        }
        // With a halo, no test keeps a launch that has not run from reading its weights.
        for (const Value size : halo ? sizes : Values{})
            extents.front() = b.select(b.less(b.integer(0), size), extents.front(), b.integer(0));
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

    void collect_at(const Values& point) {
        auto coordinate = point.begin();
        if (shares_out) share = *coordinate++;
        for (Value& index : element) index = b.add(*coordinate++, index);
        for (Target& target : targets)
            for (auto& [offset, total] : target.totals) total.first = new_cell(b, total.second);
        for (std::size_t which = 0; which < plans.size(); ++which)
            visit_edges(plans[which], gather.slices[which]);
        b.where = model.sums.front().op->where;
        for (const Target& target : targets) hand_in(target);
    }

    void hand_in(const Target& target) {
        const Address place = completed(target.address, element);
        Value exists = b.boolean(true);
        auto limit = limits.begin();
        for (std::size_t i = 0; i < place.indices.size(); ++i) {
            if (target.first->fixed[i] || place.extents[i] != *limit++)
                exists =
                    b.both(exists, b.apply(Opcode::in_range, {place.indices[i], place.extents[i]}));
        }
        b.when(exists, [&] {
            for (const auto& [offset, total] : target.totals) {
                const Value sum = b.load(b.start_of(total.first), total.second);
                if (shares_out)
                    append_sum(b, displaced(b, place, offset), {sum});
                else
                    add_into(b, displaced(b, place, offset), sum);
            }
        });
    }

    [[nodiscard]] std::int64_t offset_of(const Op& sum, std::size_t which) const {
        return *b.symbols.integer(sum.operands.front()) + sum.offsets[which];
    }

    /// Inside the array, an index is its sum. At an edge, it stands for all the sums beyond.
    void visit_edges(const Plan& plan, const Slice& slice) {
        Values sums = element;
        if (std::ranges::none_of(plan.scatter->indices, &Index::has_edges))
            return visit_points(plan, slice, sums);
        Value is_inside = b.boolean(true);
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const Value period = plan.periods[i];
            const auto [low, high] = plan.reaches[i];
            if (plan.scatter->indices[i].has_floor) {
                is_inside = b.both(
                    is_inside, b.either(b.less(b.integer(0), sums[i]), b.less(b.integer(-1), low)));
            }
            if (const Value ceiling = plan.ceilings[i]) {
                is_inside = b.both(
                    is_inside, b.either(b.less(sums[i], ceiling), b.invert(b.less(ceiling, high))));
            }
            if (!period) continue;
            for (const Value limit : {period, b.add(low, period)})
                is_inside = b.both(is_inside, b.less(sums[i], limit));
            is_inside = b.both(is_inside, b.less(b.subtract(high, period), sums[i]));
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
        const Value index = element[i];
        const auto [low, high] = plan.reaches[i];
        const Value one = b.integer(1);
        if (const Value divisor = plan.periods[i]) {
            const Value period = b.maximum(divisor, b.apply(Opcode::negate, {divisor}));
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
            const std::int64_t factor = index.sum.factors[index.pivot];
            Value multiple =
                b.subtract(sums[i], source.at(index.sum, plan.rests[i], point, index.pivot));
            if (factor < 0) multiple = b.apply(Opcode::negate, {multiple});
            const Value step = b.integer(std::abs(factor));
            point[index.pivot] = b.divide(multiple, step);
            if (std::abs(factor) > 1)
                exists = b.both(exists, b.equal(b.multiply(point[index.pivot], step), multiple));
            // The range of the gather is the pivot's own, if nothing else goes into it.
            if (!halo && (plans.size() > 1 || !index.is_pivot_alone() || index.has_edges()))
                require_between(plan.ranges[index.pivot].low, point[index.pivot],
                                plan.ranges[index.pivot].high);
        }
        for (std::size_t i = scatter.rank; i < point.size(); ++i) {
            const auto& [first, last] = scatter.bounds[i];
            if (!scatter.has_fixed_bounds(i))
                require_between(source.at(first, plan.bounds[i].low, point), point[i],
                                source.at(last, plan.bounds[i].high, point));
        }
        return exists;
    }

    void add_terms(const Slice& slice, const Values& point) {
        const auto take = [&](const Op& sum, const Values& terms) {
            const Target& target = targets[target_numbers.at(&sum)];
            for (std::size_t i = 0; i < terms.size(); ++i)
                add_into(b, b.start_of(target.totals.at(offset_of(sum, i)).first), terms[i]);
        };
        const auto from_halo = [&](Value value) {
            return halo ? halo->read(b, value, point) : Value{};
        };
        const auto fetch = [&](Value value) {
            const Value padded = from_halo(value);
            return padded ? padded : source.fetch(value, point);
        };
        const auto settle = [&](const Op& op, const Values&) {
            return op.code == Opcode::load ? from_halo(op.result()) : Value{};
        };
        slice.emit(b, point, {fetch, take, settle});
    }

    Builder& b;
    const Gather& gather;
    Source& source;
    const Values& sizes;
    const Scatter& model;
    bool shares_out;
    Value share;
    std::optional<Halo> halo;
    Values element, limits; ///< Along the indices that are not fixed.
    std::vector<Plan> plans;
    std::vector<Target> targets;
    std::map<const Op*, std::size_t> target_numbers;
};

} // namespace

void SavedValues::add(Builder& builder, Value value) {
    if (arrays.contains(value)) return;
    arrays[value] = builder.symbols.add({.name = "terms",
                                         .space = Space::global,
                                         .element_bytes = bytes_for(builder.type(value)),
                                         .rank = static_cast<int>(extents.size()),
                                         .where = builder.where});
    builder.declare(arrays.at(value), extents);
}

Address SavedValues::place(Builder& builder, Value value, Values point) const {
    const MemoryId array = arrays.at(value);
    point.resize(extents.size());
    return {array, {},      builder.integer(0),
            point, extents, builder.symbols.memory(array).element_bytes};
}

Value Source::on_host(Value invariant) {
    return invariant ? analysis::recompute(b, accesses.definitions, invariant, computed) : Value{};
}

Value Source::on_host(const analysis::Linear& invariant) {
    Value sum = b.integer(invariant.constant);
    for (const auto& [term, factor] : invariant.terms)
        sum = b.add(b.multiply(b.convert(on_host(term), Scalar::i32), b.integer(factor)), sum);
    return sum;
}

Address Source::target_of(const Sum& sum) {
    Address target = address_of(*sum.op);
    target.offset = b.integer(0);
    for (std::size_t i = 0; i < sum.fixed.size(); ++i) {
        target.extents[i] = on_host(target.extents[i]);
        target.indices[i] = sum.fixed[i] ? on_host(*sum.fixed[i]) : Value{};
    }
    return target;
}

Value Source::at(const Affine& sum, Value rest, const Values& point, int left_out) {
    for (int i = 0; i < std::ssize(point); ++i)
        if (sum.factors[i] != 0 && i != left_out)
            rest = b.add(b.multiply(point[i], b.integer(sum.factors[i])), rest);
    return rest;
}

Value Source::fetch(Value value, const Values& point) {
    return b.load(saved.place(b, value, point), b.type(value));
}

Address completed(Address target, const Values& indices) {
    auto next = indices.begin();
    for (Value& index : target.indices)
        if (!index) index = *next++;
    return target;
}

bool Gather::has_room_for(const Scatter& scatter) const {
    const Scatter& model = *scatters.front();
    bool shares_a_target = false;
    for (const Scatter* own : scatters) {
        for (const Sum& here : own->sums) {
            for (const Sum& there : scatter.sums) {
                if (!here.lines_up_with(there)) return false;
                shares_a_target |= here.op->memory == there.op->memory && here.fixed == there.fixed;
            }
        }
    }
    return shares_a_target && is_shared_out(model) == is_shared_out(scatter);
}

void Gather::emit(Builder& builder, Source& source) const {
    GatherEmitter(builder, *this, source).emit();
}

} // namespace bacon::passes::derive
