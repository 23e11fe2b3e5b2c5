#pragma once

namespace llvm {
class Module;
}

namespace bacon::machine {

/// Keeps x86's back end from making one instruction of a load, an operation and a store, where the
/// address has just come out of a vector. Zen 4 takes six times as long over a run of those.
void split_updates(llvm::Module& module);

} // namespace bacon::machine
