// Describes a host type at run time, so that one reader serves every array and every struct.
// A generated header adds a `Description` for each of its structs and enums.
#pragma once

#include <Bacon/Image.hh>
#include <Bacon/detail/Half.hh>

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

enum class Scalar { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, f16 };

inline const char* name_of(Scalar scalar) {
    constexpr const char* names[] = {"bool", "char", "uchar", "short", "ushort", "int",
                                     "uint", "long", "ulong", "float", "double", "half"};
    return names[static_cast<int>(scalar)];
}

template <class T>
constexpr Scalar scalar_of() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                  "only numbers, vectors, arrays, and the types of a generated header are known");
    if (std::is_same_v<T, bool>) return Scalar::boolean;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Scalar::f32 : Scalar::f64;
    const int doublings = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<Scalar>(static_cast<int>(Scalar::i8) + 2 * doublings +
                               std::is_unsigned_v<T>);
}

template <>
constexpr Scalar scalar_of<Half>() {
    return Scalar::f16;
}

/// Slowest first; an array uses as many as its rank.
using ArrayExtents = std::array<int, 4>;

struct TypeInfo {
    /// An `asset` only comes from a file, and reads that itself.
    enum class Kind { number, enumeration, structure, c_array, array, mesh, asset };

    struct Field {
        const char* name;
        const TypeInfo* type;
        std::function<void*(void* owner)> locate;
    };
    struct Enumerator {
        const char* name;
        std::int64_t value;
    };

    Kind kind = Kind::number;
    std::string name; ///< As a kernel spells it: `Array2D<float3>`.
    std::size_t bytes = 0;
    std::function<std::shared_ptr<void>()> make; ///< An object with its default initialisers.

    Scalar scalar = Scalar::i32; ///< Of a number, or underlying an enum.
    int width = 1;               ///< Of a number: more than 1 for a vector.
    std::vector<Field> fields;
    std::vector<Enumerator> enumerators;

    const TypeInfo* element = nullptr; ///< Of an array or a C array.
    int length = 0;                    ///< Of a C array.
    int rank = 0;                      ///< Of an array, as are the functions below.
    std::function<ArrayExtents(const void* array)> extents;
    std::function<const std::byte*(const void* array)> elements;
    /// Gives the array new elements, with their default initialisers, and returns them.
    std::function<std::byte*(void* array, const ArrayExtents& extents)> resize;

    void (*load)(void* asset, const std::string& path) = nullptr;
};

// What follows is instantiated for each type and field. To compile quickly it has no lambdas, and
// every type shares one kind of `shared_ptr`.

template <class T>
void destroy(void* object) {
    delete static_cast<T*>(object);
}

/// Takes an object from `new`.
template <class T>
std::shared_ptr<void> adopt(T* object) {
    return {static_cast<void*>(object), destroy<T>};
}

template <class T>
std::shared_ptr<void> make_default() {
    struct Holder {
        T object{};
    };
    return adopt(new Holder());
}

template <class T>
TypeInfo basic_type(TypeInfo::Kind kind, std::string name) {
    TypeInfo type;
    type.kind = kind;
    type.name = std::move(name);
    type.bytes = sizeof(T);
    type.make = make_default<T>;
    return type;
}

template <class T>
void load_asset(void* asset, const std::string& path) {
    *static_cast<T*>(asset) = T::load(path);
}

template <class T>
TypeInfo asset(const char* name) {
    TypeInfo type = basic_type<T>(TypeInfo::Kind::asset, name);
    type.load = load_asset<T>;
    return type;
}

/// Unless specialised, of a scalar or a vector.
template <class T>
struct Description {
    static TypeInfo make() {
        constexpr Scalar scalar = scalar_of<typename Components<T>::Scalar>();
        constexpr int width = Components<T>::count;
        TypeInfo type = basic_type<T>(TypeInfo::Kind::number, name_of(scalar));
        if (width > 1) type.name += std::to_string(width);
        type.scalar = scalar;
        type.width = width;
        return type;
    }
};

/// Never destroyed, so that a static object's destructor may still save.
template <class T>
const TypeInfo& type_of() {
    static const TypeInfo* const type = new TypeInfo(Description<std::remove_cv_t<T>>::make());
    return *type;
}

