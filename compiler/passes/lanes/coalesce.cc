// A gather costs about the same whether each lane fetches one byte or sixteen. So neighbouring
// scalars travel together: as a quad that `widen` transposes, or else as one wider integer.
// Stores that between them fill the space from one lane to the next become whole vectors.
#include "analysis/cost.hh"
#include "analysis/linear.hh"
#include "analysis/loops.hh"
#include "analysis/slice.hh"
#include "analysis/tables.hh"
#include "ir/access.hh"
#include "ir/builder.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

using namespace ir;
using analysis::bytes_of_a_quad;

namespace {

/// Accesses on one line are a constant number of bytes apart.
using Line = std::tuple<MemoryId, std::int64_t, Values, std::vector<analysis::Linear>>;

struct Access {
    std::size_t at; ///< In its region.
    Line line;
    std::int64_t position;
    int bytes;
};

/// Makes `rgb[y, x, 1]`, where the last extent is a constant, a field of the element at `[y, x]`.
void absorb_last_axis(Builder& b, Op& access) {
    Address address = address_of(access);
    const auto offset = b.symbols.integer(address.offset);
    const auto index = b.symbols.integer(address.indices.back());
    const auto extent = b.symbols.integer(address.extents.back());
    if (!offset || !index || !extent || *index < 0 || *index >= *extent ||
        *extent > analysis::longest_short_axis)
        return;
    address.offset = b.integer(*offset + *index * address.element_bytes, b.type(address.offset));
    address.element_bytes *= *extent;
    address.indices.pop_back();
    address.extents.pop_back();
    access.operands = make_access(access.code, address, data_of(access)).operands;
    access.number = address.element_bytes;
    --access.rank;
}

bool are_in_other_rows(const Line& a, const Line& b) {
    const auto& [memory, stride, extents, indices] = a;
    if (std::tie(memory, stride, extents) !=
        std::tie(std::get<0>(b), std::get<1>(b), std::get<2>(b)))
        return false;
    for (std::size_t i = 0; i + 1 < indices.size(); ++i) {
        const analysis::Linear gap = indices[i].plus(std::get<3>(b)[i], -1);
        if (gap.is_constant() && gap.constant != 0) return true;
    }
    return false;
}

/// Whether it is a construct that always comes to its end, and does nothing but access memory.
bool only_computes(const Symbols& symbols, const Op& op) {
    const auto does_more = [&](const Op& inner) {
        return kind_of(inner.code) == OpKind::effect || inner.code == Opcode::fault ||
               analysis::may_be_endless(symbols, inner);
    };
    return is_construct(op) && count_ops(op, does_more) == 0 && !analysis::is_escaped(op);
}

enum class Merge : std::uint8_t { gathers, scatters, loaded_fields, fields, masked_fields };

class Coalescer : public Builder {
  public:
    Coalescer(Symbols& symbols, const Region& body, const Layout& layout, Merge what)
        : Builder(symbols), before(body), strides(symbols, before), layout(layout), what(what) {}

    void visit(Region& region) {
        using Kind = std::tuple<Line, Value, int>;
        std::map<Kind, std::vector<Access>> kinds;
        for (std::size_t at = 0; at < region.ops.size(); ++at) {
            Op& op = region.ops[at];
            if (op.code != Opcode::per_lane)
                std::ranges::for_each(op.regions, [&](Region& inner) { visit(inner); });
            if (const auto access = located(op, at); access && is_wanted(op))
                kinds[{access->line, op.mask, access->bytes}].push_back(*access);
        }
        std::map<std::size_t, std::vector<Op>> replacements;
        for (const auto& [kind, accesses] : kinds) {
            for (const Access& lowest : sorted(accesses)) {
                if (!replacements.contains(lowest.at))
                    merge_from(lowest, accesses, region, replacements);
            }
        }
        if (replacements.empty()) return;
        std::vector<Op> ops;
        for (std::size_t at = 0; at < region.ops.size(); ++at) {
            const auto found = replacements.find(at);
            if (found == replacements.end())
                ops.push_back(std::move(region.ops[at]));
            else
                std::ranges::move(found->second, std::back_inserter(ops));
        }
        region.ops = std::move(ops);
    }

  private:
    using Replacements = std::map<std::size_t, std::vector<Op>>;
    /// For each scalar in a row, its access, if any.
    using Group = std::vector<const Access*>;

