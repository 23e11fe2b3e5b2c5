#pragma once

#include <Bacon/detail/Version.hh>

#include <cstdint>
#include <exception>
#include <string>
#include <utility>

namespace Bacon {

class Error;

inline namespace BACON_ABI {
namespace detail {
[[nodiscard]] Error located(Error error, std::string where);
[[nodiscard]] const char* status_name(int status); ///< As in "CL_INVALID_VALUE".
} // namespace detail
} // namespace BACON_ABI

/// Every failure that Bacon reports. One that is not caught prints its type's full name, so it is
/// outside the version's namespace: all versions share it, and its members must not change.
class Error : public std::exception {
  public:
    Error() : Error("BaconError: Generic Error") {}
    Error(const char* text) : message(text) {}
    Error(std::string text) : message(std::move(text)) {}
    Error(const std::string& text, std::int64_t data)
        : message(text + " (data = " + std::to_string(data) + ")") {}

    [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }
    /// The line of a kernel that faulted, as "Blur.bc:14". Empty if no line is to blame.
    [[nodiscard]] const std::string& where() const noexcept { return place; }

  private:
    friend Error detail::located(Error error, std::string where);
    std::string message;
    std::string place;
};

} // namespace Bacon
