#include "analysis/trips.hh"

#include "analysis/linear.hh"

namespace bacon::analysis {

using namespace ir;

namespace {

/// As `walk`, but without the regions that end by leaving the loop.
template <class Visit>
void walk_staying(const Op& op, const std::set<Label>& inside, const Visit& visit) {
    visit(op);
    for (const Region& region : op.regions) {
        if (ends_outside(region, inside)) continue;
        for (const Op& inner : region.ops) walk_staying(inner, inside, visit);
    }
}

/// Follows one parameter of a loop through a trip.
class Chain {
  public:
    Chain(const Symbols& symbols, const Op& loop, int parameter)
        : symbols(symbols), loop(loop), body(loop.regions.front()),
          inside(labels_in(body)), total{.parameter = parameter,
                                         .links = {body.parameters[parameter]}} {
        for (const Op& op : body.ops) follow(op);
    }

    [[nodiscard]] std::optional<Total> result() const {
        return holds && has_combiner && !(has_cast && picks(total.combiner)) ? std::optional(total)
                                                                             : std::nullopt;
    }

  private:
    [[nodiscard]] std::vector<bool> marks(const Values& values) const {
        std::vector<bool> found;
        for (const Value value : values) found.push_back(links.contains(value));
        return found;
    }

    void link(const Values& values, const std::vector<bool>& which) {
        for (std::size_t i = 0; i < which.size(); ++i) {
            if (which[i]) links.insert(values[i]);
        }
    }

    /// As when `abs`, which is unsigned, is added to an `int`.
    [[nodiscard]] bool changes_only_sign(const Op& op) const {
        if (op.code != Opcode::convert) return false;
        const Type from = symbols.type(op.operands.front());
        const Type to = symbols.type(op.result());
        return from.is_integer() && to.is_integer() && from.scalar_bytes() == to.scalar_bytes();
    }

    void follow(const Op& op) {
        const std::vector<bool> operands = marks(op.operands);
        const auto count = std::ranges::count(operands, true);
        if (op.code == Opcode::exit) {
            holds = holds && exits.emplace(op.label, operands).first->second == operands;
        } else if (op.code == Opcode::repeat && op.label == loop.label) {
            holds = holds && count == 1 && operands[total.parameter];
        } else if (op.code == Opcode::repeat) {
            holds = holds && starts.at(op.label) == operands;
        } else if (op.code == Opcode::loop) {
            link(op.regions.front().parameters, starts[op.label] = operands);
        } else if (op.code == Opcode::select && count > 0) {
            holds = holds && operands == std::vector{false, true, true};
            links.insert(op.result());
        } else if (count > 0 && changes_only_sign(op)) {
            has_cast = true;
            links.insert(op.result());
        } else if (count > 0) {
            combine(op, operands);
        }
        for (const Region& region : op.regions) {
            if (ends_outside(region, inside)) continue;
            for (const Op& inner : region.ops) follow(inner);
        }
        if (is_construct(op)) link(op.results, exits[op.label]);
    }

    [[nodiscard]] static std::optional<Combiner> combiner_of(const Op& op,
                                                             const std::vector<bool>& operands) {
        switch (op.code) {
        case Opcode::add: return Combiner::add;
        case Opcode::subtract: return operands[0] ? std::optional(Combiner::add) : std::nullopt;
        case Opcode::multiply_add: return operands[2] ? std::optional(Combiner::add) : std::nullopt;
        case Opcode::multiply: return Combiner::multiply;
        case Opcode::minimum: return Combiner::minimum;
        case Opcode::maximum: return Combiner::maximum;
        case Opcode::bit_and: return Combiner::bit_and;
        case Opcode::bit_or: return Combiner::bit_or;
        case Opcode::bit_xor: return Combiner::bit_xor;
        default: break;
        }
        if (op.has(Builtin::fmin)) return Combiner::minimum;
        return op.has(Builtin::fmax) ? std::optional(Combiner::maximum) : std::nullopt;
    }

    void combine(const Op& op, const std::vector<bool>& operands) {
        const auto combiner = combiner_of(op, operands);
        holds = holds && combiner && std::ranges::count(operands, true) == 1 &&
                (!has_combiner || combiner == total.combiner);
        if (!holds) return;
        has_combiner = true;
        total.combiner = *combiner;
        links.insert(op.result());
        if (!symbols.type(op.result()).is_float() || op.code == Opcode::builtin) return;
        if (picks(*combiner) && operands[1]) total.forgetful_steps.push_back(op.result());
        if (!picks(*combiner) && !op.has(Order::any)) total.ordered_step = &op;
    }

