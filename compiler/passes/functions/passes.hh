// The pass that keeps a work-item's code small, by making functions of its large loops.
#pragma once

#include "ir/ir.hh"
#include "messages/notes.hh"

namespace bacon::passes {

struct FunctionSettings {
    int lanes = 1;
    int smallest_loop = 150; ///< In ops. The call of a smaller would be a noticeable part of it.
};

/// Puts each large loop that runs one lane at a time, or that has copies, in a `function` op.
/// Requires: no pass follows, since it might treat the copies of a function differently.
void make_functions(ir::Symbols& symbols, ir::Function& work_item, FunctionSettings settings,
                    Notes& notes);

} // namespace bacon::passes
