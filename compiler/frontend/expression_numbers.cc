#include "frontend/expression_numbers.hh"

#include "frontend/lowering.hh"
#include "ir/walk.hh"

namespace bacon::frontend {

bool ExpressionNumbers::is_named_once(const clang::FunctionDecl& function,
                                      const clang::Decl& variable) {
    const auto [entry, is_new] = mentions.try_emplace(&function);
    std::map<const clang::Decl*, int>& counts = entry->second;
    if (is_new) {
        walk(*function.getBody(), [&](const clang::Stmt& inner) {
            if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&inner))
                ++counts[name->getDecl()];
        });
    }
    return counts[&variable] == 1;
}

void ExpressionNumbers::settle(ir::Region& body) {
    const auto follow = [&](std::int64_t& number) {
        if (const auto found = joined.find(number); found != joined.end()) number = found->second;
    };
    for (auto entry = joined.rbegin(); entry != joined.rend(); ++entry) follow(entry->second);
    ir::walk(body, [&](ir::Op& op) {
        if (ir::kind_of(op.code) == ir::OpKind::arithmetic) follow(op.number);
    });
}

} // namespace bacon::frontend
