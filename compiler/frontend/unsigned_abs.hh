// `abs` of an integer is unsigned, as in OpenCL, and makes the arithmetic around it unsigned too.
// That is harmless until a value that should be negative is compared, divided or widened.
#pragma once

#include "syntax/parse.hh"

#include <unordered_map>
#include <vector>

namespace clang {
class CallExpr;
class Expr;
class QualType;
class VarDecl;
} // namespace clang

namespace bacon::frontend {

class UnsignedAbs {
  public:
    UnsignedAbs(const syntax::Program& program, Diagnostics& diagnostics)
        : program(program), diagnostics(diagnostics) {}

    /// Warns if the expression would have another value were `abs` signed, and its text shows that.
    void check(const clang::Expr& expression) { (void)meaning_of(expression); }

  private:
    enum class Sign { never_negative, unknown, may_be_negative };

    /// An integer as its author thinks of it.
    struct Meaning {
        Sign sign = Sign::unknown;
        const clang::CallExpr* abs = nullptr; ///< The call, if only that makes it unsigned.
        bool is_unsigned = false;             ///< By the author's own choice.
    };
    using Operands = std::vector<const clang::Expr*>;

    Meaning meaning_of(const clang::Expr& expression);
    Meaning work_out(const clang::Expr& expression);
    Meaning variable(const clang::VarDecl& declaration, const clang::Expr& use);
    Meaning call(const clang::CallExpr& expression);
    Meaning conversion(const clang::Expr& result, const Operands& parts, bool is_written);
    Meaning operation(std::string_view name, clang::QualType type, const Operands& operands);
    Meaning joined(clang::QualType type, const Operands& operands);
    void needs_sign(const Meaning& meaning);

    const syntax::Program& program;
    Diagnostics& diagnostics;
    std::unordered_map<const clang::Expr*, Meaning> meanings;
};

} // namespace bacon::frontend
