// Brackets what is to be differentiated with `vary` and `slope`. The passes do the rest.
#include "frontend/lowering.hh"
#include "ir/launches.hh"

namespace bacon::frontend {
namespace {

using namespace clang;
using ir::Opcode;
using ir::Scalar;

bool holds_reals(const DataType& type) {
    return type.any([](const DataType& part) {
        return part.kind == DataType::Kind::number && part.number.is_float();
    });
}

} // namespace

/// What may carry a derivative in some variables.
struct Lowering::Parts {
    std::vector<std::pair<ir::Address, Scalar>> reals;
    std::vector<Place> arrays; ///< Where their handles are.
};

Operand Lowering::derivative(const CallExpr& expression, std::string_view step) {
    const Call call = parts_of(expression);
    const Expr& first = *call.arguments.front();
    if (step == "vary") return vary(first);
    if (step == "slope") return slope(first, type_of(expression));
    if (step == "kernel") {
        const Decl* target = llvm::cast<DeclRefExpr>(first.IgnoreParenImpCasts())->getDecl();
        return gradient_of_kernel(*llvm::cast<FunctionDecl>(target), type_of(expression));
    }
    if (derivative_depth == 0 && type_of(first).kind == Kind::number) return values(first);
    return follow(call);
}

Place Lowering::copy_of(const Place& place) {
    Place copy = places.variable(*place.type, place.name);
    places.copy(copy, place);
    return copy;
}

/// The library's containers are left out, since nothing writes them and they do not vary.
void Lowering::find_parts(const Place& place, Parts& parts) {
    const DataType& type = *place.type;
    if (type.kind == Kind::container) return parts.arrays.push_back(place);
    if (type.is_plain()) {
        return for_each_scalar(type, [&](int offset, Scalar scalar) {
            if (ir::Type(scalar).is_float())
                parts.reals.emplace_back(places.part(place, type, offset).address, scalar);
        });
    }
    if (type.is_library_container()) return;
    for (const Member& member : type.members) {
        Place part = places.part(place, *member.type, member.offset);
        part.name += "." + member.name;
        find_parts(part, parts);
    }
}

/// A copy that has a derivative, which the runtime's own copy of a slice has not.
Place Lowering::copy_by_step(const Place& array) {
    kernel.has_steps = true;
    const Place source = places.opened(array);
    Place copy = places.variable(*array.type, array.name, ir::Space::global, source.extents);
    ir::for_each_point(builder, source.extents, [&](const Values& point) {
        places.copy(places.element(copy, point), places.element(source, point));
    });
    return copy;
}

/// Has each handle name all of an array, and not a slice.
void Lowering::make_whole(const Parts& parts) {
    if (!kernel.has_slices) return;
    for (const Place& array : parts.arrays) places.copy(array, copy_by_step(array));
}

/// The scalars, and then a share of each array.
ir::Values Lowering::contents_of(const Parts& parts) {
    Values contents;
    for (const auto& [address, scalar] : parts.reals)
        contents.push_back(builder.load(address, scalar));
    for (const Place& array : parts.arrays) {
        contents.push_back(
            builder.call(ir::Call::array_share, {places.load(array).front()}, Scalar::i64));
    }
    return contents;
}

/// The converse. The arrays keep their extents.
void Lowering::fill(const Parts& parts, std::span<const Value> contents) {
    auto next = contents.begin();
    for (const auto& [address, scalar] : parts.reals) builder.store(address, *next++);
    for (const Place& array : parts.arrays)
        places.copy(array, view(*array.type, array.name, places.opened(array).extents, *next++));
}

ir::Values Lowering::append_marker(Opcode code, Values operands, std::size_t count,
                                   const Values& models) {
    Values results;
    for (const Value model : models)
        results.push_back(builder.symbols.new_value(builder.type(model)));
    builder.append({.code = code,
                    .operands = std::move(operands),
                    .results = results,
                    .number = static_cast<std::int64_t>(count)});
    derivative_depth += code == Opcode::vary ? 1 : -1;
    return results;
}

Place Lowering::vary(const Expr& input) {
    const DataType& type = type_of(input);
    if (!type.is_plain() || !holds_reals(type) || type.any(&DataType::is_half))
        refuse(Message::gradient_input, type.spelling);
    const Place copy = copy_of(place(input, {}));
    Parts parts;
    find_parts(copy, parts);
    const Values inputs = contents_of(parts);
    fill(parts, append_marker(Opcode::vary, inputs, inputs.size(), inputs));
    return copy;
}

Place Lowering::slope(const Expr& output, const DataType& input) {
    const DataType& type = type_of(output);
    if (type.kind != Kind::number || type.is_vector() || !type.number.is_float())
        refuse(Message::gradient_output, type.spelling);
    const Value height = value(output);
    const Place slopes = places.variable(input, "gradient");
    Parts parts;
    find_parts(slopes, parts);
    fill(parts, append_marker(Opcode::slope, {height}, 1, contents_of(parts)));
    return slopes;
}

Place Lowering::follow(const Call& call) {
    const Place copy = copy_of(place(*call.arguments.front(), {}));
    if (copy.type->holds(Kind::pointer)) refuse(Message::unsupported, "stop_gradient of a pointer");
    Parts parts;
    find_parts(copy, parts);
    if (!parts.arrays.empty()) need_setup("stop_gradient of a whole array");
    for (const Place& array : parts.arrays) places.copy(array, clone(array));
    if (derivative_depth == 0) return copy;

    Values contents = contents_of(parts);
    Values models = builder.zeros_like(contents);
    if (call.arguments.size() > 1) {
        Parts of_model;
        find_parts(copy_of(place(*call.arguments.back(), {})), of_model);
        models = contents_of(of_model);
    }
    for (std::size_t i = 0; i < contents.size(); ++i)
        contents[i] = builder.apply(Opcode::follow, {contents[i], models[i]});
    fill(parts, contents);
    return copy;
}

ir::Values Lowering::weights_of(const Parts& outputs, const ParmVarDecl* given) {
    if (!given) return {builder.real(1, outputs.reals.front().second)};
    Parts weights;
    find_parts(copy_of(frame->variables.at(given)), weights);
    if (frame->depth > 0) make_whole(weights);
    for (const auto& [weight, output] : llvm::zip(weights.arrays, outputs.arrays)) {
        const Values extents = places.opened(weight).extents;
        const Values wanted = places.opened(output).extents;
        Value matches = builder.boolean(true);
        for (std::size_t i = 0; i < extents.size(); ++i)
            matches = builder.both(matches, builder.equal(extents[i], wanted[i]));
        places.insist(matches, [&, name = weight.name] {
            builder.fault(
                {ir::Fault::Kind::rule, name + " and the result differ in their extents"});
        });
    }
    return contents_of(weights);
}

Place Lowering::gradient_of_kernel(const FunctionDecl& target, const DataType& type) {
    const DataType& returned = type_of(target.getReturnType());
    if (returned.any(&DataType::is_half)) refuse(Message::gradient_with_half, "the result");
    if (!holds_reals(returned)) refuse(Message::gradient_without_result, target.getNameAsString());
    const auto own = frame->function->parameters();
    const bool has_weights = own.size() > target.getNumParams();
    const Place whole = places.variable(type);
    const auto field = [&](const Member& member) {
        Place part = places.part(whole, *member.type, member.offset);
        part.name = member.name;
        return part;
    };

    Frame callee{.is_kernel = true};
    Parts inputs;
    Parts constants;
    Parts slopes;
    for (const auto& [parameter, given] :
         llvm::zip(target.parameters(), own.drop_front(has_weights ? 1 : 0))) {
        const Place argument = callee.variables[parameter] = copy_of(frame->variables.at(given));
        const auto listed = std::find_if(
            type.members.begin() + 1, type.members.end(),
            [name = given->getNameAsString()](const Member& slot) { return slot.name == name; });
        if (listed == type.members.end()) {
            if (!argument.type->is_plain()) find_parts(argument, constants);
            continue;
        }
        if (argument.type->any(&DataType::is_half))
            refuse(Message::gradient_with_half, "'" + listed->name + "'");
        if (!holds_reals(*argument.type)) refuse(Message::gradient_by_constant, listed->name);
        find_parts(argument, inputs);
        find_parts(field(*listed), slopes);
    }
    for (const auto& [slope, input] : llvm::zip(slopes.arrays, inputs.arrays))
        places.copy(slope, input);

    // Every array gets a name of its own, so that an array that is passed twice is two inputs.
    constants.reals.clear();
    if (frame->depth > 0) {
        make_whole(inputs);
        make_whole(constants);
    }
    const Values varying = contents_of(inputs);
    Values all = varying;
    llvm::append_range(all, contents_of(constants));
    const Values inside = append_marker(Opcode::vary, all, varying.size(), all);
    fill(inputs, inside);
    fill(constants, std::span(inside).subspan(varying.size()));

    kernel.has_steps = true;
    const Place result = field(type.members.front());
    places.copy(result, *inline_call({target}, std::move(callee), {}).place);
    Parts outputs;
    find_parts(result, outputs);
    make_whole(outputs);
    const Values weights = weights_of(outputs, has_weights ? own.front() : nullptr);
    Values operands = contents_of(outputs);
    llvm::append_range(operands, weights);
    fill(slopes, append_marker(Opcode::slope, operands, weights.size(), varying));
    return whole;
}

} // namespace bacon::frontend
