#include "machine/object.hh"

#include <clang/Basic/Version.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <mutex>

namespace bacon::machine {
namespace {

constexpr const char* file_name = "kernel.cl";

std::vector<const char*> flags_for(const emit::CpuSource& source) {
    const emit::Processor& processor = *source.processor;
    std::vector<const char*> flags{
        "-triple", processor.triple, "-target-cpu", processor.llvm_name, "-xcl", "-cl-std=CL1.2",
        "-cl-ext=+all", "-cl-fp32-correctly-rounded-divide-sqrt", "-nostdsysteminc",
        "-nobuiltininc", "-w", "-ferror-limit", "3", "-O2", "-fno-finite-loops",
        "-discard-value-names", "-disable-llvm-verifier",
        // The code may go into a shared library, but nothing there can replace a part of it.
        "-mrelocation-model", "pic", "-pic-level", "2", "-pic-is-pie",
        // Without a folder in them, the tables are the same in every checkout.
        "-debug-info-kind=line-tables-only", "-dwarf-version=4", "-debugger-tuning=gdb",
        "-gno-column-info", "-fdebug-compilation-dir=.", file_name};
    // Among lanes it makes vectors of addresses, and then gathers that are slower than the loads.
    if (!source.has_lanes) flags.push_back("-vectorize-slp");
    if (processor.architecture == emit::Architecture::x86_64) {
        flags.insert(flags.end(), {"-tune-cpu", "generic", "-mprefer-vector-width=512",
                                   "-fcf-protection=branch"});
        for (const char* feature : processor.extensions) {
            if (feature != nullptr) flags.insert(flags.end(), {"-target-feature", feature});
        }
        // This saves a jump in each call of a maths library.
        flags.push_back("-fno-plt");
    } else {
        flags.insert(flags.end(), {"-target-feature", "+neon", "-mbranch-target-enforce"});
    }
    return flags;
}

void set_up_llvm() {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    const std::array words{"bacon",
                           // Without this table of addresses, `perf` finds no lines.
                           "-generate-arange-section",
                           // It takes every choice for one that a processor could predict.
                           "-x86-cmov-converter=false"};
    llvm::cl::ParseCommandLineOptions(words.size(), words.data());
}

void report_to(clang::DiagnosticConsumer& printer, clang::CompilerInstance& clang) {
#if CLANG_VERSION_MAJOR >= 20
    clang.createDiagnostics(*llvm::vfs::getRealFileSystem(), &printer, /*ShouldOwnClient=*/false);
#else
    clang.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
#endif
}

} // namespace

std::string compile_object(const emit::CpuSource& source) {
    static std::once_flag once;
    std::call_once(once, set_up_llvm);

    std::string log;
    llvm::raw_string_ostream log_stream(log);
    clang::TextDiagnosticPrinter printer(log_stream, new clang::DiagnosticOptions);
    llvm::SmallString<0> object;
    clang::CompilerInstance clang;
    report_to(printer, clang);
    clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), flags_for(source),
                                              clang.getDiagnostics());
    report_to(printer, clang);
    clang.setVerboseOutputStream(log_stream);
    clang.getPreprocessorOpts().addRemappedFile(
        file_name, llvm::MemoryBuffer::getMemBuffer(source.text, file_name).release());
    clang.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(object));
    clang::EmitObjAction action;
    if (!clang.ExecuteAction(action)) {
        throw std::runtime_error(
            fmt::format("Clang made no machine code of {}; with --cpu=none the kernel runs through "
                        "OpenCL\n{}",
                        source.symbol, log));
    }
    return std::string(object);
}

std::string describe_compiler(const emit::CpuSource& source) {
    return fmt::format("{} {}", clang::getClangFullVersion(), fmt::join(flags_for(source), " "));
}

} // namespace bacon::machine
