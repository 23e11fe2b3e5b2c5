#include "ir/builder.hh"

#include "ir/evaluate.hh"

#include <algorithm>

#include <cmath>

namespace bacon::ir {

Region Builder::region(const std::function<void()>& fill) {
    open_region();
    fill();
    Region filled = std::move(open.back());
    open.pop_back();
    return filled;
}

void Builder::extend(std::vector<Op>& ops, const std::function<void()>& fill) {
    std::ranges::move(region(fill).ops, std::back_inserter(ops));
}

bool Builder::terminated() const {
    return !open.empty() && !open.back().ops.empty() &&
           kind_of(open.back().ops.back().code) == OpKind::terminator;
}

void Builder::append(Op op) {
    if (terminated()) return;
    if (op.where.line == 0) op.where = where;
    open.back().ops.push_back(std::move(op));
}

Value Builder::integer(std::int64_t number, Type type) {
    return symbols.value_of(Constant::of_integer(type, number));
}

Value Builder::real(double number, Type type) {
    return symbols.value_of(Constant::of_real(type, number));
}

Value Builder::identity(Combiner combiner, Type type) {
    if (picks(combiner)) {
        // An integer type takes its own end for an infinity.
        const double end = combiner == Combiner::minimum ? HUGE_VAL : -HUGE_VAL;
        return type.is_bool() ? boolean(end > 0) : convert(real(end, Scalar::f64), type.scalar);
    }
    if (combiner == Combiner::bit_and) return invert(zero(type));
    if (type.is_float()) return real(combiner == Combiner::add ? -0.0 : 1.0, type);
    return integer(combiner == Combiner::multiply ? 1 : 0, type);
}

Values Builder::zeros_like(const Values& models) {
    Values zeros;
    for (const Value model : models) zeros.push_back(zero(type(model)));
    return zeros;
}

Value Builder::emit(Op op, Type result) {
    if (const auto constant = evaluate(symbols, op, result)) return symbols.value_of(*constant);
    const Value value = op.results.empty() ? symbols.new_value(result) : op.result();
    op.results = {value};
    append(std::move(op));
    return value;
}

Value Builder::apply(Opcode code, Values operands) {
    const bool compares = is_comparison(code) || code == Opcode::in_range;
    const Type last = type(operands.back());
    return emit({.code = code, .operands = std::move(operands)},
                compares ? last.with(Scalar::boolean) : last);
}

Value Builder::convert(Value value, Scalar to) {
    if (type(value).scalar == to) return value;
    return emit({.code = Opcode::convert, .operands = {value}}, type(value).with(to));
}

Value Builder::reinterpret(Value value, Scalar as) {
    if (type(value).scalar == as) return value;
    return emit({.code = Opcode::reinterpret, .operands = {value}}, type(value).with(as));
}

Value Builder::builtin(Builtin function, Values operands, Type result) {
    return emit({.code = Opcode::builtin, .operands = std::move(operands), .attribute = function},
                result);
}

Value Builder::compose(Values components) {
    if (components.size() == 1) return components.front();
    const Type whole{type(components.front()).scalar, static_cast<int>(components.size())};
    return emit({.code = Opcode::compose, .operands = std::move(components)}, whole);
}

Value Builder::splat(Value scalar, int width) {
    if (auto constant = symbols.constant(scalar)) {
        constant->type.width = width;
        return symbols.value_of(*constant);
    }
    return compose(Values(width, scalar));
}

Value Builder::extract(Value vector, int component) {
    if (!type(vector).is_vector()) return vector;
    if (symbols.constant(vector)) return splat(vector, 1);
    return emit({.code = Opcode::extract, .operands = {vector}, .number = component},
                type(vector).scalar);
}

Value Builder::axis(int number) {
    return emit({.code = Opcode::axis, .number = number}, Scalar::i32);
}

Value Builder::share(MemoryId variable) {
    symbols.memory(variable).is_packet = symbols.memory(variable).stays_in_memory = true;
    const Value slot = symbols.new_value(Scalar::i32);
    append({.code = Opcode::share, .results = {slot}, .memory = variable});
    return slot;
}

Value Builder::any(Value lanes) {
    return emit({.code = Opcode::any, .operands = {lanes}}, Scalar::boolean);
}

Value Builder::work_item(WorkItemIndex index, int dimension, Scalar as) {
    return emit({.code = Opcode::work_item, .number = dimension, .attribute = index}, as);
}

Value Builder::without_wrapping(Opcode code, Value a, Value b) {
    return emit({.code = code, .operands = {a, b}, .never_wraps = true}, Scalar::i32);
}

void Builder::call(Call function, Values arguments) {
    append({.code = Opcode::runtime, .operands = std::move(arguments), .attribute = function});
}

Value Builder::call(Call function, Values arguments, Type result) {
    return Builder::emit(
        {.code = Opcode::runtime, .operands = std::move(arguments), .attribute = function}, result);
}

void Builder::call(Call function, MemoryId memory, Values arguments) {
    append({.code = Opcode::runtime,
            .operands = std::move(arguments),
            .memory = memory,
            .attribute = function});
}

Value Builder::call(Call function, MemoryId memory, Values arguments, Type result) {
    return Builder::emit({.code = Opcode::runtime,
                          .operands = std::move(arguments),
                          .memory = memory,
                          .attribute = function},
                         result);
}

Value Builder::as_variable(Value integer) {
    const Value copy = symbols.new_value(type(integer));
    append({.code = Opcode::add, .operands = {integer, zero(type(integer))}, .results = {copy}});
    return copy;
}

void Builder::adopt(MemoryId view, Values extents, Value share) {
    declare(view, std::move(extents));
    call(Call::array_adopt, view, {share});
}

Address Builder::start_of(MemoryId memory, std::int64_t offset) {
    return {.memory = memory, .offset = integer(offset)};
}

void Builder::declare(MemoryId memory, Values extents) {
    append({.code = Opcode::declare, .operands = std::move(extents), .memory = memory});
}

Value Builder::bytes_of(MemoryId memory, const Values& extents, Scalar as) {
    Value bytes = integer(symbols.memory(memory).element_bytes, as);
    for (const Value extent : extents) bytes = multiply(bytes, convert(extent, as));
    return bytes;
}

void Builder::clear(const Op& declaration, Scalar unit) {
    count(integer(0), bytes_of(declaration.memory, declaration.operands, Scalar::i32),
          integer(Type(unit).scalar_bytes()), [&](Value offset) {
              store({.memory = declaration.memory, .offset = offset}, zero(unit));
          });
}

Value Builder::load(const Address& address, Type type) {
    return emit(make_access(Opcode::load, address), type);
}

void Builder::store(const Address& address, Value value) {
    append(make_access(Opcode::store, address, {value}));
}

Region Builder::region_of(Label label, const Body& body) {
    return region([&] {
        Values results = body(label);
        exit(label, std::move(results));
    });
}

Values Builder::finish_construct(Op op) {
    if (auto types = result_types.extract(op.label)) {
        for (const Type result : types.mapped()) op.results.push_back(symbols.new_value(result));
    }
    Values results = op.results;
    append(std::move(op));
    return results;
}

Values Builder::block(const Body& body) {
    Op op{.code = Opcode::block, .label = symbols.new_label(), .where = where};
    op.regions.push_back(region_of(op.label, body));
    return finish_construct(std::move(op));
}

Values Builder::branch(Value condition, const Body& then, const Body& otherwise) {
    Op op{.code = Opcode::branch,
          .operands = {condition},
          .label = symbols.new_label(),
          .where = where};
    op.regions.push_back(region_of(op.label, then));
    op.regions.push_back(region_of(op.label, otherwise));
    return finish_construct(std::move(op));
}

Values Builder::loop(Values initial, const LoopBody& body) {
    Values carried;
    for (const Value first : initial) carried.push_back(symbols.new_value(type(first)));
    Op op{.code = Opcode::loop,
          .operands = std::move(initial),
          .label = symbols.new_label(),
          .where = where};
    op.regions.push_back(region([&] {
        append({.code = Opcode::repeat, .operands = body(op.label, carried), .label = op.label});
    }));
    op.regions.front().parameters = carried;
    return finish_construct(std::move(op));
}

void Builder::when(Value condition, const std::function<void()>& then) {
    branch(
        condition,
        [&](Label) {
            then();
            return Values{};
        },
        [](Label) { return Values{}; });
}

void Builder::count(Value first, Value limit, Value step, const std::function<void(Value)>& body) {
    loop({first}, [&](Label label, const Values& carried) {
        when(invert(less(carried[0], limit)), [&] { exit(label); });
        body(carried[0]);
        return Values{add(carried[0], step)};
    });
}

void Builder::exit(Label label, Values results) {
    if (terminated()) return;
    if (const auto [types, is_first] = result_types.try_emplace(label); is_first) {
        for (const Value result : results) types->second.push_back(type(result));
    }
    append({.code = Opcode::exit, .operands = std::move(results), .label = label});
}

void Builder::fault(Fault fault, Values operands) {
    if (fault.where.line == 0) fault.where = where;
    fault.rank = static_cast<int>(operands.size()) / (fault.kind == Fault::Kind::index ? 2 : 1);
    symbols.faults.push_back(std::move(fault));
    append({.code = Opcode::fault,
            .operands = std::move(operands),
            .number = static_cast<std::int64_t>(symbols.faults.size()) - 1});
}

Op make_access(Opcode code, const Address& address, const Values& data) {
    Op op{.code = code,
          .operands = {address.offset},
          .memory = address.memory,
          .rank = static_cast<int>(address.indices.size()),
          .number = address.element_bytes};
    for (const Values* part : {&address.indices, &address.extents, &data}) {
        op.operands.insert(op.operands.end(), part->begin(), part->end());
    }
    if (!address.memory) op.operands.push_back(address.which);
    return op;
}

} // namespace bacon::ir
