#include "frontend/places.hh"

#include <climits>
#include <utility>

namespace bacon::frontend {
namespace {

using ir::Opcode;
using ir::Scalar;
using ir::Value;
using ir::Values;
using Kind = DataType::Kind;

/// An array that is longer, or has more bytes, is copied by a loop.
constexpr int longest_unrolled_copy = 16;
constexpr int largest_unrolled_copy = 4096;

/// What `load` and `store` move, and where each piece lies.
std::vector<std::pair<int, ir::Type>> pieces_of(const DataType& type, bool has_slices) {
    if (type.kind == Kind::number) return {{0, type.number}};
    if (type.kind == Kind::pointer) return {{0, Scalar::i32}, {8, Scalar::i64}};
    std::vector<std::pair<int, ir::Type>> handle(values_in_handle(type, has_slices));
    for (int i = 0; i < std::ssize(handle); ++i) handle[i] = {4 * i, Scalar::i32};
    return handle;
}

/// What is left of a type once its run-time extents are taken away.
const DataType& unit_of(const DataType& type) {
    if (type.is_handle()) return *type.element;
    return type.length == DataType::run_time_length ? unit_of(*type.element) : type;
}

bool is_same(const Place& a, const Place& b) {
    return a.address.memory == b.address.memory && a.address.which == b.address.which &&
           a.address.offset == b.address.offset && a.address.indices.empty() &&
           b.address.indices.empty() && !a.is_bound_handle();
}

} // namespace

Place Places::whole(const DataType& type, ir::Memory memory) {
    memory.where = builder.where;
    if (type.kind == Kind::container && memory.rank > 0) memory.reals = reals_of(*type.element);
    std::string name = memory.name;
    return {&type, std::move(name), builder.start_of(builder.symbols.add(std::move(memory)))};
}

Place Places::variable(const DataType& type, std::string name, ir::Space space, Values extents) {
    if (type.kind == Kind::list && space != ir::Space::list)
        refuse(diagnostics, builder.where, Message::list_stored);
    const bool has_units = !extents.empty() || space == ir::Space::list;
    Place place = whole(type, {.name = std::move(name),
                               .space = space,
                               .element_bytes = has_units ? unit_of(type).bytes : type.bytes,
                               .rank = static_cast<int>(extents.size())});
    builder.declare(place.address.memory, extents);
    place.extents = std::move(extents);
    return place;
}

ir::Address Places::moved(ir::Address address, Value bytes) {
    if (builder.symbols.integer(bytes) == 0) return address;
    const Scalar width = builder.type(address.offset).scalar;
    address.offset = builder.add(address.offset, builder.convert(bytes, width));
    return address;
}

Place Places::part(Place whole, const DataType& type, int offset) {
    whole.type = &type;
    whole.address = moved(std::move(whole.address), builder.integer(offset));
    return whole;
}

Value Places::length_of(const Place& array) {
    return array.extents.empty() ? builder.integer(array.type->length) : array.extents.front();
}

Value Places::bytes_of(const Place& place) {
    Value bytes = builder.integer(unit_of(*place.type).bytes);
    for (const Value extent : place.extents) bytes = builder.multiply(bytes, extent);
    return bytes;
}

Place Places::element_unchecked(const Place& array, Value index) {
    Place element = array;
    element.type = array.type->element;
    if (!element.extents.empty()) element.extents.erase(element.extents.begin());
    const auto start = builder.symbols.integer(array.address.offset);
    if (start && !builder.symbols.constant(index) && array.extents.empty() &&
        array.address.memory &&
        builder.symbols.memory(array.address.memory).space == ir::Space::variable &&
        array.address.indices.empty())
        element.confines = {static_cast<int>(*start), static_cast<int>(*start) + array.type->bytes};
    element.address = moved(array.address, builder.multiply(index, bytes_of(element)));
    return element;
}

Place Places::opened(const Place& container) {
    if (container.is_bound_handle()) return container;
    const Values handle = load(container);
    const int fixed = has_slices ? highest_rank - container.type->rank : 0;
    const auto own = handle.begin() + 1 + fixed;
    return {.type = container.type,
            .name = container.name,
            .address = {.which = handle.front(),
                        .offset = builder.integer(0),
                        .indices = {handle.end() - fixed, handle.end()},
                        .extents = {handle.begin() + 1, own}},
            .extents = {own, handle.end() - fixed}};
}

Place Places::element(const Place& whole, const Values& indices, Reach reach) {
    if (whole.type->kind != Kind::container) {
        const Value valid = check_indices(whole.name, indices, {length_of(whole)}, reach);
        Place element = element_unchecked(whole, builder.convert(indices.front(), Scalar::i32));
        element.valid = both(whole.valid, valid);
        return element;
    }
    Place element = opened(whole);
    element.type = whole.type->element;
    element.is_pixel = whole.type->image && reach == Reach::element;
    element.address.element_bytes = element.type->bytes;
    ir::Address& address = element.address;
    element.fixed_indices = static_cast<int>(address.indices.size());
    // Only where faults are skipped can there be a slice that does not exist.
    if (checks == Checks::skip)
        element.valid = check_indices(whole.name, address.indices, address.extents, reach);
    const Values extents = std::exchange(element.extents, {});
    address.extents.insert(address.extents.end(), extents.begin(), extents.end());
    if (!element.is_pixel)
        element.valid = both(element.valid, check_indices(whole.name, indices, extents, reach));
    for (Value index : indices) {
        if (const ir::Type type = builder.type(index);
            element.is_pixel && type.scalar_bytes() == 8) {
            index = builder.convert(index, Scalar::i64);
            index = builder.minimum(index, builder.integer(INT_MAX, Scalar::i64));
            index = builder.maximum(index, builder.integer(INT_MIN, Scalar::i64));
        }
        address.indices.push_back(builder.convert(index, Scalar::i32));
    }
    return element;
}

void Places::for_each_element(const Place& array, int first,
                              const std::function<void(const Place&)>& visit) {
    builder.count(builder.integer(first), length_of(array), builder.integer(1),
                  [&](Value index) { visit(element_unchecked(array, index)); });
}

Place Places::settled(Place place, Intent intent) {
    if (!std::exchange(place.is_pixel, false)) return place;
    const int fixed = place.fixed_indices;
    const Values indices(place.address.indices.begin() + fixed, place.address.indices.end());
    const Values extents(place.address.extents.begin() + fixed, place.address.extents.end());
    if (intent == Intent::write) {
        place.valid =
            both(place.valid, check_indices(place.name, indices, extents, Reach::element));
        return place;
    }
    const Value zero = builder.integer(0);
    Value has_pixels;
    for (const Value extent : extents) has_pixels = both(has_pixels, builder.less(zero, extent));
    place.valid =
        both(place.valid, require(has_pixels, [&] { index_fault(place.name, indices, extents); }));
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const Value last = builder.subtract(extents[i], builder.integer(1));
        place.address.indices[fixed + i] = builder.minimum(builder.maximum(indices[i], zero), last);
    }
    return place;
}

