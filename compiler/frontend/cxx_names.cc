#include "frontend/cxx_names.hh"

#include <algorithm>
#include <cctype>
#include <string>

namespace bacon::frontend {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t"
    " char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq ";

constexpr std::string_view macros =
    " BIG_ENDIAN BUFSIZ BYTE_ORDER EDOM EOF ERANGE EXIT_FAILURE EXIT_SUCCESS INFINITY INT_MAX"
    " INT_MIN LITTLE_ENDIAN NAN NULL RAND_MAX assert errno linux offsetof unix ";

bool is_identifier(std::string_view name) {
    // Bytes above ASCII are parts of letters that the lexer has accepted.
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == '_' || c > 127; };
    return !name.empty() && !std::isdigit(static_cast<unsigned char>(name.front())) &&
           std::ranges::all_of(name, is_letter);
}

} // namespace

bool cxx_can_carry(std::string_view name) {
    const std::string word = " " + std::string(name) + " ";
    return is_identifier(name) && keywords.find(word) == std::string_view::npos &&
           macros.find(word) == std::string_view::npos;
}

} // namespace bacon::frontend
