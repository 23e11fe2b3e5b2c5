// Where only the first few indices of an array's last axis are used, as in `rgb[$y, $x, 2]`, there
// are probably no more, or just one. Each guess gets a version of the fast body.
#include "analysis/bounds.hh"
#include "analysis/slice.hh"
#include "ir/builder.hh"
#include "passes/prove/passes.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

using analysis::longest_short_axis;

struct Usage {
    std::int64_t length = 0; ///< Beyond the greatest index.
    const Op* moving_access = nullptr;
};

/// By the extent, of each last axis that the host alone knows.
std::map<Value, Usage> usage_of_last_axes(const Symbols& symbols, analysis::Bounds& bounds) {
    std::map<Value, Usage> usages;
    bounds.for_each_op([&](const Op& op) {
        if (!is_access(op) || op.rank < 2 || symbols.memory(op.memory).space != Space::global)
            return;
        const Address address = address_of(op);
        const Value extent = address.extents.back();
        if (symbols.constant(extent) || bounds.strides.definitions.has(extent)) return;
        const analysis::Interval index = bounds.interval(address.indices.back());
        auto greatest =
            index.high
                ? bounds.formulas.integer(bounds.formulas.extremum(*index.high, Opcode::maximum))
                : std::nullopt;
        // A fourth axis is such a remainder, and a batch of pictures most likely has three
        // channels.
        const Op* folded = bounds.strides.definitions.of(address.indices.back(), Opcode::remainder);
        if (folded != nullptr && folded->operands[1] == extent && op.rank == 4 && op.number == 1)
            greatest = 2;
        Usage& usage = usages[extent];
        usage.length = std::max(usage.length, greatest.value_or(longest_short_axis) + 1);
        const Value row = address.indices[op.rank - 2];
        const auto opaque = analysis::sources_of(symbols, bounds.strides.definitions, {row}).opaque;
        const auto is_counter = [&](Value source) {
            return bounds.strides.definitions.of(source) == nullptr;
        };
        const bool is_counted = !opaque.empty() && std::ranges::all_of(opaque, is_counter) &&
                                bounds.strides.dependence.of(op) != 0;
        if (bounds.strides.form(row).has_axes() || is_counted) usage.moving_access = &op;
    });
    return usages;
}

} // namespace

void guess_short_axes(Symbols& symbols, Launch& launch, Host& host, Context& context) {
    if (!launch.versions.empty() || size_of(launch.fast->body) > largest_versioned_body ||
        contains(launch.fast->body, Opcode::declare))
        return;
    analysis::Bounds bounds(symbols, launch.fast->body,
                            {launch.sizes.begin(), launch.sizes.begin() + launch.rank});
    std::map<Value, Usage> usages = usage_of_last_axes(symbols, bounds);
    std::erase_if(usages, [](const auto& entry) {
        return entry.second.length < 2 || entry.second.length > longest_short_axis ||
               entry.second.moving_access == nullptr;
    });
    if (usages.empty()) return;
    launch.has_guessed_axes = true;

    Builder builder(symbols);
    builder.where = launch.where;
    const auto guess = [&](bool has_alpha) {
        Launch::Version version{builder.boolean(true), *launch.fast};
        Substitution lengths;
        for (const auto& [extent, usage] : usages) {
            const std::int64_t length = has_alpha && usage.length == 3 ? 4 : usage.length;
            lengths[extent] = builder.integer(length);
            context.notes.add(usage.moving_access->where, Note::short_axis,
                              symbols.memory(usage.moving_access->memory).name,
                              std::to_string(length));
        }
        builder.extend(host.before, [&] {
            for (const auto& [extent, usage] : usages)
                version.when =
                    builder.both(version.when, builder.equal(extent, lengths.at(extent)));
        });
        use_known_values(symbols, version.body, lengths, context.allows(Optimisation::unroll));
        return version;
    };
    const bool may_have_alpha = std::ranges::any_of(usages, [&](const auto& entry) {
        return entry.second.length == 3 &&
               accessed_type(symbols, *entry.second.moving_access).scalar_bytes() == 1;
    });
    // The likeliest is the one that the schedule is chosen for.
    Launch::Version likeliest = guess(false);
    if (may_have_alpha) launch.versions.push_back(guess(true));
    Value is_unlikely;
    builder.extend(host.before, [&] { is_unlikely = builder.invert(likeliest.when); });
    launch.versions.push_back(
        {is_unlikely, std::exchange(*launch.fast, std::move(likeliest.body))});
}

} // namespace bacon::passes
