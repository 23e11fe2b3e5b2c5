// Lambdas, which are structs of their captures, and functions that are passed by name.
#include "frontend/lowering.hh"

namespace bacon::frontend {

using namespace clang;

Place Lowering::closure(const LambdaExpr& lambda, Use use) {
    const CXXRecordDecl& record = *lambda.getLambdaClass();
    if (llvm::any_of(record.captures(),
                     [](const LambdaCapture& capture) { return capture.capturesVLAType(); }))
        refuse(Message::unsupported, "capturing a C array of run-time length");
    Place made = destination(lambda, use);
    for (const auto& [field, initialiser] : llvm::zip(record.fields(), lambda.capture_inits()))
        initialise_field(made, *field, *initialiser);
    return made;
}

/// In the frame of a lambda's call, has each captured name stand for its field.
void Lowering::bind_captures(const CXXRecordDecl& record) {
    const std::optional<Place> closure = std::exchange(frame->self, std::nullopt);
    for (const auto& [field, capture] : llvm::zip(record.fields(), record.captures())) {
        const DataType& type = type_of(field->getType().getNonReferenceType());
        Place captured = field_of(*closure, *field);
        captured.name =
            capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "";
        if (captured.type != &type) captured = places.referent(captured, type);
        if (capture.capturesVariable())
            frame->variables[capture.getCapturedVar()] = captured;
        else if (field->getType()->isPointerType())
            frame->self = places.pointee(places.load(captured),
                                         type_of(field->getType()->getPointeeType()), {});
        else
            frame->self = captured;
    }
}

ir::Values Lowering::function_value(const FunctionDecl& function) {
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    if (method && (!method->isStatic() || method->isLambdaStaticInvoker()))
        refuse(Message::function_pointer);
    if (!llvm::is_contained(passed_functions, &function)) passed_functions.push_back(&function);
    const auto number = llvm::find(passed_functions, &function) - passed_functions.begin() + 1;
    return {builder.integer(-number), builder.zero(ir::Scalar::i64)};
}

/// Takes a call apart, whether it names its function or a parameter that was given one.
Call Lowering::resolve(const CallExpr& call) {
    if (call.getDirectCallee()) return parts_of(call);
    const std::int64_t number = -builder.symbols.integer(value(*call.getCallee())).value_or(0);
    if (number <= 0) refuse(Message::function_unknown);
    return {*passed_functions[number - 1], nullptr, {call.getArgs(), call.getNumArgs()}};
}

} // namespace bacon::frontend
