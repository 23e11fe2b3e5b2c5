#include "driver/compile.hh"

#include "driver/machine_code.hh"
#include "frontend/frontend.hh"
#include "messages/diagnostics.hh"
#include "passes/pipeline.hh"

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

struct Compiled {
    std::vector<ir::Program> programs; ///< Of the kernels that drew no error.
    std::string explanation;
};

Compiled run_passes(ir::Module& module, const Options& options, Diagnostics& diagnostics) {
    Compiled compiled;
    for (ir::Kernel& kernel : module.kernels) {
        Context context{options, diagnostics, std::cerr};
        std::optional<ir::Program> program = passes::compile(kernel, context);
        if (!program) continue;
        mark_written_parameters(kernel.signature, *program);
        compiled.programs.push_back(std::move(*program));
        compiled.explanation += context.notes.render(module.files);
    }
    return compiled;
}

} // namespace

std::optional<Compilation> compile(const std::string& source, const Request& request) {
    Diagnostics diagnostics;
    auto [module, files_read] = frontend::translate(source, request.options, diagnostics);
    const Compiled compiled =
        module ? run_passes(*module, request.options, diagnostics) : Compiled{};
    fmt::print(stderr, "{}", diagnostics.render());
    if (!module || diagnostics.has_errors()) return std::nullopt;

    if (request.explain) fmt::print("{}", compiled.explanation);
    emit::Implementation implementation =
        emit::implement(compiled.programs, make_machine_code(compiled.programs, *module, request),
                        module->files, request.options);
    return Compilation{std::move(*module), std::move(implementation), std::move(files_read)};
}

} // namespace bacon::driver
