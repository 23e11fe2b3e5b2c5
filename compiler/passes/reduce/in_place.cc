// A target needs no copies where each instance has elements of its own. And a few updates of a
// large array cost less than a copy of it, even if one instance makes, in a loop, all that could
// meet.
#include "analysis/linear.hh"
#include "analysis/slice.hh"
#include "passes/launch/remapper.hh"
#include "passes/reduce/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Clearing and merging one slot of a copy takes about as long as this many additions.
constexpr int cost_of_a_slot = 4;
/// What an instance loses without copies, where rows are at least this long.
constexpr double cost_of_a_dense_update = 0.25;
constexpr int shortest_shared_row = 64;
constexpr int buckets = 4096;

/// Whether different trips of the loop are sure to update different elements.
bool keeps_trips_apart(const Symbols& symbols, const analysis::Strides& strides, const Op& loop,
                       const Op& reduce) {
    const auto counting = analysis::counted(symbols, loop);
    return counting && std::ranges::any_of(address_of(reduce).indices, [&](Value index) {
               const analysis::Linear& form = strides.form(index);
               return !form.has_axes() && form.terms == strides.form(counting->counter).terms;
           });
}

/// The statements of a body, and what they have in common.
struct Updates {
    Updates(const Symbols& symbols, const Launch& launch) : strides(symbols, launch.general.body) {
        walk(launch.general.body, [&](const Op& op) {
            if (op.code == Opcode::reduce) add(symbols, op);
        });
        for (int axis = 0; axis < launch.rank; ++axis) (owns(axis) ? kept : looped).push_back(axis);
    }

    /// A sum of floats, which a long running total would spoil.
    [[nodiscard]] static bool must_be_short(const Symbols& symbols, const Op& reduce) {
        return Partial(symbols, reduce, Sums::plain).sums_floats();
    }

    const analysis::Strides strides;
    std::vector<const Op*> statements;
    std::vector<int> kept; ///< Along these axes, no two instances update one element.
    std::vector<int> looped;
    bool is_scattered = false;
    bool are_direct = true;
    bool has_integers = false;

  private:
    void add(const Symbols& symbols, const Op& reduce) {
        statements.push_back(&reduce);
        has_integers |= !accessed_type(symbols, reduce).is_float();
        are_direct &= can_be_direct(symbols, reduce);
        is_scattered |= std::ranges::any_of(
            analysis::sources_of(symbols, strides.definitions, address_of(reduce).indices).opaque,
            [&](Value source) { return strides.definitions.of(source) != nullptr; });
    }

    [[nodiscard]] bool owns(int axis) const {
        analysis::Linear position;
        position.axes[axis] = 1;
        std::map<MemoryId, std::ptrdiff_t> places;
        return std::ranges::all_of(statements, [&](const Op* reduce) {
            const Values indices = address_of(*reduce).indices;
            const auto place = std::ranges::find(indices, position,
                                                 [&](Value index) { return strides.form(index); }) -
                               indices.begin();
            return place < std::ssize(indices) &&
                   places.try_emplace(reduce->memory, place).first->second == place;
        });
    }
};

/// Builds the loops around an instance, for the alternative or for the host.
class DirectUpdater : public Remapper {
  public:
    DirectUpdater(Symbols& symbols, const Launch& launch, const Function& host,
                  const Updates& updates)
        : Remapper(symbols, launch), host(host), updates(updates) {}

    bool has_bounds = true; ///< Whether the host can tell how long each running total gets.

    [[nodiscard]] Function body() {
        return body_of([&] {
            enter(updates.kept);
            for_each_position(updates.looped.size(), [&] { run_instance(launch.general); });
        });
    }

