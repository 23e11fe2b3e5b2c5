// Between literals and the objects that kernels take and return.
#pragma once

#include "literal.hh"

#include <Bacon/detail/TypeInfo.hh>

namespace runner {

/// Throws if `literal` is no value of `type`. A struct's omitted fields are left as they are.
void store(const Literal& literal, const Bacon::detail::TypeInfo& type, void* object);

/// Equal values give equal words.
[[nodiscard]] Literal literal_of(const Bacon::detail::TypeInfo& type, void* object);

} // namespace runner
