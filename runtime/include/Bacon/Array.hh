// Arrays that the host and the device share. A copy is another handle to the same elements.
#pragma once

#include <Bacon/Error.hh>
#include <Bacon/detail/ArrayBase.hh>
#include <Bacon/detail/Legacy.hh>
#include <Bacon/detail/Text.hh>
#include <Bacon/detail/Vector.hh>

#include <cstdlib>
#include <cstring>
#include <ctime>
#include <iostream>
#include <vector>

namespace cl {
class Buffer;
}

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

/// An array that shares another's elements. Unlike others, a temporary one cannot be assigned to,
/// since `a.slice(0) = b` would copy nothing.
template <class Base>
struct Slice : Base {
    Slice() = default;
    explicit Slice(const Base& array) : Base(array) {}
    Slice(const Slice&) = default;
    Slice& operator=(const Slice&) & = default;
    template <class Other, class = std::enable_if_t<std::is_convertible_v<Other, Base>>>
    Slice& operator=(const Other& array) & {
        Base::operator=(array);
        return *this;
    }
};

} // namespace detail

template <class T>
class Array : public detail::ArrayBase {
  public:
    using value_type = T;

    Array() : ArrayBase(sizeof(T)) {
        static_assert(std::is_trivially_copyable_v<T>, "a device must be able to copy an element");
    }
    explicit Array(detail::Extent size) : Array() { allocate({size.value}); }
    Array(detail::Extent size, const std::vector<T>& values) : Array(size) { assign(values); }
    explicit Array(const std::vector<T>& values) : Array(values.size(), values) {}

    /// Borrows `memory`, which must outlive every use of the array and of its copies.
    [[nodiscard]] static Array view(T* memory, detail::Extent size) {
        return borrowing<Array>(memory, {size.value});
    }
    [[nodiscard]] Array clone() const { return cloned(*this); }
    /// All of the elements in a row. It shares them, as a slice does.
    [[nodiscard]] detail::Slice<Array> flat() const {
        detail::Slice<Array> all;
        all.become_flat(*this);
        return all;
    }
    void reallocate(detail::Extent size) { allocate({size.value}); }

    [[nodiscard]] int cols() const { return static_cast<int>(size()); }
    [[nodiscard]] T get(std::int64_t index) const { return load(offset(index)); }
    void set(std::int64_t index, const T& value) { store(offset(index), value); }

    /// Valid until the next call that takes the array.
    [[nodiscard]] T* ptr() { return static_cast<T*>(writable()); }
    [[nodiscard]] const T* ptr() const { return static_cast<const T*>(readable()); }
    [[nodiscard]] T* begin() { return ptr(); }
    [[nodiscard]] T* end() { return ptr() + size(); }
    [[nodiscard]] const T* begin() const { return ptr(); }
    [[nodiscard]] const T* end() const { return ptr() + size(); }

    void fill(T value) {
        for (T& element : *this) element = value;
    }
    /// With whole numbers from 0 to 99.
    void fill_random() {
        using Parts = detail::Components<T>;
        for (T& element : *this)
            for (int i = 0; i < Parts::count; ++i)
                Parts::at(element, i) = static_cast<typename Parts::Scalar>(::random() % 100);
    }
    static void init_random() { ::srandom(static_cast<unsigned>(std::time(nullptr))); }

    void read(std::istream* in) { read_text(*in, 1); }
    void write(std::ostream* out) const { write_text(*out, 1); }
    void read_items(std::istream* in) {
        T* elements = ptr();
        for (std::size_t i = 0; i < size(); ++i) detail::read_element(*in, elements[i], i);
    }
    void write_items(std::ostream* out) const { write_rows(*out, 1); }

    [[nodiscard]] cl::Buffer data() const; ///< Defined by <Bacon/OpenCL.hh>.

  private:
    friend Array2D<T>;
    friend Array3D<T>;
    friend detail::Array4D<T>;

    template <class Derived>
    static Derived borrowing(T* memory, detail::Indices extents) {
        Derived array;
        array.borrow(memory, extents);
        return array;
    }