    [[nodiscard]] static std::vector<Access> sorted(std::vector<Access> accesses) {
        std::ranges::stable_sort(accesses, {}, &Access::position);
        return accesses;
    }

    [[nodiscard]] std::optional<Access> located(const Op& op, std::size_t at) const {
        if ((op.code != Opcode::load && op.code != Opcode::store) || op.rank == 0) return {};
        const Address address = address_of(op);
        const Memory& memory = symbols.memory(op.memory);
        const auto offset = symbols.integer(address.offset);
        if (!offset || memory.space != Space::global || !memory.choices.empty()) return {};
        std::vector<analysis::Linear> forms;
        for (const Value index : address.indices) forms.push_back(strides.form(index));
        const std::int64_t position = std::exchange(forms.back().constant, 0) * op.number + *offset;
        return Access{at,
                      {op.memory, op.number, address.extents, forms},
                      position,
                      accessed_type(symbols, op).scalar_bytes() *
                          static_cast<int>(op.results.size() + data_of(op).size())};
    }

    [[nodiscard]] bool merges_fields() const {
        return what != Merge::gathers && what != Merge::scatters;
    }

    [[nodiscard]] bool is_wanted(const Op& op) const {
        if (what == Merge::loaded_fields) {
            return op.code == Opcode::load && !op.mask && op.results.size() == 1 &&
                   !type(op.result()).is_bool() && op.number == type(op.result()).scalar_bytes() &&
                   fields_in_step(op) > 1 &&
                   // The first lane's place has to be known without a vector.
                   std::ranges::none_of(
                       analysis::sources_of(symbols, strides.definitions, op.operands).opaque,
                       [&](Value source) { return strides.dependence.of(source) != 0; });
        }
        if (accessed_type(symbols, op).is_bool() ||
            (op.code == Opcode::load) != (what == Merge::gathers) ||
            (op.code == Opcode::store && data_of(op).size() > 1))
            return false;
        if (op.code == Opcode::load &&
            (op.results.size() > 1 || meets_other_rows(op) ||
             (layout.has_tables && analysis::table_bytes(symbols, strides, op, lane_axis) > 0)))
            return false;
        // Only narrow fields become one integer, which a mask suits.
        if (op.code == Opcode::store && op.mask && what == Merge::scatters &&
            accessed_type(symbols, op).scalar_bytes() >= 4)
            return false;
        if (what == Merge::masked_fields && !op.mask) return false;
        return merges_fields() ? fields_in_step(op) > 1 : is_scattered(op);
    }

    /// Whether `jam` has yet to put beside it the loads of the tile's other rows.
    [[nodiscard]] bool meets_other_rows(const Op& load) const {
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t step = std::abs(strides.stride(address_of(load), axis).value_or(0));
            if (axis != lane_axis && layout.tile[axis] > 1 && !load.mask && step > 0 &&
                step < bytes_of_a_quad)
                return true;
        }
        return false;
    }

    /// How many scalars like this one fill the step from one lane to the next, if they are few.
    [[nodiscard]] int fields_in_step(const Op& op) const {
        const std::int64_t stride = strides.stride(address_of(op), lane_axis).value_or(0);
        const int bytes = accessed_type(symbols, op).scalar_bytes();
        return stride % bytes == 0 &&
                       (stride / bytes <= analysis::widest_dense_step || stores_two_pixels(op))
                   ? static_cast<int>(stride / bytes)
                   : 0;
    }

    /// As an instance does that stands for two columns of a picture with three channels.
    [[nodiscard]] bool stores_two_pixels(const Op& op) const {
        return op.code == Opcode::store && !op.mask &&
               accessed_type(symbols, op).scalar_bytes() == 1 &&
               strides.stride(address_of(op), lane_axis) == 6;
    }

    [[nodiscard]] bool is_scattered(const Op& op) const {
        const Type scalar = accessed_type(symbols, op);
        const Address address = address_of(op);
        const auto stride = strides.stride(address, lane_axis);
        const int widest =
            scalar.scalar_bytes() * (scalar.scalar_bytes() < 4 ? analysis::widest_dense_step : 3);
        if (stride) return std::abs(*stride) > widest && !stores_two_pixels(op);
        return op.code == Opcode::store || op.number != scalar.scalar_bytes() ||
               !strides.is_nearby(address, lane_axis);
    }