    const Symbols& symbols;
    const Op& loop;
    const Region& body;
    std::set<Label> inside;
    Total total;
    std::set<Value>& links = total.links;
    std::map<Label, std::vector<bool>> starts; ///< Which operands of each inner loop are links.
    std::map<Label, std::vector<bool>> exits;
    bool has_combiner = false;
    bool has_cast = false;
    bool holds = true;
};

/// Whether some index moves in all of the accesses alike, and by more than they lie apart.
bool keep_apart(const Symbols& symbols, const Strides& strides,
                const std::vector<const Op*>& accesses) {
    constexpr std::int64_t longest_step = 1 << 16;
    const Op& first = *accesses.front();
    for (int part = first.rank == 0 ? 0 : 1; part <= first.rank; ++part) {
        const Linear& form = strides.form(first.operands[part]);
        const std::int64_t step = std::abs(form.axes[0]);
        const auto moves = [&](const auto& term) { return strides.definitions.has(term.first); };
        std::int64_t low = 0;
        std::int64_t high = 0;
        const auto agrees = [&](const Op* op) {
            if (op->rank != first.rank || op->number != first.number ||
                address_of(*op).extents != address_of(first).extents)
                return false;
            const Type type = accessed_type(symbols, *op);
            const Linear gap = strides.form(op->operands[part]).plus(form, -1);
            low = std::min(low, gap.constant);
            high =
                std::max(high, gap.constant + (part == 0 ? type.scalar_bytes() * type.width : 1));
            return gap.is_constant();
        };
        if (step <= longest_step && std::ranges::none_of(form.terms, moves) &&
            std::ranges::all_of(accesses, agrees) && high - low <= step)
            return true;
    }
    return false;
}

/// Whether every trip combines into one slot, which then becomes a parameter of the loop.
bool is_a_total(const Strides& strides, const Op& reduce) {
    return !strides.definitions.has(address_of(reduce).indices.front()) &&
           reduce.regions.front().ops.size() == reduce.offsets.size() + 1;
}

bool has_independent_effects(const Symbols& symbols, const Region& trip, bool must_repeat) {
    const std::set<Label> inside = labels_in(trip);
    const Strides strides(symbols, trip);
    std::map<MemoryId, std::vector<const Op*>> accesses;
    std::set<MemoryId> written;
    bool is_plain = true;
    for (const Op& top : trip.ops) {
        bool may_leave = false;
        walk_staying(top, inside, [&](const Op& op) {
            if (op.code == Opcode::reduce && is_a_total(strides, op)) return;
            if (op.code == Opcode::load || op.code == Opcode::store || op.code == Opcode::reduce) {
                accesses[op.memory].push_back(&op);
                if (is_write(op)) written.insert(op.memory);
            } else if (is_access(op) || kind_of(op.code) == OpKind::effect ||
                       op.code == Opcode::per_lane || may_be_endless(symbols, op)) {
                is_plain = false;
            }
            for (const Region& region : op.regions) may_leave |= ends_outside(region, inside);
        });
        if (may_leave && !written.empty()) return false;
    }
    if (!is_plain || (!written.empty() && !chosen_arrays(symbols, trip).empty())) return false;
    return std::ranges::all_of(written, [&](MemoryId memory) {
        const bool is_read = std::ranges::count(accesses[memory], Opcode::load, &Op::code) > 0;
        return !(is_read && must_repeat) && keep_apart(symbols, strides, accesses[memory]);
    });
}

bool counts_plainly(const Region& body, const CountedLoop& counting) {
    const auto guard = body.ops.begin() + static_cast<long>(counting.guard);
    return std::abs(counting.step) == 1 &&
           guard->operands.front() == counting.comparison->result() &&
           std::all_of(body.ops.begin(), guard, is_pure);
}

} // namespace

const Op* Trips::ordered_step() const {
    const auto found = std::ranges::find_if(totals, &Total::ordered_step);
    return found == totals.end() ? nullptr : found->ordered_step;
}

std::optional<Total> total_in(const Symbols& symbols, const Op& loop, int parameter) {
    return Chain(symbols, loop, parameter).result();
}

std::optional<Trips> independent_trips(const Symbols& symbols, const Op& loop) {
    const auto counting = counted(symbols, loop);
    if (!counting || !counts_plainly(loop.regions.front(), *counting)) return std::nullopt;
    Trips trips{*counting};
    bool must_repeat = false;
    std::vector<int> others;
    for (int parameter = 0; parameter < std::ssize(loop.operands); ++parameter) {
        if (parameter == counting->parameter) continue;
        const auto total = total_in(symbols, loop, parameter);
        if (!total) {
            others.push_back(parameter);
            continue;
        }
        trips.totals.push_back(*total);
        must_repeat |= picks(total->combiner) && symbols.type(loop.operands[parameter]).is_float();
    }
    if (!others.empty()) {
        if (counting->step > 0) trips.search = search_among(symbols, loop, others);
        if (!trips.search) return std::nullopt;
    }
    if (!has_independent_effects(symbols, one_trip(loop, *counting), must_repeat))
        return std::nullopt;
    return trips;
}

std::optional<std::vector<int>> given_parameters(const Op& loop, const CountedLoop& counting) {
    const Region& trip = loop.regions.front();
    const Op& guard = trip.ops[counting.guard];
    const Region& way_out = guard.regions[*leaving_side(guard)];
    if (way_out.ops.size() > 1 || !exits_to(way_out.ops.back(), loop.label) || is_escaped(loop) ||
        contains(loop, Opcode::fault) ||
        count_ops(loop, [&](const Op& op) { return exits_to(op, loop.label); }) > 1)
        return std::nullopt;
    std::vector<int> given;
    for (const Value value : way_out.ops.back().operands) {
        const auto parameter = std::ranges::find(trip.parameters, value);
        if (parameter == trip.parameters.end()) return std::nullopt;
        given.push_back(static_cast<int>(parameter - trip.parameters.begin()));
    }
    return given;
}

const Op* spread_loop_within(const Symbols& symbols, const Op& outer) {
    const auto is_spread = [](const Op& op) {
        return op.has(LoopMode::spread) || op.has(LoopMode::spread_wide);
    };
    if (outer.code != Opcode::loop || is_spread(outer) || count_ops(outer, is_spread) != 1 ||
        count_ops(outer, is_write) > 0)
        return nullptr;
    const Op* inner = nullptr;
    walk(outer, [&](const Op& op) { inner = is_spread(op) ? &op : inner; });
    const auto around = independent_trips(symbols, outer);
    const auto along = independent_trips(symbols, *inner);
    if (!around || !along || around->search || along->search || around->ordered_step() != nullptr ||
        around->totals.size() != along->totals.size() || around->totals.empty() ||
        !given_parameters(outer, around->counting))
        return nullptr;
    const auto given = given_parameters(*inner, along->counting);
    if (!given || std::ranges::count(*given, along->counting.parameter) > 0) return nullptr;
    // A term from outside that loop would be added once in each lane.
    const Definitions terms(inner->regions.front());
    const auto only_hands_on = [&](const Total& total) {
        const auto adds_outside = [&](const Op& op) {
            return is_pure(op) && total.links.contains(op.result()) && !terms.has(op.result());
        };
        return total.combiner == Combiner::add && count_ops(outer, adds_outside) == 0;
    };
    return std::ranges::all_of(around->totals, only_hands_on) ? inner : nullptr;
}

Region one_trip(const Op& loop, const CountedLoop& counting) {
    Region trip{.ops = loop.regions.front().ops};
    trip.ops.erase(trip.ops.begin() + static_cast<long>(counting.guard));
    trip.ops.back() = {.code = Opcode::unreachable};
    trip.ops.insert(trip.ops.begin(), {.code = Opcode::axis, .results = {counting.counter}});
    return trip;
}

std::set<Label> labels_in(const Region& region) {
    std::set<Label> labels;
    walk(region, [&](const Op& op) {
        if (!op.regions.empty()) labels.insert(op.label);
    });
    return labels;
}

bool ends_outside(const Region& region, const std::set<Label>& inside) {
    const Op& last = region.ops.back();
    return last.code == Opcode::fault ||
           (last.code == Opcode::exit && !inside.contains(last.label));
}

} // namespace bacon::analysis