Values Places::guarded(Value valid, const std::function<Values()>& access,
                       std::optional<ir::Type> result) {
    if (!valid) return access();
    return builder.branch(
        valid, [&](ir::Label) { return access(); },
        [&](ir::Label) { return result ? Values{builder.zero(*result)} : Values{}; });
}

Value Places::read(const Place& place, int offset, ir::Type type) {
    ir::Op op = ir::make_access(Opcode::load, moved(place.address, builder.integer(offset)));
    op.offsets = place.confines;
    const auto load = [&] { return Values{builder.emit(std::move(op), type)}; };
    return guarded(place.valid, load, type).front();
}

void Places::write(const Place& place, int offset, Value value) {
    modify(place, [&](const ir::Address& address) {
        ir::Op op =
            ir::make_access(Opcode::store, moved(address, builder.integer(offset)), {value});
        op.offsets = place.confines;
        builder.append(std::move(op));
        return Values{};
    });
}

Values Places::modify(const Place& place, const std::function<Values(const ir::Address&)>& write,
                      std::optional<ir::Type> result) {
    const Place target = settled(place, Intent::write);
    const auto access = [&] { return write(target.address); };
    return guarded(target.valid, access, result);
}

Values Places::load(const Place& place) {
    Values values;
    if (place.is_bound_handle()) {
        values = place.extents;
        if (has_slices && place.type->kind == Kind::container) {
            values.insert(values.begin(), place.address.extents.begin(),
                          place.address.extents.end());
            values = padded(values, 1);
            for (const Value index :
                 padded(place.address.indices, 0, highest_rank - place.type->rank))
                values.push_back(index);
        }
        values.insert(values.begin(), id_of(place.address));
        return values;
    }
    if (const auto known = recall(place))
        return {known->memory ? id_of({known->memory}) : known->pointer.front(),
                known->pointer.back()};
    const Place source = settled(place, Intent::read);
    for (const auto& [offset, type] : pieces_of(*place.type, has_slices))
        values.push_back(read(source, offset, type));
    return values;
}

