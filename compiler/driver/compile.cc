#include "driver/compile.hh"

#include "frontend/frontend.hh"
#include "passes/pipeline.hh"
#include "support/watching.hh"

#include <iostream>

namespace bacon::driver {
namespace {

void mark_written_parameters(ir::Signature& signature, const ir::Program& program) {
    for (const ir::MemoryId id : program.written) {
        const ir::Memory& memory = program.kernel.symbols.memory(id);
        if (memory.space == ir::Space::global && memory.parameter >= 0)
            signature.parameters[memory.parameter].written = true;
    }
}

/// `bacon run` calls one kernel. If it cannot tell which, it only shows their signatures.
bool is_needed(const ir::Kernel& kernel, const ir::Module& module, const Request& request) {
    if (request.action != Request::Action::run || !kernel.is_public) return true;
    if (!request.named_kernel().empty()) return kernel.name == request.named_kernel();
    return std::ranges::count(module.kernels, true, &ir::Kernel::is_public) == 1;
}

void run_passes(Compilation& compilation, const Request& request) {
    ir::Module& module = compilation.module;
    for (ir::Kernel& kernel : module.kernels) {
        if (!is_needed(kernel, module, request)) continue;
        Context context{request.options, compilation.diagnostics, std::cerr, request.explain};
        std::optional<ir::Program> program = passes::compile(kernel, context);
        if (!program) continue;
        mark_written_parameters(kernel.signature, *program);
        compilation.programs.push_back(std::move(*program));
        if (request.explain) compilation.explanation += context.notes.render(module.files);
    }
}

} // namespace

std::optional<Compilation> compile(const std::string& source, const Request& request) {
    Compilation compilation;
    auto [module, files_read, paths_tried] =
        frontend::translate(source, request.options, compilation.diagnostics);
    for (const auto& [path, exists] : paths_tried) Bacon::detail::tell_watcher(path);
    if (module) {
        compilation.module = std::move(*module);
        compilation.files_read = std::move(files_read);
        compilation.paths_tried = std::move(paths_tried);
        run_passes(compilation, request);
    }
    fmt::print(stderr, "{}", compilation.diagnostics.render());
    if (compilation.diagnostics.has_errors()) return std::nullopt;
    fmt::print("{}", compilation.explanation);
    return compilation;
}

} // namespace bacon::driver
