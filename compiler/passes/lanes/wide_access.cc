#include "passes/lanes/wide_access.hh"

#include "analysis/slice.hh"
#include "ir/access.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// Up to this many scalars apart, loading everything and shuffling beats a gather.
constexpr int widest_dense_step = 4;

template <class Visit>
void for_each_part(Address& address, const Visit& visit) {
    visit(address.offset);
    std::ranges::for_each(address.indices, visit);
    std::ranges::for_each(address.extents, visit);
}

} // namespace

WideAccess::WideAccess(Symbols& symbols, Region body, const Layout& layout)
    : Rewriter(symbols), layout(layout), before(std::move(body)), strides(symbols, before) {}

Value WideAccess::emit(Op op, Type result) {
    const auto is_vector = [&](Value value) { return type(value).is_vector(); };
    if (kind_of(op.code) == OpKind::arithmetic && !is_one_lane &&
        std::ranges::any_of(op.operands, is_vector)) {
        const bool keeps_condition = op.code == Opcode::select;
        for (std::size_t i = keeps_condition ? 1 : 0; i < op.operands.size(); ++i)
            op.operands[i] = wide(op.operands[i]);
        result.width = layout.lanes;
        // Inactive lanes of a sum may wrap.
        op.never_wraps = false;
    }
    return Builder::emit(std::move(op), result);
}

Value WideAccess::wide(Value value) {
    return type(value).is_vector() ? value : splat(value, layout.lanes);
}

Value WideAccess::lane_numbers() {
    return emit({.code = Opcode::lane, .number = layout.lane_axis}, {Scalar::i32, layout.lanes});
}

Value WideAccess::any_lane(Value lanes) { return type(lanes).is_vector() ? any(lanes) : lanes; }

void WideAccess::widened(Value old, Value vector) {
    replace(old, vector);
    originals.emplace(vector, old);
}

bool WideAccess::is_wide(const Address& address) const {
    const auto is_vector = [&](Value value) { return type(value).is_vector(); };
    return is_vector(address.offset) || std::ranges::any_of(address.indices, is_vector) ||
           std::ranges::any_of(address.extents, is_vector);
}

Address WideAccess::as_it_was(Address address) const {
    for_each_part(address, [&](Value& part) { part = substituted(originals, part); });
    return address;
}

/// One lane's address, computed in scalars.
std::optional<Address> WideAccess::at_lane(Address old, int lane) {
    Substitution known;
    bool can = true;
    for_each_part(old, [&](Value& part) {
        for (const Value source :
             analysis::sources_of(symbols, strides.definitions, {part}).opaque) {
            known[source] = current(source);
            can = can && !type(current(source)).is_vector();
        }
        if (can)
            part = analysis::recompute(*this, strides.definitions, part, known,
                                       [&](int) { return integer(lane); });
    });
    return can ? std::optional(old) : std::nullopt;
}

Type WideAccess::in_memory(const Op& op) const {
    const Type scalar = accessed_type(symbols, op);
    return {scalar.is_bool() ? Scalar::u8 : scalar.scalar, layout.lanes};
}

Values WideAccess::perform(const Op& op, const Address& address, Value mask) {
    if (op.code == Opcode::load) {
        Op load = make_access(Opcode::load, address);
        load.in_bounds = op.in_bounds && !op.mask;
        return {emit(std::move(load), in_memory(op))};
    }
    Op store = make_access(Opcode::store, address,
                           {wide(convert(op.operands.back(), in_memory(op).scalar))});
    store.mask = mask ? wide(mask) : mask;
    append(std::move(store));
    return {};
}

void WideAccess::deliver(const Op& op, const Values& loaded) {
    if (op.code == Opcode::load)
        widened(op.result(), convert(loaded.front(), type(op.result()).scalar));
}

void WideAccess::access_array(const Op& op) {
    const Address address = address_of(op);
    if (!is_wide(address) && (op.code == Opcode::load || !type(op.operands.back()).is_vector())) {
        Op scalar = op;
        scalar.mask = {};
        if (op.code == Opcode::load || !op.mask) return append(std::move(scalar));
        return when(any_lane(op.mask), [&] { append(std::move(scalar)); });
    }
    const Address old = as_it_was(address);
    const int bytes = in_memory(op).scalar_bytes();
    const std::int64_t stride = strides.stride(old, layout.lane_axis).value_or(0);
    const int widest = op.code == Opcode::load ? widest_dense_step : 1;
    const bool is_dense = stride > 0 && stride % bytes == 0 && stride / bytes <= widest;
    const auto first = is_dense ? at_lane(old, 0) : std::nullopt;
    if (!first) return deliver(op, lane_by_lane(op, as_gather(address)));
    if (op.code == Opcode::store && op.mask && op.in_bounds &&
        symbols.memory(op.memory).space == Space::local) {
        // No other work-item shares it, so inactive lanes may write back what is there.
        return blend_into(*first, op);
    }
    const auto dense = [&](Label) {
        if (op.code == Opcode::store) return perform(op, *first, {});
        return Values{load_dense(op, *first, in_memory(op), static_cast<int>(stride / bytes))};
    };
    const auto sparse = [&](Label) {
        const bool is_surely_dense = op.code == Opcode::store && !type(address.offset).is_vector();
        return is_surely_dense ? perform(op, *first, op.mask)
                               : lane_by_lane(op, as_gather(address));
    };
    const Value can = can_run_dense(op, *first, *at_lane(old, layout.lanes - 1), stride);
    deliver(op, symbols.integer(can) == 1 ? dense({}) : branch(can, dense, sparse));
}

