// What SETUP does with whole arrays: it rebinds, clones and passes them, and makes them of lists.
#include "frontend/lowering.hh"

namespace bacon::frontend {
namespace {

using namespace clang;

/// The arrays in a parameter, but for those of a `Mesh` or a `Bvh`, which nothing writes.
void find_arrays(Places& places, const Place& place, std::vector<Place>& arrays) {
    if (place.type->kind == DataType::Kind::container) return arrays.push_back(place);
    if (place.type->is_plain() || place.type->is_library_container()) return;
    for (const Member& member : place.type->members) {
        Place part = places.part(place, *member.type, member.offset);
        part.name += "." + member.name;
        find_arrays(places, part, arrays);
    }
}

ir::Memory view_memory(const DataType& type, const std::string& name) {
    return {.name = name,
            .space = ir::Space::global,
            .element_bytes = type.element->bytes,
            .rank = type.rank,
            .is_view = true};
}

} // namespace

/// An array as a variable that holds its handle, if there may be need of one.
Place Lowering::rebindable(const Place& place) {
    if (!rebinds || launch || place.type->kind != Kind::container || !place.is_bound_handle() ||
        (place.address.memory &&
         builder.symbols.memory(place.address.memory).space != ir::Space::global))
        return place;
    Place handle = places.variable(*place.type, place.name);
    places.copy(handle, place);
    return handle;
}

Operand Lowering::rebind(const Call& call) {
    need_setup("assigning or swapping whole arrays");
    // As in C++, the right side comes first.
    const Place source = places.opened(place(*call.arguments.front(), {}));
    const Place target = self_of(*call.object, {.needs_identity = true});
    if (target.is_bound_handle())
        refuse(target.address.indices.empty() ? Message::not_rebindable : Message::slice_assigned,
               target.name);
    places.copy(target, source);
    return target;
}

Place Lowering::view(const DataType& type, const std::string& name, Values extents, Value share) {
    kernel.has_steps = true;
    Place made = places.whole(type, view_memory(type, name));
    builder.adopt(made.address.memory, extents, share);
    made.extents = std::move(extents);
    return made;
}

Place Lowering::clone(const Place& array) {
    need_setup("'clone'");
    const Place original = places.opened(array);
    const ir::Address& address = original.address;
    if (address.memory && builder.symbols.memory(address.memory).space != ir::Space::global)
        refuse(Message::not_shared, array.name);
    if (derivative_depth > 0 && !address.indices.empty()) return copy_by_step(original);
    const Value share =
        builder.call(ir::Call::array_share, address.memory,
                     address.which ? Values{address.which} : Values{}, ir::Scalar::i64);
    if (address.indices.empty())
        return view(*array.type, array.name + ".clone()", original.extents,
                    builder.call(ir::Call::call_clone, {share}, ir::Scalar::i64));
    Values part{share, places.first_element(original), builder.zero(ir::Scalar::i64),
                places.element_count(original), builder.integer(array.type->rank)};
    for (const Value extent : places.padded(original.extents, 1)) part.push_back(extent);
    return view(*array.type, array.name + ".clone()", original.extents,
                builder.call(ir::Call::call_clone_part, part, ir::Scalar::i64));
}

Place Lowering::part_of_array(const Call& call, const DataType& type) {
    if (!kernel.has_slices) refuse(Message::unsupported, "a slice here");
    const Place whole = places.opened(self_of(*call.object, {}));
    if (call.arguments.empty()) return places.flat(whole, type);
    return places.slice(whole, type, value(*call.arguments.front()));
}

ir::Value Lowering::size_of_list(const Place& list) {
    need_setup("reading a List");
    if (!list.address.memory) refuse(Message::list_stored);
    return builder.call(ir::Call::list_size, list.address.memory, {}, ir::Scalar::i32);
}

Place Lowering::list_as_array(const Place& list, const DataType& type) {
    const Value size = size_of_list(list);
    return view(type, list.name, {size},
                builder.call(ir::Call::list_to_array, list.address.memory, {}, ir::Scalar::i64));
}

/// Marks those of a called kernel's arrays that might be passed twice.
void Lowering::pass_arrays() {
    std::vector<Place> arrays;
    for (const ParmVarDecl* parameter : frame->function->parameters()) {
        Place& given = frame->variables.at(parameter);
        if (given.is_bound_handle()) {
            const Place handle = places.variable(*given.type, given.name);
            places.copy(handle, given);
            given = handle;
        }
        find_arrays(places, given, arrays);
    }
    struct Doubtful {
        Place array;
        Values handle;
        Values description; ///< What `array.pass` takes.
    };
    std::vector<Doubtful> doubtful;
    for (const Place& array : arrays) {
        const auto is_alike = [&](const Place& other) {
            return other.type->element == array.type->element &&
                   (kernel.has_slices || other.type->rank == array.type->rank);
        };
        if (std::ranges::count_if(arrays, is_alike) == 1) continue;
        const Values handle = places.load(array);
        Values description = handle;
        if (kernel.has_slices) {
            const Place part = places.opened(array);
            description.resize(1 + highest_rank);
            description.insert(description.end(),
                               {places.first_element(part), places.element_count(part)});
        }
        doubtful.push_back({array, handle, description});
    }
    // No other op may come between these, which is how they are known to be of one call.
    for (auto& [array, handle, description] : doubtful) {
        ir::Memory copy = view_memory(*array.type, array.name);
        if (kernel.has_slices) copy.rank = highest_rank;
        const ir::MemoryId view = places.whole(*array.type, std::move(copy)).address.memory;
        handle.front() = builder.call(ir::Call::array_pass, view, description, ir::Scalar::i32);
    }
    for (const Doubtful& each : doubtful) places.store(each.array, each.handle);
}

} // namespace bacon::frontend