    template <class Derived>
    static Derived cloned(Derived array) {
        array.unshare();
        return array;
    }

    template <class Lower>
    [[nodiscard]] detail::Slice<Lower> sliced(std::int64_t index) const {
        detail::Slice<Lower> slice;
        slice.become_slice(*this, detail::rank_of<Lower> + 1, index);
        return slice;
    }

    void assign(const std::vector<T>& values) {
        require_count(values.size());
        T* element = ptr();
        for (const auto& value : values) *element++ = value;
    }

    // By bytes, since borrowed memory may be less aligned than a vector.
    [[nodiscard]] T load(std::size_t position) const {
        T value;
        std::memcpy(&value, static_cast<const char*>(readable()) + position * sizeof(T), sizeof(T));
        return value;
    }
    void store(std::size_t position, const T& value) {
        std::memcpy(static_cast<char*>(writable()) + position * sizeof(T), &value, sizeof(T));
    }

    void read_text(std::istream& in, int dimensions) {
        std::int64_t extents[4] = {};
        for (int i = 0; i < dimensions; ++i)
            extents[i] = detail::read_number<std::int64_t>(in, "extent", i);
        Array fresh;
        if (dimensions == 1) fresh.allocate({extents[0]});
        if (dimensions == 2) fresh.allocate({extents[0], extents[1]});
        if (dimensions == 3) fresh.allocate({extents[0], extents[1], extents[2]});
        if (dimensions == 4) fresh.allocate({extents[0], extents[1], extents[2], extents[3]});
        fresh.read_items(&in);
        *this = fresh;
    }

    void write_text(std::ostream& out, int dimensions) const {
        for (int i = 0; i < dimensions; ++i)
            out << std::to_string(extent(dimensions, i)) << (i + 1 < dimensions ? ' ' : '\n');
        write_rows(out, dimensions);
    }

    void write_rows(std::ostream& out, int dimensions) const {
        const std::int64_t slices = dimensions >= 3 ? extent(3, 0) : 1;
        const std::int64_t rows = dimensions >= 2 ? extent(dimensions, dimensions - 2) : 1;
        const std::int64_t cols = extent(dimensions, dimensions - 1);
        std::size_t position = 0;
        for (std::int64_t slice = 0; slice < slices; ++slice) {
            for (std::int64_t row = 0; row < rows; ++row) {
                for (std::int64_t col = 0; col < cols; ++col) {
                    detail::write_element(out, load(position++));
                    out << ' ';
                }
                out << '\n';
            }
            if (dimensions >= 3) out << '\n';
        }
    }
};

template <class T>
class Array2D : public Array<T> {
  public:
    Array2D() = default;
    Array2D(detail::Extent rows, detail::Extent cols) { this->allocate({rows.value, cols.value}); }
    Array2D(detail::Extent rows, detail::Extent cols, const std::vector<T>& values)
        : Array2D(rows, cols) {
        this->assign(values);
    }

    [[nodiscard]] static Array2D view(T* memory, detail::Extent rows, detail::Extent cols) {
        return Array<T>::template borrowing<Array2D>(memory, {rows.value, cols.value});
    }
    [[nodiscard]] Array2D clone() const { return this->cloned(*this); }
    /// One row, which shares this array's elements.
    [[nodiscard]] detail::Slice<Array<T>> slice(std::int64_t row) const {
        return this->template sliced<Array<T>>(row);
    }

    [[nodiscard]] int rows() const { return static_cast<int>(this->extent(2, 0)); }
    [[nodiscard]] int cols() const { return static_cast<int>(this->extent(2, 1)); }

    using Array<T>::get;
    using Array<T>::set;
    [[nodiscard]] T get(std::int64_t row, std::int64_t col) const {
        return this->load(this->offset(row, col));
    }
    void set(std::int64_t row, std::int64_t col, const T& value) {
        this->store(this->offset(row, col), value);
    }

    void fill_identity_matrix() {
        this->fill(T(0));
        for (int i = 0; i < rows() && i < cols(); ++i) set(i, i, T(1));
    }

