#pragma once

#include <Bacon/detail/Version.hh>

#include <cfenv>

namespace Bacon::inline BACON_ABI::detail {

/// While one lives, its thread rounds to nearest, keeps denormals and traps on nothing. Threads
/// that start meanwhile inherit that.
class DefaultFloatMode {
  public:
    DefaultFloatMode() {
        fegetmode(&hosts);
        fesetmode(FE_DFL_MODE);
    }
    ~DefaultFloatMode() {
        // The x87 unit would otherwise trap later, on an exception that SETUP raised.
        if (traps != 0) feclearexcept(traps);
        fesetmode(&hosts);
    }
    DefaultFloatMode(const DefaultFloatMode&) = delete;
    DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

  private:
    int traps = fegetexcept();
    femode_t hosts{};
};

} // namespace Bacon::inline BACON_ABI::detail
