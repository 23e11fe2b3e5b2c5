#include "machine/object.hh"

#include "machine/backend.hh"
#include "machine/distances.hh"
#include "machine/masks.hh"
#include "machine/updates.hh"

#include <clang/Basic/Version.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <mutex>

namespace bacon::machine {
namespace {

constexpr const char* file_name = "kernel.cl";

bool is_x86(const emit::Processor& processor) {
    return processor.architecture == emit::Architecture::x86_64;
}

std::vector<std::string> common_flags(const emit::Processor& processor) {
    std::vector<std::string> flags{
        "-triple", processor.triple, "-nostdsysteminc", "-nobuiltininc", "-w", "-ferror-limit", "3",
        "-O2", "-fno-finite-loops", "-discard-value-names", "-disable-llvm-verifier",
        // The code may go into a shared library, but nothing there can replace a part of it.
        "-mrelocation-model", "pic", "-pic-level", "2", "-pic-is-pie", file_name};
    if (is_x86(processor)) {
        // The last saves a jump in each call of a library.
        flags.insert(flags.end(), {"-tune-cpu", "generic", "-fcf-protection=branch", "-fno-plt"});
    } else {
        flags.insert(flags.end(), {"-target-feature", "+neon", "-mbranch-target-enforce"});
    }
    return flags;
}

void set_up_llvm() {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    const std::array words{
        "bacon",
        // Without this table of addresses, `perf` finds no lines.
        "-generate-arange-section",
        // It takes every choice for one that a processor could predict.
        "-x86-cmov-converter=false",
        // Tiles are as wide as pays already, and a short row would only be slowed.
        "-unroll-runtime=false",
        // Nor does a short row gain from a call of the library.
        "-disable-loop-idiom-memcpy"};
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

Unit kernel_unit(const emit::CpuSource& source, bool has_line_tables) {
    const emit::Processor& processor = *source.processor;
    std::vector<std::string> flags = common_flags(processor);
    flags.insert(flags.end(), {"-target-cpu", processor.llvm_name, "-xcl", "-cl-std=CL1.2",
                               "-cl-ext=+all", "-cl-fp32-correctly-rounded-divide-sqrt"});
    if (has_line_tables) {
        // Without a folder in them, the tables are the same in every checkout.
        flags.insert(flags.end(),
                     {"-debug-info-kind=line-tables-only", "-dwarf-version=4",
                      "-debugger-tuning=gdb", "-gno-column-info", "-fdebug-compilation-dir=."});
    }
    // Among lanes it makes vectors of addresses, and then gathers that are slower than the loads.
    if (!source.has_lanes) flags.emplace_back("-vectorize-slp");
    if (is_x86(processor)) {
        // Otherwise one shuffle by a table becomes a chain of simpler ones.
        flags.insert(flags.end(), {"-mprefer-vector-width=512", "-target-feature",
                                   "+fast-variable-crosslane-shuffle", "-target-feature",
                                   "+fast-variable-perlane-shuffle"});
    }
    for (const char* feature : processor.extensions) {
        if (feature != nullptr) flags.insert(flags.end(), {"-target-feature", feature});
    }
    return {source.symbol + "; with --cpu=none the kernel runs through OpenCL", flags, source.text,
            source.has_mask_registers, source.sums_distances};
}

Unit host_unit(const std::string& text, const emit::Processor& processor,
               const std::string& runtime_headers) {
    std::vector<std::string> flags = common_flags(processor);
    flags.insert(flags.end(),
                 {"-xc++", "-std=c++17", "-fgnuc-version=4.2.1", "-fno-rtti", "-fexceptions",
                  "-fcxx-exceptions", "-funwind-tables=2", "-ffp-contract=off", "-fbracket-depth",
                  "8192", "-I", runtime_headers, "-I", runtime_headers + "/Bacon/detail/standard"});
    return {"SETUP", flags, text};
}

std::string compile_object(const Unit& unit) {
    static std::once_flag once;
    std::call_once(once, set_up_llvm);

    std::string log;
    llvm::raw_string_ostream log_stream(log);
    clang::TextDiagnosticPrinter printer(log_stream, new clang::DiagnosticOptions);
    clang::CompilerInstance clang;
    report_to(printer, clang);
    std::vector<const char*> flags;
    flags.reserve(unit.flags.size());
    for (const std::string& flag : unit.flags) flags.push_back(flag.c_str());
    clang::CompilerInvocation::CreateFromArgs(clang.getInvocation(), flags, clang.getDiagnostics());
    report_to(printer, clang);
    clang.setVerboseOutputStream(log_stream);
    clang.getPreprocessorOpts().addRemappedFile(
        file_name, llvm::MemoryBuffer::getMemBuffer(unit.text, file_name).release());
    clang::EmitLLVMOnlyAction action;
    if (!clang.ExecuteAction(action)) {
        throw std::runtime_error(
            fmt::format("Clang made no machine code of {}\n{}", unit.subject, log));
    }
    const std::unique_ptr<llvm::Module> module = action.takeModule();
    if (unit.has_mask_registers) narrow_masks(*module);
    if (llvm::StringRef(module->getTargetTriple()).contains("x86")) {
        split_updates(*module);
        if (unit.sums_distances) sum_distances(*module);
    }
    return generate_object(*module);
}

std::string compiler_version() { return clang::getClangFullVersion(); }

} // namespace bacon::machine
