// Elements in the text format.
#pragma once

#include <Bacon/detail/Vector.hh>

#include <cstddef>
#include <ostream>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// Reads the next word as a scalar. An error calls it `what` number `index`, counted from 0.
template <class Scalar>
[[nodiscard]] Scalar read_number(std::istream& in, const char* what, std::size_t index);

template <class T>
void read_element(std::istream& in, T& element, std::size_t index) {
    using Parts = Components<T>;
    for (int i = 0; i < Parts::count; ++i)
        Parts::at(element, i) =
            read_number<typename Parts::Scalar>(in, "value", index * Parts::count + i);
}

/// Bytes are written as numbers, and a vector as its components with spaces between.
template <class T>
void write_element(std::ostream& out, T element) {
    for (int i = 0; i < Components<T>::count; ++i)
        out << (i == 0 ? "" : " ") << +Components<T>::at(element, i);
}

template <class T, int N>
std::ostream& operator<<(std::ostream& out, const Vector<T, N>& vector) {
    write_element(out, vector);
    return out;
}

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
