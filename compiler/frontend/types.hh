// Clang's types and constants, as Bacon's.
#pragma once

#include "frontend/data_type.hh"
#include "syntax/parse.hh"

#include <map>

namespace clang {
class ArrayType;
class CXXRecordDecl;
class EnumDecl;
class Expr;
class QualType;
class TagDecl;
class Type;
} // namespace clang

namespace bacon::frontend {

class Types {
  public:
    Types(const syntax::Program& program, Diagnostics& diagnostics, bool has_slices)
        : program(program), diagnostics(diagnostics), has_slices(has_slices) {}

    /// Refuses a type that Bacon lacks, blaming `where`. A reference counts as a pointer.
    [[nodiscard]] const DataType& of(clang::QualType type, Location where);
    [[nodiscard]] const clang::CXXRecordDecl* record_of(const DataType& type) const;

    /// Each scalar of a plain value, if C++ calls it a constant. It then has no overflow and no
    /// long shift, so Clang's arithmetic is Bacon's.
    [[nodiscard]] Default constant(const clang::Expr& value, const DataType& type) const;
    /// The same for a default that the host will see, which may also read any `const` variable.
    [[nodiscard]] Default host_default(const clang::Expr* value, const DataType& type) const;

  private:
    [[nodiscard]] Default evaluate(const clang::Expr& value, const DataType& type,
                                   unsigned excused) const;
    [[nodiscard]] DataType describe(clang::QualType type, Location where);
    [[nodiscard]] DataType array(const clang::ArrayType& array, Location where);
    [[nodiscard]] DataType enumeration(const clang::EnumDecl& declaration, Location where);
    [[nodiscard]] DataType record(const clang::CXXRecordDecl& declaration, Location where);
    [[nodiscard]] DataType handle(const clang::CXXRecordDecl& declaration, Location where);
    void lay_out(DataType& type, const clang::CXXRecordDecl& declaration, Location where);
    void name(DataType& type, const clang::TagDecl& declaration, Location where);
    [[nodiscard]] std::string host_name(const clang::TagDecl& declaration, Location where);
    [[nodiscard]] const DataType& element(clang::QualType type, Location where);

    const syntax::Program& program;
    Diagnostics& diagnostics;
    bool has_slices; ///< If so, handles have room for them.
    std::map<const clang::Type*, DataType> known;
};

} // namespace bacon::frontend
