#pragma once

namespace llvm {
class Module;
}

namespace bacon::machine {

/// OpenCL C holds a mask as a vector of integers, and LLVM keeps it so from one block to the next.
/// This makes each a vector of bits, for a processor that has registers for those.
void narrow_masks(llvm::Module& module);

} // namespace bacon::machine
