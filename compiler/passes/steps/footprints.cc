#include "passes/steps/footprints.hh"

#include "analysis/slice.hh"
#include "passes/steps/intervals.hh"
#include "passes/steps/producer.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A loop with so few trips cannot make some instances much slower than others.
constexpr int longest_even_loop = 16;
/// How many indices may come before the one that slabs cut. The test `layout` holds it to
/// the runtime's, which the compiler cannot include.
constexpr int most_runs_in_a_slab = 256;

class FootprintFinder {
  public:
    FootprintFinder(const Program& program, Builder& host, const Launch& launch,
                    const Targets& targets, Notes& notes)
        : program(program), host(host), symbols(host.symbols), launch(launch), targets(targets),
          notes(notes), strides(symbols, launch.general.body),
          intervals(host, strides.definitions, Intervals::Conditions::are_decided) {}

    void run() {
        bool is_uneven = false;
        intervals.follow(launch.general.body, [&](const Op& op) {
            if (is_access(op)) visit(op);
            if (const auto loop = limited(symbols, op);
                loop &&
                analysis::trip_count(symbols, *loop).value_or(INT64_MAX) <= most_runs_in_a_slab)
                short_counters.insert(loop->counter);
            if (op.code != Opcode::loop || !varies_in_length(op)) return;
            is_uneven = true;
            notes.add(op.where, Note::dealt_out);
        });
        host.call(Call::call_keep_footprints, {host.boolean(is_uneven)});
    }

  private:
    using Node = Intervals::Node;
    /// `Bacon::detail::Reach::Use`.
    enum class Use : std::uint8_t { reads, writes, combines };

    void visit(const Op& access) {
        if (targets.contains(access.memory)) {
            const Memory& target = symbols.memory(targets.at(access.memory));
            if (target.rank > 0) notes.add(access.where, Note::reduced_on_every_rank, target.name);
            return describe(access.memory, Use::combines, {}, 0, {});
        }
        const Use use = is_write(access) ? Use::writes : Use::reads;
        for (const MemoryId array : memories_behind(symbols, access.memory)) {
            if (!may_be_split(program, array)) continue;
            if (array != access.memory) {
                explain(access, array, "picks its array as it runs");
                describe(array, use, {}, 0, {});
            } else {
                describe(access, use);
            }
        }
    }

    void describe(const Op& access, Use use) {
        const Memory& memory = symbols.memory(access.memory);
        const Address address = address_of(access);
        const bool has_indices = access.rank > 0 && access.rank == memory.rank &&
                                 address.element_bytes == memory.element_bytes;
        if (memory.rank == 0) return describe(access.memory, use, {}, 0, {});
        if ((access.rank > 0 && !has_indices) ||
            (access.code != Opcode::load && access.code != Opcode::store)) {
            explain(access, access.memory, "takes it in another shape");
            return describe(access.memory, use, {}, 0, {});
        }
        const Values places = has_indices ? address.indices : Values{address.offset};
        std::vector<Node> nodes;
        for (const Value place : places) nodes.push_back(intervals.of(place));
        if (const char* cause = why_far(places, nodes, use)) explain(access, access.memory, cause);
        const Type type = accessed_type(symbols, access);
        describe(access.memory, use, intervals.is_reached(),
                 has_indices ? 0 : type.scalar_bytes() * type.width, nodes);
    }

    void describe(MemoryId array, Use use, const Node& guard, int bytes,
                  const std::vector<Node>& places) {
        Values operands{host.integer(static_cast<int>(use)),
                        guard.name ? guard.name : host.integer(-1), host.integer(bytes)};
        for (const Node& place : places) operands.push_back(place.name);
        if (described.emplace(array, operands).second)
            host.call(Call::reach_touches, array, operands);
    }

    /// Why a slab of the range may reach all over the array, if it may. The call knows the extents,
    /// and decides.
    [[nodiscard]] const char* why_far(const Values& places, const std::vector<Node>& nodes,
                                      Use use) const {
        const analysis::Axes slowest = analysis::only(launch.rank - 1);
        if (analysis::sources_of(symbols, strides.definitions, {places.front()}).is_invariant() &&
            (use == Use::reads || intervals.is_reached().name))
            return nullptr;
        bool sweeps = false;
        for (std::size_t i = 0; i < places.size(); ++i) {
            const analysis::Axes axes = strides.dependence.of(places[i]);
            const std::set<Value> opaque =
                analysis::sources_of(symbols, strides.definitions, {places[i]}).opaque;
            if (axes == 0) {
                for (const Value source : opaque) sweeps |= !short_counters.contains(source);
                continue;
            }
            if (!nodes[i].is_local) return "has an index that cannot be bounded";
            if ((axes & slowest) == 0) break;
            if (sweeps) return "runs along an earlier dimension, unless that is short";
            const bool spills = use == Use::writes && !opaque.empty() &&
                                strides.stride(places[i], launch.rank - 1).value_or(1) == 1;
            return spills ? "may go to a neighbour's rows; reading from those sends only halos"
                          : nullptr;
        }
        return "does not follow the rows of the range";
    }

    void explain(const Op& access, MemoryId array, const char* cause) {
        notes.add(access.where, is_write(access) ? Note::written_anywhere : Note::read_anywhere,
                  symbols.memory(array).name, cause);
    }

    [[nodiscard]] bool varies_in_length(const Op& loop) const {
        const auto counting = limited(symbols, loop);
        if (!counting) return strides.dependence.divergence(loop.label) != 0;
        if (analysis::trip_count(symbols, *counting).value_or(INT64_MAX) <= longest_even_loop)
            return false;
        const Values ends{counting->first, counting->limit};
        if (strides.dependence.of(ends) == 0) return strides.dependence.divergence(loop.label) != 0;
        return analysis::is_triangular(strides, *counting, launch.rank - 1) ||
               !analysis::sources_of(symbols, strides.definitions, ends).opaque.empty();
    }

    const Program& program;
    Builder& host;
    Symbols& symbols;
    const Launch& launch;
    const Targets& targets;
    Notes& notes;
    analysis::Strides strides;
    Intervals intervals;
    std::set<Value> short_counters;
    std::set<std::pair<MemoryId, Values>> described;
};

} // namespace

bool may_be_split(const Program& program, MemoryId memory) {
    const Memory& own = program.kernel.symbols.memory(memory);
    return own.space == Space::global && (own.parameter < 0 || program.written.contains(memory));
}

Region find_footprints(const Program& program, Symbols& symbols, const Launch& launch,
                       const Targets& targets, Notes& notes) {
    Builder b(symbols);
    b.where = launch.where;
    std::vector<Op> code;
    b.extend(code, [&] { FootprintFinder(program, b, launch, targets, notes).run(); });
    drop_unused(code);
    return b.region([&] {
        b.when(b.call(Call::reach_is_shared, Values{}, Scalar::boolean), [&] {
            for (Op& op : code) b.append(std::move(op));
        });
    });
}

} // namespace bacon::passes
