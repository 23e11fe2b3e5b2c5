#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace bacon::machine {

/// Has LLVM make an ELF object of an optimised module, whose functions name their processor.
[[nodiscard]] std::string generate_object(llvm::Module& module);

} // namespace bacon::machine
