// The types of the language, as lowering needs them: without Clang, and with OpenCL's layout.
#pragma once

#include "ir/ir.hh"
#include "messages/location.hh"

#include <functional>
#include <optional>

namespace bacon::frontend {

struct DataType;

/// A default initialiser or argument: each scalar inside, in order. Empty where there is none, and
/// absent where it is not a constant.
using Default = std::optional<std::vector<ir::Constant>>;

/// A field of a struct, a component of a vector, or a parameter of a kernel.
struct Member {
    std::string name;
    const DataType* type = nullptr;
    int offset = 0;
    Default initial;
    Location where;
};

/// Equal types are one object. In memory a pointer or a reference is an `int` id and a `long`
/// offset, and a container is what `Places::load` gives. A list has no form in memory.
struct DataType {
    enum class Kind { nothing, number, pointer, array, record, container, list };
    static constexpr int run_time_length = -1;

    Kind kind = Kind::nothing;
    std::string spelling; ///< For messages.
    int bytes = 0;
    int alignment = 1;

    ir::Type number;                   ///< A scalar, a vector, or what an enum is stored as.
    const DataType* element = nullptr; ///< Of a vector, an array, a container or a list.
    int length = 0;                    ///< Of a vector or an array.
    int rank = 0;                      ///< Of a container.
    bool image = false;
    bool is_half = false;      ///< Its values are its bits, as a `ushort`.
    bool is_reference = false; ///< A pointer that never changes.
    bool is_function = false;  ///< The same, whose id is minus the function's number.
    std::vector<Member> members;
    int fields = 0; ///< At any depth. An array has those of one element.

    /// Of a struct or an enum: its name, origin and enumerators.
    std::optional<ir::Declaration> declaration;
    std::vector<const DataType*> arguments; ///< Of one of the library's templates.
    Location where;

    [[nodiscard]] bool is_handle() const { return kind == Kind::container || kind == Kind::list; }
    [[nodiscard]] bool is_vector() const { return kind == Kind::number && number.is_vector(); }
    /// Whether this type, or any inside it, passes the test.
    [[nodiscard]] bool any(const std::function<bool(const DataType&)>& test) const;
    [[nodiscard]] bool holds(Kind wanted) const;
    /// Whether it is just numbers, with no pointer, container or list.
    [[nodiscard]] bool is_plain() const;
    [[nodiscard]] bool is_library_container() const; ///< A `Mesh` or a `Bvh`.
    /// The one type, but for sign, of every scalar inside, if there is one.
    [[nodiscard]] std::optional<ir::Scalar> only_scalar() const;
};

constexpr int highest_rank = 4;

/// How many `int`s stand for a container or a list. In a kernel with slices, every container is a
/// slice of four dimensions: an id, four extents, and an index for each dimension that it lacks.
[[nodiscard]] inline int values_in_handle(const DataType& type, bool has_slices) {
    return 1 + (has_slices && type.rank > 0 ? 2 * highest_rank - type.rank : type.rank);
}

/// Calls `visit` for each scalar of a plain type, in order, with its offset in bytes.
void for_each_scalar(const DataType& type, const std::function<void(int, ir::Scalar)>& visit,
                     int offset = 0);

[[nodiscard]] std::vector<int> scalar_offsets(const DataType& type);

/// The floats and doubles of a plain type, in order.
[[nodiscard]] std::vector<ir::Reals> reals_of(const DataType& type);

} // namespace bacon::frontend
