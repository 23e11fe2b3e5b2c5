// Where an axis or a loop runs along arrays' last extent, that may be a pixel's channels or a
// point's coordinates. If it is, an instance does them all, and so sees them as fields.
#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/pictures.hh"
#include "analysis/slice.hh"
#include "passes/launch/remapper.hh"

namespace bacon::passes {

using namespace ir;

namespace {

constexpr int largest_body_with_channels = 150;
constexpr int largest_body_with_columns = 40;

struct Channels {
    std::optional<int> axis; ///< If none, loops count them.
    std::set<Value> counts;  ///< The host's values that all have to be their number.
    const Op* access = nullptr;
};

class ChannelFinder {
  public:
    ChannelFinder(const Symbols& symbols, const Launch& launch)
        : symbols(symbols), launch(launch), body(launch.general.body), strides(symbols, body) {}

    [[nodiscard]] std::optional<Channels> find() const {
        for (int axis = 0; axis < (launch.rank == 3 ? 3 : launch.rank - 1); ++axis) {
            analysis::Linear index;
            index.axes[axis] = 1;
            if (const auto found = along({axis, {launch.sizes[axis]}}, {index})) return found;
        }
        std::map<Value, std::set<analysis::Linear>> counters;
        walk(body, [&](const Op& op) {
            const auto loop = analysis::counted(symbols, op);
            if (loop && loop->step == 1 && symbols.integer(loop->first) == 0)
                counters[loop->limit].insert(strides.form(loop->counter));
        });
        for (const auto& [limit, indices] : counters) {
            if (!is_the_hosts(limit)) continue;
            if (const auto found = along({.counts = {limit}}, indices)) return found;
        }
        return std::nullopt;
    }

  private:
    [[nodiscard]] bool is_the_hosts(Value value) const {
        return !symbols.constant(value) && !strides.definitions.has(value) &&
               symbols.type(value) == Scalar::i32;
    }

    /// Channels are taken in order or in reverse, and are no array's middle axis.
    [[nodiscard]] std::optional<Channels> along(Channels channels,
                                                const std::set<analysis::Linear>& indices) const {
        bool seems_long = false;
        bool has_one_for_each = false;
        walk(body, [&](const Op& op) {
            if (!is_access(op) || op.rank == 0 || symbols.memory(op.memory).space != Space::global)
                return;
            const Address address = address_of(op);
            const analysis::Linear& last = strides.form(analysis::unclamped(
                symbols, strides.definitions, address.indices.back(), address.extents.back()));
            for (const analysis::Linear& index : indices) {
                seems_long |= channels.axis && op.rank > 2 &&
                              strides.form(address.indices[op.rank - 2]) == index;
                const std::int64_t factor = channels.axis ? last.axes[*channels.axis]
                                            : last.terms.contains(index.terms.begin()->first)
                                                ? last.terms.at(index.terms.begin()->first)
                                                : 0;
                if (factor == 0) continue;
                seems_long |= last != index && (factor != -1 || last.plus(index).has_axes());
                has_one_for_each |= op.rank == 1;
                if (op.rank < (channels.axis ? launch.rank : 2)) continue;
                if (is_the_hosts(address.extents.back()))
                    channels.counts.insert(address.extents.back());
                const Value row = address.indices[op.rank - 2];
                if (strides.dependence.of(row) != 0) channels.access = &op;
            }
        });
        // In a table, only something like a weight for each column makes a few columns likely.
        if (channels.axis && launch.rank == 2)
            seems_long |= !has_one_for_each || contains(body, Opcode::loop) ||
                          size_of(body) > largest_body_with_columns;
        std::erase_if(channels.counts, [&](Value count) { return symbols.integer(count) == 3; });
        const bool is_open =
            !channels.counts.empty() && std::ranges::none_of(channels.counts, [&](Value count) {
                return symbols.constant(count).has_value();
            });
        if (seems_long || channels.access == nullptr || !is_open) return std::nullopt;
        return channels;
    }

    const Symbols& symbols;
    const Launch& launch;
    const Region& body;
    analysis::Strides strides;
};

class ChannelCopier : public Remapper {
  public:
    ChannelCopier(Symbols& symbols, const Launch& launch) : Remapper(symbols, launch) {}

    [[nodiscard]] Function body(int along, int count) {
        return body_of([&] {
            enter(axes_without(launch, along));
            for (int channel = 0; channel < count; ++channel) {
                position[along] = integer(channel);
                run_instance(copy_of(symbols, launch).launch.general);
            }
        });
    }
};

/// The check of an index that comes from data would keep the channels' stores apart.
bool checks_data(const Symbols& symbols, const Region& body) {
    const Definitions definitions(body);
    const auto is_loaded = [&](Value value) {
        return definitions.of(value, Opcode::load) != nullptr;
    };
    return count_ops(body, [&](const Op& op) {
               return op.code == Opcode::in_range &&
                      std::ranges::any_of(
                          analysis::sources_of(symbols, definitions, {op.operands[0]}).opaque,
                          is_loaded);
           }) > 0;
}

Alternative with_channels(Symbols& symbols, const Launch& launch, const Channels& channels,
                          int count) {
    Alternative other = copy_of(symbols, launch);
    Function& body = other.launch.general;
    if (channels.axis) {
        body = ChannelCopier(symbols, launch).body(*channels.axis, count);
        keep_axes(symbols, other.launch, axes_without(launch, *channels.axis));
    }
    Builder b(symbols);
    b.where = launch.where;
    other.launch.shape = Launch::Shape::known_values;
    other.is_better = b.boolean(true);
    for (const Value given : channels.counts)
        require_value(symbols, other, given, b.integer(count));
    return other;
}

} // namespace

std::vector<Alternative> for_channels(Symbols& symbols, const Launch& launch, Notes& notes) {
    // Beside a maths function, it hardly matters how the operands are fetched.
    const auto stands_in_the_way = [&](const Op& op) {
        return kind_of(op.code) == OpKind::effect || op.code == Opcode::push ||
               op.code == Opcode::atomic ||
               (is_pure(op) && analysis::cost_of(symbols, op) > analysis::cost_of_a_division);
    };
    const Region& body = launch.general.body;
    if (!launch.group.empty() || size_of(body) > largest_body_with_channels ||
        count_ops(body, stands_in_the_way) > 0)
        return {};
    const auto channels = ChannelFinder(symbols, launch).find();
    if (!channels || (channels->axis && checks_data(symbols, body))) return {};

    const Op& access = *channels->access;
    const bool may_have_alpha =
        access.rank == 3 && access.number == 1 &&
        std::ranges::count(channels->counts, address_of(access).extents.back()) > 0;
    std::vector<Alternative> all;
    for (int count = (channels->axis ? launch.rank : access.rank) == 2 ? 2 : 3;
         count <= (may_have_alpha ? 4 : 3); ++count) {
        Alternative other = with_channels(symbols, launch, *channels, count);
        all.push_back(std::move(other));
        notes.add(access.where, Note::short_axis, symbols.memory(access.memory).name,
                  std::to_string(count));
    }
    return all;
}

} // namespace bacon::passes