template <class Pointer>
struct Member;
template <class Class, class T>
struct Member<T Class::*> {
    using Owner = Class;
    using Type = T;
};

template <auto member>
void* locate(void* owner) {
    const void* place = &(static_cast<typename Member<decltype(member)>::Owner*>(owner)->*member);
    return const_cast<void*>(place);
}

template <auto member>
TypeInfo::Field field(const char* name) {
    return {name, &type_of<typename Member<decltype(member)>::Type>(), locate<member>};
}

template <class T>
TypeInfo structure(const char* name, std::initializer_list<TypeInfo::Field> fields) {
    TypeInfo type = basic_type<T>(TypeInfo::Kind::structure, name);
    type.fields = fields;
    return type;
}

template <class T>
TypeInfo enumeration(const char* name, std::initializer_list<TypeInfo::Enumerator> enumerators) {
    TypeInfo type = basic_type<T>(TypeInfo::Kind::enumeration, name);
    type.scalar = scalar_of<std::underlying_type_t<T>>();
    type.enumerators = enumerators;
    return type;
}

template <class T, std::size_t length>
struct Description<T[length]> {
    static TypeInfo make() {
        TypeInfo type = basic_type<T[length]>(TypeInfo::Kind::c_array, type_of<T>().name);
        const std::size_t inner_extents =
            std::is_array_v<T> ? type.name.find('[') : type.name.size();
        type.name.insert(inner_extents, "[" + std::to_string(length) + "]");
        type.element = &type_of<T>();
        type.length = length;
        return type;
    }
};

template <class A>
struct ArrayDescription {
    using T = typename A::value_type;
    static constexpr int rank = rank_of<A>;

    static ArrayExtents extents(const void* erased) {
        const A& array = *static_cast<const A*>(erased);
        if constexpr (rank == 4) return {array.batch(), array.deep(), array.rows(), array.cols()};
        if constexpr (rank == 3) return {array.deep(), array.rows(), array.cols()};
        if constexpr (rank == 2) return {array.rows(), array.cols()};
        return {array.cols()};
    }

    static const std::byte* elements(const void* array) {
        return reinterpret_cast<const std::byte*>(static_cast<const A*>(array)->ptr());
    }

    static std::byte* resize(void* erased, const ArrayExtents& extents) {
        A& array = *static_cast<A*>(erased);
        if constexpr (rank == 4) array = A(extents[0], extents[1], extents[2], extents[3]);
        if constexpr (rank == 3) array = A(extents[0], extents[1], extents[2]);
        if constexpr (rank == 2) array = A(extents[0], extents[1]);
        if constexpr (rank == 1) array = A(extents[0]);
        if constexpr (!std::is_trivially_default_constructible_v<T>) array.fill(T{});
        return reinterpret_cast<std::byte*>(array.ptr());
    }

    static TypeInfo make() {
        const bool image = std::is_same_v<A, Image2D<T>> || std::is_same_v<A, Image3D<T>>;
        std::string name = image ? "Image" : "Array";
        if (rank > 1) name += std::to_string(rank) + "D";
        TypeInfo type = basic_type<A>(TypeInfo::Kind::array, name + "<" + type_of<T>().name + ">");
        type.element = &type_of<T>();
        type.rank = rank;
        type.extents = extents;
        type.elements = elements;
        type.resize = resize;
        return type;
    }
};

template <class T>
struct Description<Array<T>> : ArrayDescription<Array<T>> {};
template <class T>
struct Description<Array2D<T>> : ArrayDescription<Array2D<T>> {};
template <class T>
struct Description<Array3D<T>> : ArrayDescription<Array3D<T>> {};
template <class T>
struct Description<Array4D<T>> : ArrayDescription<Array4D<T>> {};
template <class T>
struct Description<Image2D<T>> : ArrayDescription<Image2D<T>> {};
template <class T>
struct Description<Image3D<T>> : ArrayDescription<Image3D<T>> {};
template <class Base>
struct Description<Slice<Base>> : ArrayDescription<Base> {};

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
