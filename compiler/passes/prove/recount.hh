// Changes to a loop's counter. Other uses of its test must see the same values as before.
#pragma once

#include "analysis/loops.hh"
#include "ir/builder.hh"

namespace bacon::passes {

/// Has the loop go on while `low < high`.
void set_test(ir::Op& loop, std::size_t guard, ir::Value low, ir::Value high);

/// Has the loop count its trips from zero, and compute its old counter from that.
void count_from_zero(ir::Builder& builder, ir::Op& loop, const analysis::CountedLoop& counting,
                     ir::Value trips);

} // namespace bacon::passes
