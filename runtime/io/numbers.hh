// Numbers whose type is known only at run time. Nothing here depends on the locale.
#pragma once

#include "io/problem.hh"

#include <Bacon/detail/TypeInfo.hh>

#include <span>
#include <string>
#include <string_view>

namespace Bacon::inline BACON_ABI::detail {

/// Holds every value of every `Scalar` exactly.
using AnyNumber = long double;

enum class Digits { exact, six };

[[nodiscard]] std::size_t bytes_of(Scalar scalar);
/// Of a dense array.
[[nodiscard]] std::size_t bytes_of(std::span<const int> extents, const TypeInfo& element);

[[nodiscard]] AnyNumber value_of(const TypeInfo::Enumerator& enumerator, const TypeInfo& type);

/// Whether `text` is a decimal number, `nan` or `inf`, with nothing around it.
[[nodiscard]] bool is_number(std::string_view text);

/// Also says why, where the text looks like a number to a person.
[[nodiscard]] Problem not_a_number(std::string_view text);

/// Throws a `Problem` if `text` is no number, or one that `scalar` cannot hold.
void parse_number(std::string_view text, Scalar scalar, void* into);

/// A bool is written as 0 or 1.
void append_number(std::string& text, Scalar scalar, const void* number,
                   Digits digits = Digits::exact);

void widen(Scalar scalar, const std::byte* from, std::span<AnyNumber> into);
/// Throws a `Problem` for a value that `scalar` cannot hold. Rounding to a float is not one.
void narrow(std::span<const AnyNumber> from, Scalar scalar, std::byte* into);

} // namespace Bacon::inline BACON_ABI::detail
