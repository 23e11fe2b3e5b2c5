#include "machine/backend.hh"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

namespace bacon::machine {

std::string generate_object(llvm::Module& module) {
#if LLVM_VERSION_MAJOR >= 18
    constexpr auto object_file = llvm::CodeGenFileType::ObjectFile;
#else
    constexpr auto object_file = llvm::CGFT_ObjectFile;
#endif
    std::string error;
    const llvm::Target* target =
        llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), error);
    if (target == nullptr) throw std::runtime_error(error);
    llvm::TargetOptions options;
    options.UseInitArray = true;
    const std::unique_ptr<llvm::TargetMachine> machine(
        target->createTargetMachine(module.getTargetTriple(), "", "", options, llvm::Reloc::PIC_));

    llvm::SmallString<0> object;
    llvm::raw_svector_ostream stream(object);
    llvm::legacy::PassManager passes;
    passes.add(new llvm::TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
    machine->addPassesToEmitFile(passes, stream, nullptr, object_file, /*DisableVerify=*/true);
    passes.run(module);
    return std::string(object);
}

} // namespace bacon::machine