Value WideAccess::can_run_dense(const Op& op, const Address& first, const Address& last,
                                std::int64_t stride) {
    const Value all_active = op.mask ? invert(any_lane(invert(op.mask))) : boolean(true);
    if (type(op.operands.front()).is_vector()) {
        // A pointer's offset is a `long` made from `int`s, which may have wrapped between lanes.
        const Value span = subtract(byte_offset(*this, last), byte_offset(*this, first));
        return both(all_active, equal(span, integer(stride * (layout.lanes - 1), Scalar::i64)));
    }
    if (op.code == Opcode::store || !op.mask) return all_active;
    // Inactive lanes may read along, while they stay inside the row.
    return both(apply(Opcode::in_range, {first.indices.back(), first.extents.back()}),
                apply(Opcode::in_range, {last.indices.back(), last.extents.back()}));
}

Value WideAccess::load_dense(const Op& op, Address first, Type loaded, int step) {
    if (step == 1) return perform(op, first, {}).front();
    const int bytes = loaded.scalar_bytes();
    // The fields of an element share their loads, where each lane has one whole element.
    int skipped = 0;
    int span = step * (layout.lanes - 1) + 1;
    if (const auto field = symbols.integer(op.operands.front());
        field && first.element_bytes == step * bytes) {
        skipped = static_cast<int>(*field) / bytes;
        span = step * layout.lanes;
        first.offset = integer(0);
    }
    Values picked;
    for (int lane = 0; lane < layout.lanes; ++lane) {
        const int position = skipped + lane * step;
        const int start = std::min(position / layout.lanes * layout.lanes, span - layout.lanes);
        picked.push_back(extract(perform(op, displaced(*this, first, start * bytes), {}).front(),
                                 position - start));
    }
    return compose(picked);
}

Address WideAccess::as_gather(Address address) {
    Address gather{.memory = address.memory, .extents = {integer(0)}, .element_bytes = 1};
    Address rest = address;
    if (!rest.indices.empty()) rest.indices.back() = integer(0);
    if (!address.indices.empty() && !is_wide(rest)) {
        gather.indices = {wide(address.indices.back())};
        gather.element_bytes = address.element_bytes;
        gather.offset = byte_offset(*this, rest);
        return gather;
    }
    const bool is_field = !type(address.offset).is_vector();
    gather.offset = is_field ? std::exchange(address.offset, integer(0)) : integer(0);
    gather.indices = {wide(address.indices.empty() ? address.offset : byte_offset(*this, address))};
    return gather;
}

Values WideAccess::lane_by_lane(const Op& op, Address gather) {
    Value& index = gather.indices.front();
    if (op.code != Opcode::load || !op.mask) return perform(op, gather, op.mask);
    if (symbols.memory(op.memory).choices.empty()) {
        index = select(op.mask, index, zero(type(index)));
    } else {
        // The array that an inactive lane names may be empty.
        const Value spare = emit({.code = Opcode::start, .operands = {integer(0)}}, Scalar::i64);
        gather = {.memory = op.memory,
                  .offset = integer(0),
                  .indices = {select(op.mask, byte_offset(*this, gather), spare)},
                  .extents = {integer(0)},
                  .element_bytes = 1};
    }
    return perform(op, gather, op.mask);
}

void WideAccess::widen_variable(const Op& declaration) {
    const MemoryId id = declaration.memory;
    std::set<int> sizes;
    if (symbols.memory(id).is_untyped) {
        walk(before, [&](const Op& op) {
            if (is_access(op) && op.memory == id)
                sizes.insert(accessed_type(symbols, op).scalar_bytes());
        });
    }
    variables[id] = sizes.size() > 1 ? bytes_of(id, declaration.operands, Scalar::i32) : Value{};
    symbols.memory(id).element_bytes *= layout.lanes;
}

Value WideAccess::place_in_variable(MemoryId variable, Value offset, Value lane, int scalar_bytes) {
    if (const Value bytes = variables.at(variable)) return add(offset, multiply(lane, bytes));
    return add(multiply(offset, integer(layout.lanes)), multiply(lane, integer(scalar_bytes)));
}

void WideAccess::access_variable(const Op& op) {
    const Value offset = convert(byte_offset(*this, address_of(op)), Scalar::i32);
    if (type(offset).is_vector() || variables.at(op.memory)) {
        const Value own =
            place_in_variable(op.memory, offset, lane_numbers(), in_memory(op).scalar_bytes());
        return deliver(op, lane_by_lane(op, as_gather({.memory = op.memory, .offset = own})));
    }
    const Address all{.memory = op.memory, .offset = multiply(offset, integer(layout.lanes))};
    if (op.code == Opcode::load || !op.mask) return deliver(op, perform(op, all, {}));
    blend_into(all, op);
}

void WideAccess::blend_into(const Address& all, const Op& masked_store) {
    const Type stored = in_memory(masked_store);
    const Value value = convert(masked_store.operands.back(), stored.scalar);
    store(all, select(masked_store.mask, value, load(all, stored)));
}

void WideAccess::access_one_lane(const Op& op, Value lane) {
    const Type whole = accessed_type(symbols, op);
    const Value bytes = integer(whole.scalar_bytes());
    const Value offset = convert(byte_offset(*this, address_of(op)), Scalar::i32);
    Values components;
    for (int i = 0; i < whole.width; ++i) {
        const Value scalar = add(offset, multiply(integer(i), bytes));
        const Address own{.memory = op.memory,
                          .offset =
                              place_in_variable(op.memory, scalar, lane, whole.scalar_bytes())};
        if (op.code == Opcode::load) {
            components.push_back(load(own, whole.scalar));
        } else {
            store(own, extract(op.operands.back(), i));
        }
    }
    if (op.code == Opcode::load) replace(op.result(), compose(components));
}

} // namespace bacon::passes
