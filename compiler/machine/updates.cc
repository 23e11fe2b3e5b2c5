#include "machine/updates.hh"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace bacon::machine {
namespace {

bool comes_from_a_lane(const llvm::Value* value, int depth = 4) {
    if (llvm::isa<llvm::ExtractElementInst>(value)) return true;
    if (depth == 0 ||
        !llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::BinaryOperator>(value))
        return false;
    return llvm::any_of(llvm::cast<llvm::User>(value)->operands(), [&](const llvm::Value* part) {
        return comes_from_a_lane(part, depth - 1);
    });
}

/// An empty `asm` that hands the value on in a register.
void hide(llvm::Use& use) {
    llvm::Type* type = use->getType();
    auto* signature = llvm::FunctionType::get(type, {type}, /*isVarArg=*/false);
    llvm::CallInst* call =
        llvm::IRBuilder<>(llvm::cast<llvm::Instruction>(use.getUser()))
            .CreateCall(signature, llvm::InlineAsm::get(signature, "", "=r,0", false), {use.get()});
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    use.set(call);
}

void split(llvm::StoreInst& store) {
    auto* update = llvm::dyn_cast<llvm::BinaryOperator>(store.getValueOperand());
    if (update == nullptr || !update->getType()->isIntegerTy() ||
        !comes_from_a_lane(store.getPointerOperand()))
        return;
    for (llvm::Use& operand : update->operands()) {
        const auto* load = llvm::dyn_cast<llvm::LoadInst>(operand.get());
        if (load != nullptr && load->getPointerOperand() == store.getPointerOperand())
            return hide(operand);
    }
}

} // namespace

void split_updates(llvm::Module& module) {
    for (llvm::Function& function : module) {
        for (llvm::Instruction& op : llvm::instructions(function)) {
            if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&op)) split(*store);
        }
    }
}

} // namespace bacon::machine
