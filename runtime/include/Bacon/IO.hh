// Arrays, pictures and structs to and from files. The extension picks the format.
#pragma once

#include <Bacon/detail/TypeInfo.hh>

#include <iosfwd>
#include <string>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {

void load_file(const TypeInfo& type, void* object, const std::string& path);
void save_file(const TypeInfo& type, const void* object, const std::string& path);

/// Throws what `save_file` would about the format or the folder, before the work is done.
void check_savable(const TypeInfo& type, const std::string& path);
/// An argument of `bacon run`: a number, `1,2,3`, an enumerator, or the path of a file.
void parse_value(const TypeInfo& type, void* object, const std::string& text);
/// Numbers in the text format, and anything else as JSON.
void print_value(const TypeInfo& type, const void* object, std::ostream& out);

} // namespace detail

/// Reads an array from .npy, .npz, .csv, .tsv, .txt or a picture's file, or a kernel's struct from
/// .json or .npz.
/// Throws a `Bacon::Error` that names the file, the line if there is one, and the cause.
template <class T>
[[nodiscard]] T load(const std::string& path) {
    T object{};
    detail::load_file(detail::type_of<T>(), &object, path);
    return object;
}

/// Writes any of the formats that `load` reads. If it throws, the old file is as it was.
template <class T>
void save(const T& object, const std::string& path) {
    detail::save_file(detail::type_of<T>(), &object, path);
}

} // namespace BACON_ABI
} // namespace Bacon
