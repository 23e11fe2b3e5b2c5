#include "machine/masks.hh"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <optional>

namespace bacon::machine {
namespace {

using llvm::Instruction;
using llvm::Value;

llvm::Type* bits_for(const Value* mask) { return mask->getType()->getWithNewBitWidth(1); }

bool is_all_or_nothing(const llvm::Constant* constant) {
    if (llvm::isa<llvm::UndefValue>(constant) || constant->isNullValue() ||
        constant->isAllOnesValue())
        return true;
    const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(constant->getType());
    for (unsigned i = 0; type != nullptr && i < type->getNumElements(); ++i) {
        const llvm::Constant* part = constant->getAggregateElement(i);
        if (part == nullptr || !is_all_or_nothing(part)) return false;
    }
    return type != nullptr;
}

bool widens_bits(const Instruction& op) {
    return llvm::isa<llvm::SExtInst>(op) && op.getOperand(0)->getType()->isIntOrIntVectorTy(1);
}

/// The optimiser makes this of `x < 0`.
bool spreads_signs(const Instruction& op) {
    using namespace llvm::PatternMatch;
    return match(&op, m_AShr(m_Value(), m_SpecificInt(op.getType()->getScalarSizeInBits() - 1)));
}

/// The operands that make the result a mask by being masks. Nothing if there are no such.
std::optional<llvm::iterator_range<llvm::Use*>> parts_of(Instruction& op) {
    if (!op.getType()->isIntOrIntVectorTy() || op.getType()->isIntOrIntVectorTy(1))
        return std::nullopt;
    if (widens_bits(op)) return llvm::make_range(op.op_end(), op.op_end());
    if (!op.getType()->isVectorTy()) return std::nullopt;
    if (spreads_signs(op)) return llvm::make_range(op.op_end(), op.op_end());
    switch (op.getOpcode()) {
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::PHI:
    case Instruction::Freeze:
    case Instruction::SExt:
    case Instruction::Trunc:
    case Instruction::ShuffleVector: return op.operands();
    case Instruction::Select: return llvm::make_range(op.op_begin() + 1, op.op_end());
    case Instruction::InsertElement: return llvm::make_range(op.op_begin(), op.op_begin() + 2);
    default: return std::nullopt;
    }
}

class MaskNarrower {
  public:
    explicit MaskNarrower(llvm::Function& function) {
        for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
            for (Instruction& op : *block) {
                if (parts_of(op)) ordered.push_back(&op);
            }
        }
        masks.insert(ordered.begin(), ordered.end());
        // Those that a loop carries are masks until something shows otherwise.
        for (bool has_changed = true; has_changed;) {
            has_changed = false;
            for (Instruction* op : ordered) {
                if (!llvm::all_of(*parts_of(*op), [&](Value* part) { return is_mask(part); }))
                    has_changed |= masks.erase(op);
            }
            std::erase_if(ordered, [&](Instruction* op) { return !masks.contains(op); });
        }
    }

    void run() {
        for (Instruction* mask : ordered) bits[mask] = narrowed(*mask);
        for (Instruction* mask : ordered) {
            auto* phi = llvm::dyn_cast<llvm::PHINode>(mask);
            for (unsigned i = 0; phi != nullptr && i < phi->getNumIncomingValues(); ++i)
                llvm::cast<llvm::PHINode>(bits[mask])
                    ->addIncoming(bits_of(phi->getIncomingValue(i)), phi->getIncomingBlock(i));
        }
        for (Instruction* mask : ordered) hand_over(*mask);
        for (Instruction* mask : ordered) mask->dropAllReferences();
        for (Instruction* mask : ordered) mask->eraseFromParent();
        for (Value* widened : widenings) simplify_tests(widened);
    }

  private:
    [[nodiscard]] bool is_mask(Value* value) const {
        if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value))
            return is_all_or_nothing(constant);
        auto* op = llvm::dyn_cast<Instruction>(value);
        return op != nullptr && masks.contains(op);
    }

    [[nodiscard]] Value* bits_of(Value* mask) {
        auto* constant = llvm::dyn_cast<llvm::Constant>(mask);
        return constant != nullptr ? llvm::ConstantExpr::getTrunc(constant, bits_for(mask))
                                   : bits.lookup(mask);
    }

    [[nodiscard]] Value* narrowed(Instruction& op) {
        if (widens_bits(op)) return op.getOperand(0);
        if (op.isCast()) return bits_of(op.getOperand(0));
        llvm::IRBuilder<> builder(&op);
        if (spreads_signs(op))
            return builder.CreateICmpSLT(op.getOperand(0),
                                         llvm::Constant::getNullValue(op.getType()));
        if (llvm::isa<llvm::PHINode>(op))
            return builder.CreatePHI(bits_for(&op), op.getNumOperands());
        Instruction* copy = op.clone();
        const auto parts = parts_of(op);
        for (const llvm::Use& part : *parts)
            copy->setOperand(part.getOperandNo(), bits_of(part.get()));
        copy->mutateType(bits_for(&op));
        return builder.Insert(copy);
    }

    /// Whatever else uses a mask gets it back.
    void hand_over(Instruction& mask) {
        llvm::IRBuilder<> builder(
            llvm::isa<llvm::PHINode>(mask) ? &*mask.getParent()->getFirstInsertionPt() : &mask);
        Value* widened = nullptr;
        for (llvm::Use& use : llvm::make_early_inc_range(mask.uses())) {
            if (masks.contains(llvm::cast<Instruction>(use.getUser()))) continue;
            if (widened == nullptr) widened = builder.CreateSExt(bits[&mask], mask.getType());
            use.set(widened);
        }
        if (widened != nullptr) widenings.push_back(widened);
    }

    /// Has each comparison of a widened mask with a constant take the bits themselves.
    static void simplify_tests(Value* widened) {
        auto* cast = llvm::dyn_cast<llvm::SExtInst>(widened);
        if (cast == nullptr) return;
        for (llvm::User* user : llvm::make_early_inc_range(cast->users())) {
            auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
            const llvm::APInt* number = nullptr;
            if (test == nullptr || !match(test->getOperand(1), llvm::PatternMatch::m_APInt(number)))
                continue;
            const llvm::APInt none(number->getBitWidth(), 0);
            const bool if_set = llvm::ICmpInst::compare(~none, *number, test->getPredicate());
            if (if_set == llvm::ICmpInst::compare(none, *number, test->getPredicate())) continue;
            Value* bits = cast->getOperand(0);
            test->replaceAllUsesWith(if_set ? bits : llvm::IRBuilder<>(test).CreateNot(bits));
            test->eraseFromParent();
        }
        if (cast->use_empty()) cast->eraseFromParent();
    }

    llvm::DenseSet<Instruction*> masks;
    std::vector<Instruction*> ordered; ///< Each after those that it is made of, but for phis.
    llvm::DenseMap<Value*, Value*> bits;
    std::vector<Value*> widenings;
};

} // namespace

void narrow_masks(llvm::Module& module) {
    for (llvm::Function& function : module) {
        if (!function.isDeclaration()) MaskNarrower(function).run();
    }
}

} // namespace bacon::machine
