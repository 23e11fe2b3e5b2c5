// A *packet* is a variable that the lanes of a vector share, by a `share` op. Its *loop* is the
// outermost one, after that op, that reaches it. The loop does all lanes' work when it first runs,
// and writes each of its own variables before it reads it.
#pragma once

#include "ir/walk.hh"

namespace bacon::analysis {

/// In a packet's loop, a vector of this width has a component for each lane, however many there
/// are.
constexpr int width_of_packets = 16;

/// The packet that the op reaches, but does not share itself; or else none. A loop that has one is
/// that packet's loop, or is inside it.
[[nodiscard]] ir::MemoryId packet_of(const ir::Symbols& symbols, const ir::Op& op);

} // namespace bacon::analysis