    [[nodiscard]] Value is_better(std::int64_t instance_cost) {
        return block([&](Label label) {
                   const auto give_up_if = [&](Value condition) {
                       when(condition, [&] { exit(label, {boolean(false)}); });
                   };
                   const Value work =
                       multiply(count_instances(*this, launch),
                                select(has_long_rows(), real(cost_of_a_dense_update, Scalar::f64),
                                       real(static_cast<double>(instance_cost), Scalar::f64)));
                   if (!updates.looped.empty()) give_up_if(less(cost_of_copies(), work));
                   for (const Value size : launch.sizes) give_up_if(less(size, integer(1)));
                   for (const Op* reduce : updates.statements) {
                       if (Updates::must_be_short(symbols, *reduce))
                           count_updates(*reduce, give_up_if);
                   }
                   return Values{boolean(true)};
               })
            .front();
    }

  private:
    void for_each_position(std::size_t axes, const std::function<void()>& fill) {
        if (axes == 0) return fill();
        const int axis = updates.looped[axes - 1];
        count(integer(0), launch.sizes[axis], integer(1), [&](Value counter) {
            position[axis] = counter;
            for_each_position(axes - 1, fill);
        });
    }

    void visit(Op op) override {
        if (op.code != Opcode::reduce) return Remapper::visit(std::move(op));
        reduce_directly(*this, op);
    }

    /// Such rows keep the lanes and the cores busy without copies.
    [[nodiscard]] Value has_long_rows() {
        return std::ranges::count(updates.kept, 0) > 0
                   ? less(integer(shortest_shared_row - 1), launch.sizes[0])
                   : boolean(false);
    }

    [[nodiscard]] Value cost_of_copies() {
        const Op& reduce = *updates.statements.front();
        Value cost = real(static_cast<double>(cost_of_a_slot * reduce.offsets.size()), Scalar::f64);
        for (const Value extent : extents_on_host(*this, host, reduce.memory))
            cost = multiply(cost, convert(extent, Scalar::f64));
        return cost;
    }

    /// How often at most one instance updates one element, as a `double`.
    [[nodiscard]] Value repeats_of(const Op& reduce) {
        const Definitions& definitions = updates.strides.definitions;
        Value repeats = real(1, Scalar::f64);
        walk(launch.general.body, [&](const Op& loop) {
            if (loop.code != Opcode::loop ||
                count_ops(loop, [&](const Op& op) { return &op == &reduce; }) == 0 ||
                keeps_trips_apart(symbols, updates.strides, loop, reduce))
                return;
            const auto counting = analysis::counted(symbols, loop);
            if (!counting || counting->step != 1 ||
                counting->test == analysis::CountedLoop::Test::until ||
                !analysis::sources_of(symbols, definitions, {counting->first, counting->limit})
                     .is_invariant()) {
                has_bounds = false;
                return;
            }
            Substitution known;
            const auto end = [&](Value value) {
                return convert(analysis::recompute(*this, definitions, value, known), Scalar::f64);
            };
            const Value last =
                real(counting->test == analysis::CountedLoop::Test::up_to ? 1 : 0, Scalar::f64);
            const Value trips = add(subtract(end(counting->limit), end(counting->first)), last);
            repeats = multiply(repeats, maximum(trips, real(1, Scalar::f64)));
        });
        return repeats;
    }

    /// Updates of one element fall into one bucket, whether or not they are made.
    void count_updates(const Op& reduce, const std::function<void(Value)>& give_up_if) {
        const Value most = convert(
            divide(real(longest_running_total, Scalar::f64), repeats_of(reduce)), Scalar::i32);
        if (updates.looped.empty()) return give_up_if(equal(most, integer(0)));
        const MemoryId counts = symbols.add({.name = "updates", .element_bytes = 4 * buckets});
        declare(counts);
        position.fill(integer(0));
        for_each_position(updates.looped.size(), [&] {
            Value key = integer(0);
            for (const Value index : address_of(reduce).indices) {
                if (const Value known = on_host(index, give_up_if))
                    key = add(multiply(key, integer(31)), convert(known, Scalar::i32));
            }
            const Address bucket{.memory = counts,
                                 .offset = multiply(both(key, integer(buckets - 1)), integer(4))};
            const Value before = load(bucket, Scalar::i32);
            give_up_if(equal(before, most));
            store(bucket, add(before, integer(1)));
        });
    }

