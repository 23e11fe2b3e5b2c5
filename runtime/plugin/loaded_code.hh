#pragma once

#include "support/linked_code.hh"

#include <memory>

namespace Bacon::inline BACON_ABI::detail {

/// Gives the code's root. The code is ready to run for as long as that pointer lives.
[[nodiscard]] std::shared_ptr<const void> load_code(const LinkedCode& linked);

} // namespace Bacon::inline BACON_ABI::detail
