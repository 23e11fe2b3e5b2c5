// What a C++ host sees of a .bc file: the kernels' signatures and the types in them.
#pragma once

#include "ir/type.hh"

#include <vector>

namespace bacon::ir {

struct HostType {
    enum class Kind { nothing, number, declared, c_array, container };
    Kind kind = Kind::nothing;
    Type number;                   ///< number: a scalar or a vector.
    int declaration = 0;           ///< declared: an index into `Module::declarations`.
    std::vector<HostType> element; ///< c_array, container: exactly one.
    int length = 0;                ///< c_array.
    int rank = 0;                  ///< container.
    bool image = false;            ///< container: `Image2D` or `Image3D`.
    bool is_half = false;          ///< number: the `ushort` holds the bits of a `half`.
};

/// A field of a struct, or a parameter of a kernel.
struct Field {
    std::string name;
    HostType type;
    /// The default initialiser or argument: each scalar inside, in order. Empty if there is none.
    std::vector<Constant> initial;
    int offset = 0; ///< In a struct that holds no container.
    bool written =
        false; ///< A parameter with a container that the kernel writes. The driver sets it.
};

struct Enumerator {
    std::string name;
    Constant value;
};

/// A struct or an enum. Each comes after those that it uses.
struct Declaration {
    enum class Kind { structure, enumeration, scoped_enumeration };
    enum class Origin { main_file, included_file, library };
    Kind kind = Kind::structure;
    Origin origin = Origin::main_file;
    std::string name;                    ///< An identifier.
    std::vector<std::string> namespaces; ///< Outermost first.
    std::vector<HostType> arguments;     ///< Of a library template, as in `Bvh<Sphere>`.
    std::vector<Field> fields;
    std::vector<Enumerator> enumerators;
    Scalar underlying = Scalar::i32;
    bool holds_containers = false; ///< If so, its layout on the host is C++'s own affair.
    int bytes = 0;
    int alignment = 1;
};

struct Signature {
    std::vector<Field> parameters;
    HostType result;
};

} // namespace bacon::ir