    /// How many scalars might travel together, best first.
    [[nodiscard]] std::vector<int> counts_for(const Op& op) const {
        const int bytes = accessed_type(symbols, op).scalar_bytes();
        if (merges_fields()) return {fields_in_step(op)};
        if (bytes == 8) return {2};
        return what == Merge::scatters && bytes == 4 ? std::vector{4, 3, 2} : std::vector{4, 2};
    }

    void merge_from(const Access& lowest, const std::vector<Access>& all, const Region& region,
                    Replacements& replacements) {
        const Op& op = region.ops[lowest.at];
        for (const int count : counts_for(op)) {
            Group group(count);
            group.front() = &lowest;
            for (const Access& other : all) {
                const std::int64_t bytes = other.position - lowest.position;
                if (bytes <= 0 || bytes >= count * lowest.bytes || bytes % lowest.bytes != 0 ||
                    replacements.contains(other.at))
                    continue;
                const auto distance = [&](const Access& one) {
                    return std::abs(static_cast<long>(one.at - lowest.at));
                };
                const Access*& member = group[bytes / lowest.bytes];
                if (member == nullptr || distance(other) < distance(*member)) member = &other;
            }
            const auto holes = std::ranges::count(group, nullptr);
            const bool has_room =
                *symbols.integer(op.operands.front()) + count * lowest.bytes <= op.number;
            const bool may_read_on = op.code == Opcode::load && has_room && holes < count - 1;
            // An inactive lane loads too, and is only known to be at some element.
            if (((holes == 0 && (has_room || !op.mask || op.code == Opcode::store)) ||
                 may_read_on) &&
                can_meet(group, region))
                return merge(group, region, replacements);
        }
    }

    [[nodiscard]] static std::pair<std::size_t, std::size_t> span_of(const Group& group) {
        std::pair span(group.front()->at, group.front()->at);
        for (const Access* member : group) {
            if (member != nullptr)
                span = {std::min(span.first, member->at), std::max(span.second, member->at)};
        }
        return span;
    }

    /// Whether loads may all be made at the first of them, or stores at the last.
    [[nodiscard]] bool can_meet(const Group& group, const Region& region) const {
        const Access& lowest = *group.front();
        const Op& model = region.ops[lowest.at];
        const bool loads = model.code == Opcode::load;
        const bool are_safe =
            loads && !model.mask && std::ranges::all_of(group, [&](const Access* one) {
                return one == nullptr || region.ops[one->at].in_bounds;
            });
        const auto [first, last] = span_of(group);
        const auto touches = [&](const Op& op) {
            return is_access(op) && (is_write(op) || !loads) &&
                   std::ranges::count(memories_behind(symbols, op.memory), model.memory) > 0;
        };
        for (std::size_t at = first + 1; at < last; ++at) {
            const Op& op = region.ops[at];
            const bool is_member = std::ranges::any_of(
                group, [&](const Access* one) { return one != nullptr && one->at == at; });
            if (is_member || is_pure(op)) continue;
            if (!is_access(op) && !are_safe && !only_computes(symbols, op)) return false;
            if (count_ops(op, touches) == 0) continue;
            const auto other = located(op, at);
            if (other && are_in_other_rows(other->line, lowest.line)) continue;
            if (!other || other->line != lowest.line) return false;
            for (const Access* member : group) {
                if (member != nullptr && (loads ? member->at > at : member->at < at) &&
                    other->position < member->position + member->bytes &&
                    member->position < other->position + other->bytes)
                    return false;
            }
        }
        return true;
    }

    void merge(const Group& group, const Region& region, Replacements& replacements) {
        const Op& lowest = region.ops[group.front()->at];
        const bool loads = lowest.code == Opcode::load;
        const std::size_t at = loads ? span_of(group).first : span_of(group).second;
        const Op& host = region.ops[at];
        std::vector<const Op*> members;
        for (const Access* member : group) {
            members.push_back(member != nullptr ? &region.ops[member->at] : nullptr);
            if (member != nullptr) replacements[member->at] = {};
        }
        where = host.where;
        extend(replacements[at], [&] {
            Address address = address_of(host);
            Value& index = address.indices.back();
            index = add(index, integer(strides.form(address_of(lowest).indices.back()).constant -
                                       strides.form(index).constant));
            address.offset = lowest.operands.front();
            Op access = make_access(lowest.code, address);
            access.mask = host.mask;
            access.in_bounds = std::ranges::all_of(
                members, [](const Op* op) { return op == nullptr || op->in_bounds; });
            if (loads)
                load_together(std::move(access), members);
            else
                store_together(std::move(access), members);
        });
    }

