// `@reduce`: takes the statement apart into a target, an operand and a way to combine two values.
#include "frontend/lowering.hh"
#include "ir/walk.hh"
#include "syntax/clang_messages.hh"

#include <clang/AST/ASTContext.h>

namespace bacon::frontend {
namespace {

using namespace clang;
using ir::Opcode;

bool is_same_text(const ASTContext& ast, const Expr& a, const Expr& b) {
    llvm::FoldingSetNodeID first;
    llvm::FoldingSetNodeID second;
    as_written(a).Profile(first, ast, true);
    as_written(b).Profile(second, ast, true);
    return first == second;
}

/// An operator of either kind, or a call, with its operands as they are written.
struct Application {
    std::optional<BinaryOperatorKind> kind;
    const CallExpr* call = nullptr;
    std::vector<const Expr*> operands;
};

Application application_of(const Expr& expression) {
    const Expr& written = as_written(expression);
    if (const auto* built_in = dyn_cast<BinaryOperator>(&written))
        return {built_in->getOpcode(), nullptr, {built_in->getLHS(), built_in->getRHS()}};
    const auto* call = dyn_cast<CallExpr>(&written);
    if (!call) return {};
    if (!call->getDirectCallee())
        return {.call = call, .operands = {call->arg_begin(), call->arg_end()}};

    Application application{.call = call};
    const Call parts = parts_of(*call);
    if (parts.object && parts.callee.getOverloadedOperator() != OO_Call)
        application.operands.push_back(parts.object);
    for (const Expr* argument : parts.arguments)
        if (!isa<CXXDefaultArgExpr>(argument)) application.operands.push_back(argument);
    if (const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(call);
        overloaded && overloaded->isInfixBinaryOp() && overloaded->getOperator() != OO_PlusPlus &&
        overloaded->getOperator() != OO_MinusMinus)
        application.kind = BinaryOperator::getOverloadedOpcode(overloaded->getOperator());
    return application;
}

std::optional<Opcode> combining_opcode(BinaryOperatorKind kind) {
    switch (kind) {
    case BO_Add:
    case BO_Sub: return Opcode::add;
    case BO_Mul: return Opcode::multiply;
    case BO_And: return Opcode::bit_and;
    case BO_Or: return Opcode::bit_or;
    case BO_Xor: return Opcode::bit_xor;
    default: return std::nullopt;
    }
}

/// Combines two vectors component by component.
auto each_scalar(std::function<ir::Value(ir::Value, ir::Value)> combine) {
    return [combine = std::move(combine)](const ir::Values& old, const ir::Values& fresh) {
        ir::Values combined;
        std::ranges::transform(old, fresh, std::back_inserter(combined), combine);
        return combined;
    };
}

/// With its scopes and its template arguments.
std::string full_name(const FunctionDecl& function) {
    std::string name;
    llvm::raw_string_ostream out(name);
    function.getNameForDiagnostic(out, function.getASTContext().getPrintingPolicy(), true);
    return syntax::in_users_words(name);
}

/// Whether the region could also run on the host, apart from any instance.
bool stands_alone(const ir::Symbols& symbols, const ir::Region& region) {
    std::set<ir::MemoryId> own;
    const auto reaches_out = [&](const ir::Op& op) {
        if (op.code == Opcode::declare) own.insert(op.memory);
        return op.code == Opcode::axis || op.code == Opcode::barrier || op.code == Opcode::atomic ||
               op.code == Opcode::reduce ||
               (op.memory && !own.contains(op.memory) &&
                symbols.memory(op.memory).space != ir::Space::table);
    };
    return ir::count_ops(region, reaches_out) == 0 && ir::free_values(symbols, region).empty();
}

bool holds_every(ir::Type wide, ir::Type narrow) {
    return narrow.is_bool() ||
           (narrow.is_integer() && narrow.scalar_bytes() < wide.scalar_bytes() &&
            (wide.is_signed() || !narrow.is_signed())) ||
           wide.scalar == narrow.scalar;
}

} // namespace

void Lowering::reduce(const Expr& statement) {
    need_body("@reduce");
    if (const auto* step = dyn_cast<UnaryOperator>(&as_written(statement));
        step && step->isIncrementDecrementOp())
        return reduce_by_operator(*step->getSubExpr(), step->isIncrementOp() ? BO_Add : BO_Sub,
                                  nullptr);

    const auto [kind, call, operands] = application_of(statement);
    if (!kind || !BinaryOperator::isAssignmentOp(*kind)) refuse(Message::reduce_malformed);
    const Expr& target = *operands[0];
    if (kind == BO_Assign) return reduce_assignment(target, *operands[1]);
    const BinaryOperatorKind plain = BinaryOperator::getOpForCompoundAssignment(*kind);
    if (!combining_opcode(plain)) refuse(Message::reduce_malformed);
    if (!call || !is_users(*call->getDirectCallee()))
        return reduce_by_operator(target, plain, operands[1]);
    if (plain == BO_Sub) refuse(Message::reduce_own_subtraction);
    reduce_by_function(target, *call, target, *operands[1]);
}

/// `t = f(t, v)`, `t = f(v, t)` or `t = t + v`.
void Lowering::reduce_assignment(const Expr& target, const Expr& combined) {
    auto [kind, call, operands] = application_of(combined);
    if (operands.size() != 2 || target.HasSideEffects(program.ast, false))
        refuse(Message::reduce_malformed);
    if (kind != BO_Sub && !is_same_text(program.ast, target, *operands[0]))
        std::swap(operands[0], operands[1]);
    if (!is_same_text(program.ast, target, *operands[0]) || (kind && !combining_opcode(*kind)))
        refuse(Message::reduce_malformed);

    const bool is_ours =
        !call || program.origin_of(resolve(*call).callee.getLocation()) == syntax::Origin::prelude;
    if (is_ours && kind) return reduce_by_operator(target, *kind, operands[1]);
    if (kind == BO_Sub) refuse(Message::reduce_own_subtraction);
    const std::string name = resolve(*call).callee.getNameAsString();
    if (is_ours && (name == "min" || name == "max" || name == "fmin" || name == "fmax"))
        return reduce_by_extreme(target, *call, *operands[1]);
    reduce_by_function(target, *call, *operands[0], *operands[1]);
}

/// The operand as it is written, once for each component of the target.
ir::Values Lowering::reduced_operand(const Expr& operand, const DataType& target) {
    const Expr* written = &as_written(operand);
    if (const Expr* literal = yielding_literal(*written)) written = literal;
    if (type_of(*written).kind != Kind::number) written = &operand;
    const DataType& type = type_of(*written);
    // Rounding each value by itself is not what the serial statement does.
    if (type.kind != Kind::number ||
        ((type.number.is_float() || type.is_half) && !target.number.is_float()))
        refuse(Message::reduce_types, type.spelling, target.spelling);
    const Value whole = number(*written);
    Values scalars;
    for (int i = 0; i < target.number.width; ++i) scalars.push_back(builder.extract(whole, i));
    return scalars;
}

/// No `operand` means 1.
void Lowering::reduce_by_operator(const Expr& target, BinaryOperatorKind kind,
                                  const Expr* operand) {
    const Place total = place(target);
    if (total.type->kind != Kind::number) refuse(Message::reduce_malformed);
    if (total.type->is_half) refuse(Message::reduce_half);
    const ir::Scalar scalar = total.type->number.scalar;
    const Opcode code = *combining_opcode(kind);
    Values scalars = operand ? reduced_operand(*operand, *total.type) : Values{builder.integer(1)};
    for (Value& one : scalars) {
        const ir::Type type = builder.type(one);
        if (scalar == ir::Scalar::boolean && kind != BO_Or &&
            (!type.is_bool() || kind == BO_Add || kind == BO_Sub || kind == BO_Mul))
            refuse(Message::reduce_types, ir::name_of(type), total.type->spelling);
        one = converted(one, scalar);
        if (kind == BO_Sub) one = builder.apply(Opcode::negate, {one});
    }
    const std::string name = BinaryOperator::getOpcodeStr(kind == BO_Sub ? BO_Add : kind).str();
    append_reduce(total, scalars, name, each_scalar([&](Value old, Value fresh) {
                      return builder.apply(code, {old, fresh});
                  }));
}

void Lowering::reduce_by_extreme(const Expr& target, const CallExpr& call, const Expr& operand) {
    const Place total = place(target);
    if (total.type->kind != Kind::number) refuse(Message::reduce_malformed);
    if (total.type->is_half) refuse(Message::reduce_half);
    const ir::Type type = total.type->number.scalar;
    // Where only the sign differs, as for `abs`, the call's own type decides the order.
    const ir::Type common = type_of(call).number.scalar;
    const bool differs_in_sign =
        type.is_integer() && common.is_integer() && common.scalar_bytes() == type.scalar_bytes();
    const ir::Scalar compared = differs_in_sign ? common.scalar : type.scalar;

    Values scalars = reduced_operand(operand, *total.type);
    for (Value& one : scalars) {
        const ir::Type given = builder.type(one);
        const Value narrowed = converted(one, type);
        const bool survives = builder.symbols.constant(one) && converted(narrowed, given) == one;
        if (!type.is_float() && !differs_in_sign && !survives && !holds_every(type, given))
            refuse(Message::reduce_types, ir::name_of(given), total.type->spelling);
        one = narrowed;
    }
    const std::string name = call.getDirectCallee()->getNameAsString();
    append_reduce(total, scalars, name, each_scalar([&](Value old, Value fresh) {
                      if (name.front() == 'f' && type.is_float())
                          return builder.builtin(*ir::named<ir::Builtin>(name), {old, fresh}, type);
                      const Value extreme = builder.apply(
                          name.ends_with("min") ? Opcode::minimum : Opcode::maximum,
                          {builder.convert(old, compared), builder.convert(fresh, compared)});
                      return builder.convert(extreme, type.scalar);
                  }));
}

/// The region is the user's own call, with two variables standing in for `old` and `operand`.
void Lowering::reduce_by_function(const Expr& target, const CallExpr& call, const Expr& old,
                                  const Expr& operand) {
    const Place total = place(target);
    const DataType& type = *total.type;
    const bool works_in_place = &old == &target;
    for (const Expr* part : {&old, &operand, works_in_place ? &old : &call})
        if (&type_of(*part) != &type || !type.is_plain())
            refuse(Message::reduce_function_types, resolve(call).callee.getNameAsString(),
                   type.spelling);

    const Values scalars = places.load_scalars(place(operand, {}));
    append_reduce(total, scalars, full_name(resolve(call).callee) + "()",
                  [&](const Values& before, const Values& fresh) {
                      const llvm::SaveAndRestore stand_ins(frame->stand_ins);
                      const auto stand_in = [&](const Expr& expression, const Values& given) {
                          Place variable = places.variable(type);
                          places.store_scalars(variable, given);
                          frame->stand_ins[&expression] = variable;
                          return variable;
                      };
                      const Place first = stand_in(old, before);
                      stand_in(operand, fresh);
                      if (!works_in_place) return places.load_scalars(place(call, {}));
                      lower(call);
                      return places.load_scalars(first);
                  });
}

void Lowering::append_reduce(const Place& target, const Values& scalars, std::string name,
                             const Combine& combine) {
    places.modify(target, [&](const ir::Address& address) {
        ir::Op op = ir::make_access(Opcode::reduce, address, scalars);
        op.label = builder.symbols.new_label();
        op.attribute = ir::Operator{std::move(name)};
        op.offsets = scalar_offsets(*target.type);
        Values old;
        Values fresh;
        for (const Value scalar : scalars) {
            old.push_back(builder.symbols.new_value(builder.type(scalar)));
            fresh.push_back(builder.symbols.new_value(builder.type(scalar)));
        }
        // The region may use nothing of SETUP's, so it computes the file's constants for itself.
        const llvm::SaveAndRestore own_constants(constants, decltype(constants){});
        const llvm::SaveAndRestore own_prologue(prologue, decltype(prologue){});
        ir::Region region =
            builder.region_of(op.label, [&](ir::Label) { return combine(old, fresh); });
        region.ops.insert(region.ops.begin(), prologue.begin(), prologue.end());
        region.parameters = old;
        region.parameters.insert(region.parameters.end(), fresh.begin(), fresh.end());
        if (!stands_alone(builder.symbols, region))
            refuse(Message::unsupported, "a function for @reduce that depends on more than its two "
                                         "arguments, or has a barrier or an atomic,");
        op.regions.push_back(std::move(region));
        builder.append(std::move(op));
        return Values{};
    });
}

} // namespace bacon::frontend
