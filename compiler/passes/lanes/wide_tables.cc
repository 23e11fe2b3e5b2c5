// The part of `widen` that picks values from registers.
#include "ir/access.hh"
#include "passes/lanes/wide_access.hh"

namespace bacon::passes {

using namespace ir;

bool WideAccess::pick_from_registers(const Op& op) {
    const Op* original = strides.definitions.of(op.result());
    if (original == nullptr) return false;
    const int bytes = layout.has_tables
                          ? analysis::table_bytes(symbols, strides, *original, layout.lane_axis)
                          : 0;
    const auto window = layout.has_windows && layout.lanes >= 8 && layout.lanes <= 16
                            ? analysis::window_of(symbols, strides, *original, layout.lane_axis)
                            : std::nullopt;
    if (bytes > 0)
        look_up(op, bytes);
    else if (window)
        load_from_window(op, *window);
    return bytes > 0 || window;
}

/// Of the bytes or words that follow `start`.
Value WideAccess::pick_entries(const Address& start, int bytes, Value entries, Scalar entry) {
    Op load = make_access(Opcode::load, {.memory = start.memory,
                                         .offset = byte_offset(*this, start),
                                         .indices = {wide(convert(entries, entry))},
                                         .extents = {integer(0)},
                                         .element_bytes = Type(entry).scalar_bytes()});
    load.offsets = {0, bytes};
    return emit(std::move(load), {entry, layout.lanes});
}

void WideAccess::look_up(const Op& op, int bytes) {
    // Where the table starts, and how many bytes into it each lane's value lies.
    Address start = address_of(op);
    Value place = convert(std::exchange(start.offset, integer(0)), Scalar::i32);
    if (op.rank > 0) {
        const Value index = convert(std::exchange(start.indices.back(), integer(0)), Scalar::i32);
        place = add(place, multiply(index, integer(op.number)));
    } else if (!op.offsets.empty()) {
        start.offset = integer(op.offsets.front());
        place = subtract(place, start.offset);
    }
    if (op.mask) place = select(op.mask, place, zero(type(place)));

    const Type loaded = in_memory(op);
    if (analysis::picks_bytes(symbols, op))
        return deliver(op, {convert(pick_entries(start, bytes, place, Scalar::u8), loaded.scalar)});
    const Value words =
        pick_entries(start, bytes, apply(Opcode::shift_right, {place, integer(2)}), Scalar::i32);
    if (loaded.scalar_bytes() == 4) return deliver(op, {reinterpret(words, loaded.scalar)});
    const Value shift = multiply(both(place, integer(3)), integer(8));
    deliver(op, {convert(apply(Opcode::shift_right, {words, shift}), loaded.scalar)});
}

/// The window starts at the first lane's element, or else ends with the row.
void WideAccess::load_from_window(const Op& op, analysis::Window window) {
    const Address address = address_of(op);
    const Type loaded = in_memory(op);
    const int bytes = 2 * 4 * layout.lanes;
    const Memory& memory = symbols.memory(op.memory);
    const Value length = memory.row_length && window.index + 1 == memory.rank
                             ? memory.row_length
                             : address.extents[window.index];

    Address start = address;
    start.offset = integer(0);
    std::fill(start.indices.begin() + window.index, start.indices.end(), integer(0));
    Address within = address; // Of the element, as though it were the row's first.
    std::fill_n(within.indices.begin(), window.index + 1, integer(0));
    const Value lead = convert(byte_offset(*this, within), Scalar::i32);

    const Value index = wide(address.indices[window.index]);
    const Value first =
        minimum(extract(index, 0), add(length, integer(-((bytes - 1) / window.step + 1))));
    start.indices[window.index] = first;
    const Value steps = subtract(index, first);
    // A load that `coalesce` has merged may take in the elements after its own.
    const int fitting =
        bytes / window.step - (loaded.scalar_bytes() + window.step - 1) / window.step;
    Value is_far = invert(apply(Opcode::in_range, {steps, integer(fitting)}));
    Value strays = less(first, integer(0));
    if (op.mask) {
        // With no lane active, the row itself may not exist.
        strays = either(strays, invert(any_lane(op.mask)));
        is_far = both(is_far, op.mask);
    }

    const auto gather = [&](Label) { return lane_by_lane(op, as_gather(address)); };
    const auto pick = [&](Label) {
        const Value inside = op.mask ? select(op.mask, steps, zero(type(steps))) : steps;
        const Value place = add(multiply(inside, integer(window.step)), lead);
        const bool has_words =
            op.number == 4 && loaded.scalar_bytes() >= 4 && symbols.integer(address.offset) == 0;
        const int unit = has_words ? 4 : 1;
        const Value entries = has_words ? apply(Opcode::shift_right, {place, integer(2)}) : place;
        const Scalar bits = integer_of(loaded.scalar_bytes(), false);
        Value all = zero(loaded.with(bits));
        for (int i = 0; i * unit < loaded.scalar_bytes(); ++i) {
            const Value part = pick_entries(start, bytes, add(entries, integer(i)),
                                            has_words ? Scalar::i32 : Scalar::u8);
            const Value widened = convert(convert(part, integer_of(unit, false)), bits);
            all =
                either(all, apply(Opcode::shift_left, {widened, integer(8 * unit * i, type(all))}));
        }
        return Values{reinterpret(all, loaded.scalar)};
    };
    deliver(op, branch(either(strays, any_lane(is_far)), gather, pick));
}

} // namespace bacon::passes
