#include "passes/lanes/wide_access.hh"

#include "analysis/cost.hh"
#include "analysis/slice.hh"
#include "ir/access.hh"
#include "passes/lanes/shuffles.hh"

#include <numeric>

namespace bacon::passes {

using namespace ir;

namespace {

/// An element that fits one of these is taken apart by shifts, which cost less than shuffles.
std::optional<Scalar> word_for(Type field, std::int64_t element_bytes) {
    if (!field.is_integer() || (element_bytes != 2 && element_bytes != 4)) return std::nullopt;
    return integer_of(static_cast<int>(element_bytes), false);
}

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
        op.never_wraps &= op.code == Opcode::divide || op.code == Opcode::remainder;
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
    if (op.results.size() > 1) return load_quad(op);
    if (data_of(op).size() > 1) return op.offsets.empty() ? store_fields(op) : store_quad(op);
    if (!is_wide(address) && (op.code == Opcode::load || !type(op.operands.back()).is_vector())) {
        Op scalar = op;
        scalar.mask = {};
        if (op.code == Opcode::load || !op.mask) return append(std::move(scalar));
        return when(any_lane(op.mask), [&] { append(std::move(scalar)); });
    }
    const Address old = as_it_was(address);
    if (op.code == Opcode::load && pick_from_registers(op)) return;
    const int bytes = in_memory(op).scalar_bytes();
    const std::int64_t stride = strides.stride(old, layout.lane_axis).value_or(0);
    const int widest = op.code == Opcode::load ? analysis::widest_dense_step : 1;
    const bool is_dense = stride > 0 && stride % bytes == 0 && stride / bytes <= widest;
    const bool is_own_array = symbols.memory(op.memory).space == Space::global &&
                              symbols.memory(op.memory).choices.empty();
    if (stride < 0 && stride % bytes == 0 && -stride / bytes <= widest && !op.mask &&
        is_evenly_spaced(old))
        return access_backwards(op, *at_lane(old, layout.lanes - 1),
                                static_cast<int>(-stride / bytes));
    const auto first = is_dense ? at_lane(old, 0) : std::nullopt;
    if (address.element_bytes == bytes && is_own_array && strides.is_nearby(old, layout.lane_axis))
        return op.code == Opcode::load ? load_nearby(op) : store_nearby(op);
    if (!first && !op.mask && !is_dense && is_evenly_spaced(old)) return access_spaced(op);
    if (!first) return deliver(op, lane_by_lane(op, as_gather(address)));
    if (op.code == Opcode::store && op.mask && op.in_bounds &&
        (op.is_sole_writer || symbols.memory(op.memory).space == Space::local)) {
        // No other work-item shares it, so inactive lanes may write back what is there.
        return blend_into(*first, op);
    }
    if (op.code == Opcode::load && op.mask && stride == bytes && (bytes >= 4 || is_own_array) &&
        layout.lanes >= 8 && !type(address.offset).is_vector()) {
        Op masked = make_access(Opcode::load, *first);
        masked.mask = wide(op.mask);
        return deliver(op, {emit(std::move(masked), in_memory(op))});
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
    // Inactive lanes may read along, while they stay inside the array.
    if (op.rank == 0) return all_active;
    Address end = first;
    end.offset = integer(0);
    std::ranges::fill(end.indices, integer(0));
    end.indices.front() = end.extents.front();
    const Value size = byte_offset(*this, end);
    const auto is_inside = [&](Address place) {
        place.offset = integer(0);
        return apply(Opcode::in_range, {byte_offset(*this, place), size});
    };
    // An index that has wrapped between the lanes would not move the last one this far.
    const Value span = subtract(byte_offset(*this, last), byte_offset(*this, first));
    return either(all_active, both(both(is_inside(first), is_inside(last)),
                                   equal(span, integer(stride * (layout.lanes - 1), Scalar::i64))));
}

Value WideAccess::load_dense(const Op& op, Address first, Type loaded, int step) {
    if (step == 1) return perform(op, first, {}).front();
    const int bytes = loaded.scalar_bytes();
    // The fields of an element share their loads, where each lane has one whole element.
    int skipped = 0;
    int span = step * (layout.lanes - 1) + 1;
    if (const auto field = symbols.integer(op.operands.front());
        field && *field % bytes == 0 && first.element_bytes == step * bytes) {
        skipped = static_cast<int>(*field) / bytes;
        span = step * layout.lanes;
        first.offset = integer(0);
        if (word_for(loaded, first.element_bytes))
            return load_from_words(op, first, static_cast<int>(*field));
    }
    Values vectors;
    std::vector<int> positions;
    const auto start_of = [&](int vector) {
        return std::min(vector * layout.lanes, span - layout.lanes);
    };
    for (int i = 0; i < step; ++i)
        vectors.push_back(perform(op, displaced(*this, first, start_of(i) * bytes), {}).front());
    for (int lane = 0; lane < layout.lanes; ++lane) {
        const int position = skipped + lane * step;
        const int vector = position / layout.lanes;
        positions.push_back(vector * layout.lanes + position - start_of(vector));
    }
    return pick(*this, vectors, positions);
}

Value WideAccess::load_from_words(const Op& op, const Address& first, int field) {
    const Type word{*word_for(in_memory(op), first.element_bytes), layout.lanes};
    Op load = make_access(Opcode::load, first);
    load.in_bounds = op.in_bounds && !op.mask;
    const Value words = emit(std::move(load), word);
    return convert(apply(Opcode::shift_right, {words, integer(8 * field, word)}),
                   in_memory(op).scalar);
}

void WideAccess::store_fields(const Op& op) {
    const Address address = address_of(op);
    const Values fields = data_of(op);
    const int count = static_cast<int>(fields.size());
    const Type field = in_memory(op);
    const int bytes = field.scalar_bytes();
    const auto first = at_lane(as_it_was(address), 0);
    const Value mask = op.mask ? wide(op.mask) : Value{};
    const auto put = [&](const Address& place, Value data, Value lanes) {
        Op store = make_access(Opcode::store, place, {data});
        store.mask = lanes;
        append(std::move(store));
    };
    if (!first) {
        for (int i = 0; i < count; ++i)
            put(as_gather(displaced(*this, address, i * bytes)), wide(fields[i]), mask);
    } else if (const auto word = word_for(field, count * bytes)) {
        Value words = zero({*word, layout.lanes});
        for (int i = 0; i < count; ++i) {
            const Value bits = convert(convert(wide(fields[i]), integer_of(bytes, false)), *word);
            words = either(words,
                           apply(Opcode::shift_left, {bits, integer(8 * i * bytes, type(bits))}));
        }
        put(*first, words, mask);
    } else {
        Values vectors;
        for (const Value one : fields) vectors.push_back(wide(one));
        for (int start = 0; start < count * layout.lanes; start += layout.lanes) {
            std::vector<int> positions;
            std::vector<int> owners;
            for (int i = start; i < start + layout.lanes; ++i) {
                positions.push_back(i % count * layout.lanes + i / count);
                owners.push_back(i / count);
            }
            put(displaced(*this, *first, start * bytes), pick(*this, vectors, positions),
                mask ? pick(*this, {mask}, owners) : mask);
        }
    }
}

void WideAccess::access_backwards(const Op& op, const Address& lowest, int step) {
    std::vector<int> reversed(layout.lanes);
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    if (op.code == Opcode::load)
        return deliver(op, {pick(*this, {load_dense(op, lowest, in_memory(op), step)}, reversed)});
    store(lowest, pick(*this, {wide(convert(op.operands.back(), in_memory(op).scalar))}, reversed));
}

/// Mostly, all the elements are in the vector that starts at the first lane's, or ends with the
/// row.
void WideAccess::load_nearby(const Op& op) {
    const Address address = address_of(op);
    Address start = address;
    Value& first = start.indices.back();
    const Value own_length = symbols.memory(op.memory).row_length;
    const Value length = own_length && op.rank == symbols.memory(op.memory).rank
                             ? own_length
                             : address.extents.back();
    first = minimum(extract(first, 0), add(length, integer(-layout.lanes)));
    const Value is_short = less(first, integer(0));
    first = maximum(first, integer(0));
    const Value picks = subtract(address.indices.back(), first);
    const Value is_far = invert(apply(Opcode::in_range, {picks, integer(layout.lanes)}));
    Value strays = boolean(false);
    if (op.mask) {
        // With no lane active, the row itself may not exist.
        strays = either(any_lane(both(op.mask, is_far)), invert(any_lane(op.mask)));
    } else if (!op.in_bounds ||
               !strides.only_creeps(as_it_was(address).indices.back(), layout.lane_axis)) {
        strays = any_lane(is_far);
    }
    const Type loaded = in_memory(op);
    const auto gather = [&](Label) {
        return op.mask ? lane_by_lane(op, as_gather(address))
                       : Values{load_for(op, as_gather(address), loaded)};
    };
    const bool is_word = loaded.scalar_bytes() == 4;
    const bool can_mask = is_word && layout.lanes >= 8;
    const auto whole_row = [&](Label) { return Values{load(start, loaded)}; };
    const auto short_row = [&](Label) {
        Op masked = make_access(Opcode::load, start);
        masked.mask = less(lane_numbers(), length);
        return Values{emit(std::move(masked), loaded)};
    };
    const auto permute = [&](Label) {
        const Value row =
            (can_mask ? branch(is_short, short_row, whole_row) : whole_row({})).front();
        const Value words = is_word ? reinterpret(row, Scalar::i32) : convert(row, Scalar::i32);
        const Value picked =
            emit({.code = Opcode::permute, .operands = {words, picks}}, type(words));
        return Values{is_word ? reinterpret(picked, loaded.scalar)
                              : convert(picked, loaded.scalar)};
    };
    deliver(op, branch(can_mask ? strays : either(is_short, strays), gather, permute));
}

/// Mostly, the lanes' elements follow one another.
void WideAccess::store_nearby(const Op& op) {
    const Address address = address_of(op);
    Address start = address;
    Value& first = start.indices.back();
    first = extract(first, 0);
    Value strays = invert(equal(subtract(address.indices.back(), first), lane_numbers()));
    if (op.mask) strays = either(strays, invert(op.mask));
    branch(
        any_lane(strays), [&](Label) { return lane_by_lane(op, as_gather(address)); },
        [&](Label) { return perform(op, start, {}); });
}

bool WideAccess::is_evenly_spaced(const Address& old) {
    const auto is_linear = [&](Value index) {
        return strides.stride(index, layout.lane_axis).has_value();
    };
    return symbols.memory(old.memory).choices.empty() && !old.indices.empty() &&
           strides.dependence.of(old.offset) == 0 && strides.dependence.of(old.extents) == 0 &&
           std::ranges::all_of(old.indices, is_linear) && at_lane(old, 0);
}

std::vector<Address> WideAccess::each_lane(const Op& op) {
    const Address old = as_it_was(address_of(op));
    std::vector<Address> places;
    const auto add_place = [&](Value start, Value steps, Value pitch) {
        places.push_back({.memory = op.memory, .offset = add(start, multiply(steps, pitch))});
    };
    if (!op.mask && is_evenly_spaced(old)) {
        Address step = *at_lane(old, 0);
        const Value start = byte_offset(*this, step);
        step.offset = integer(0);
        for (int i = 0; i < op.rank; ++i)
            step.indices[i] = integer(*strides.stride(old.indices[i], layout.lane_axis));
        const Value pitch = byte_offset(*this, step);
        for (int lane = 0; lane < layout.lanes; ++lane)
            add_place(start, integer(lane, Scalar::i64), pitch);
        return places;
    }
    const Address gather = as_gather(address_of(op));
    Value index = gather.indices.front();
    if (op.mask) index = select(op.mask, index, zero(type(index)));
    for (int lane = 0; lane < layout.lanes; ++lane)
        add_place(convert(gather.offset, Scalar::i64), convert(extract(index, lane), Scalar::i64),
                  integer(gather.element_bytes, Scalar::i64));
    return places;
}

void WideAccess::access_spaced(const Op& op) {
    const std::vector<Address> places = each_lane(op);
    const Scalar scalar = in_memory(op).scalar;
    if (op.code == Opcode::store) {
        const Value data = wide(convert(op.operands.back(), scalar));
        for (int lane = 0; lane < layout.lanes; ++lane) store(places[lane], extract(data, lane));
        return;
    }
    Values scalars;
    for (const Address& place : places) scalars.push_back(load_for(op, place, scalar));
    deliver(op, {compose(scalars)});
}

Value WideAccess::load_for(const Op& op, const Address& place, Type loaded) {
    Op load = make_access(Opcode::load, place);
    load.in_bounds = op.in_bounds && !op.mask;
    return Builder::emit(std::move(load), loaded);
}

bool WideAccess::load_fields(const Op& op) {
    const Address old = as_it_was(address_of(op));
    const Type field = in_memory(op);
    const int bytes = field.scalar_bytes();
    const int count = static_cast<int>(op.results.size());
    if (op.mask || op.number != bytes || strides.stride(old, layout.lane_axis) != count * bytes)
        return false;
    const auto first = at_lane(old, 0);
    if (!first) return false;
    Values vectors;
    const auto word = word_for(field, count * bytes);
    for (int i = 0; i < count && !word; ++i)
        vectors.push_back(load_for(op, displaced(*this, *first, i * layout.lanes * bytes), field));
    const Value words = word ? load_for(op, *first, {*word, layout.lanes}) : Value{};
    for (int i = 0; i < count; ++i) {
        std::vector<int> positions(layout.lanes);
        for (int lane = 0; lane < layout.lanes; ++lane) positions[lane] = i + lane * count;
        widened(op.results[i], word ? convert(apply(Opcode::shift_right,
                                                    {words, integer(8 * i * bytes, type(words))}),
                                              field.scalar)
                                    : pick(*this, vectors, positions));
    }
    return true;
}

void WideAccess::load_quad(const Op& op) {
    if (load_fields(op)) return;
    const Type quad{in_memory(op).scalar, static_cast<int>(op.results.size())};
    Values rows;
    for (const Address& place : each_lane(op)) rows.push_back(load_for(op, place, quad));
    const Values columns = columns_of(*this, rows);
    for (int i = 0; i < quad.width; ++i) widened(op.results[i], columns[i]);
}

void WideAccess::store_quad(const Op& op) {
    Values columns;
    for (const Value scalar : data_of(op)) columns.push_back(wide(scalar));
    const int bytes = in_memory(op).scalar_bytes();
    const std::size_t count = columns.size();
    columns.resize(analysis::bytes_of_a_quad / bytes, columns.back());
    const Values rows = rows_of(*this, columns);
    const std::vector<Address> places = each_lane(op);
    for (int lane = 0; lane < layout.lanes; ++lane) {
        store(places[lane],
              count == columns.size() ? rows[lane] : pick(*this, {rows[lane]}, {0, 1}));
        if (count == 3) store(displaced(*this, places[lane], 2 * bytes), extract(rows[lane], 2));
    }
}

Address WideAccess::as_gather(Address address) {
    Address gather{.memory = address.memory, .extents = {integer(0)}, .element_bytes = 1};
    Address rest = address;
    if (!rest.indices.empty()) rest.indices.back() = integer(0);
    if (!address.indices.empty() && !is_wide(rest)) {
        const Value last = address.indices.back();
        // No index in use is negative, and an unsigned one needs no instruction to widen it.
        gather.indices = {wide(address.indices.size() == 1 && type(last).scalar == Scalar::i32
                                   ? convert(last, Scalar::u32)
                                   : last)};
        gather.element_bytes = address.element_bytes;
        gather.offset = byte_offset(*this, rest);
        return gather;
    }
    const bool is_field = !type(address.offset).is_vector();
    gather.offset = is_field ? std::exchange(address.offset, integer(0)) : integer(0);
    // Vectors multiply unsigned indices with a single instruction.
    for (Values* part : {&address.indices, &address.extents}) {
        for (Value& value : *part) value = convert(value, Scalar::u32);
    }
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

void WideAccess::blend_into(const Address& all, const Op& masked_store) {
    const Type stored = in_memory(masked_store);
    const Value value = convert(masked_store.operands.back(), stored.scalar);
    store(all, select(masked_store.mask, value, load(all, stored)));
}

} // namespace bacon::passes
