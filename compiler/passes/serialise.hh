#pragma once

#include "ir/builder.hh"

namespace bacon::passes {

/// Turns the launch into loops on the host, in serial order: the oracle.
void serialise(ir::Kernel& kernel);

/// What an `atomic` does when nobody else can interfere. Gives the old value.
[[nodiscard]] ir::Value unshared_atomic(ir::Builder& builder, const ir::Op& atomic);

} // namespace bacon::passes
