// Ways to move scalars between vectors, in steps that a processor has instructions for.
#pragma once

#include "ir/builder.hh"

namespace bacon::passes {

/// The components at these positions of the vectors in a row. -1 stands for any value.
[[nodiscard]] ir::Value pick(ir::Builder& builder, const ir::Values& vectors,
                             const std::vector<int>& positions);

/// Given 16 bytes for each lane, gives a vector of lanes for each of their scalars.
[[nodiscard]] ir::Values columns_of(ir::Builder& builder, const ir::Values& rows);
/// The reverse.
[[nodiscard]] ir::Values rows_of(ir::Builder& builder, const ir::Values& columns);

} // namespace bacon::passes
