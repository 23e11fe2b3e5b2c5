// The C++ types that stand for a module's types on the host.
#pragma once

#include "ir/ir.hh"

#include <set>
#include <span>

namespace bacon::emit {

/// Each struct or enum is defined inside a holder that is named after a hash of its definition, and
/// a class only has aliases. So one from an included file is the same type in every class, unless a
/// macro has made it differ.
class HostTypes {
  public:
    HostTypes(std::span<const ir::Declaration> declarations, const std::string& class_name);

    /// The definitions, with their asserted layouts and their descriptions for the runtime.
    [[nodiscard]] const std::string& definitions() const { return defined; }
    /// The members that make `S` into `Foo::S`. No name in `taken` is used.
    [[nodiscard]] std::string aliases(std::set<std::string> taken) const;

    [[nodiscard]] std::string spelling(const ir::HostType& type) const;
    [[nodiscard]] std::string declarator(const ir::HostType& type, const std::string& name) const;
    /// ` = value`, or nothing where `field` has no default.
    [[nodiscard]] std::string initialiser(const ir::Field& field) const;

  private:
    using Scalars = std::span<const ir::Constant>;
    using Indices = std::vector<int>;

    void define(const ir::Declaration& declaration, const std::string& class_name);
    [[nodiscard]] std::string struct_body(const ir::Declaration& declaration) const;
    [[nodiscard]] std::string alias(int index, std::set<std::string>& taken) const;
    [[nodiscard]] std::string scopes(const Indices& indices, std::size_t depth,
                                     std::set<std::string>& taken) const;
    [[nodiscard]] std::string value(const ir::HostType& type, Scalars& rest) const;

    std::span<const ir::Declaration> declarations;
    std::vector<std::string> names; ///< The qualified C++ name of each declaration.
    std::string defined;
};

/// `Mesh`, `Scene` and the library's other types that hold arrays, which the runtime defines.
[[nodiscard]] bool is_runtime_class(const ir::Declaration& declaration);

/// The front end adds this kernel for a declaration of a `Bvh<T>`, to give the bounds of its
/// shapes.
[[nodiscard]] std::string measuring_kernel(int declaration);

/// `Array`, `Image2D` or the like.
[[nodiscard]] std::string container_name(const ir::HostType& container);

/// An `#include` for each header that has one of the library's types among these. A host meets no
/// other of their names.
[[nodiscard]] std::string library_includes(const ir::Module& module);

} // namespace bacon::emit