    void read(std::istream* in) { this->read_text(*in, 2); }
    void write(std::ostream* out) const { this->write_text(*out, 2); }
    void write_items(std::ostream* out) const { this->write_rows(*out, 2); }
};

template <class T>
class Array3D : public Array<T> {
  public:
    Array3D() = default;
    Array3D(detail::Extent deep, detail::Extent rows, detail::Extent cols) {
        this->allocate({deep.value, rows.value, cols.value});
    }
    Array3D(detail::Extent deep, detail::Extent rows, detail::Extent cols,
            const std::vector<T>& values)
        : Array3D(deep, rows, cols) {
        this->assign(values);
    }

    [[nodiscard]] static Array3D view(T* memory, detail::Extent deep, detail::Extent rows,
                                      detail::Extent cols) {
        return Array<T>::template borrowing<Array3D>(memory, {deep.value, rows.value, cols.value});
    }
    [[nodiscard]] Array3D clone() const { return this->cloned(*this); }
    [[nodiscard]] detail::Slice<Array2D<T>> slice(std::int64_t dep) const {
        return this->template sliced<Array2D<T>>(dep);
    }

    [[nodiscard]] int deep() const { return static_cast<int>(this->extent(3, 0)); }
    [[nodiscard]] int rows() const { return static_cast<int>(this->extent(3, 1)); }
    [[nodiscard]] int cols() const { return static_cast<int>(this->extent(3, 2)); }

    using Array<T>::get;
    using Array<T>::set;
    [[nodiscard]] T get(std::int64_t dep, std::int64_t row, std::int64_t col) const {
        return this->load(this->offset(dep, row, col));
    }
    void set(std::int64_t dep, std::int64_t row, std::int64_t col, const T& value) {
        this->store(this->offset(dep, row, col), value);
    }

    void read(std::istream* in) { this->read_text(*in, 3); }
    void write(std::ostream* out) const { this->write_text(*out, 3); }
    void write_items(std::ostream* out) const { this->write_rows(*out, 3); }
};

template <class T>
bool operator==(const Array<T>& a, const Array<T>& b) {
    if (a.size() != b.size()) return false;
    for (std::size_t i = 0; i < a.size(); ++i)
        if (!(a.get(i) == b.get(i))) return false;
    return true;
}

template <class T>
bool operator==(const Array2D<T>& a, const Array2D<T>& b) {
    return a.rows() == b.rows() && a.cols() == b.cols() &&
           static_cast<const Array<T>&>(a) == static_cast<const Array<T>&>(b);
}

template <class T>
bool operator==(const Array3D<T>& a, const Array3D<T>& b) {
    return a.deep() == b.deep() && a.rows() == b.rows() && a.cols() == b.cols() &&
           static_cast<const Array<T>&>(a) == static_cast<const Array<T>&>(b);
}

// C++17 does not derive these.
template <class T>
bool operator!=(const Array<T>& a, const Array<T>& b) {
    return !(a == b);
}
template <class T>
bool operator!=(const Array2D<T>& a, const Array2D<T>& b) {
    return !(a == b);
}
template <class T>
bool operator!=(const Array3D<T>& a, const Array3D<T>& b) {
    return !(a == b);
}

/// As `==`, and prints the first difference.
template <class T>
bool array_equals_debug(const Array2D<T>& a, const Array2D<T>& b) {
    if (a.rows() != b.rows() || a.cols() != b.cols()) {
        std::cout << a.rows() << " x " << a.cols() << " != " << b.rows() << " x " << b.cols()
                  << '\n';
        return false;
    }
    for (int row = 0; row < a.rows(); ++row) {
        for (int col = 0; col < a.cols(); ++col) {
            if (a.get(row, col) == b.get(row, col)) continue;
            std::cout << +a.get(row, col) << " != " << +b.get(row, col) << "\n at " << row << ' '
                      << col << '\n';
            return false;
        }
    }
    return true;
}

template <class T>
void array_fill(Array<T>& array, const typename Array<T>::value_type& value) {
    array.fill(value);
}

} // namespace BACON_ABI
} // namespace Bacon