void Places::remember(const Place& reference, const Values& pointer) {
    const ir::Address& address = reference.address;
    if (!address.memory || !builder.symbols.constant(address.offset)) return;
    std::optional<Referent> known;
    if (const auto id = ids.find(pointer[0]); id != ids.end()) known = {id->second, {pointer[1]}};
    if (builder.symbols.constant(pointer[0])) known = {{}, pointer};
    if (!builder.symbols.constant(pointer[1])) known.reset();
    // Branches may each give it its first value.
    auto& entry = referents.try_emplace({address.memory, address.offset}, known).first->second;
    if (entry != known) entry.reset();
}

std::optional<Places::Referent> Places::recall(const Place& reference) const {
    const auto found = referents.find({reference.address.memory, reference.address.offset});
    return reference.type->is_reference && found != referents.end() ? found->second : std::nullopt;
}

Place Places::referent(const Place& reference, const DataType& type) {
    if (const auto known = recall(reference); known && known->memory) {
        const ir::Memory& memory = builder.symbols.memory(known->memory);
        const std::int64_t offset = *builder.symbols.integer(known->pointer.back());
        if (type.kind == Kind::list ||
            (memory.rank == 0 && offset >= 0 && offset + type.bytes <= memory.element_bytes))
            return {&type, reference.name, builder.start_of(known->memory, offset)};
    }
    if (type.kind == Kind::list) refuse(diagnostics, builder.where, Message::list_stored);
    return pointee(load(reference), type, reference.name);
}

void Places::store(const Place& place, const Values& values) {
    if (place.type->is_reference) remember(place, values);
    const auto pieces = pieces_of(*place.type, has_slices);
    for (std::size_t i = 0; i < pieces.size(); ++i) write(place, pieces[i].first, values[i]);
}

void Places::copy(const Place& to, const Place& from) {
    const DataType& type = *to.type;
    if (is_same(to, from)) return;
    if (type.kind != Kind::array && type.kind != Kind::record) return store(to, load(from));

    const Place source = settled(from, Intent::read);
    const Place target = settled(to, Intent::write);
    const auto copy_element = [&](Value index) {
        copy(element_unchecked(target, index), element_unchecked(source, index));
    };
    if (type.length > longest_unrolled_copy ||
        (type.length > 0 && type.bytes > largest_unrolled_copy)) {
        builder.count(builder.integer(0), length_of(to), builder.integer(1), copy_element);
    } else {
        for (int i = 0; i < type.length; ++i) copy_element(builder.integer(i));
    }
    for (const Member& member : type.members)
        copy(part(target, *member.type, member.offset), part(source, *member.type, member.offset));
}

Values Places::load_scalars(const Place& place) {
    const Place source = settled(place, Intent::read);
    Values scalars;
    for_each_scalar(*place.type, [&](int offset, Scalar scalar) {
        scalars.push_back(read(source, offset, scalar));
    });
    return scalars;
}

void Places::store_scalars(const Place& place, std::span<const Value> scalars) {
    auto next = scalars.begin();
    for_each_scalar(*place.type, [&](int offset, Scalar) { write(place, offset, *next++); });
}

Value Places::id_of(const ir::Address& address) {
    if (address.which) return address.which;
    const Value id = builder.id_of(address.memory);
    ids[id] = address.memory;
    return id;
}

Values Places::pointer_to(const Place& place) {
    if (place.type->kind == Kind::list) return pointer_to_elements(place);
    if (place.is_bound_handle()) {
        const Place handle = variable(*place.type, place.name);
        copy(handle, place);
        return pointer_to(handle);
    }
    const Place target = settled(place, Intent::write);
    const ir::Address& address = target.address;
    const auto wide = [&](Value value) { return builder.convert(value, Scalar::i64); };
    Values pointer{id_of(address), wide(address.offset)};
    if (target.valid) pointer[0] = builder.select(target.valid, pointer[0], builder.integer(0));
    if (address.indices.empty()) return pointer;

    Value flat = wide(address.indices.front());
    for (std::size_t i = 1; i < address.indices.size(); ++i) {
        flat = builder.multiply(flat, wide(address.extents[i]));
        flat = builder.add(flat, wide(address.indices[i]));
    }
    return advanced(pointer, flat, static_cast<int>(address.element_bytes));
}

Values Places::pointer_to_elements(const Place& container) {
    const Place array = opened(container);
    Values start{id_of(array.address), builder.zero(Scalar::i64)};
    if (array.address.indices.empty()) return start;
    return advanced(start, first_element(array), array.type->element->bytes);
}

Values Places::null_pointer() { return {builder.zero(Scalar::i32), builder.zero(Scalar::i64)}; }

