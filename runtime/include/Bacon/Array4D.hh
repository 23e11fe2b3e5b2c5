// Arrays of four dimensions.
#pragma once

#include <Bacon/Array.hh>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

// Other headers declare it too, where `using namespace Bacon` does not see it.
template <class T>
class Array4D : public Array<T> {
  public:
    Array4D() = default;
    Array4D(Extent batch, Extent deep, Extent rows, Extent cols) {
        this->allocate({batch.value, deep.value, rows.value, cols.value});
    }
    Array4D(Extent batch, Extent deep, Extent rows, Extent cols, const std::vector<T>& values)
        : Array4D(batch, deep, rows, cols) {
        this->assign(values);
    }

    [[nodiscard]] static Array4D view(T* memory, Extent batch, Extent deep, Extent rows,
                                      Extent cols) {
        return Array<T>::template borrowing<Array4D>(
            memory, {batch.value, deep.value, rows.value, cols.value});
    }

    [[nodiscard]] Array4D clone() const { return this->cloned(*this); }
    [[nodiscard]] Slice<Array3D<T>> slice(std::int64_t index) const {
        return this->template sliced<Array3D<T>>(index);
    }

    [[nodiscard]] int batch() const { return static_cast<int>(this->extent(4, 0)); }
    [[nodiscard]] int deep() const { return static_cast<int>(this->extent(4, 1)); }
    [[nodiscard]] int rows() const { return static_cast<int>(this->extent(4, 2)); }
    [[nodiscard]] int cols() const { return static_cast<int>(this->extent(4, 3)); }

    using Array<T>::get;
    using Array<T>::set;
    [[nodiscard]] T get(std::int64_t item, std::int64_t dep, std::int64_t row,
                        std::int64_t col) const {
        return this->load(this->offset(item, dep, row, col));
    }
    void set(std::int64_t item, std::int64_t dep, std::int64_t row, std::int64_t col,
             const T& value) {
        this->store(this->offset(item, dep, row, col), value);
    }

    void read(std::istream* in) { this->read_text(*in, 4); }
    void write(std::ostream* out) const { this->write_text(*out, 4); }
    void write_items(std::ostream* out) const { this->write_rows(*out, 4); }

    friend bool operator==(const Array4D& a, const Array4D& b) {
        return a.batch() == b.batch() && a.deep() == b.deep() && a.rows() == b.rows() &&
               a.cols() == b.cols() &&
               static_cast<const Array<T>&>(a) == static_cast<const Array<T>&>(b);
    }
    friend bool operator!=(const Array4D& a, const Array4D& b) { return !(a == b); }
};

} // namespace detail

using detail::Array4D;

} // namespace BACON_ABI
} // namespace Bacon
