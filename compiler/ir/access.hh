// Arithmetic on addresses, and accesses made of other accesses.
#pragma once

#include "ir/builder.hh"

#include <array>

namespace bacon::ir {

/// The address `bytes` further on.
[[nodiscard]] Address displaced(Builder& builder, Address address, std::int64_t bytes);

/// The `long` that an address comes to.
[[nodiscard]] Value byte_offset(Builder& builder, const Address& address);

/// Whether two accesses are written to touch the same bytes, as the same type.
[[nodiscard]] bool is_same_element(const Symbols& symbols, const Op& a, const Op& b);

/// Whether two loads or stores touch different bytes of an element, whichever elements those are.
[[nodiscard]] bool are_other_fields(const Symbols& symbols, const Op& a, const Op& b);

/// What an `atomic` does when nobody else can interfere. Gives the old value.
[[nodiscard]] Value unshared_atomic(Builder& builder, const Op& atomic);

/// Has the device record a `fault` op, as one of the instance at `position`. It ends nothing.
void record_fault(Builder& builder, const Op& fault, const std::array<Value, 3>& position);

/// The atomic that applies an arithmetic opcode, if there is one.
[[nodiscard]] std::optional<Atomic> atomic_for(Opcode code);

} // namespace bacon::ir
