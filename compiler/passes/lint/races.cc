#include "ir/walk.hh"
#include "messages/diagnostics.hh"
#include "passes/lint/passes.hh"
#include "passes/lint/trial_run.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Bounds the work on an element that every instance touches.
constexpr std::size_t most_touches_kept = 64;

/// A load and a store, by their places in the body.
using Pair = std::pair<int, int>;

/// What would cure a race.
enum class Cure { barrier_before_store, barrier_between, second_array, reduce };

/// The memories that are read and written, and not just at the instance's own element.
std::set<MemoryId> suspects_in(const Symbols& symbols, const Region& body) {
    std::set<MemoryId> read;
    std::set<MemoryId> written;
    std::map<MemoryId, std::set<Values>> elements;
    walk(body, [&](const Op& op) {
        if ((op.code != Opcode::load && op.code != Opcode::store) || !op.memory) return;
        const Space space = symbols.memory(op.memory).space;
        if (space != Space::global && space != Space::local) return;
        (op.code == Opcode::load ? read : written).insert(op.memory);
        const Address address = address_of(op);
        elements[op.memory].insert(op.rank > 0 ? address.indices : Values{address.offset});
    });
    const Definitions definitions(body);
    const auto is_axis = [&](Value index) {
        return definitions.of(index, Opcode::axis) != nullptr;
    };
    std::erase_if(read, [&](MemoryId id) {
        const std::set<Values>& all = elements[id];
        return !written.contains(id) ||
               (all.size() == 1 && std::ranges::all_of(*all.begin(), is_axis));
    });
    return read;
}

/// What one trial run shows.
class Evidence {
  public:
    Evidence(const Kernel& kernel, const Op& launch,
             const std::unordered_map<const Op*, int>& places, Inputs inputs)
        : symbols(kernel.symbols), places(places) {
        trial_run(kernel, launch, inputs, [&](const Touch& touch) { add(touch); });
    }

    [[nodiscard]] bool clears(Pair pair) const {
        return made.contains(pair.first) && made.contains(pair.second) && !races.contains(pair);
    }

    std::map<Pair, Cure> races;

  private:
    void add(const Touch& touch) {
        const Op& op = *touch.op;
        if (!places.contains(&op)) return;
        made.insert(places.at(&op));
        if (!touch.byte) return;
        const int owner = symbols.memory(op.memory).space == Space::local ? touch.group : 0;
        const Type type = accessed_type(symbols, op);
        for (int component = 0; component < type.width; ++component) {
            const std::uint64_t byte = std::uint64_t(*touch.byte) + component * type.scalar_bytes();
            Scalars::mapped_type& earlier = scalars[{op.memory, owner, byte}];
            const bool is_load = op.code == Opcode::load;
            for (const Touch& other : is_load ? earlier.stores : earlier.loads)
                compare(is_load ? touch : other, is_load ? other : touch);
            std::vector<Touch>& alike = is_load ? earlier.loads : earlier.stores;
            if (alike.size() < most_touches_kept) alike.push_back(touch);
        }
    }

    void compare(const Touch& load, const Touch& store) {
        const bool in_one_group = load.group == store.group;
        if (load.instance == store.instance || (in_one_group && load.barriers != store.barriers))
            return;
        const Pair pair{places.at(load.op), places.at(store.op)};
        const bool is_local = symbols.memory(load.op->memory).space == Space::local;
        const bool reads_first =
            std::pair(load.rounds, pair.first) < std::pair(store.rounds, pair.second);
        if (is_same_place(*load.op, *store.op)) {
            // Instances often all store one value in one place, and then read it back.
            if (pair.first < pair.second && !is_local) races[pair] = Cure::reduce;
            return;
        }
        const bool is_rewrite =
            is_local && reads_first && load.op->where.line != store.op->where.line;
        const Cure cure = !in_one_group ? Cure::second_array
                          : is_rewrite  ? Cure::barrier_before_store
                                        : Cure::barrier_between;
        races[pair] = std::max(races[pair], cure);
    }

    struct Touches {
        std::vector<Touch> loads;
        std::vector<Touch> stores;
    };
    /// By memory, the group that owns it, and byte.
    using Scalars = std::map<std::tuple<MemoryId, int, std::uint64_t>, Touches>;

    const Symbols& symbols;
    const std::unordered_map<const Op*, int>& places;
    std::set<int> made;
    Scalars scalars;
};

} // namespace

void warn_of_races(const Kernel& kernel, const Op& launch, Diagnostics& diagnostics) {
    const Symbols& symbols = kernel.symbols;
    const Region& body = launch.regions.front();
    const std::set<MemoryId> suspects = suspects_in(symbols, body);
    if (suspects.empty()) return;
    std::vector<const Op*> accesses;
    std::unordered_map<const Op*, int> places;
    walk(body, [&](const Op& op) {
        if (!is_access(op) || !suspects.contains(op.memory)) return;
        places[&op] = static_cast<int>(accesses.size());
        accesses.push_back(&op);
    });

    std::vector<Evidence> trials;
    std::map<Pair, Cure> races;
    for (const Inputs inputs : {Inputs::rising, Inputs::falling, Inputs::far_apart}) {
        const Evidence& trial = trials.emplace_back(kernel, launch, places, inputs);
        races.insert(trial.races.begin(), trial.races.end());
    }
    std::erase_if(races, [&](const auto& race) {
        return std::ranges::any_of(trials,
                                   [&](const Evidence& trial) { return trial.clears(race.first); });
    });

    // A stencil's many reads of one array are one mistake.
    std::set<std::tuple<MemoryId, int, int>> blamed;
    for (const auto& [pair, cure] : races) {
        const Op& load = *accesses[pair.first];
        const Op& store = *accesses[pair.second];
        if (!blamed.emplace(store.memory, store.where.file, store.where.line).second) continue;
        const std::string& name = symbols.memory(load.memory).name;
        if (cure == Cure::reduce) {
            diagnostics.report(store.where, Message::shared_update, name);
        } else if (cure == Cure::barrier_before_store) {
            diagnostics.report(store.where, Message::local_array_race, name, load.where.line);
        } else {
            diagnostics.report(load.where,
                               cure == Cure::second_array ? Message::neighbour_race
                                                          : Message::group_race,
                               name, store.where.line);
        }
    }
}

} // namespace bacon::passes