    void give(const Op* member, Value bits) {
        if (member == nullptr) return;
        const bool is_cut = type(bits).scalar_bytes() > type(member->result()).scalar_bytes();
        if (is_cut) bits = convert(bits, integer_of(type(member->result()).scalar_bytes(), false));
        append({.code = Opcode::reinterpret, .operands = {bits}, .results = member->results});
    }

    void load_together(Op access, const std::vector<const Op*>& members) {
        const Type scalar = type(members.front()->result());
        const int count = static_cast<int>(members.size());
        if (what == Merge::loaded_fields || count * scalar.scalar_bytes() == bytes_of_a_quad) {
            for (int i = 0; i < count; ++i) access.results.push_back(symbols.new_value(scalar));
            const Values loaded = access.results;
            append(std::move(access));
            for (int i = 0; i < count; ++i) give(members[i], loaded[i]);
            return;
        }
        const Type word = integer_of(count * scalar.scalar_bytes(), false);
        const Value all = emit(std::move(access), word);
        for (int i = 0; i < count; ++i)
            give(members[i],
                 apply(Opcode::shift_right, {all, integer(i * scalar.scalar_bits(), word)}));
    }

    void store_together(Op access, const std::vector<const Op*>& members) {
        const Type scalar = type(members.front()->operands.back());
        const int count = static_cast<int>(members.size());
        if (scalar.scalar_bytes() >= 4 || merges_fields()) {
            for (int i = 0; i < count; ++i) {
                access.operands.push_back(reinterpret(members[i]->operands.back(), scalar.scalar));
                if (what == Merge::scatters) access.offsets.push_back(i * scalar.scalar_bytes());
            }
            return append(std::move(access));
        }
        const Type word = integer_of(count * scalar.scalar_bytes(), false);
        Value all = zero(word);
        for (int i = 0; i < count; ++i) {
            const Value bits =
                reinterpret(members[i]->operands.back(), integer_of(scalar.scalar_bytes(), false));
            all = either(all, apply(Opcode::shift_left, {convert(bits, word.scalar),
                                                         integer(i * scalar.scalar_bits(), word)}));
        }
        access.operands.push_back(all);
        append(std::move(access));
    }

    const Region before;
    const analysis::Strides strides;
    const Layout& layout;
    const int lane_axis = layout.lane_axis;
    Merge what;
};

} // namespace

void coalesce(Symbols& symbols, Function& function, const Layout& layout) {
    if (layout.lanes == 1) return;
    // One after the other, or a load and a store could each move past the other's old place.
    // Bytes become words, and those quads.
    for (const Merge what : {Merge::gathers, Merge::gathers, Merge::scatters})
        Coalescer(symbols, function.body, layout, what).visit(function.body);
    // `jam` will put each store that has a mask in a branch of its own.
    Builder constants(symbols);
    walk(function.body, [&](Op& op) {
        if (op.code == Opcode::store && op.mask && op.rank > 1) absorb_last_axis(constants, op);
    });
    Coalescer(symbols, function.body, layout, Merge::masked_fields).visit(function.body);
}

void interleave(Symbols& symbols, Function& function, const Layout& layout) {
    if (layout.lanes == 1) return;
    Builder constants(symbols);
    walk(function.body, [&](Op& op) {
        const bool is_plain = op.code == Opcode::load || op.code == Opcode::store;
        if (is_plain && op.rank > 1) absorb_last_axis(constants, op);
    });
    for (int round = 0; round < 2 && layout.axes() != analysis::only(layout.lane_axis); ++round)
        Coalescer(symbols, function.body, layout, Merge::gathers).visit(function.body);
    for (const Merge what : {Merge::loaded_fields, Merge::fields})
        Coalescer(symbols, function.body, layout, what).visit(function.body);
}

} // namespace bacon::passes
