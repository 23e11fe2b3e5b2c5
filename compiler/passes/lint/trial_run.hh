// Runs a few instances of a kernel inside the compiler, with made-up sizes and parameters, to see
// which elements they touch. What arrays hold is unknown, and code that depends on it is passed
// over, so each access that is shown would be made whatever the data.
#pragma once

#include "ir/ir.hh"

#include <functional>

namespace bacon::passes {

/// How the integer parameters and the arrays' extents are made up.
enum class Inputs {
    rising,    ///< Small powers of two, and all extents equal.
    falling,   ///< The same, in the other order.
    far_apart, ///< Larger than any extent, and the extents differ too.
};

/// A load or a store, as one instance makes it.
struct Touch {
    const ir::Op* op = nullptr;
    std::optional<std::int64_t> byte; ///< Unless it is unknown, or outside the array.
    int instance = 0;
    int group = 0;    ///< Without `@group`, each instance has its own.
    int barriers = 0; ///< How many the instance has passed.
    int rounds = 0;   ///< How often it has gone round loops that hold a barrier.
};

/// Shows each of the launch's accesses to global or local memory, one instance after another. Its
/// work is bounded.
void trial_run(const ir::Kernel& kernel, const ir::Op& launch, Inputs inputs,
               const std::function<void(const Touch&)>& show);

} // namespace bacon::passes