    /// Nothing unless the index follows from the looped axes, and from what is loaded by them.
    [[nodiscard]] Value on_host(Value index, const std::function<void(Value)>& give_up_if) {
        const Definitions& definitions = updates.strides.definitions;
        const std::set<MemoryId> written = written_memories(symbols, launch.general.body);
        const auto sources_of = [&](const Values& values) {
            return analysis::sources_of(symbols, definitions, values);
        };
        const auto is_plain = [&](const analysis::Sources& sources) {
            return sources.is_portable && std::ranges::none_of(updates.kept, [&](int axis) {
                       return (sources.axes & analysis::only(axis)) != 0;
                   });
        };
        const auto can_load = [&](Value value) {
            const Op* op = definitions.of(value, Opcode::load);
            if (op == nullptr || op->rank == 0 || !type(value).is_integer() ||
                type(value).is_vector())
                return false;
            const Memory& memory = symbols.memory(op->memory);
            const analysis::Sources sources = sources_of(op->operands);
            return memory.space == Space::global && memory.choices.empty() &&
                   !written.contains(op->memory) && symbols.integer(op->operands.front()) == 0 &&
                   op->rank == memory.rank && sources.opaque.empty() && is_plain(sources);
        };
        const analysis::Sources sources = sources_of({index});
        if (!is_plain(sources) || !std::ranges::all_of(sources.opaque, can_load)) return {};

        const auto axis = [&](int number) { return position[number]; };
        Substitution known;
        for (const Value loaded : sources.opaque) {
            Address address = address_of(*definitions.of(loaded));
            address.extents = extents_on_host(*this, host, address.memory);
            for (std::size_t i = 0; i < address.indices.size(); ++i) {
                Value& at = address.indices[i];
                at = analysis::recompute(*this, definitions, at, known, axis);
                give_up_if(invert(apply(Opcode::in_range, {at, address.extents[i]})));
            }
            known[loaded] = load(address, type(loaded));
        }
        return analysis::recompute(*this, definitions, index, known, axis);
    }

    const Function& host;
    const Updates& updates;
};

} // namespace

bool can_be_direct(const Symbols& symbols, const Op& reduce) {
    const Memory& memory = symbols.memory(reduce.memory);
    return memory.space == Space::global && memory.choices.empty() && reduce.rank > 0 &&
           !contains(reduce, Opcode::fault);
}

std::optional<Alternative> with_updates_in_place(Symbols& symbols, const Launch& launch,
                                                 const Function& host, std::int64_t instance_cost,
                                                 Notes& notes) {
    const auto needs_its_instance = [](const Op& op) {
        return op.code == Opcode::push || op.code == Opcode::atomic;
    };
    if (!launch.group.empty() || !contains(launch.general.body, Opcode::reduce) ||
        count_ops(launch.general.body, needs_its_instance) > 0)
        return std::nullopt;
    const Launch source = copy_of(symbols, launch).launch;
    const Updates updates(symbols, source);
    // Scattered integers have atomics.
    if (!updates.are_direct ||
        (!updates.looped.empty() && (!updates.is_scattered || updates.has_integers)))
        return std::nullopt;

    Alternative other{source};
    if (!updates.looped.empty()) other.launch.shape = Launch::Shape::few_updates;
    DirectUpdater chooser(symbols, source, host, updates);
    chooser.extend(other.choice, [&] { other.is_better = chooser.is_better(instance_cost); });
    if (!chooser.has_bounds) return std::nullopt;
    other.launch.general = DirectUpdater(symbols, source, host, updates).body();
    keep_axes(symbols, other.launch, updates.kept);
    const Op& first = *updates.statements.front();
    notes.add(first.where, Note::updated_in_place, symbols.memory(first.memory).name);
    return other;
}

} // namespace bacon::passes
