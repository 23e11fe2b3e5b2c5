#include "machine/distances.hh"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace bacon::machine {
namespace {

using namespace llvm::PatternMatch;

constexpr int bytes_at_once = 16;

/// Whether it adds the vector's upper `half` lanes to its lower ones, and so on down to one lane.
bool folds(llvm::User* sum, llvm::Value* vector, int half) {
    llvm::ArrayRef<int> places;
    if (!match(sum, m_c_Add(m_Specific(vector),
                            m_OneUse(m_Shuffle(m_Specific(vector), m_Value(), m_Mask(places))))))
        return false;
    for (int i = 0; i < half; ++i) {
        if (places[i] != half + i) return false;
    }
    if (half == 1)
        return sum->hasOneUse() && match(sum->user_back(), m_ExtractElt(m_Value(), m_ZeroInt()));
    return sum->hasNUses(2) &&
           llvm::any_of(sum->users(), [&](llvm::User* next) { return folds(next, sum, half / 2); });
}

/// If it is, its sums lose what LLVM knew of each lane.
bool is_only_summed(llvm::Value* term) {
    llvm::SetVector<llvm::Value*> sums;
    sums.insert(term);
    for (std::size_t i = 0; i < sums.size(); ++i) {
        for (llvm::User* user : sums[i]->users()) {
            const bool shuffles = llvm::isa<llvm::ShuffleVectorInst>(user) && user->hasOneUse();
            if (folds(shuffles ? user->user_back() : user, sums[i], bytes_at_once / 2)) continue;
            if (!llvm::isa<llvm::PHINode>(user) && !match(user, m_Add(m_Value(), m_Value())))
                return false;
            sums.insert(user);
        }
    }
    for (llvm::Value* sum : sums) llvm::cast<llvm::Instruction>(sum)->dropPoisonGeneratingFlags();
    return true;
}

void sum_distance(llvm::Instruction& term) {
    auto* words =
        llvm::FixedVectorType::get(llvm::Type::getInt32Ty(term.getContext()), bytes_at_once);
    llvm::Value* a = nullptr;
    llvm::Value* b = nullptr;
    if (term.getType() != words ||
        !match(&term, m_ZExt(m_Sub(m_UMax(m_Value(a), m_Value(b)),
                                   m_c_UMin(m_Deferred(a), m_Deferred(b))))) ||
        a->getType()->getScalarSizeInBits() != 8 || !is_only_summed(&term))
        return;
    llvm::IRBuilder<> builder(&term);
    auto* quarter = llvm::FixedVectorType::get(words->getElementType(), bytes_at_once / 4);
    llvm::Value* sums =
        builder.CreateBitCast(builder.CreateIntrinsic(llvm::Intrinsic::x86_sse2_psad_bw,
                                                      llvm::ArrayRef<llvm::Type*>(), {a, b}),
                              quarter);
    std::vector<int> places{0, 1, 2, 3};
    places.resize(bytes_at_once, 4);
    term.replaceAllUsesWith(
        builder.CreateShuffleVector(sums, llvm::Constant::getNullValue(quarter), places));
}

} // namespace

void sum_distances(llvm::Module& module) {
    for (llvm::Function& function : module) {
        for (llvm::Instruction& op : llvm::instructions(function)) sum_distance(op);
    }
}

} // namespace bacon::machine
