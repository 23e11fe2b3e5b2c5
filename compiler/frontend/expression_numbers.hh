#pragma once

#include "ir/ir.hh"

namespace clang {
class Decl;
class FunctionDecl;
} // namespace clang

namespace bacon::frontend {

/// Numbers the expressions of the source, afresh at each inlined call. A product may be fused only
/// with a sum of the same number, so a function rounds alike wherever it is called.
class ExpressionNumbers {
  public:
    [[nodiscard]] int next() { return ++last; }
    /// Whether the function names the variable just once. Its initialiser then counts as part of
    /// the expression that names it.
    [[nodiscard]] bool is_named_once(const clang::FunctionDecl& function,
                                     const clang::Decl& variable);
    void join(int initialiser, int user) { joined[initialiser] = user; }
    /// Gives expressions that have been joined one number.
    void settle(ir::Region& body);

  private:
    int last = 0;
    std::map<std::int64_t, std::int64_t> joined; ///< Each to a later one.
    std::map<const clang::FunctionDecl*, std::map<const clang::Decl*, int>> mentions;
};

} // namespace bacon::frontend