Values Places::advanced(const Values& pointer, Value count, int stride) {
    const Value bytes =
        builder.multiply(builder.convert(count, Scalar::i64), builder.integer(stride, Scalar::i64));
    return {pointer[0], builder.add(pointer[1], bytes)};
}

Place Places::pointee(const Values& pointer, const DataType& type, std::string name) {
    Place place{&type, std::move(name), {.which = pointer[0], .offset = pointer[1]}};
    if (checks == Checks::off) return place;
    const Value size =
        builder.emit({.code = Opcode::byte_size, .operands = {pointer[0]}}, Scalar::i64);
    const Value starts = builder.subtract(size, builder.integer(type.bytes - 1, Scalar::i64));
    const Value limit = builder.maximum(starts, builder.zero(Scalar::i64));
    place.valid = require(builder.apply(Opcode::in_range, {pointer[1], limit}), [&] {
        builder.fault({ir::Fault::Kind::pointer, place.name, builder.where});
    });
    return place;
}

Value Places::both(Value first, Value second) {
    if (first && second) return builder.both(first, second);
    return first ? first : second;
}

void Places::insist(Value condition, const std::function<void()>& fault) {
    builder.branch(
        condition, [](ir::Label) { return Values{}; },
        [&](ir::Label) {
            fault();
            return Values{};
        });
}

/// Gives the condition under which the access is to be made, if it has one.
Value Places::require(Value condition, const std::function<void()>& fault) {
    if (builder.symbols.integer(condition).value_or(0) != 0) return {};
    if (checks == Checks::report) insist(condition, fault);
    return checks == Checks::skip ? condition : Value{};
}

Value Places::check_indices(const std::string& name, const Values& indices, const Values& extents,
                            Reach reach) {
    // A pointer is checked again where it is used.
    if (indices.empty() || checks == Checks::off || (reach == Reach::end && checks == Checks::skip))
        return {};
    return require(are_inside(indices, extents, reach),
                   [&] { index_fault(name, indices, extents); });
}

Value Places::are_inside(const Values& indices, const Values& extents, Reach reach) {
    Value inside;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        // An unsigned index that turns negative here is too large in any case.
        const Scalar width =
            builder.type(indices[i]).scalar_bytes() == 8 ? Scalar::i64 : Scalar::i32;
        const Value index = builder.convert(indices[i], width);
        const Value extent = builder.convert(extents[i], width);
        Value test = builder.apply(Opcode::in_range, {index, extent});
        if (reach == Reach::end) test = builder.either(test, builder.equal(index, extent));
        inside = both(inside, test);
    }
    return inside;
}

void Places::index_fault(const std::string& name, const Values& indices, const Values& extents,
                         ir::Fault::Kind kind) {
    Values shown;
    for (const Value index : indices)
        shown.push_back(builder.type(index) == Scalar::i32 ? index
                                                           : builder.convert(index, Scalar::i64));
    shown.insert(shown.end(), extents.begin(), extents.end());
    builder.fault({kind, name, builder.where}, shown);
}

void Places::check_divisor(Value divisor) {
    const ir::Type type = builder.type(divisor);
    if (checks != Checks::report || type.is_float()) return;
    Value nonzero;
    for (int i = 0; i < type.width; ++i) {
        const Value component = type.is_vector() ? builder.extract(divisor, i) : divisor;
        nonzero =
            both(nonzero, builder.apply(Opcode::not_equal, {component, builder.zero(type.scalar)}));
    }
    (void)require(nonzero, [&] { builder.fault({ir::Fault::Kind::division, {}, builder.where}); });
}

Values Places::narrowed_extents(Values extents, const std::string& name) {
    const Values given = extents;
    const auto wide = [&](Value extent) {
        if (builder.type(extent) == Scalar::u64)
            extent = builder.minimum(extent, builder.integer(INT64_MAX, Scalar::u64));
        return builder.convert(extent, Scalar::i64);
    };
    Value all_fit;
    for (Value& extent : extents) {
        if (const ir::Type type = builder.type(extent);
            type.scalar_bytes() == 8 || type == Scalar::u32) {
            const Value most = builder.integer(INT_MAX, Scalar::i64);
            extent = builder.maximum(wide(extent), builder.integer(INT_MIN, Scalar::i64));
            all_fit = both(all_fit, builder.apply(Opcode::less_equal, {extent, most}));
        }
        extent = builder.convert(extent, Scalar::i32);
    }
    if (!all_fit) return extents;
    insist(all_fit, [&] {
        Values shown;
        for (const Value extent : given) shown.push_back(wide(extent));
        builder.fault({ir::Fault::Kind::extent, name, builder.where}, shown);
    });
    return extents;
}

} // namespace bacon::frontend
