#include "passes/derive/halo.hh"

namespace bacon::passes::derive {
namespace {

/// With fewer loops, each element is read too seldom to repay the copy.
constexpr std::size_t fewest_loops = 3;

/// Those of a load, if all of its address is known.
std::optional<std::vector<Affine>> indices_of(const Accesses& accesses, const Scatter& scatter,
                                              const Op* load) {
    if (load == nullptr) return std::nullopt;
    const Address address = address_of(*load);
    const auto is_invariant = [&](Value value) { return accesses.is_invariant(value); };
    if (!is_invariant(address.offset) || !std::ranges::all_of(address.extents, is_invariant))
        return std::nullopt;
    std::vector<Affine> indices;
    for (const Value index : address.indices) {
        const auto sum = scatter.affine(accesses, accesses.strides.form(index));
        if (!sum) return std::nullopt;
        indices.push_back(*sum);
    }
    return indices;
}

bool uses(const std::vector<Affine>& indices, int variable) {
    return std::ranges::any_of(indices,
                               [&](const Affine& index) { return index.factors[variable] != 0; });
}

} // namespace

std::optional<Halo> Halo::find(const Accesses& accesses, const Scatter& scatter,
                               const Slice& slice) {
    const Definitions& definitions = accesses.definitions;
    const Values terms = data_of(*scatter.sums.front().op);
    const Op* product = definitions.of(terms.front(), Opcode::multiply);
    const auto is_choice = [](const Op* op) { return op->code == Opcode::branch; };
    if (scatter.sums.size() > 1 || terms.size() > 1 || product == nullptr ||
        scatter.variables.size() < scatter.indices.size() + fewest_loops ||
        std::ranges::any_of(slice.ops(), is_choice))
        return std::nullopt;

    // `chain` puts the adjoint first.
    Halo halo;
    halo.adjoint = product->operands[0];
    if (!slice.saved.contains(halo.adjoint)) {
        halo.load = definitions.of(halo.adjoint, Opcode::load);
        const auto indices = indices_of(accesses, scatter, halo.load);
        if (!indices || !accesses.loops_around(*halo.load).empty()) return std::nullopt;
        halo.indices = *indices;
    }
    const auto weight =
        indices_of(accesses, scatter, definitions.of(product->operands[1], Opcode::load));
    if (!weight || slice.saved.contains(product->operands[1])) return std::nullopt;
    for (int variable = scatter.rank; variable < std::ssize(scatter.variables); ++variable)
        if (!scatter.has_fixed_bounds(variable)) return std::nullopt;
    bool slides = false;
    for (const Index& index : scatter.indices) {
        if (index.has_edges() || std::abs(index.sum.factors[index.pivot]) != 1) return std::nullopt;
        if (index.is_pivot_alone()) continue;
        if (index.pivot >= scatter.rank || uses(*weight, index.pivot)) return std::nullopt;
        slides = true;
    }
    return slides ? std::optional(halo) : std::nullopt;
}

void Halo::make(Builder& builder, Source& source, Values its_widths) {
    widths = std::move(its_widths);
    const Type type = builder.type(adjoint);
    const Values sizes(source.sizes.rbegin(), source.sizes.rend());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        copy.extents.push_back(builder.add(builder.maximum(sizes[i], builder.integer(0)),
                                           builder.add(widths[i], widths[i])));
    }
    copy.add(builder, adjoint);

    Address original = load != nullptr ? address_of(*load) : Address{};
    original.offset = source.on_host(original.offset);
    for (Value& extent : original.extents) extent = source.on_host(extent);
    Values rests;
    for (const Affine& index : indices) rests.push_back(source.on_host(index.rest));
    for_each_point(builder, sizes, [&](const Values& point) {
        for (std::size_t i = 0; i < indices.size(); ++i)
            original.indices[i] = source.at(indices[i], rests[i], point);
        const Value number =
            load != nullptr ? builder.load(original, type) : source.fetch(adjoint, point);
        builder.store(place_of(builder, point), number);
    });
}

Address Halo::place_of(Builder& builder, Values point) const {
    for (std::size_t i = 0; i < widths.size(); ++i) point[i] = builder.add(point[i], widths[i]);
    return copy.place(builder, adjoint, point);
}

Value Halo::read(Builder& builder, Value value, const Values& point) const {
    return value == adjoint ? builder.load(place_of(builder, point), builder.type(value)) : Value{};
}

} // namespace bacon::passes::derive
