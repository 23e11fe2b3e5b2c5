// What a plugin tells the program that loads it. Each list ends with a row that is all zero.
#pragma once

#include <Bacon/detail/Host.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail::plugin {

struct TypeRow;

/// Of a struct, or a parameter.
struct FieldRow {
    const char* name;
    const TypeRow* type;
    std::size_t offset;  ///< In a `plain_struct`.
    const char* initial; ///< The bytes of each scalar of its default, if it has one.
};

struct EnumeratorRow {
    const char* name;
    std::int64_t value;
};

struct TypeRow {
    /// A `holder` is a struct with arrays in it, which the loader lays out. The last is a `Mesh` or
    /// one of its kin.
    enum Kind { number, enumeration, plain_struct, holder, c_array, array, tree, runtime_class };

    Kind kind;
    const char* name;
    const char* scope = nullptr; ///< Of a struct or an enum: its namespaces, each with `::`.
    std::size_t bytes = 0;
    const char* scalar = nullptr; ///< Of a number or an enum, by its name.
    int count = 0;                ///< A vector's width, a C array's length or an array's rank.
    const TypeRow* element = nullptr;
    const FieldRow* fields = nullptr;
    const EnumeratorRow* enumerators = nullptr;
    const char* measure = nullptr; ///< The kernel that gives the bounds of a tree's shapes.
};

/// Something that host code takes from its caller, or gives to it.
struct PartRow {
    const char* path; ///< The members that lead to it, each followed by a dot.
    int parameter;    ///< Or -1 for the result.
};

/// An array, or plain bytes.
struct Part {
    void* object;
    std::size_t bytes;

    operator ArrayBase&() const { return *static_cast<ArrayBase*>(object); }
};

/// Stands for a method's object, parameters and result.
class Caller {
  public:
    [[nodiscard]] virtual const Kernel& object() const = 0;
    [[nodiscard]] virtual Part part(int row) const = 0;
    /// May throw, to end the call.
    virtual void before_step() const = 0;

  protected:
    ~Caller() = default;
};

struct KernelRow {
    const TypeRow* arguments; ///< A holder, with the kernel's name.
    const TypeRow* result;
    bool is_public;
    // These are zero for a kernel that was not asked for.
    void (*run)(const Caller&) = nullptr;
    const PartRow* parts = nullptr;
    const PartRow* written = nullptr; ///< The arrays of its parameters that it may write.
    bool prints = false;
};

} // namespace detail::plugin

namespace detail::host {

inline const char* bytes_of(plugin::Part part) { return static_cast<const char*>(part.object); }

inline void assign(plugin::Part result, const void* bytes) {
    std::memcpy(result.object, bytes, result.bytes);
}

} // namespace detail::host
} // namespace BACON_ABI
} // namespace Bacon
