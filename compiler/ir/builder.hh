#pragma once

#include "ir/ir.hh"

#include <functional>

namespace bacon::ir {

/// Appends ops to the innermost open region. Ops that follow a terminator are dropped, so callers
/// need not track what is reachable. Arithmetic on constants gives constants.
class Builder {
  public:
    /// Fills a region, given its construct's label. Unless it ends in a terminator of its own, the
    /// region then exits with the values that it returns, or in a loop repeats with them.
    using Body = std::function<Values(Label)>;
    using LoopBody = std::function<Values(Label, const Values& carried)>;

    explicit Builder(Symbols& symbols) : symbols(symbols) {}
    virtual ~Builder() = default;

    Symbols& symbols;
    Location where; ///< Given to each new op that has none.

    /// The ops that `fill` appends, which go nowhere else.
    [[nodiscard]] Region region(const std::function<void()>& fill);
    /// Adds those ops to the end of `ops`.
    void extend(std::vector<Op>& ops, const std::function<void()>& fill);
    void append(Op op);
    [[nodiscard]] bool terminated() const;

    [[nodiscard]] Type type(Value value) const { return symbols.type(value); }
    [[nodiscard]] Value integer(std::int64_t number, Type type = Scalar::i32);
    [[nodiscard]] Value real(double number, Type type = Scalar::f32);
    [[nodiscard]] Value boolean(bool truth) { return integer(truth ? 1 : 0, Scalar::boolean); }
    [[nodiscard]] Value zero(Type type) { return integer(0, type); }
    [[nodiscard]] Value identity(Combiner combiner, Type type);
    [[nodiscard]] Values zeros_like(const Values& models);

    /// Appends `op` with one result, which is new unless it has one.
    virtual Value emit(Op op, Type result);
    /// Arithmetic whose type follows from its operands.
    [[nodiscard]] Value apply(Opcode code, Values operands);
    [[nodiscard]] Value add(Value a, Value b) { return apply(Opcode::add, {a, b}); }
    [[nodiscard]] Value subtract(Value a, Value b) { return apply(Opcode::subtract, {a, b}); }
    [[nodiscard]] Value multiply(Value a, Value b) { return apply(Opcode::multiply, {a, b}); }
    [[nodiscard]] Value divide(Value a, Value b) { return apply(Opcode::divide, {a, b}); }
    [[nodiscard]] Value minimum(Value a, Value b) { return apply(Opcode::minimum, {a, b}); }
    [[nodiscard]] Value maximum(Value a, Value b) { return apply(Opcode::maximum, {a, b}); }
    [[nodiscard]] Value equal(Value a, Value b) { return apply(Opcode::equal, {a, b}); }
    [[nodiscard]] Value less(Value a, Value b) { return apply(Opcode::less, {a, b}); }
    [[nodiscard]] Value both(Value a, Value b) { return apply(Opcode::bit_and, {a, b}); }
    [[nodiscard]] Value either(Value a, Value b) { return apply(Opcode::bit_or, {a, b}); }
    [[nodiscard]] Value invert(Value a) { return apply(Opcode::bit_not, {a}); }
    [[nodiscard]] Value select(Value condition, Value yes, Value no) {
        return apply(Opcode::select, {condition, yes, no});
    }
    [[nodiscard]] Value convert(Value value, Scalar to);
    [[nodiscard]] Value reinterpret(Value value, Scalar as);
    [[nodiscard]] Value builtin(Builtin function, Values operands, Type result);
    [[nodiscard]] Value compose(Values components);
    [[nodiscard]] Value splat(Value scalar, int width);
    [[nodiscard]] Value extract(Value vector, int component);
    [[nodiscard]] Value axis(int number);
    [[nodiscard]] Value any(Value lanes);
    [[nodiscard]] Value across(Combiner combiner, Value lanes) {
        return emit({.code = Opcode::across, .operands = {lanes}, .attribute = combiner},
                    type(lanes));
    }
    [[nodiscard]] Value work_item(WorkItemIndex index, int dimension, Scalar as = Scalar::i32);
    /// `int` arithmetic that is known not to wrap.
    [[nodiscard]] Value without_wrapping(Opcode code, Value a, Value b);
    void call(Call function, Values arguments);
    [[nodiscard]] Value call(Call function, Values arguments, Type result);

    /// The same, about a memory.
    void call(Call function, MemoryId memory, Values arguments = {});
    [[nodiscard]] Value call(Call function, MemoryId memory, Values arguments, Type result);
    /// Declares a view, of the array of which `share` is one.
    void adopt(MemoryId view, Values extents, Value share);
    /// The same integer, as a value that is neither a constant nor any other.
    [[nodiscard]] Value as_variable(Value integer);
    [[nodiscard]] Value id_of(MemoryId memory) {
        return emit({.code = Opcode::memory_id, .memory = memory}, Scalar::i32);
    }

    [[nodiscard]] Address start_of(MemoryId memory, std::int64_t offset = 0);
    void declare(MemoryId memory, Values extents = {});
    [[nodiscard]] Value share(MemoryId variable);
    [[nodiscard]] Value bytes_of(MemoryId memory, const Values& extents, Scalar as = Scalar::i64);
    /// Zeroes what the op has declared, a `unit` at a time.
    void clear(const Op& declaration, Scalar unit);
    [[nodiscard]] Value load(const Address& address, Type type);
    void store(const Address& address, Value value);

    /// A construct's results have the types of the first exit to it.
    Values block(const Body& body);
    Values branch(Value condition, const Body& then, const Body& otherwise);
    Values loop(Values initial, const LoopBody& body);
    void when(Value condition, const std::function<void()>& then);
    /// `for (i = first; i < limit; i += step)`
    void count(Value first, Value limit, Value step, const std::function<void(Value)>& body);
    void exit(Label label, Values results = {});
    void fault(Fault fault, Values operands = {});

    /// For `launch`, `reduce` and `per_lane`: a region that exits to `label` unless it has ended.
    [[nodiscard]] Region region_of(Label label, const Body& body);

  protected:
    void open_region() { open.emplace_back(); }

  private:
    Values finish_construct(Op op);

    std::vector<Region> open;
    std::map<Label, std::vector<Type>> result_types;
};

/// An op of kind `access`, without results.
[[nodiscard]] Op make_access(Opcode code, const Address& address, const Values& data = {});

} // namespace bacon::ir
