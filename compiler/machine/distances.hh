#pragma once

namespace llvm {
class Module;
}

namespace bacon::machine {

/// Where the distances between two vectors of bytes are only added up, has x86's one instruction
/// for that do it. Each lane then holds something else, but their sum is the same.
void sum_distances(llvm::Module& module);

} // namespace bacon::machine
